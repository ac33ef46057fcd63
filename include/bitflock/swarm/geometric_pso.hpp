// The default engine. Its particles are shared between two kinds of work, whose parts are in geometric/:
//
//   the flock   tries small moves around one leader, and anneals it when no small move gains any more;
//   the clans   learn which bits belong together, flip such sets as one, and unite their gains in the best mask.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/engine.hpp"
#include "bitflock/swarm/geometric/swarm.hpp"
#include "bitflock/swarm/geometric/walking_swarm.hpp"

namespace bitflock {

struct GeometricPso {
  std::size_t particles = 0;  // the masks of one iteration; 0 means from 8 to 16, by the number of free bits

  using State = detail::GeometricSwarm;
  [[nodiscard]] State start(const Domain& domain, Stream stream, std::span<const Mask> starting_masks) const {
    return {particles, domain, stream, starting_masks};
  }
  [[nodiscard]] std::string settings() const { return "GeometricPso" + to_bytes(particles); }

  // The engine that the run loop takes instead if the fitness has walkers.
  template <WalkableFitness F, Executor X>
  [[nodiscard]] detail::WalkingSwarm<F, X> with_walkers(F& fitness, Direction direction, const X& executor) const {
    return {particles, &fitness, direction == Direction::maximize ? 1.0 : -1.0, &executor};
  }
};

}  // namespace bitflock
