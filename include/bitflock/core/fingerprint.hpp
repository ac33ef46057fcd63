// A 128-bit hash: wide enough to stand for its mask. Checkpoints store them, so the function must not change.
#pragma once

#include <cstdint>

#include "bitflock/core/random.hpp"

namespace bitflock::detail {

struct Fingerprint {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  // It is the exclusive or of one term for each word, so a second toggle takes a word out again. A word of zeros has
  // no term, so sparse storage need not visit it.
  constexpr void toggle(std::uint64_t position, std::uint64_t word) {
    const std::uint64_t present = word != 0 ? ~std::uint64_t{0} : 0;
    low ^= present & mix(word + (position + 1) * golden_step);
    high ^= present & mix(word ^ (position + 1) * 0xd1342543de82ef95);
  }

  friend bool operator==(const Fingerprint&, const Fingerprint&) = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(low, high);
  }
};

}  // namespace bitflock::detail
