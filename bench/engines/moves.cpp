// What each engine costs a candidate with a trivial fitness, beside the nearest algorithm in pagmo. Our times include
// the run loop, with the cache off, since pagmo has none. Each measurement has its own process, for its peak memory,
// and is the least of as many rounds of 10 ms as fit in a fifth of a second.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <utility>

#include <pagmo/algorithm.hpp>
#include <pagmo/algorithms/compass_search.hpp>
#include <pagmo/algorithms/pso_gen.hpp>
#include <pagmo/algorithms/sga.hpp>
#include <pagmo/population.hpp>
#include <pagmo/problem.hpp>

#include <bitflock/search.hpp>
#include <bitflock/swarm.hpp>

namespace bf = bitflock;

namespace {

using Job = std::function<std::size_t()>;  // gives the number of candidates

struct Cost {
  double nanoseconds = 0;
  double megabytes = 0;
};

Cost measure(const Job& job) {
  std::array<int, 2> channel{};
  if (pipe(channel.data()) != 0) std::abort();
  Cost cost;
  if (fork() == 0) {
    cost.nanoseconds = HUGE_VAL;
    for (const std::clock_t first = std::clock(); std::clock() - first < CLOCKS_PER_SEC / 5;) {
      double candidates = 0;
      const auto start = std::chrono::steady_clock::now();
      std::chrono::duration<double, std::nano> spent{};
      for (; spent < std::chrono::milliseconds{10}; spent = std::chrono::steady_clock::now() - start)
        candidates += static_cast<double>(job());
      cost.nanoseconds = std::min(cost.nanoseconds, spent.count() / candidates);
    }
    _exit(write(channel[1], &cost, sizeof cost) == sizeof cost ? 0 : 1);
  }
  close(channel[1]);
  rusage usage{};
  if (read(channel[0], &cost, sizeof cost) != sizeof cost || wait3(nullptr, 0, &usage) < 0) std::abort();
  close(channel[0]);
  return {cost.nanoseconds, static_cast<double>(usage.ru_maxrss) / 1024};
}

template <bf::Engine E>
Job ours(const bf::Space& space, const E& engine, std::size_t candidates) {
  return [=] {
    const auto fitness = [](const bf::Mask& mask) { return static_cast<double>(mask.count() % 1024 + mask[0]); };
    return bf::maximize(fitness, space, engine, {.stop = {.evaluations = candidates}, .cache_size = 0}).evaluations;
  };
}

struct Box {
  std::size_t size = 1;
  bool whole = false;

  [[nodiscard]] static pagmo::vector_double fitness(const pagmo::vector_double& x) { return {x[0] + x[1]}; }
  [[nodiscard]] std::pair<pagmo::vector_double, pagmo::vector_double> get_bounds() const {
    return {pagmo::vector_double(size, 0), pagmo::vector_double(size, 1)};
  }
  [[nodiscard]] std::size_t get_nix() const { return whole ? size : 0; }
};

Job theirs(const Box& box, const pagmo::algorithm& algorithm, unsigned population) {
  return [=] { return algorithm.evolve(pagmo::population{box, population, 1}).get_problem().get_fevals(); };
}

void row(const char* engine, std::size_t bits, const Job& job, const char* peer, const Cost& other) {
  const Cost cost = measure(job);
  std::printf("| %s | %zu | %.0f | %.0f | %s | %.0f | %.0f | %.1f |\n", engine, bits, cost.nanoseconds, cost.megabytes,
              peer, other.nanoseconds, other.megabytes, other.nanoseconds / cost.nanoseconds);
  std::fflush(stdout);
}

}  // namespace

int main() {
  std::printf(
      "| Engine | Bits | ns a candidate | MB | pagmo | ns a candidate | MB | Ratio "
      "|\n|---|---|---|---|---|---|---|---|\n");
  for (const std::size_t bits : {20, 50, 500, 7129, 20000, 70000}) {
    const unsigned steps = bits > 10000 ? 20 : 50;
    const std::size_t candidates = 30 * (steps + 1);
    const bf::Space space{.bits = bits};
    const Cost pso = measure(theirs({bits}, pagmo::algorithm{pagmo::pso_gen{steps}}, 30));
    row("BinaryPso<Sigmoid>", bits, ours(space, bf::BinaryPso<>{}, candidates), "pso_gen", pso);
    row("GeometricPso", bits, ours(space, bf::GeometricPso{}, candidates), "pso_gen", pso);
    row("MultiPso<>", bits, ours(space, bf::MultiPso<>{}, candidates), "pso_gen", pso);
    row("IndexPso", bits, ours(space, bf::IndexPso{}, candidates), "pso_gen", pso);
    row("WekaPso", bits, ours(space, bf::WekaPso{}, candidates), "pso_gen", pso);
    row("Evolutionary", bits, ours(space, bf::Evolutionary{.population = 30}, candidates), "sga",
        measure(
            theirs({bits, true}, pagmo::algorithm{pagmo::sga{steps, 0.6, 1, 0.01, 1, 2, "single", "uniform"}}, 30)));
    row("Greedy", bits, ours(space, bf::Greedy{}, candidates), "compass_search",
        measure(theirs({bits}, pagmo::algorithm{pagmo::compass_search{30 * steps}}, 1)));
    row("RandomSearch", bits, ours(space, bf::RandomSearch{}, candidates), "population",
        measure(theirs({bits, true}, pagmo::algorithm{}, 100)));
  }

  std::printf("\n| At most 20 bits set | ns a candidate at 10,000 bits | at 1,000,000 | Ratio |\n|---|---|---|---|\n");
  const auto capped = [](const char* name, const auto& engine) {
    const double small = measure(ours({.bits = 10'000, .max_size = 20}, engine, 30'000)).nanoseconds;
    const double large = measure(ours({.bits = 1'000'000, .max_size = 20}, engine, 30'000)).nanoseconds;
    std::printf("| %s | %.0f | %.0f | %.2f |\n", name, small, large, large / small);
  };
  capped("BinaryPso<Sigmoid>", bf::BinaryPso<>{});
  capped("GeometricPso", bf::GeometricPso{});
}
