// The results of select as a summary and as JSON.
#include "findings.hpp"

#include <algorithm>

#include "bitflock/fitness/rankings.hpp"
#include "bitflock/io/text.hpp"
#include "bitflock/select/presets.hpp"

namespace cli {

namespace bf = bitflock;
using bf::counted;

namespace {

std::string range_of(bf::Interval interval) { return fixed(100 * interval.low, 1) + " to " + percent(interval.high); }

Json held_out_json(const bf::HeldOut& held_out, const bf::Dataset& data) {
  Json json = metrics_json(held_out, data.class_names());
  json["accuracy_interval"] = {held_out.accuracy_interval.low, held_out.accuracy_interval.high};
  json["balanced_accuracy_interval"] = {held_out.balanced_accuracy_interval.low,
                                        held_out.balanced_accuracy_interval.high};
  return json;
}

Json settings_json(const Findings& findings) {
  const bf::SelectOptions& options = findings.options;
  const bf::PanelSvm& svm = findings.selection.svm;
  Json json{{"method", to_string(options.method)},
            {"max_features", options.max_features ? Json(*options.max_features) : Json()},
            {"required", options.required},
            {"forbidden", options.forbidden},
            {"counts", findings.selection.model.counts()},
            {"transform", to_string(options.transform)},
            {"kernel", svm.gamma ? "rbf" : "linear"},
            {"c", *svm.c},
            {"repeats", findings.selection.folds.size()},
            {"folds", findings.selection.folds.front().count()},
            {"permutations", options.permutations},
            {"seed", options.seed}};
  if (svm.gamma) json["gamma"] = *svm.gamma;
  if (options.evaluations) json["evaluations"] = *options.evaluations;
  return json;
}

Json predictions_json(const Findings& findings) {
  const bf::Dataset& data = findings.data;
  Json samples = Json::array();
  for (std::size_t i = 0; i < data.samples(); ++i) {
    Json predicted = Json::array();
    for (const auto& repeat : findings.selection.held_out.predictions)
      predicted.push_back(data.class_names()[repeat[i]]);
    Json& sample = samples.emplace_back();
    sample["sample"] = data.sample_name(i);
    sample["class"] = data.class_names()[data.labels()[i]];
    sample["predicted"] = std::move(predicted);
    for (const bf::Folds& repeat : findings.selection.folds) sample["fold"].push_back(repeat.fold_of_each_sample()[i]);
  }
  return samples;
}

}  // namespace

std::string Findings::data_sentence() const {
  const std::vector<std::string>& classes = data.class_names();
  const std::vector<std::size_t> counts = data.class_counts();
  std::string text = counted(data.samples(), "sample") + " (";
  for (std::size_t c = 0; c < counts.size(); ++c)
    text += (c > 0 ? ", " : "") + classes[c] + " " + std::to_string(counts[c]);
  text += ")";
  if (selection.units < data.samples()) text += " in " + counted(selection.units, "independent group");
  return text + ", " + counted(data.features(), "feature") + ".";
}

std::string Findings::settings_sentence() const {
  return "Method " + std::string(to_string(options.method)) + ", " +
         (options.max_features ? "at most " + counted(*options.max_features, "feature") : "size chosen from the data") +
         ", " + (selection.model.counts() ? "log counts per million, " : "") +
         std::string(to_string(options.transform)) + " transform, " + (selection.svm.gamma ? "RBF" : "linear") +
         " SVM with C = " + significant(*selection.svm.c, 3) + ", seed " + std::to_string(options.seed) + ".";
}

std::string Findings::testing_sentence() const {
  return "From " + std::to_string(selection.folds.size()) + " x " + std::to_string(selection.folds.front().count()) +
         " folds, with the selection redone in each.";
}

std::string Findings::trust_sentence() const {
  std::string text =
      "Stability " + fixed(selection.stability, 2) + " (1: every fold chose the same features; 0: as if at random).\n";
  if (selection.p_value) {
    text += "Permutation p-value " + fixed(*selection.p_value, 4) + ", from " +
            counted(options.permutations, "shuffle") + " of the labels.\n";
  }
  return text + "Search score " + fixed(selection.search_score, 3) +
         " (what the search maximised; it is optimistic, so do not report it).\n";
}

std::vector<std::size_t> Findings::highest_classes() const {
  const Eigen::MatrixXd z = selection.model.transformed(data);
  const std::vector<std::size_t> counts = data.class_counts();
  std::vector<std::size_t> highest;
  for (const auto& cells : z.colwise()) {
    std::vector<double> means(counts.size());
    for (std::size_t i = 0; i < data.samples(); ++i)
      means[data.labels()[i]] += cells[i] / static_cast<double>(counts[data.labels()[i]]);
    highest.push_back(std::max_element(means.begin(), means.end()) - means.begin());
  }
  return highest;
}

std::string Findings::feature_label(std::size_t index) const {
  const std::string name = data.feature_name(index);
  const std::string description = data.feature_descriptions().empty() ? "" : data.feature_descriptions()[index];
  return description.empty() || description == name ? name : name + " (" + shortened(description, 40) + ")";
}

Rows Findings::panel_rows() const {
  const std::vector<bf::SelectedFeature>& panel = selection.features;
  const std::vector<std::size_t> highest = highest_classes();
  std::vector<std::size_t> order = indices_below(panel.size());
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::pair{panel[b].frequency, a} < std::pair{panel[a].frequency, b};
  });
  Rows rows{{"feature", "index", "highest in", "chosen in folds"}};
  for (const std::size_t k : order) {
    rows.push_back({feature_label(panel[k].index), std::to_string(panel[k].index), data.class_names()[highest[k]],
                    percent(panel[k].frequency, 0)});
  }
  return rows;
}

std::vector<std::pair<std::string, const bf::HeldOut*>> Findings::contenders() const {
  return {{"this method", &selection.held_out},
          {"F-test, same size", &selection.baselines->ftest},
          {"all features", &selection.baselines->all_features},
          {"majority class", &selection.baselines->majority}};
}

Rows Findings::held_out_rows() const {
  Rows rows{{"", "balanced accuracy", "95% interval", "accuracy", "95% interval"}};
  if (selection.held_out.auc) rows.front().emplace_back("AUC");
  for (const auto& [name, result] : contenders()) {
    rows.push_back({name, percent(result->balanced_accuracy), range_of(result->balanced_accuracy_interval),
                    percent(result->accuracy), range_of(result->accuracy_interval)});
    if (result->auc) rows.back().push_back(fixed(*result->auc, 3));
  }
  return rows;
}

Rows Findings::size_rows() const {
  Rows rows{{"most features", "balanced accuracy", "95% interval", "accuracy"}};
  for (const auto& [size, result] : selection.by_size) {
    rows.push_back({std::to_string(size), percent(result.balanced_accuracy),
                    range_of(result.balanced_accuracy_interval), percent(result.accuracy)});
  }
  return rows;
}

std::vector<std::size_t> Findings::by_frequency() const {
  const Eigen::Map<const Eigen::VectorXd> frequencies(selection.frequencies.data(), data.x().cols());
  return bf::top_indices(frequencies, static_cast<std::size_t>((frequencies.array() > 0).count()));
}

std::string Findings::summary() const {
  std::string text = printable(source + ": " + data_sentence()) + "\n" + settings_sentence() + "\n\n";
  text += "Panel of " + counted(selection.features.size(), "feature") + ":\n" + aligned(panel_rows());
  text += "\nHeld-out results. " + testing_sentence() + "\n" + aligned(held_out_rows()) + "\n";
  text += aligned(class_rows(selection.held_out, data.class_names())) + "\n";
  if (!selection.by_size.empty()) text += aligned(size_rows()) + "\n";
  return text + trust_sentence();
}

Json Findings::json() const {
  const auto feature_json = [&](std::size_t index) {
    Json feature{{"index", index}, {"name", data.feature_name(index)}, {"frequency", selection.frequencies[index]}};
    if (!data.feature_descriptions().empty()) feature["description"] = data.feature_descriptions()[index];
    return feature;
  };
  Json json;
  for (const std::size_t index : selection.features) json["features"].push_back(feature_json(index));
  json["search_score"] = selection.search_score;
  json["held_out"] = held_out_json(selection.held_out, data);
  json["units"] = selection.units;
  json["stability"] = selection.stability;
  if (selection.p_value) json["p_value"] = *selection.p_value;
  json["baselines"] = {{"majority", held_out_json(selection.baselines->majority, data)},
                       {"all_features", held_out_json(selection.baselines->all_features, data)},
                       {"ftest", held_out_json(selection.baselines->ftest, data)}};
  for (const auto& [size, result] : selection.by_size) {
    json["by_size"].push_back({{"max_features", size}, {"held_out", held_out_json(result, data)}});
  }
  json["settings"] = settings_json(*this);
  json["notes"] = selection.notes;
  for (const std::size_t index : by_frequency()) json["frequencies"].push_back(feature_json(index));
  json["predictions"] = predictions_json(*this);
  return json;
}

}  // namespace cli
