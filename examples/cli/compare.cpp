// bitflock compare: several methods on the same folds, and tests of how they differ.
#include "bitflock/select/compare.hpp"

#include <algorithm>
#include <iostream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "commands.hpp"
#include "data_options.hpp"
#include "select_options.hpp"
#include "text.hpp"

namespace cli {
namespace {

namespace bf = bitflock;

constexpr const char* compare_guide = R"(Reading the results:
  Judge the methods by their held-out scores, which redo the selection inside each fold. A search score is what a
  method maximised: it is optimistic, and on that method's own scale.
  In each trial all methods get the same folds and seed, and all searches the same budget. ftest, rfe, cfs-greedy
  and cfs-mrmr run to their end. With --repeats 1 the folds never change, so only the search varies.

"bitflock select --help" describes the methods.

Examples:
  bitflock compare data.csv --methods auto,ftest,rfe --max-features 10
  bitflock compare data.csv --methods mpso,bpso,random --max-features 5 --trials 30 --repeats 1)";

Json summary_json(const bf::Summary& summary) {
  return {{"mean", summary.mean},
          {"deviation", summary.deviation},
          {"median", summary.median},
          {"least", summary.least},
          {"most", summary.most}};
}

Json number_or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json method_json(const bf::MethodResults& method, const bf::Dataset& data) {
  Json json{{"name", method.name},
            {"size", summary_json(method.size)},
            {"search_score", summary_json(method.search_score)},
            {"held_out", summary_json(method.held_out)}};
  for (const bf::Trial& trial : method.trials) {
    Json& entry = json["trials"].emplace_back();
    for (const std::size_t index : trial.features)
      entry["features"].push_back({{"index", index}, {"name", data.feature_name(index)}});
    entry["search_score"] = trial.search_score;
    entry["held_out"] = {{"accuracy", trial.held_out.accuracy},
                         {"balanced_accuracy", trial.held_out.balanced_accuracy}};
  }
  return json;
}

Json pair_json(const bf::PairTests& pair, const std::string& first, const std::string& second) {
  const auto variance_json = [&](const bf::VarianceTest& test) {
    return Json{{"f", number_or_null(test.f)},
                {"critical", test.critical},
                {"p", number_or_null(test.p)},
                {"statement", test.statement(first, second)}};
  };
  const bf::MeanTest& mean = pair.held_out_mean;
  return {{"first", first},
          {"second", second},
          {"held_out_mean",
           {{"difference", mean.difference},
            {"margin", mean.margin},
            {"t", number_or_null(mean.t)},
            {"degrees", mean.degrees},
            {"p", number_or_null(mean.p)},
            {"statement", mean.statement(first, second)}}},
          {"held_out_variance", variance_json(pair.held_out_variance)},
          {"search_variance", variance_json(pair.search_variance)}};
}

Json comparison_json(const bf::Comparison& comparison, const bf::CompareOptions& options, const bf::Dataset& data) {
  Json json{{"methods", Json::array()}, {"pairs", Json::array()}};
  for (const bf::MethodResults& method : comparison.methods) json["methods"].push_back(method_json(method, data));
  for (const bf::PairTests& pair : comparison.pairs) {
    json["pairs"].push_back(pair_json(pair, comparison.methods[pair.first].name, comparison.methods[pair.second].name));
  }
  json["settings"] = {{"metric", options.metric == bf::Metric::accuracy ? "accuracy" : "balanced_accuracy"},
                      {"trials", options.trials},
                      {"evaluations", options.evaluations},
                      {"repeats", comparison.folds.size()},
                      {"folds", comparison.folds.front().count()},
                      {"seed", options.seed}};
  return json;
}

std::string test_text(const bf::MeanTest& test, const std::string& first, const std::string& second) {
  const std::string gap = (test.difference > 0 ? "+" : "") + fixed(100 * test.difference, 1);
  const std::string doubt = test.p ? " +- " + fixed(100 * test.margin, 1) + " points, " + p_text(*test.p) : " points";
  return test.statement(first, second) + " (" + gap + doubt + ")";
}

std::string test_text(const bf::VarianceTest& test, const std::string& first, const std::string& second) {
  if (!test.f) return test.statement(first, second);
  return test.statement(first, second) + " (F = " + fixed(*test.f, 3) + ", critical " + fixed(test.critical, 3) + ", " +
         p_text(*test.p) + ")";
}

std::string comparison_text(const bf::Comparison& comparison, const bf::CompareOptions& options) {
  Rows rows{{"method", "features", "held out", "deviation", "median", "search score", "deviation", "median"}};
  for (const auto& [name, trials, size, search, held_out] : comparison.methods) {
    rows.push_back({name, fixed(size.mean, 1), percent(held_out.mean), percent(held_out.deviation),
                    percent(held_out.median), fixed(search.mean, 4), fixed(search.deviation, 4),
                    fixed(search.median, 4)});
  }
  std::string text =
      std::to_string(options.trials) + " trials of each method on " + std::to_string(comparison.folds.size()) + " x " +
      std::to_string(comparison.folds.front().count()) + " folds, " + std::to_string(options.evaluations) +
      " evaluations a search, seed " + std::to_string(options.seed) + ".\nHeld out is " +
      (options.metric == bf::Metric::accuracy ? "" : "balanced ") +
      "accuracy. Search scores are optimistic, and each kind of method has its own scale.\n\n" + aligned(rows);
  if (comparison.pairs.empty()) return text;

  const auto section = [&](const char* heading, auto bf::PairTests::* test) {
    text.append("\n").append(heading).append("\n");
    for (const bf::PairTests& pair : comparison.pairs) {
      text += "  " + test_text(pair.*test, comparison.methods[pair.first].name, comparison.methods[pair.second].name) +
              "\n";
    }
  };
  section("Held-out means (corrected t-test, first minus second, with its 95% interval):",
          &bf::PairTests::held_out_mean);
  section("Held-out variances (one-tailed F-test):", &bf::PairTests::held_out_variance);
  section("Search score variances (one-tailed F-test; it means something only on one scale):",
          &bf::PairTests::search_variance);
  return text + "\nEach test is at the 5% level, and is not adjusted for the number of pairs.\n";
}

struct CompareCommand {
  DataOptions data_options;
  SelectionOptions selection_options;
  std::vector<std::string> methods;
  std::size_t trials = bf::CompareOptions{}.trials;
  std::string metric = "balanced-accuracy";
  JsonOutput json;

  void operator()(bool repeats_given) const {
    std::vector<std::string> inputs = data_options.inputs();
    inputs.push_back(selection_options.folds_path());
    check_outputs({json.path()}, inputs);
    for (const std::string& name : methods) {
      if (std::count(methods.begin(), methods.end(), name) > 1)
        throw std::invalid_argument("--methods names " + name + " twice");
    }

    const bf::Dataset data = data_options.read_for_training().data;
    const bf::SelectOptions shared = selection_options.resolve(data, data_options.by_batch());
    bf::CompareOptions options{.trials = trials,
                               .folds = shared.folds,
                               .fold_count = shared.fold_count,
                               .seed = shared.seed,
                               .threads = shared.threads,
                               .progress = shared.progress};
    if (shared.evaluations) options.evaluations = *shared.evaluations;
    if (metric == "accuracy") options.metric = bf::Metric::accuracy;
    if (repeats_given && options.folds.empty())
      options.folds = bf::repeated_folds(data, shared.fold_count, std::min(shared.repeats, trials), shared.seed);
    std::vector<bf::Contender> contenders;
    contenders.reserve(methods.size());
    for (const std::string& name : methods) contenders.emplace_back(selection_options.method_named(name), shared);

    const bf::Comparison comparison = bf::compare(data, contenders, options);
    if (!json.path().empty()) json.write(comparison_json(comparison, options, data));
    if (!json.takes_stdout()) std::cout << comparison_text(comparison, options) << std::flush;
    for (const std::string& text : comparison.notes) note(text);
  }
};

}  // namespace

void add_compare(CLI::App& app) {
  const auto compare = std::make_shared<CompareCommand>();
  CLI::App& command = *app.add_subcommand("compare", "Run several methods on the same folds, and test how they differ");
  const std::vector<std::string> methods(bf::method_names.begin(), bf::method_names.end());
  command.add_option("--methods", compare->methods, "Of " + CLI::detail::join(methods, ", "))
      ->required()
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(CLI::IsMember(methods, CLI::ignore_case).description(""))
      ->type_name("A,B,...");
  command.add_option("--trials", compare->trials, "Runs of each method (10)")->transform(at_least(2))->type_name("N");
  command.add_option("--metric", compare->metric, "The held-out score (balanced-accuracy)")
      ->transform(CLI::IsMember({"balanced-accuracy", "accuracy"}, CLI::ignore_case))
      ->type_name("");
  compare->json.add_to(command);
  compare->selection_options.add_to(command);
  const CLI::Option* repeats =
      command.get_option("--repeats")->description("Times the folds are drawn (once for each trial)");
  compare->data_options.add_to(command);
  compare->data_options.add_group_to(command);
  command.footer(compare_guide)->callback([compare, repeats] { (*compare)(repeats->count() > 0); });
}

}  // namespace cli
