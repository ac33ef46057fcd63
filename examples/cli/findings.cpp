// The results of select as sentences, tables and the summary.
#include "findings.hpp"

#include <algorithm>

#include "bitflock/fitness/rankings.hpp"
#include "bitflock/io/text.hpp"
#include "bitflock/select/presets.hpp"

namespace cli {

namespace bf = bitflock;
using bf::counted;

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

std::string Findings::svm_words() const {
  const bf::PanelSvm& svm = selection.svm;
  return (svm.gamma ? "RBF" : "linear") + (" SVM with C = " + significant(*svm.c, 3)) +
         (svm.gamma ? " and gamma = " + significant(*svm.gamma, 3) : "");
}

std::string Findings::settings_sentence() const {
  return "Method " + std::string(to_string(options.method)) + ", " +
         (options.max_features ? "at most " + counted(*options.max_features, "feature") : "size chosen from the data") +
         ", " + (selection.model.counts() ? "log counts per million, " : "") +
         std::string(to_string(options.transform)) + " transform, " + svm_words() + ", seed " +
         std::to_string(options.seed) + ".";
}

std::string Findings::testing_sentence() const {
  const std::string count = std::to_string(selection.folds.front().count());
  return (by_batch ? "From holding out each of " + count + " batches"
                   : "From " + std::to_string(selection.folds.size()) + " x " + count + " folds") +
         ", with the selection redone in each.";
}

std::string Findings::trust_sentence() const {
  std::string text;
  if (const auto& gain = selection.baselines->gain) {
    text += "Over the covariates alone, the panel adds " + fixed(100 * gain->difference, 1) + " points";
    text += gain->p ? " (+- " + fixed(100 * gain->margin, 1) + ", " + p_text(*gain->p) + ").\n" : " in every fold.\n";
  }
  if (options.method == bf::Method::automatic) {
    text += "The model took the " + std::string(to_string(selection.route)) + " route, as did " +
            percent(selection.route_agreement, 0) + " of the folds.\n";
  }
  text +=
      "Stability " + fixed(selection.stability, 2) + " (1: every fold chose the same features; 0: as if at random).\n";
  if (selection.p_value) {
    text += "Permutation p-value " + fixed(*selection.p_value, 4) + ", from " +
            counted(options.permutations, "shuffle") + " of the labels.\n";
  }
  return text + "Search score " + fixed(selection.search_score, 3) +
         " (what the search maximised; it is optimistic, so do not report it).\n";
}

std::string Findings::feature_label(std::size_t index) const {
  return labelled(data.feature_name(index),
                  data.feature_descriptions().empty() ? "" : data.feature_descriptions()[index]);
}

Rows Findings::panel_rows() const {
  const std::vector<bf::SelectedFeature>& panel = selection.features;
  std::vector<std::size_t> order = indices_below(panel.size());
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::pair{panel[b].frequency, a} < std::pair{panel[a].frequency, b};
  });
  Rows rows{{"feature", "index", "highest in", "effect", "chosen in folds", "close rivals"}};
  for (const std::size_t k : order) {
    const bf::FeatureEffect& effect = selection.effects[k];
    std::string rivals;
    for (const auto& [index, correlation] : effect.rivals) {
      rivals += (rivals.empty() ? "" : ", ") + data.feature_name(index) + " " + fixed(correlation, 2);
    }
    rows.push_back({feature_label(panel[k].index), std::to_string(panel[k].index),
                    data.class_names()[effect.highest_in], fixed(effect.size, 1), percent(panel[k].frequency, 0),
                    rivals});
  }
  return rows;
}

std::vector<std::pair<std::string, const bf::Metrics*>> Findings::batches() const {
  std::vector<std::pair<std::string, const bf::Metrics*>> all;
  for (std::size_t fold = 0; by_batch && fold < selection.held_out.folds.size(); ++fold) {
    const std::size_t member = selection.folds.front().test(fold).front();
    all.emplace_back(data.batch_names()[data.batches()[member]], &selection.held_out.folds[fold]);
  }
  return all;
}

Rows Findings::batch_rows() const {
  Rows rows{{data.batches_from(), "samples", "classes", "balanced accuracy", "accuracy"}};
  for (const auto& [name, result] : batches()) {
    rows.push_back({name, std::to_string(result->confusion.sum()),
                    std::to_string((result->confusion.rowwise().sum().array() > 0).count()),
                    percent(result->balanced_accuracy), percent(result->accuracy)});
  }
  return rows;
}

std::vector<std::pair<std::string, const bf::HeldOut*>> Findings::contenders() const {
  const bf::Baselines& baselines = *selection.baselines;
  std::vector<std::pair<std::string, const bf::HeldOut*>> all{{"this method", &selection.held_out},
                                                              {"F-test, same size", &baselines.ftest},
                                                              {"all features", &baselines.all_features}};
  if (baselines.covariates) all.emplace_back("covariates alone", &*baselines.covariates);
  if (baselines.batch) all.emplace_back("batch alone", &*baselines.batch);
  all.emplace_back("majority class", &baselines.majority);
  return all;
}

Rows Findings::held_out_rows() const {
  Rows rows{{"", "balanced accuracy", "95% interval", "accuracy", "95% interval"}};
  if (selection.held_out.auc) rows.front().emplace_back("AUC");
  for (const auto& [name, result] : contenders()) {
    rows.push_back({name, percent(result->balanced_accuracy), range_of(result->balanced_accuracy_interval),
                    percent(result->accuracy), range_of(result->accuracy_interval)});
    if (result->auc && selection.held_out.auc) rows.back().push_back(fixed(*result->auc, 3));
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
  text += "Panel of " + counted(selection.features.size(), "feature") + ":\n" + aligned(panel_rows(), true);
  text += "\nHeld-out results. " + testing_sentence() + "\n" + aligned(held_out_rows()) + "\n";
  if (by_batch) text += aligned(batch_rows()) + "\n";
  if (!selection.by_size.empty()) text += aligned(size_rows()) + "\n";
  return text + figures().details() + trust_sentence();
}

}  // namespace cli
