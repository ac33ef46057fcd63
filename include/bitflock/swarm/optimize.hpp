// maximize, minimize and optimize: a whole search in one call.
#pragma once

#include <utility>

#include "bitflock/core/run.hpp"
#include "bitflock/swarm/default_engine.hpp"
#include "bitflock/swarm/geometric_pso.hpp"

namespace bitflock {

// `fitness` is a Fitness or a BatchFitness, and is not copied. `space` is a Space or a number of bits. An Executor,
// if given, takes the place of `options.threads`. An exception from the fitness or the observer reaches the caller.
// A fitness that states the other direction is refused.
template <class F, class S = Space, class E = GeometricPso, class X = detail::OwnThreads>
Result maximize(F&& fitness, const S& space, const E& engine = {}, RunOptions options = {}, const X& executor = {}) {
  return detail::optimize(Direction::maximize, fitness, space, engine, std::move(options), executor);
}

template <class F, class S = Space, class E = GeometricPso, class X = detail::OwnThreads>
Result minimize(F&& fitness, const S& space, const E& engine = {}, RunOptions options = {}, const X& executor = {}) {
  return detail::optimize(Direction::minimize, fitness, space, engine, std::move(options), executor);
}

// Searches in the direction that the fitness states, and maximises if it states none.
template <class F, class S = Space, class E = GeometricPso, class X = detail::OwnThreads>
Result optimize(F&& fitness, const S& space, const E& engine = {}, RunOptions options = {}, const X& executor = {}) {
  const Direction direction = direction_of(fitness).value_or(Direction::maximize);
  return detail::optimize(direction, fitness, space, engine, std::move(options), executor);
}

// The default engine may be left out.
template <class F, class S = Space>
Result maximize(F&& fitness, const S& space, RunOptions options) {
  return maximize(fitness, space, GeometricPso{}, std::move(options));
}

template <class F, class S = Space>
Result minimize(F&& fitness, const S& space, RunOptions options) {
  return minimize(fitness, space, GeometricPso{}, std::move(options));
}

template <class F, class S = Space>
Result optimize(F&& fitness, const S& space, RunOptions options) {
  return optimize(fitness, space, GeometricPso{}, std::move(options));
}

}  // namespace bitflock
