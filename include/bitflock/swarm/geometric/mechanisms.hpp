// The parts of GeometricPso, each of which the ablation benchmark turns off in turn.
#pragma once

namespace bitflock::detail {

struct Mechanisms {
  bool annealing = true;
  bool merges = true;
  bool swaps = true;
  bool leaps = true;
  bool waiting = true;
  bool escapes = true;
  bool clans = true;
  bool signs = true;
  bool unions = true;
};

}  // namespace bitflock::detail
