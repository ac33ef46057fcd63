// The results of predict in each of their forms.
#include "verdicts.hpp"

#include <algorithm>

#include "bitflock/io/number.hpp"
#include "bitflock/io/text.hpp"
#include "page.hpp"

namespace cli {

namespace bf = bitflock;

namespace {

// A spreadsheet would run a cell that starts like a formula, so such text gets a leading apostrophe.
std::string csv_cell(const std::string& cell) {
  std::string text = printable(cell);
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos &&
      !bf::to_number(text)) {
    text.insert(0, 1, '\'');
  }
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

Verdicts::Verdicts(const bf::Model& model, const bf::Dataset& data, bf::PredictOptions options,
                   std::optional<std::size_t> positive)
    : model_(model),
      data_(data),
      options_(options),
      positive_(positive),
      predictions_(model.predict_in_full(data, options)) {
  add_notes();
  if (data.labelled()) assess();
}

void Verdicts::add_notes() {
  if (options_.align) {
    notes_.emplace_back(
        "each feature was aligned to the training data by its ranks in this cohort. That assumes about the "
        "training data's mix of classes: in a cohort of mostly one class, many calls will be wrong");
  }
  std::vector<std::string> known;
  std::vector<std::string> uncalled;
  for (std::size_t i = 0; i < data_.samples(); ++i) {
    if (predictions_.in_training[i]) known.push_back(data_.sample_name(i));
    if (!called(i)) uncalled.push_back(data_.sample_name(i));
  }
  if (!uncalled.empty())
    notes_.push_back("no call for " + bf::counted(uncalled.size(), "sample") + ": " + bf::listed(uncalled));
  if (known.empty()) return;
  notes_.push_back(bf::counted(known.size(), "sample") +
                   " also in the training data, and so no test of the model: " + bf::listed(known));
}

void Verdicts::assess() {
  std::vector<int> code_of;
  for (const std::string& name : data_.class_names()) {
    const std::vector<std::size_t> found = classes_named(model_.class_names(), name);
    if (found.size() != 1) {
      notes_.push_back("no accuracy is given, since " + bf::in_quotes(name) + " is not one of the model's classes " +
                       bf::listed(model_.class_names()) + "; --classes leaves such samples out");
      return;
    }
    code_of.push_back(static_cast<int>(found.front()));
  }
  std::vector<int> truth = data_.labels();
  for (int& label : truth) label = code_of[label];
  const std::vector<bf::Withheld>& withheld = predictions_.withheld;
  if (std::count(withheld.begin(), withheld.end(), bf::Withheld::no) > 0)
    assessment_ = bf::assess(predictions_, truth, data_);
}

std::string Verdicts::remark(std::size_t sample) const {
  if (!called(sample)) return "no call: " + std::string(to_string(predictions_.withheld[sample]));
  std::string known = predictions_.in_training[sample] ? "in the training data" : "";
  if (predictions_.missing[sample] == 0) return known;
  return known + (known.empty() ? "" : "; ") + bf::counted(predictions_.missing[sample], "missing cell");
}

Rows Verdicts::rows() const {
  const std::vector<std::string>& classes = model_.class_names();
  Rows table{{"sample", "predicted"}};
  for (const std::string& name : classes) table.front().push_back("P(" + name + ")");
  if (data_.labelled()) table.front().emplace_back("label");
  table.front().emplace_back("remark");
  for (std::size_t i = 0; i < data_.samples(); ++i) {
    auto& row =
        table.emplace_back(std::vector{data_.sample_name(i), called(i) ? classes[predictions_.classes[i]] : ""});
    for (const double p : predictions_.probabilities.row(static_cast<Eigen::Index>(i)))
      row.push_back(called(i) ? fixed(p, 3) : "");
    if (data_.labelled()) row.push_back(data_.class_names()[data_.labels()[i]]);
    row.push_back(remark(i));
  }
  return table;
}

std::string Verdicts::accuracy_sentence() const {
  const bf::Assessment& result = *assessment_;
  return "Of " + bf::counted(result.confusion.sum(), "called sample") + ", " +
         std::to_string(result.confusion.trace()) + " are right: accuracy " + percent(result.accuracy) +
         " (95% interval " + range_of(result.accuracy_interval) + "), balanced accuracy " +
         percent(result.balanced_accuracy) + " (" + range_of(result.balanced_accuracy_interval) + ").";
}

std::string Verdicts::summary() const {
  return aligned(rows()) + (assessment_ ? "\n" + accuracy_sentence() + "\n" + figures().details() : "");
}

std::string Verdicts::csv() const {
  std::string text;
  for (const auto& row : rows()) {
    for (const std::string& cell : row) text.append(csv_cell(cell)) += ',';
    text.back() = '\n';
  }
  return text;
}

Json Verdicts::json() const {
  const std::vector<std::string>& classes = model_.class_names();
  Json result;
  for (std::size_t i = 0; i < data_.samples(); ++i) {
    Json& sample = result["predictions"].emplace_back();
    sample["sample"] = data_.sample_name(i);
    sample["predicted"] = called(i) ? Json(classes[predictions_.classes[i]]) : Json();
    Json& probabilities = sample["probabilities"];
    for (std::size_t c = 0; c < classes.size() && called(i); ++c)
      probabilities[classes[c]] = predictions_.probabilities(i, c);
    if (!called(i)) sample["reason"] = to_string(predictions_.withheld[i]);
    if (data_.labelled()) sample["class"] = data_.class_names()[data_.labels()[i]];
    sample["missing"] = predictions_.missing[i];
    sample["in_training"] = bool{predictions_.in_training[i]};
  }
  if (assessment_) result["metrics"] = figures().json(true);
  result["notes"] = notes_;
  return result;
}

std::string Verdicts::methods() const {
  std::string text = "A model that had been fixed beforehand was applied to " + bf::counted(data_.samples(), "sample") +
                     " with bitflock " BITFLOCK_VERSION ". ";
  if (options_.align)
    text +=
        "Each of its features was first mapped to its training distribution by its ranks in this cohort, without the "
        "use of labels. ";
  text += "Nothing was refitted.";
  if (assessment_)
    text +=
        " The figures leave out samples that got no call. 95% intervals are score intervals (Wilson's, and Newcombe's "
        "for the AUC) on the number of independent samples.";
  return text;
}

std::string Verdicts::report(const std::string& source, const Provenance& provenance) const {
  std::string finding = "The model was applied to " + bf::counted(data_.samples(), "sample") + ". ";
  finding += assessment_ ? accuracy_sentence() : "Without their true classes, its accuracy on them is not known.";
  if (assessment_ && assessment_->auc) finding += " The AUC is " + fixed(*assessment_->auc, 2) + ".";
  std::string html = page_top("Predictions for " + source, finding, notes_);
  if (assessment_) html += element("h2", "Results by class") + figures_sections(figures());

  // A column for each class would not fit the page, so each sample shows the probability of its call.
  Rows calls = rows();
  const auto classes = std::ssize(model_.class_names());
  for (std::size_t row = 0; row < calls.size(); ++row) {
    const std::string own = row == 0          ? "probability"
                            : called(row - 1) ? calls[row][2 + predictions_.classes[row - 1]]
                                              : "";
    *calls[row].erase(calls[row].begin() + 2, calls[row].begin() + 1 + classes) = own;
  }
  return html + element("h2", "The calls") + html_table(calls, "calls") + provenance.html(methods()) + "</html>\n";
}

}  // namespace cli
