// A noisy fitness: a simulation that gives another score on each call.
#include <iostream>

#include <bitflock/swarm.hpp>

namespace bf = bitflock;

int main() {
  const auto truth = [](const bf::Mask& mask) {
    double sum = 0;
    for (const std::size_t bit : mask.ones()) sum += bit % 2 == 0 ? 1 : -1;
    return sum;
  };
  bf::Stream noise{7};
  const auto simulate = [&](const bf::Mask& mask) { return truth(mask) + 3 * noise.normal(); };

  const bf::Result result = bf::maximize(simulate, 100, {.noisy = true});
  std::cout << "measured " << result.score << " +- " << result.standard_error << ", truly " << truth(result.best)
            << " of a possible 50\n";
}
