// How often the held-out interval holds the delivered model's true balanced accuracy, in simulated studies.
//   bench_intervals [RUNS]    200 by default, of each scenario
// The width is beside that of the usual interval: Wilson's, on the effective sample size.
#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "support/coverage.hpp"

int main(int argc, char** argv) {
  const std::size_t runs = argc > 1 ? std::stoul(argv[1]) : 200;
  const std::vector<std::vector<std::size_t>> designs{{10, 10}, {100, 100}, {38, 2}, {95, 5}, {7, 7, 7}, {40, 15, 5}};
  const std::vector<test::Simulation> signals{{.features = 150, .planted = 0},
                                              {.features = 150, .planted = 4, .effect = 1, .shared_noise = 0.5},
                                              {.features = 150, .planted = 4, .effect = 2.2}};
  std::printf("%-12s %6s %6s %9s %12s %6s\n", "classes", "effect", "truth", "coverage", "usual one's", "width");
  double least = 1;
  double width = 0;
  double usual_width = 0;
  std::uint64_t first_seed = 1'000'000;
  for (const std::vector<std::size_t>& sizes : designs) {
    std::string name;
    for (const std::size_t size : sizes) name += (name.empty() ? "" : ":") + std::to_string(size);
    for (test::Simulation signal : signals) {
      signal.seed = first_seed += runs + 1;
      const test::Coverage result = test::interval_coverage(sizes, signal, runs, {.threads = 1});
      std::printf("%-12s %6.1f %6.1f %9.1f %12.1f %6.2f\n", name.c_str(), signal.planted > 0 ? signal.effect : 0,
                  100 * result.truth, 100 * result.held, 100 * result.usual_held, result.width / result.usual_width);
      std::fflush(stdout);
      least = std::min(least, result.held);
      width += result.width;
      usual_width += result.usual_width;
    }
  }
  std::printf("least coverage %.1f; mean width %.2f times the usual\n", 100 * least, width / usual_width);
}
