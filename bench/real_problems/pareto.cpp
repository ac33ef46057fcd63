// pareto against pagmo's NSGA-II, and against the exact front of profit and weight.
//
// NSGA-II runs on integer genes of 0 or 1, with a mutation rate of one over the bits, and with the best of three
// population sizes for each problem. Every mask that it scores counts towards its front, not only its last population.
#include <cstdio>
#include <memory>
#include <pagmo/algorithms/nsga2.hpp>
#include <pagmo/population.hpp>
#include <pagmo/problem.hpp>
#include <unordered_set>

#include <bitflock/swarm.hpp>

#include "pareto_problems.hpp"

namespace bf = bitflock;

namespace {

constexpr std::size_t budget = 20'000;
constexpr std::uint64_t seeds = 5;

// Logs the distinct masks that NSGA-II scores, so that it pays for no repeat, as with a cache.
template <std::size_t N>
struct Logged {
  struct Log {
    std::unordered_set<bf::Mask> seen;
    std::vector<std::array<double, N>> scores;
  };
  const bench::ParetoProblem<N>* problem = nullptr;
  std::shared_ptr<Log> log = std::make_shared<Log>();

  [[nodiscard]] pagmo::vector_double fitness(const pagmo::vector_double& genes) const {
    bf::Mask mask(genes.size());
    for (std::size_t bit = 0; bit < genes.size(); ++bit) mask.set(bit, genes[bit] > 0.5);
    const std::array<double, N> scores = problem->fitness(mask);
    if (log->seen.insert(mask).second) log->scores.push_back(scores);
    pagmo::vector_double costs;
    for (const double score : scores) costs.push_back(-score);
    return costs;
  }
  [[nodiscard]] std::pair<pagmo::vector_double, pagmo::vector_double> get_bounds() const {
    return {pagmo::vector_double(problem->bits, 0), pagmo::vector_double(problem->bits, 1)};
  }
  [[nodiscard]] std::size_t get_nobj() const { return N; }
  [[nodiscard]] std::size_t get_nix() const { return problem->bits; }
};

template <std::size_t N>
double nsga2_volume(const bench::ParetoProblem<N>& problem, std::size_t calls, std::size_t members, unsigned seed) {
  const Logged<N> logged{&problem};
  pagmo::population population{pagmo::problem{logged}, members, seed};
  // A mutated gene is drawn anew, so half of the mutations change nothing.
  const pagmo::nsga2 algorithm{10, 0.95, 10, 2.0 / static_cast<double>(problem.bits), 50, seed};
  while (logged.log->scores.size() < calls) population = algorithm.evolve(population);
  std::vector<std::array<double, N>> front;
  for (std::size_t call = 0; call < calls; ++call) {
    const std::array<double, N>& point = logged.log->scores[call];
    const auto covers = [](const auto& a, const auto& b) { return std::ranges::equal(a, b, std::greater_equal{}); };
    if (std::ranges::any_of(front, [&](const auto& member) { return covers(member, point); })) continue;
    std::erase_if(front, [&](const auto& member) { return covers(point, member); });
    front.push_back(point);
  }
  return bench::hypervolume(front, problem.corner);
}

template <std::size_t N>
double own_volume(const bench::ParetoProblem<N>& problem, std::uint64_t seed) {
  std::vector<std::array<double, N>> front;
  for (const auto& point :
       bf::pareto(problem.fitness, problem.bits, {.seed = seed, .stop = {.evaluations = budget}}).points) {
    front.push_back(point.scores);
  }
  return bench::hypervolume(front, problem.corner);
}

template <std::size_t N>
void compare(const bench::ParetoProblem<N>& problem) {
  double own = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) own += own_volume(problem, seed);
  std::printf("| %s |", problem.name.c_str());
  for (const std::size_t calls : {budget, 2 * budget}) {
    double best = 0;
    for (const std::size_t members : {32U, 64U, 128U}) {
      double sum = 0;
      for (unsigned seed = 0; seed < seeds; ++seed) sum += nsga2_volume(problem, calls, members, seed);
      best = std::max(best, sum);
    }
    std::printf(" %.1f%% |", 100 * best / own);
  }
  std::printf("\n");
}

}  // namespace

int main() {
  double least = 1;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const bench::ProfitAndWeight items{bf::Stream{seed}};
    const bench::ParetoProblem<2> problem = items.problem();
    least = std::min(least, own_volume(problem, seed) / bench::hypervolume(items.exact_front(), problem.corner));
  }
  std::printf("Profit and weight, the worst of %d instances: %.3f%% of the exact front's area\n\n", int{seeds},
              100 * least);

  std::printf("| NSGA-II's hypervolume, as a share of ours | Same calls | Twice the calls |\n|---|--:|--:|\n");
  const bf::Stream instance{100};
  compare(bench::ProfitAndWeight{instance}.problem());
  compare(bench::cover_and_cost(instance));
  compare(bench::two_cuts(instance));
  compare(bench::landscapes<2>(instance));
  compare(bench::landscapes<3>(instance));
}
