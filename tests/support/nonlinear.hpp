// Simulated tables of two classes whose means are equal in every feature. The first features carry the signal.
#pragma once

#include <cstddef>
#include <utility>

#include "support/simulate.hpp"

namespace test {

// The class is the parity of the signs of the planted features: with two of them, an XOR.
inline bitflock::Dataset simulate_parity(Simulation shape) {
  const std::size_t planted = std::exchange(shape.planted, 0);
  const bitflock::Dataset noise = simulate(shape);
  Eigen::MatrixXd x = noise.x();
  for (std::size_t i = 0; i < shape.samples; ++i) {
    if ((x.row(i).head(planted).array() < 0).count() % 2 != noise.labels()[i]) x(i, 0) = -x(i, 0);
  }
  return noise.with_values(std::move(x));
}

// The planted features are `effect` times as widely spread in the second class.
inline bitflock::Dataset simulate_spread(Simulation shape) {
  const std::size_t planted = std::exchange(shape.planted, 0);
  const bitflock::Dataset noise = simulate(shape);
  Eigen::MatrixXd x = noise.x();
  for (std::size_t i = 0; i < shape.samples; ++i) {
    if (noise.labels()[i] == 1) x.row(i).head(planted) *= shape.effect;
  }
  return noise.with_values(std::move(x));
}

}  // namespace test
