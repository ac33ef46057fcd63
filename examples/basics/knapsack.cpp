// Your own fitness, with a constraint: pack the most value into a knapsack. Bit i says whether item i goes in.
#include <algorithm>
#include <iostream>
#include <vector>

#include <bitflock/swarm.hpp>

namespace bf = bitflock;

int main() {
  const std::vector<double> weights{23, 31, 29, 44, 53, 38, 63, 85, 89, 82};
  const std::vector<double> values{92, 57, 49, 68, 60, 43, 67, 84, 87, 72};
  const double capacity = 165;

  const auto fitness = [&](const bf::Mask& packed) {
    double weight = 0;
    double value = 0;
    for (const std::size_t item : packed.ones()) {
      weight += weights[item];
      value += values[item];
    }
    return bf::Constrained{.value = value, .violation = std::max(0.0, weight - capacity)};
  };

  const bf::Result result = bf::maximize(fitness, weights.size());
  std::cout << "items " << to_string(result.best) << " are worth " << result.score << '\n';

  const bf::Result few = bf::maximize(fitness, {.bits = weights.size(), .max_size = 2, .forbidden = {0}});
  std::cout << "at most two, without item 0: " << to_string(few.best) << ", worth " << few.score << '\n';
}
