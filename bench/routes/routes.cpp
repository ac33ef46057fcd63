// What the nonlinear route adds to the default selector.
//   bench_routes tables [FOLDER]   each table of BITFLOCK_DATA/FOLDER (wide) beside the scores in its baselines.csv
//   bench_routes searches          the same route with other searches in the swarm's place
//   bench_routes planted           simulated signal that class means miss, and its shuffled labels
//   bench_routes time FILE.csv     the CPU seconds of the default job, for forest_time.py
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "../support/clock.hpp"
#include "bitflock/bitflock.hpp"
#include "support/nonlinear.hpp"

namespace bf = bitflock;
namespace fs = std::filesystem;

namespace {

struct Table {
  bf::Dataset data;
  std::vector<bf::Folds> folds{};

  explicit Table(fs::path path) : data(bf::read_dataset(path)) {
    for (const auto& repeat : bf::read_folds(path.replace_extension(".folds.csv"))) folds.emplace_back(repeat);
  }
};

using Row = std::map<std::string, double>;  // by column

// Each method's balanced accuracy on each table, in percent, as a mean over the sizes that it was run at.
std::map<std::string, Row> read_baselines(const fs::path& folder) {
  std::map<std::string, std::map<std::string, std::vector<double>>> scores;
  std::ifstream file{folder / "baselines.csv"};
  std::vector<std::string> headings;
  for (std::string line; std::getline(file, line);) {
    std::vector<std::string> cells;
    std::istringstream stream{line};
    for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
    if (headings.empty()) {
      headings = cells;
    } else if (!cells.at(2).empty() && !cells.at(1).starts_with("all")) {
      const auto column = std::find(headings.begin(), headings.end(), "balanced_accuracy") - headings.begin();
      scores[cells[0]][cells[1]].push_back(100 * std::stod(cells.at(column)));
    }
  }
  std::map<std::string, Row> means;
  for (const auto& [table, methods] : scores) {
    for (const auto& [method, values] : methods) means[table][method] = bf::summarise(values).mean;
  }
  return means;
}

struct Outcome {
  double accuracy = 0;   // held-out and balanced, in percent, as a mean over the sizes
  double nonlinear = 0;  // the percentage of fits that took that route
};

Outcome run(const Table& table, const bf::AnySelector& selector,
            const std::vector<std::optional<std::size_t>>& sizes = {5, 10, 20}) {
  std::atomic<int> fits = 0;
  std::atomic<int> nonlinear = 0;
  const auto counting = [&](const bf::SelectionTask& task) {
    bf::Panel panel = selector(task);
    ++fits;
    nonlinear += panel.svm ? 1 : 0;
    return panel;
  };
  std::vector<double> scores;
  for (const std::optional<std::size_t> size : sizes) {
    const bf::SelectOptions options{
        .max_features = size, .folds = table.folds, .baselines = false, .pipeline = {.selector = counting}};
    scores.push_back(100 * bf::select_features(table.data, options).held_out.balanced_accuracy);
  }
  return {bf::summarise(scores).mean, 100.0 * nonlinear / fits};
}

// Prints the row that `measure(table, baselines)` gives for each table, then the means of each group of tables.
template <class Measure>
void print_tables(const fs::path& folder, const Measure& measure) {
  const auto print = [](const std::string& title, const Row& row, std::size_t count) {
    std::printf("%-22s", title.c_str());
    for (const auto& [column, sum] : row) std::printf(" %14.2f", sum / static_cast<double>(count));
    std::puts("");
    std::fflush(stdout);
  };
  std::map<std::string, std::pair<Row, std::size_t>> groups;
  for (const auto& [name, baselines] : read_baselines(folder)) {
    const Row row = measure(Table{folder / (name + ".csv")}, baselines);
    if (groups.empty()) {
      std::printf("%-22s", "");
      for (const auto& [column, value] : row) std::printf(" %14s", column.c_str());
      std::puts("");
    }
    print(name, row, 1);
    for (const char* group : {"mean of all", name.starts_with("general") ? "mean of general" : "mean of omics"}) {
      for (const auto& [column, value] : row) groups[group].first[column] += value;
      ++groups[group].second;
    }
  }
  for (const auto& [group, sums] : groups) print(group, sums.first, sums.second);
}

Row beside_baselines(const Table& table, const Row& baselines) {
  Row row = baselines;
  const Outcome outcome = run(table, bf::Automatic{});
  row["Default"] = outcome.accuracy;
  row["Nonlinear, %"] = outcome.nonlinear;
  row["Linear alone"] = run(table, bf::SeparationSearch{}).accuracy;
  row["No size"] = run(table, bf::Automatic{}, {std::nullopt}).accuracy;
  row["No size, lin."] = run(table, bf::SeparationSearch{}, {std::nullopt}).accuracy;
  return row;
}

bf::Panel top_of_prior(const bf::SelectionTask& /*task*/, const bf::Shortlist& list) {
  const std::vector<std::size_t>& listed = list.candidates.features;
  return {{listed.begin(), listed.begin() + static_cast<std::ptrdiff_t>(list.candidates.space.max_size)}};
}

// Adds the best feature until the panel is full, and gives the best panel on the way.
bf::Panel forward_selection(const bf::SelectionTask& /*task*/, const bf::Shortlist& list) {
  const bf::NeighbourVote vote{list.candidates.data};
  bf::NeighbourVote::Workspace scratch;
  bf::Mask mask(list.candidates.space.bits);
  bf::Panel path;
  bf::Panel best;
  while (path.features.size() < list.candidates.space.max_size) {
    std::size_t next = 0;
    path.search_score = 0;
    for (std::size_t bit = 0; bit < mask.size(); ++bit) {
      if (mask[bit]) continue;
      bf::Mask larger = mask;
      larger.set(bit);
      if (const double score = vote(larger, scratch); score > path.search_score) {
        next = bit;
        path.search_score = score;
      }
    }
    mask.set(next);
    path.features.push_back(list.candidates.features[next]);
    if (path.search_score > best.search_score) best = path;
  }
  return best;
}

Row with_other_searches(const Table& table, const Row& /*baselines*/) {
  return {{"swarm", run(table, bf::Automatic{}).accuracy},
          {"prior's top", run(table, bf::Automatic{top_of_prior}).accuracy},
          {"forward", run(table, bf::Automatic{forward_selection}).accuracy}};
}

// With default options. The planted features count as found if they are at least half of the panel. The truth
// is the model's balanced accuracy on new samples.
void print_planted(const char* title, bf::Dataset (*simulate)(test::Simulation), test::Simulation shape,
                   const bf::AnySelector& selector = {}) {
  constexpr std::size_t runs = 20;
  shape.samples = 4000;
  const bf::Dataset fresh = simulate(shape);
  shape.samples = 300;
  const bf::SelectOptions options{.baselines = false, .pipeline = {.selector = selector}};
  bf::SelectOptions once = options;
  once.repeats = 1;
  Eigen::Array<double, 6, 1> sums = Eigen::Array<double, 6, 1>::Zero();
  for (std::size_t run = 0; run < runs; ++run) {
    ++shape.seed;
    const bf::Dataset data = simulate(shape);
    const bf::Selection s = bf::select_features(data, options);
    const bool found = s.features.size() >= shape.planted && s.features.size() <= 2 * shape.planted &&
                       s.features[shape.planted - 1].index == shape.planted - 1;
    const double truth = bf::measure(fresh.labels(), s.model.predict_in_full(fresh).classes, 2).balanced_accuracy;
    const bf::Interval interval = s.held_out.balanced_accuracy_interval;
    const bf::Selection null = bf::select_features(bf::with_shuffled_labels(data, bf::Stream{run}), once);
    sums += decltype(sums){found ? 100.0 : 0,
                           static_cast<double>(s.features.size()),
                           100 * s.held_out.balanced_accuracy,
                           100 * truth,
                           interval.low <= truth && truth <= interval.high ? 100.0 : 0,
                           100 * null.held_out.balanced_accuracy};
  }
  std::printf("%-36s", title);
  for (const double sum : sums) std::printf(" %12.1f", sum / runs);
  std::puts("");
  std::fflush(stdout);
}

void print_planted() {
  std::printf("%-36s", "300 samples, 20 runs");
  for (const char* column : {"found, %", "size", "held-out", "new samples", "covered, %", "shuffled"}) {
    std::printf(" %12s", column);
  }
  std::puts("");
  print_planted("XOR among 200", test::simulate_parity, {.planted = 2});
  print_planted("XOR among 1,000", test::simulate_parity, {.features = 1000, .planted = 2});
  print_planted("2 of 200 with 3 times the spread", test::simulate_spread, {.planted = 2, .effect = 3});
  print_planted("3 of 200 with twice the spread", test::simulate_spread, {.planted = 3, .effect = 2});
  print_planted("parity of 3 among 12", test::simulate_parity, {.features = 12, .planted = 3});
  print_planted("  the prior's top", test::simulate_parity, {.features = 12, .planted = 3},
                bf::Automatic{top_of_prior});
  print_planted("  forward", test::simulate_parity, {.features = 12, .planted = 3}, bf::Automatic{forward_selection});
}

void print_time(const Table& table) {
  const double start = bench::cpu_seconds();
  bf::select_features(table.data, {.folds = table.folds, .threads = 1});
  std::printf("%.4f\n", bench::cpu_seconds() - start);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::string mode = words.empty() ? "tables" : words[0];
  const char* root = std::getenv("BITFLOCK_DATA");
  if (mode == "planted") {
    print_planted();
  } else if (mode == "time" && words.size() == 2) {
    print_time(Table{words[1]});
  } else if (mode != "tables" && mode != "searches") {
    std::fputs("usage: bench_routes tables [FOLDER] | searches | planted | time FILE.csv\n", stderr);
    return 2;
  } else if (root == nullptr) {
    std::puts("skipped: BITFLOCK_DATA is not set");
  } else {
    print_tables(fs::path{root} / (words.size() > 1 ? words[1] : "wide"),
                 mode == "tables" ? beside_baselines : with_other_searches);
  }
}
