// The default engine against a (1+1) evolutionary algorithm, simulated annealing and textbook binary PSO, at equal
// numbers of fitness calls. Each seed has its own instance, which all methods share.
//
// bench_quality [FIRST_SEED]
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <bitflock/swarm.hpp>

#include "paired.hpp"
#include "peers.hpp"
#include "problems.hpp"

namespace bf = bitflock;

namespace {

constexpr std::size_t seeds = 20;
constexpr std::array rivals{"(1+1) EA", "annealing", "textbook PSO"};
using Scores = std::array<double, 1 + rivals.size()>;  // ours first; NaN if not run

Scores trial(const problems::Family& family, std::size_t bits, std::size_t budget, std::size_t seed, bool with_pso) {
  const bf::Stream stream{seed};
  const problems::Problem problem = family.make(bits, stream.fork(1000));
  const bf::RunOptions options{.seed = seed, .stop = {.evaluations = budget}};
  const bf::BinaryPso<> textbook{.inertia = 0.9, .max_velocity = 6};
  return {bf::maximize(problem, bits, {}, options).score, peers::one_plus_one(problem, bits, budget, stream.fork(1001)),
          peers::annealing(problem, bits, budget, stream.fork(1002)),
          with_pso ? bf::maximize(problem, bits, textbook, options).score : NAN};
}

// Prints a method's mean. Gives 1 or -1 if ours is ahead or behind.
int compare(const std::vector<Scores>& trials, std::size_t method) {
  bench::Paired pairs;
  for (const Scores& scores : trials) {
    if (!std::isnan(scores[method])) pairs.add(scores[0], scores[method]);
  }
  std::printf(" %.6g%s |", pairs.theirs(), pairs.mark());
  return pairs.verdict();
}

}  // namespace

int main(int argc, char** argv) {
  const std::size_t first_seed = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 0;
  const bf::Threads threads{0};
  std::array<bench::Tally, rivals.size()> tallies{};
  std::printf("Mean best score over %zu seeds (textbook PSO: 4 at 2,000 bits). +/-: the default is ahead/behind.\n\n",
              seeds);
  std::printf("| Problem | Bits | Calls a bit | Default |");
  for (const char* rival : rivals) std::printf(" %s |", rival);
  std::printf("\n|---|---|---|---|---|---|---|\n");
  for (const problems::Family& family : problems::families) {
    for (const std::size_t bits : {100, 400, 2000}) {
      for (const std::size_t calls : {12, 100}) {
        const std::vector<Scores> trials = threads.map(seeds, [&](std::size_t i, std::size_t) {
          return trial(family, bits, calls * bits, first_seed + i, bits < 2000 || i < 4);
        });
        std::printf("| %s | %zu | %zu |", family.name, bits, calls);
        compare(trials, 0);
        for (std::size_t rival = 0; rival < rivals.size(); ++rival) {
          tallies[rival].add(compare(trials, 1 + rival));
        }
        std::printf("\n");
        std::fflush(stdout);
      }
    }
  }
  std::printf("\n| Against | Ahead | Level | Behind |\n|---|---|---|---|\n");
  for (std::size_t rival = 0; rival < rivals.size(); ++rival) {
    tallies[rival].print(rivals[rival]);
  }
}
