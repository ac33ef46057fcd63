// Slow, uneven calls: keep eight threads busy, and start from a score that is already known.
#include <chrono>
#include <iostream>
#include <thread>

#include <bitflock/swarm.hpp>

namespace bf = bitflock;

int main() {
  const auto simulate = [](const bf::Mask& mask) {
    const bool slow = std::hash<bf::Mask>{}(mask) % 20 == 0;
    std::this_thread::sleep_for(std::chrono::milliseconds{slow ? 10 : 1});
    return 2 * (mask[3] + mask[17]) - static_cast<double>(mask.count());
  };

  const bf::ScoredMask last_week{bf::Mask(200, {3, 50, 51}), -1};
  const bf::Result result = bf::maximize(
      simulate, 200, {.stop = {.evaluations = 1000}, .threads = 8, .in_flight = 128, .known_scores = {last_week}});
  std::cout << to_string(result.best) << " scores " << result.score << '\n';
}
