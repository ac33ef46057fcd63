// Draws an index in proportion to its weight, in constant time, by Walker's alias method.
#pragma once

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "bitflock/core/random.hpp"

namespace bitflock::detail {

// Each index has a cell of equal size, and gives what its weight does not fill to a heavier index.
class AliasTable {
 public:
  AliasTable() = default;

  // The weights' sum must be positive.
  explicit AliasTable(std::vector<double> weights) : fills_(std::move(weights)), aliases_(fills_.size()) {
    const std::size_t count = fills_.size();
    const double sum = std::accumulate(fills_.begin(), fills_.end(), 0.0);
    for (double& fill : fills_) fill = fill / sum * static_cast<double>(count);
    std::iota(aliases_.begin(), aliases_.end(), std::size_t{0});
    for (std::size_t next = 0, heavy = 0; next < count; ++next) {
      // A heavy index that turns light behind `next` is dealt with at once.
      for (std::size_t light = next; light <= next && fills_[light] < 1 && aliases_[light] == light;) {
        while (heavy < count && fills_[heavy] < 1) ++heavy;
        if (heavy == count) return;
        aliases_[light] = heavy;
        fills_[heavy] -= 1 - fills_[light];
        light = heavy;
      }
    }
  }

  std::size_t draw(Stream& stream) const {
    const std::size_t cell = stream.below(fills_.size());
    return stream.uniform() < fills_[cell] ? cell : aliases_[cell];
  }

 private:
  std::vector<double> fills_;
  std::vector<std::size_t> aliases_;
};

}  // namespace bitflock::detail
