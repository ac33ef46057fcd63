// The default engine with a walker, against a plain incremental annealer that uses the same walker, on the Gset graphs
// in BITFLOCK_DATA. The annealer's temperatures are tuned to each graph; ours has no settings. One thread.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

#include <bitflock/swarm.hpp>

#include "../../examples/max_cut/max_cut.hpp"
#include "../support/clock.hpp"
#include "paired.hpp"
#include "peers.hpp"

namespace bf = bitflock;

namespace {

struct Temperatures {
  double first = 0;
  double last = 0;
};

// Sweeps in order and cools linearly. It draws no number for a gain, nor for a loss that has no chance.
double anneal(const MaxCut& graph, std::size_t sweeps, Temperatures range, bf::Stream random) {
  const bf::Mask start = peers::coin_flips(graph.nodes(), random);
  MaxCut::Walker walker = graph.walker(start);
  double cut = graph(start);
  double best = cut;
  for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
    const double done = static_cast<double>(sweep) / static_cast<double>(sweeps - 1);
    const double temperature = std::lerp(range.first, range.last, done);
    for (std::size_t node = 0; node < graph.nodes(); ++node) {
      const double gain = walker.gain(node);
      if (gain < 0 && (gain < -12 * temperature || !random.chance(std::exp(gain / temperature)))) continue;
      walker.flip(node);
      cut += gain;
    }
    best = std::max(best, cut);
  }
  return best;
}

// The pair with the highest mean cut at 500 sweeps, on seeds of its own.
Temperatures tune(const MaxCut& graph) {
  Temperatures best;
  double best_total = 0;
  for (const double first : {0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0}) {
    for (const double last : {0.1, 0.2, 0.4}) {
      double total = 0;
      for (std::size_t seed = 0; seed < 30; ++seed) total += anneal(graph, 500, {first, last}, bf::Stream{1000 + seed});
      if (total > best_total) best = {first, last};
      best_total = std::max(best_total, total);
    }
  }
  return best;
}

}  // namespace

int main() {
  const char* root = std::getenv("BITFLOCK_DATA");
  if (root == nullptr) {
    std::puts("skipped: BITFLOCK_DATA is not set");
    return 0;
  }
  std::printf("Mean cuts. +/-: ours is ahead/behind.\n\n");
  std::printf("| Graph | Sweeps | Our cut | ms | Annealer's cut | ms | Its temperatures | Time ratio |\n");
  std::printf("|---|--:|--:|--:|--:|--:|---|--:|\n");
  for (const char* name : {"G1", "G14", "G22"}) {
    const MaxCut graph = MaxCut::read(std::string{root} + "/orlib/" + name + ".txt");
    const Temperatures range = tune(graph);
    for (const std::size_t sweeps : {200, 2000, 20000}) {
      const std::size_t seeds = sweeps == 200 ? 100 : sweeps == 2000 ? 30 : 10;
      bench::Paired cuts;
      bench::Paired times;
      for (std::size_t seed = 0; seed < seeds; ++seed) {
        const bf::RunOptions options{.seed = seed, .stop = {.evaluations = sweeps * graph.nodes()}};
        const double start = bench::cpu_seconds();
        const double ours = bf::maximize(graph, graph.nodes(), options).score;
        const double middle = bench::cpu_seconds();
        cuts.add(ours, anneal(graph, sweeps, range, bf::Stream{seed}));
        times.add(1000 * (middle - start), 1000 * (bench::cpu_seconds() - middle));
      }
      std::printf("| %s | %zu | %.1f | %.1f | %.1f%s | %.1f | %g to %g | %.2f |\n", name, sweeps, cuts.ours(),
                  times.ours(), cuts.theirs(), cuts.mark(), times.theirs(), range.first, range.last,
                  times.ours() / times.theirs());
    }
  }
}
