// An Assessment as rows, sentences and JSON, for select and predict alike.
#include "figures.hpp"

#include <stdexcept>

#include "bitflock/io/number.hpp"
#include "bitflock/io/text.hpp"

namespace cli {

namespace bf = bitflock;

namespace {

Json interval_json(bf::Interval interval) { return {interval.low, interval.high}; }

Json rates_json(const bf::Curves& curves) {
  return {{"auc", curves.auc},
          {"auc_interval", interval_json(curves.auc_interval)},
          {"average_precision", curves.average_precision},
          {"sensitivity", curves.sensitivity},
          {"sensitivity_interval", interval_json(curves.sensitivity_interval)},
          {"specificity", curves.specificity},
          {"specificity_interval", interval_json(curves.specificity_interval)}};
}

// A list for each member of the items.
template <class Item>
Json columns_json(const std::vector<Item>& items,
                  std::initializer_list<std::pair<const char*, double Item::*>> members) {
  Json json;
  for (const auto& [name, member] : members) {
    Json& column = json[name];
    for (const Item& item : items) column.push_back(item.*member);
  }
  return json;
}

Json curves_json(const bf::Curves& curves) {
  using Point = bf::Curves::Point;
  using Bin = bf::Curves::Bin;
  Json json = rates_json(curves);
  json["roc"] = columns_json<Point>(curves.points, {{"threshold", &Point::threshold},
                                                    {"false_positive_rate", &Point::false_positive_rate},
                                                    {"true_positive_rate", &Point::sensitivity}});
  json["precision_recall"] =
      columns_json<Point>(curves.points, {{"recall", &Point::sensitivity}, {"precision", &Point::precision}});
  json["calibration"] =
      columns_json<Bin>(curves.calibration, {{"predicted", &Bin::predicted}, {"observed", &Bin::observed}});
  for (const Bin& bin : curves.calibration) json["calibration"]["count"].push_back(bin.count);
  return json;
}

}  // namespace

std::string range_of(bf::Interval interval) { return fixed(100 * interval.low, 1) + " to " + percent(interval.high); }

std::vector<std::size_t> classes_named(const std::vector<std::string>& classes, const std::string& name) {
  std::vector<std::size_t> found = bf::find_name(classes, name);
  const std::optional<double> number = bf::to_number(name);  // +1 and 1.0 are one class
  for (std::size_t c = 0; c < classes.size() && found.empty(); ++c) {
    if (number && number == bf::to_number(classes[c])) found.push_back(c);
  }
  return found;
}

void PositiveOption::add_to(CLI::App& command) {
  command.add_option("--positive", name_, "The class that sensitivity is for (of two, the later in sorted order)")
      ->type_name("CLASS");
}

std::optional<std::size_t> PositiveOption::among(const std::vector<std::string>& classes) const {
  if (name_.empty()) return classes.size() == 2 ? std::optional<std::size_t>{1} : std::nullopt;
  const std::vector<std::size_t> found = classes_named(classes, name_);
  if (found.size() == 1) return found.front();
  throw std::invalid_argument("--positive: " + bf::in_quotes(name_) + " is not one of the classes " +
                              bf::listed(classes));
}

std::vector<std::pair<std::string, bf::Curves>> Figures::curves() const {
  std::vector<std::pair<std::string, bf::Curves>> all;
  for (std::size_t c = 0; c < classes.size(); ++c) {
    if (classes.size() == 2 && c != positive) continue;
    if (std::optional<bf::Curves> one = result.curves(c)) all.emplace_back(classes[c], std::move(*one));
  }
  return all;
}

Rows Figures::class_rows() const {
  Rows rows{{"true class", "recall", "precision", "F1"}};
  for (std::size_t c = 0; c < classes.size(); ++c) {
    rows.front().push_back("called " + classes[c]);
    const auto counts = result.confusion.row(static_cast<Eigen::Index>(c));
    if (counts.sum() == 0) continue;
    rows.push_back({classes[c], percent(result.recall[c]), percent(result.precision[c]), percent(result.f1[c])});
    for (const int count : counts) rows.back().push_back(std::to_string(count));
  }
  return rows;
}

Rows Figures::curve_rows() const {
  Rows rows{{"positive class", "sensitivity", "95% interval", "specificity", "95% interval", "AUC", "95% interval"}};
  for (const auto& [name, one] : curves()) {
    rows.push_back({name, percent(one.sensitivity), range_of(one.sensitivity_interval), percent(one.specificity),
                    range_of(one.specificity_interval), fixed(one.auc, 3),
                    fixed(one.auc_interval.low, 3) + " to " + fixed(one.auc_interval.high, 3)});
  }
  return rows;
}

std::string Figures::brier_sentence() const {
  if (!result.brier) return {};
  return "Brier score " + fixed(*result.brier, 3) + " (" + fixed(result.brier_interval.low, 3) + " to " +
         fixed(result.brier_interval.high, 3) + "; the probabilities' mean squared error).\n";
}

std::string Figures::details() const {
  const Rows rates = curve_rows();
  return aligned(class_rows()) + "\n" + (rates.size() > 1 ? aligned(rates) + "\n" : "") + brier_sentence();
}

Json Figures::json(bool with_curves) const {
  Json json{{"accuracy", result.accuracy},
            {"accuracy_interval", interval_json(result.accuracy_interval)},
            {"balanced_accuracy", result.balanced_accuracy},
            {"balanced_accuracy_interval", interval_json(result.balanced_accuracy_interval)},
            {"macro_f1", result.macro_f1}};
  if (const auto curves = positive ? result.curves(*positive) : std::nullopt) {
    json["positive"] = classes[*positive];
    json.update(rates_json(*curves));
  }
  if (result.brier) json.update({{"brier", *result.brier}, {"brier_interval", interval_json(result.brier_interval)}});
  for (std::size_t c = 0; c < classes.size(); ++c) {
    json["classes"][classes[c]] = {
        {"recall", result.recall[c]}, {"precision", result.precision[c]}, {"f1", result.f1[c]}};
    const auto counts = result.confusion.row(static_cast<Eigen::Index>(c));
    json["confusion"].push_back(std::vector<int>(counts.begin(), counts.end()));
  }
  if (!with_curves) return json;
  for (const auto& [name, one] : curves()) json["curves"][name] = curves_json(one);
  return json;
}

}  // namespace cli
