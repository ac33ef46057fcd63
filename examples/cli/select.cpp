// bitflock select: a panel, its held-out accuracy, and a model.
#include <filesystem>
#include <iostream>
#include <memory>

#include "bitflock/select/select_features.hpp"
#include "commands.hpp"
#include "data_options.hpp"
#include "findings.hpp"
#include "select_options.hpp"

namespace cli {
namespace {

namespace bf = bitflock;

constexpr const char* select_guide = R"(Reading the results:
  The held-out figures are the ones to report. The samples are split into folds, and every step, the choice of
  features included, is redone without the fold that tests it. Compare them with the baselines below them.
  "Chosen in folds" says how far to trust each feature: a rare one has equally good rivals, or is luck.
  "Effect" is the gap between the highest and the lowest class, in standard deviations. A close rival, shown with its
  correlation, could stand in for the feature.

Methods:
  auto               a multi-population swarm on class separation, or on a nonlinear fit where that is clearly better
  linear             the first of those alone, as with --kernel linear
  mpso, bpso, random the textbook wrapper: that search over all features, on the SVM's cross-validated score
  ftest, rfe         the F-test's top features; recursive feature elimination
  cfs-pso, cfs-greedy, cfs-evolutionary, cfs-mrmr
                     correlation-based selection with that search, as in Weka

Examples:
  bitflock select data.csv --max-features 10 --model panel.model --report panel.html
  bitflock select counts.tsv --labels samples.csv --label condition --group patient)";

struct SelectCommand {
  std::string command_line;
  PositiveOption positive;
  DataOptions data_options;
  SelectionOptions selection_options;
  std::string method = "auto";
  std::size_t permutations = 0;
  std::vector<std::size_t> sizes;
  JsonOutput json;
  std::string model_path;
  std::string report_path;

  void operator()() const {
    std::vector<std::string> inputs = data_options.inputs();
    inputs.push_back(selection_options.folds_path());
    check_outputs({json.path(), model_path, report_path}, inputs);

    const bf::Reading reading = data_options.read_for_training();
    const bf::Dataset& data = reading.data;
    bf::SelectOptions options = selection_options.resolve(data, data_options.by_batch());
    options.method = selection_options.method_named(method);
    options.permutations = permutations;
    options.sizes = sizes;
    const auto positive_class = positive.among(data.class_names());
    const bf::Selection selection = bf::select_features(data, options);

    const Findings findings{std::filesystem::path(data_options.path()).filename().string(),
                            data,
                            options,
                            selection,
                            positive_class,
                            data_options.by_batch()};
    if (!model_path.empty()) write_output(model_path, selection.model.to_bytes());
    if (!report_path.empty()) write_output(report_path, findings.report({command_line, inputs, reading}));
    if (!json.path().empty()) json.write(findings.json());
    if (!json.takes_stdout() && model_path != "-" && report_path != "-") std::cout << findings.summary() << std::flush;
    for (const std::string& text : selection.notes) note(text);
  }
};

}  // namespace

void add_select(CLI::App& app, const std::string& command_line) {
  const auto select = std::make_shared<SelectCommand>();
  select->command_line = command_line;
  CLI::App& command = *app.add_subcommand("select", "Choose a panel of features, and measure it on held-out samples");
  command.add_option("--model", select->model_path, "Save the model, for bitflock predict")->type_name("FILE");
  command.add_option("--report", select->report_path, "Write the results as one HTML page")->type_name("FILE");
  select->json.add_to(command);
  select->positive.add_to(command);
  select->selection_options.add_to(command);
  const std::vector<std::string> methods(bf::method_names.begin(), bf::method_names.end());
  command.add_option("--method", select->method, "How to choose them (auto); see below")
      ->transform(CLI::IsMember(methods, CLI::ignore_case).description(""))
      ->type_name("NAME")
      ->group("The panel");
  command.add_option("--permutations", select->permutations, "Redo the job on N shuffles of the labels, for a p-value")
      ->transform(at_least(0))
      ->type_name("N")
      ->group("Held-out testing");
  command.add_option("--sizes", select->sizes, "Redo the job at each of these sizes, for accuracy against size")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(at_least(1))
      ->type_name("K,...")
      ->group("Held-out testing");
  select->data_options.add_to(command);
  select->data_options.add_group_to(command);
  command.footer(select_guide)->callback([select] { (*select)(); });
}

}  // namespace cli
