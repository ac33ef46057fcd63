// bitflock predict: the classes of new samples, and the model's accuracy on them if they have labels.
#include <filesystem>
#include <iostream>
#include <memory>

#include "commands.hpp"
#include "data_options.hpp"
#include "verdicts.hpp"

namespace cli {
namespace {

namespace bf = bitflock;

constexpr const char* predict_guide = R"(Features are matched by name, so DATA needs only the panel's, in any order.
If DATA has labels, or --labels gives them, the accuracy on it is reported too.
Data on another scale than the training data is refused, and a sample far outside its range gets no call.

--align is for a cohort from another platform. It needs 20 samples or more, in about the training data's mix of classes.

The prediction weighs the classes equally, as the held-out figures did. The probabilities assume the training
data's mix of classes, so near the boundary a rare class may be predicted with a probability below one half.

Examples:
  bitflock predict panel.model new.csv --csv predictions.csv
  bitflock predict panel.model other_platform.csv --labels samples.csv --align --report validation.html)";

struct PredictCommand {
  std::string command_line;
  std::string model_path{};
  DataOptions data_options{};
  bf::PredictOptions options{};
  PositiveOption positive{};
  JsonOutput json{};
  std::string csv_path{};
  std::string report_path{};

  void operator()() const {
    std::vector<std::string> inputs = data_options.inputs();
    inputs.push_back(model_path);
    check_outputs({json.path(), csv_path, report_path}, inputs);

    const bf::Model model = bf::Model::load(model_path);
    const bf::Reading reading =
        data_options.read_for_prediction({model.input_names(), model.training_features(), model.covariate_names()});
    const Verdicts verdicts{model, reading.data, options, positive.among(model.class_names())};

    const std::string source = std::filesystem::path(data_options.path()).filename().string();
    if (!csv_path.empty()) write_output(csv_path, verdicts.csv());
    if (!report_path.empty()) write_output(report_path, verdicts.report(source, {command_line, inputs, reading}));
    if (!json.path().empty()) json.write(verdicts.json());
    if (!json.takes_stdout() && csv_path != "-" && report_path != "-") std::cout << verdicts.summary() << std::flush;
    for (const std::string& text : verdicts.notes()) note(text);
  }
};

}  // namespace

void add_predict(CLI::App& app, const std::string& command_line) {
  const auto predict = std::make_shared<PredictCommand>(PredictCommand{command_line});
  CLI::App& command = *app.add_subcommand("predict", "Classify new samples with a saved model");
  command.add_option("MODEL", predict->model_path, "A file from bitflock select --model")
      ->type_name("FILE")
      ->required();
  command.add_flag("--align", predict->options.align,
                   "Bring a cohort from another platform or scale to the training data's");
  command.add_option("--csv", predict->csv_path, "Write the predictions as CSV; with \"-\", to standard output")
      ->type_name("FILE");
  command.add_option("--report", predict->report_path, "Write the results as one HTML page")->type_name("FILE");
  predict->json.add_to(command);
  predict->positive.add_to(command);
  predict->data_options.add_to(command);
  command.footer(predict_guide)->callback([predict] { (*predict)(); });
}

}  // namespace cli
