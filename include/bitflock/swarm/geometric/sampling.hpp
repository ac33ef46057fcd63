// Two ways of drawing that the flock and the clans share.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <numeric>

#include "bitflock/core/random.hpp"

namespace bitflock::detail {

// From 1 to `limit`, with each power of two about as likely as another.
inline std::size_t any_magnitude(std::size_t limit, Stream& random) {
  const std::size_t least = std::size_t{1} << random.below(static_cast<std::size_t>(std::bit_width(limit)));
  return least + random.below(std::min(least, limit - least + 1));
}

// Visits every number below `count` once in each pass, in a scrambled order. Random draws would take ln(count) times
// as long to reach them all.
class Sweep {
 public:
  Sweep(std::size_t count, Stream& random) : count_(std::max<std::size_t>(count, 1)) { reorder(random); }

  void reorder(Stream& random) {
    at_ = random.below(count_);
    while (std::gcd(step_ = 1 + random.below(count_), count_) != 1) continue;
  }

  std::size_t next() {
    ++visits_;
    at_ += step_;
    if (at_ >= count_) at_ -= count_;
    return at_;
  }

  [[nodiscard]] std::size_t visits() const { return visits_; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(at_, step_, visits_);
  }

 private:
  std::size_t count_;
  std::size_t at_ = 0;
  std::size_t step_ = 1;
  std::size_t visits_ = 0;
};

}  // namespace bitflock::detail
