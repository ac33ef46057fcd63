// pareto: a whole search for several objectives in one call.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "bitflock/core/run.hpp"
#include "bitflock/swarm/default_engine.hpp"

namespace bitflock {

// `fitness` gives a std::array<double, N> of two or three scores, and all are maximised. The result is a
// ParetoResult<N>. The observer, and stop.target, see the mask with the best first score.
template <class F, class S = Space, class X = detail::OwnThreads>
auto pareto(F&& fitness, const S& space, RunOptions options = {}, const X& executor = {}) {
  constexpr std::size_t objectives = FitnessGiving<F, std::array<double, 3>> ? 3 : 2;
  constexpr bool is_fitness = FitnessGiving<F, std::array<double, objectives>>;
  static_assert(
      is_fitness,
      "bitflock: pareto needs a fitness from a const bitflock::Mask& to a std::array<double, 2> or <double, 3>");
  if constexpr (is_fitness && detail::check_space_and_executor<S, X>()) {
    return detail::run<detail::BestFront<objectives>>(Direction::maximize, fitness, detail::to_space(space),
                                                      GeometricPso{}, std::move(options), executor);
  } else {
    return ParetoResult<objectives>{};
  }
}

}  // namespace bitflock
