// How GeometricPso begins, with walkers or without.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/core/engine.hpp"
#include "bitflock/core/result.hpp"
#include "bitflock/swarm/geometric/sampling.hpp"

namespace bitflock::detail {

// The starting masks, and then random ones up to `size`. These have every density, so that a search starts near the
// right one: a half, a few bits, any, a few bits, and so on.
inline std::vector<Mask> first_swarm(std::size_t size, const Domain& domain, Stream random,
                                     std::span<const Mask> starting_masks) {
  std::vector<Mask> masks(starting_masks.begin(), starting_masks.end());
  for (std::size_t i = 0; masks.size() < size; ++i) {
    const std::size_t ones = i % 4 == 0   ? domain.free_count() / 2
                             : i % 4 == 2 ? random.below(domain.capacity() + 1)
                                          : any_magnitude(domain.capacity() + 1, random);
    masks.push_back(domain.random_mask(domain.fixed_count() + ones, random));
  }
  return masks;
}

inline ScoredMask best_of(std::span<const Mask> masks, std::span<const Score> scores) {
  ScoredMask best{masks[0]};
  for (std::size_t i = 0; i < masks.size(); ++i) keep_better(best.mask, best.score, masks[i], scores[i]);
  return best;
}

inline void check_particles(std::size_t particles) {
  require_option(particles <= max_population, "particles must be at most 1000000");
}

}  // namespace bitflock::detail
