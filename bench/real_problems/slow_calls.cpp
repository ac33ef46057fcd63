// How busy the threads are, and what score they reach in three seconds, when each call sleeps for a log-normal time
// with a median of 3 ms and a sigma of 1. The fitness is the cut of a random graph of 400 nodes and 2,000 edges.
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <thread>

#include <bitflock/swarm.hpp>

namespace bf = bitflock;

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::size_t nodes = 400;
constexpr std::uint64_t seeds = 3;

double cut(const bf::Mask& side) {
  bf::Stream edges{1};
  double crossing = 0;
  for (int edge = 0; edge < 2000; ++edge) {
    const std::size_t from = edges.below(nodes);
    crossing += side[from] != side[edges.below(nodes)] ? 1 : 0;
  }
  return crossing;
}

void report(std::size_t threads, std::size_t particles, std::size_t in_flight) {
  std::atomic<double> busy = 0;
  const auto fitness = [&](const bf::Mask& mask) {
    const Clock::time_point start = Clock::now();
    std::this_thread::sleep_for(Seconds{0.003 * std::exp(bf::Stream{std::hash<bf::Mask>{}(mask)}.normal())});
    const double score = cut(mask);
    busy += Seconds{Clock::now() - start}.count();
    return score;
  };
  double score = 0;
  std::size_t calls = 0;
  const Clock::time_point start = Clock::now();
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const bf::Result result =
        bf::maximize(fitness, nodes, bf::GeometricPso{.particles = particles},
                     {.seed = seed, .stop = {.seconds = 3}, .threads = threads, .in_flight = in_flight});
    score += result.score / seeds;
    calls += result.evaluations;
  }
  const double available = Seconds{Clock::now() - start}.count() * static_cast<double>(threads);
  const std::string option = in_flight != 0   ? "`in_flight = " + std::to_string(in_flight) + "`"
                             : particles != 0 ? "`particles = " + std::to_string(particles) + "`"
                                              : "none";
  std::printf("| %zu | %s | %.0f%% | %zu | %.0f |\n", threads, option.c_str(), 100 * busy / available, calls / seeds,
              score);
}

}  // namespace

int main() {
  std::printf("| Threads | Option | Busy | Calls | Cut |\n|--:|---|--:|--:|--:|\n");
  for (const std::size_t threads : {8U, 32U}) {
    report(threads, 0, 0);
    report(threads, 4 * threads, 0);
    report(threads, 0, 8 * threads);
    report(threads, 0, 16 * threads);
  }
}
