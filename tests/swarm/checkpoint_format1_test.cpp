// The files in tests/stored/checkpoints_format1 were saved by release 0.1.0, from test::Knapsack with seed 1 and 400
// evaluations. results.tsv has the best mask, the evaluations and the history that each held.
#include <fstream>
#include <map>
#include <sstream>

#include "bitflock/search.hpp"
#include "bitflock/swarm.hpp"
#include "support/engine_contract.hpp"
#include "support/knapsack.hpp"

namespace bf = bitflock;

namespace {

const std::filesystem::path stored = STORED;

struct Held {
  std::string name;
  std::string best;
  std::size_t evaluations = 0;
  std::vector<double> history;
};

std::vector<Held> held_results() {
  std::vector<Held> results;
  std::ifstream file{stored / "checkpoints_format1/results.tsv"};
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields{line};
    Held& held = results.emplace_back();
    std::getline(std::getline(fields, held.name, '\t'), held.best, '\t') >> held.evaluations;
    for (double score = 0; fields >> score;) held.history.push_back(score);
  }
  return results;
}

test::Runner runner_of(const std::string& name) {
  const std::map<std::string, test::Runner> runners{{"default", test::runner(bf::GeometricPso{})},
                                                    {"multi", test::runner(bf::MultiPso<>{})},
                                                    {"binary", test::runner(bf::BinaryPso<>{.particles = 6})},
                                                    {"index", test::runner(bf::IndexPso{})},
                                                    {"weka", test::runner(bf::WekaPso{})},
                                                    {"evolutionary", test::runner(bf::Evolutionary{})},
                                                    {"greedy", test::runner(bf::Greedy{})},
                                                    {"random", test::runner(bf::RandomSearch{})}};
  return runners.at(name.substr(0, name.find('_')));
}

}  // namespace

TEST_CASE("a format 1 checkpoint of any engine resumes with its best mask, history and spent budget") {
  const std::vector<Held> results = held_results();
  REQUIRE(results.size() == 12);
  for (const Held& held : results) {
    CAPTURE(held.name);
    const test::ScratchFolder folder;
    const auto restore = [&] {
      bf::write_atomically(folder / "run", bf::read_bytes(stored / "checkpoints_format1" / held.name));
    };
    const test::Runner runner = runner_of(held.name);
    const auto run = [&](std::size_t evaluations, const bf::Observer& observer = {}, test::Knapsack knapsack = {}) {
      return runner({knapsack}, {.bits = test::Knapsack::items},
                    {.seed = 1,
                     .stop = {.evaluations = evaluations},
                     .observer = observer,
                     .checkpoint = bf::checkpoint_file(folder / "run"),
                     .best_by_size = held.name.ends_with("by_size")});
    };
    restore();
    const bf::Result opened = run(held.evaluations);
    CHECK((to_string(opened.best) == held.best && opened.evaluations == held.evaluations));
    CHECK(opened.history == held.history);
    CHECK_ERROR("the fitness has changed", run(800, {}, {.capacity = 15}));
    if (held.name.ends_with("finished")) CHECK_ERROR("the fitness has changed", run(400, {}, {.capacity = 180}));

    const bf::Result longer = run(800);
    CHECK((longer.evaluations > held.evaluations && longer.evaluations <= 800 && longer.score >= opened.score));
    CHECK(std::equal(held.history.begin(), held.history.end(), longer.history.begin()));

    restore();
    run(800, [&](const bf::Progress& now) { return now.iterations < held.history.size() + 2; });
    CHECK(run(800) == longer);
  }
}

TEST_CASE("a format 1 checkpoint resumes with another engine, but not with another seed") {
  const test::ScratchFolder folder;
  bf::write_atomically(folder / "run", bf::read_bytes(stored / "format1.checkpoint"));
  const test::AnyFitness fitness{
      [](const bf::Mask& mask) { return 2 * (mask[3] + mask[17]) - static_cast<double>(mask.count()); }};
  std::size_t observed = 0;
  bf::RunOptions options{.stop = {.iterations = 20},
                         .observer = [&](const bf::Progress&) { ++observed; },
                         .checkpoint = bf::checkpoint_file(folder / "run")};
  CHECK_ERROR("seed differs", bf::maximize(fitness, 20, options));
  options.seed = 1;
  CHECK(bf::maximize(fitness, 20, options).history.size() == 20);
  CHECK(observed == 18);
}
