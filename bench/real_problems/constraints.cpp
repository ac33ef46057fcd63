// Knapsacks and set covers from the OR-Library, in BITFLOCK_DATA/orlib, at the default budget.
//
// Beside each stands the same problem with its constraints folded into one number: any infeasible mask scores below
// every feasible one, by its violation.
#include <cstdio>
#include <cstdlib>

#include <bitflock/swarm.hpp>

#include "constrained_problems.hpp"

namespace bf = bitflock;

namespace {

struct Case {
  std::function<bf::Constrained(const bf::Mask&)> fitness;
  std::size_t bits;
  double best_known;
};

// Runs each case with each seed.
void report(const char* name, const std::vector<Case>& cases, std::uint64_t seeds) {
  constexpr double below_any_feasible = -1e6;
  const auto runs = static_cast<double>(cases.size() * seeds);
  double mean = 0;
  double worst = 0;
  double folded_mean = 0;
  for (const Case& one : cases) {
    const auto gap = [&](const bf::Result& result) {
      return 100 * (one.best_known - result.score) / std::abs(one.best_known);
    };
    const auto folded = [&](const bf::Mask& mask) {
      const bf::Constrained answer = one.fitness(mask);
      return answer.violation > 0 ? below_any_feasible - answer.violation : answer.value;
    };
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      const double found = gap(bf::maximize(one.fitness, one.bits, {.seed = seed}));
      mean += found / runs;
      worst = std::max(worst, found);
      folded_mean += gap(bf::maximize(folded, one.bits, {.seed = seed})) / runs;
    }
  }
  std::printf("| %s | %.0f | %.1f%% | %.1f%% | %.1f%% |\n", name, runs, mean, worst, folded_mean);
}

Case case_of(const bench::Knapsacks& problem, double best_known) {
  return {problem, problem.profits.size(), best_known};
}
Case case_of(const bench::SetCover& problem, double least_cost) { return {problem, problem.costs.size(), -least_cost}; }

}  // namespace

int main() {
  const char* data = std::getenv("BITFLOCK_DATA");
  if (data == nullptr) {
    std::puts("Skipped: BITFLOCK_DATA is not set");
    return 0;
  }
  const std::filesystem::path folder = std::filesystem::path{data} / "orlib";
  std::printf(
      "| Gap to the best known value | Runs | Mean | Worst | Folded into one number, mean |\n|---|--:|--:|--:|--:|\n");
  std::vector<Case> small;
  for (const bench::Knapsacks& problem : bench::read_knapsacks(folder / "mknapcb1.txt"))
    small.push_back(case_of(problem, problem.best_known));
  report("mknapcb1, first instance", {small.front()}, 10);
  report("mknapcb1, the other 29", {small.begin() + 1, small.end()}, 1);
  report("mknapcb9, first instance", {case_of(bench::read_knapsacks(folder / "mknapcb9.txt").front(), 115868)}, 10);
  report("scp41", {case_of(bench::read_set_cover(folder / "scp41.txt"), 429)}, 10);
  report("scpa1", {case_of(bench::read_set_cover(folder / "scpa1.txt"), 253)}, 10);
}
