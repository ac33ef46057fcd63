// bitflock predict: the classes of new samples, and the model's accuracy on them if they have labels.
#include <algorithm>
#include <iostream>
#include <memory>
#include <optional>

#include "bitflock/io/number.hpp"
#include "bitflock/io/text.hpp"
#include "bitflock/select/model.hpp"
#include "commands.hpp"
#include "data_options.hpp"
#include "text.hpp"

namespace cli {
namespace {

namespace bf = bitflock;

constexpr const char* predict_guide = R"(Features are matched by name, so DATA needs only the panel's, in any order.
If DATA has labels, or --labels gives them, the accuracy on it is reported too.
Data on another scale than the training data is refused, and a sample far outside its range gets no call.

The prediction weighs the classes equally, as the held-out figures did. The probabilities assume the training
data's mix of classes, so near the boundary a rare class may be predicted with a probability below one half.

Example:
  bitflock predict panel.model new.csv --csv predictions.csv)";

// The model's code for each sample's label. Nothing, with a note, if the model does not know a class.
std::optional<std::vector<int>> true_classes(const bf::Dataset& data, const std::vector<std::string>& classes) {
  if (!data.labelled()) return std::nullopt;
  std::vector<int> code_of;
  for (const std::string& name : data.class_names()) {
    std::vector<std::size_t> found = bf::find_name(classes, name);
    const std::optional<double> number = bf::to_number(name);  // +1 and 1.0 are one class
    for (std::size_t c = 0; c < classes.size() && found.empty(); ++c) {
      if (number && number == bf::to_number(classes[c])) found.push_back(c);
    }
    if (found.size() != 1) {
      note("no accuracy is given, since '" + name + "' is not one of the model's classes: " + bf::listed(classes));
      return std::nullopt;
    }
    code_of.push_back(static_cast<int>(found.front()));
  }
  std::vector<int> truth;
  truth.reserve(data.samples());
  for (const int label : data.labels()) truth.push_back(code_of[label]);
  return truth;
}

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

struct Verdicts {
  const bf::Dataset& data;
  const std::vector<std::string>& classes;
  bf::Predictions predictions;
  std::optional<bf::Metrics> metrics{};

  void test_against(const std::vector<int>& truth) {
    std::vector<int> labels;
    std::vector<int> calls;
    std::vector<double> scores;
    for (std::size_t i = 0; i < truth.size(); ++i) {
      if (!called(i)) continue;
      labels.push_back(truth[i]);
      calls.push_back(predictions.classes[i]);
      scores.push_back(predictions.scores(i, 1));
    }
    if (calls.empty()) return;
    metrics = bf::measure(labels, calls, classes.size());
    if (classes.size() == 2) metrics->auc = bf::area_under_curve(labels, scores);
  }

  bool called(std::size_t sample) const { return predictions.withheld[sample] == bf::Withheld::no; }

  std::string remark(std::size_t sample) const {
    if (!called(sample)) return "no call: " + std::string(to_string(predictions.withheld[sample]));
    const std::string known = predictions.in_training[sample] ? "in the training data" : "";
    if (predictions.missing[sample] == 0) return known;
    return known + (known.empty() ? "" : "; ") + bf::counted(predictions.missing[sample], "missing cell");
  }

  Rows rows() const {
    Rows table{{"sample", "predicted"}};
    for (const std::string& name : classes) table.front().push_back("P(" + name + ")");
    if (data.labelled()) table.front().emplace_back("label");
    table.front().emplace_back("remark");
    for (std::size_t i = 0; i < data.samples(); ++i) {
      auto& row =
          table.emplace_back(std::vector{data.sample_name(i), called(i) ? classes[predictions.classes[i]] : ""});
      for (const double p : predictions.probabilities.row(static_cast<Eigen::Index>(i)))
        row.push_back(called(i) ? fixed(p, 3) : "");
      if (data.labelled()) row.push_back(data.class_names()[data.labels()[i]]);
      row.push_back(remark(i));
    }
    return table;
  }

  std::string csv() const {
    std::string text;
    for (const auto& row : rows()) {
      for (const std::string& cell : row) text.append(csv_cell(cell)) += ',';
      text.back() = '\n';
    }
    return text;
  }

  std::string summary() const {
    std::string text = aligned(rows());
    if (!metrics) return text;
    text += "\nOn the " + bf::counted(metrics->confusion.sum(), "called sample") + ": accuracy " +
            percent(metrics->accuracy) + " (" + std::to_string(metrics->confusion.trace()) +
            " right), balanced accuracy " + percent(metrics->balanced_accuracy);
    if (metrics->auc) text += ", AUC " + fixed(*metrics->auc, 3);
    return text + ".\n" + aligned(class_rows(*metrics, classes));
  }

  Json json() const {
    Json result;
    for (std::size_t i = 0; i < data.samples(); ++i) {
      Json& sample = result["predictions"].emplace_back();
      sample["sample"] = data.sample_name(i);
      sample["predicted"] = called(i) ? Json(classes[predictions.classes[i]]) : Json();
      Json& probabilities = sample["probabilities"];
      for (std::size_t c = 0; c < classes.size() && called(i); ++c)
        probabilities[classes[c]] = predictions.probabilities(i, c);
      if (!called(i)) sample["reason"] = to_string(predictions.withheld[i]);
      if (data.labelled()) sample["class"] = data.class_names()[data.labels()[i]];
      sample["missing"] = predictions.missing[i];
      sample["in_training"] = bool{predictions.in_training[i]};
    }
    if (metrics) result["metrics"] = metrics_json(*metrics, classes);
    return result;
  }
};

struct PredictCommand {
  std::string model_path;
  DataOptions data_options;
  JsonOutput json;
  std::string csv_path;

  void operator()() const {
    std::vector<std::string> inputs = data_options.inputs();
    inputs.push_back(model_path);
    check_outputs({json.path(), csv_path}, inputs);

    const bf::Model model = bf::Model::load(model_path);
    const bf::Dataset data = data_options.read_for_prediction({model.input_names(), model.training_features()}).data;
    Verdicts verdicts{data, model.class_names(), model.predict_in_full(data)};
    if (const auto truth = true_classes(data, model.class_names())) verdicts.test_against(*truth);

    if (!csv_path.empty()) write_output(csv_path, verdicts.csv());
    if (!json.path().empty()) json.write(verdicts.json());
    if (!json.takes_stdout() && csv_path != "-") std::cout << verdicts.summary() << std::flush;

    std::vector<std::string> known;
    std::vector<std::string> uncalled;
    for (std::size_t i = 0; i < data.samples(); ++i) {
      if (verdicts.predictions.in_training[i]) known.push_back(data.sample_name(i));
      if (!verdicts.called(i)) uncalled.push_back(data.sample_name(i));
    }
    if (!uncalled.empty()) note("no call for " + bf::counted(uncalled.size(), "sample") + ": " + bf::listed(uncalled));
    if (known.empty()) return;
    note(bf::counted(known.size(), "sample") +
         " also in the training data, and so no test of the model: " + bf::listed(known));
  }
};

}  // namespace

void add_predict(CLI::App& app) {
  const auto predict = std::make_shared<PredictCommand>();
  CLI::App& command = *app.add_subcommand("predict", "Classify new samples with a saved model");
  command.add_option("MODEL", predict->model_path, "A file from bitflock select --model")
      ->type_name("FILE")
      ->required();
  command.add_option("--csv", predict->csv_path, "Write the predictions as CSV; with \"-\", to standard output")
      ->type_name("FILE");
  predict->json.add_to(command);
  predict->data_options.add_to(command);
  command.footer(predict_guide)->callback([predict] { (*predict)(); });
}

}  // namespace cli
