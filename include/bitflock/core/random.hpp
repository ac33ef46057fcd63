// Keyed random streams. They give the same numbers with every standard library, unlike the std:: distributions.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numbers>

#include "bitflock/core/strict_math.hpp"

namespace bitflock {
namespace detail {

inline constexpr std::uint64_t golden_step = 0x9e3779b97f4a7c15;

// SplitMix64's finaliser: a bijection in which every output bit depends on every input bit.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

}  // namespace detail

// SplitMix64 (Steele, Lea and Flood 2014) from a starting point that a seed and any number of keys decide.
class Stream {
 public:
  constexpr Stream() : Stream(0) {}
  constexpr explicit Stream(std::uint64_t seed) : key_(detail::mix(seed + detail::golden_step)), state_(key_) {}

  // An independent stream. It depends on this one's seed and on the keys, not on the numbers drawn so far.
  template <std::integral Key, std::integral... Rest>
  [[nodiscard]] constexpr Stream fork(Key key, Rest... rest) const {
    const Stream child{key_ ^ (static_cast<std::uint64_t>(key) + 1) * 0xd1342543de82ef95};
    if constexpr (sizeof...(rest) == 0) {
      return child;
    } else {
      return child.fork(rest...);
    }
  }

  constexpr std::uint64_t next() { return detail::mix(state_ += detail::golden_step); }

  // Uniform on [0, 1).
  constexpr double uniform() { return static_cast<double>(static_cast<std::int64_t>(next() >> 11)) * 0x1p-53; }

  constexpr bool chance(double probability) { return uniform() < probability; }

  // Uniform on 0 to n - 1, for n > 0. The bias is below n / 2^64.
  constexpr std::size_t below(std::size_t n) {
    const std::uint64_t x = next();
    const std::uint64_t range = n;
    if (range >> 32 != 0) return static_cast<std::size_t>(x % range);
    return static_cast<std::size_t>(((x >> 32) * range + (((x & 0xffffffff) * range) >> 32)) >> 32);
  }

  // Standard normal, by Box and Muller's transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <class Range>
    requires std::random_access_iterator<decltype(std::begin(std::declval<Range&>()))>
  constexpr void shuffle(Range&& range) {
    const auto first = std::begin(range);
    for (auto left = std::end(range) - first; left > 1; --left) {
      const auto other = static_cast<decltype(left)>(below(static_cast<std::size_t>(left)));
      std::ranges::iter_swap(first + (left - 1), first + other);
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(key_, state_);
  }

 private:
  std::uint64_t key_;
  std::uint64_t state_;
};

}  // namespace bitflock
