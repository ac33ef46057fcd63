// A small knapsack whose overfull packings all score 0. The checkpoints in tests/stored were saved from it.
#pragma once

#include <cstddef>

#include "bitflock/core/mask.hpp"

namespace test {

struct Knapsack {
  static constexpr std::size_t items = 30;
  std::size_t capacity = 150;

  double operator()(const bitflock::Mask& packed) const {
    std::size_t weight = 0;
    std::size_t value = 0;
    for (const std::size_t item : packed.ones()) {
      weight += 5 + item * 7 % 13;
      value += 3 + item * 11 % 17;
    }
    return weight <= capacity ? static_cast<double>(value) : 0;
  }
};

}  // namespace test
