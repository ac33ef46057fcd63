// What the flock learns from its small moves: how much they usually lose, and what each bit is worth.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bitflock/core/space.hpp"

namespace bitflock::detail {

// Reorders the values.
inline double median_of(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// A running median of the losses that moves cause. It gives the search its only scale, so units do not matter.
class TypicalLoss {
 public:
  // Zero until a few losses are known.
  [[nodiscard]] double value() const { return value_; }

  void add(double loss) {
    recent_.push_back(loss);
    if (recent_.size() < (batches_ == 0 ? first_batch : batch)) return;
    const double median = median_of(recent_);
    // A geometric mean, since penalties can lie many powers of ten from the other losses. The newest median weighs a
    // half at first, and then a quarter.
    const double root = ++batches_ == 1 ? 1 : std::sqrt(std::clamp(median / value_, 1 / max_ratio, max_ratio));
    value_ = batches_ == 1 ? median : value_ * (batches_ < settled ? root : std::sqrt(root));
    recent_.clear();
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(recent_, value_, batches_);
  }

 private:
  static constexpr std::size_t first_batch = 3;  // a rough scale soon is better than none
  static constexpr std::size_t batch = 15;       // enough for a median that one penalty cannot move
  static constexpr std::size_t settled = 4;      // batches, after which the rough one is forgotten
  static constexpr double max_ratio = 1e30;      // keeps the mean finite and above zero

  std::vector<double> recent_;
  double value_ = 0;
  std::size_t batches_ = 0;
};

// Each bit's worth: what the score gains by having it set. Under a size cap, bits may share a place, and the latest
// keeps it; so memory follows the cap.
class BitMemory {
 public:
  struct Entry {
    double worth = 0;
    std::uint32_t bit = 0;
    std::uint8_t trials = 0;
    std::uint8_t waits = 0;

    // A bit whose move is expected to lose n units waits n turns, up to a limit.
    bool takes_turn(double expected_loss, double unit, int max_waits) {
      const bool waiting = trials > 0 && waits < max_waits && (waits + 1) * unit < expected_loss;
      waits = waiting ? static_cast<std::uint8_t>(waits + 1) : std::uint8_t{0};
      return !waiting;
    }

    template <class Archive>
    void serialize(Archive& archive) {
      archive(worth, bit, trials, waits);
    }
  };

  explicit BitMemory(const Domain& domain)
      : entries_(std::bit_ceil(std::min(domain.bits(), std::max(min_places, places_a_bit * domain.capacity())))) {}

  Entry& operator[](std::size_t bit) {
    Entry& entry = entries_[bit & (entries_.size() - 1)];
    if (entry.bit != bit) entry = {.bit = static_cast<std::uint32_t>(bit)};
    return entry;
  }

  // Looks without taking the place.
  [[nodiscard]] double worth(std::size_t bit) const {
    const Entry& entry = entries_[bit & (entries_.size() - 1)];
    return entry.bit == bit ? entry.worth : 0;
  }

  void learn(std::size_t bit, double worth) {
    Entry& entry = (*this)[bit];
    entry.worth = worth;
    entry.trials = 1;
  }

  // A swap shows only the difference of two worths. The less tried bit takes more of the surprise.
  void learn_swap(std::size_t entering, std::size_t leaving, double gain) {
    Entry& in = (*this)[entering];
    Entry& out = (*this)[leaving];
    const double surprise = gain - (in.worth - out.worth);
    const double share = (out.trials + untried) / (in.trials + out.trials + 2 * untried);
    in.worth += share * surprise;
    out.worth -= (1 - share) * surprise;
    in.trials = static_cast<std::uint8_t>(std::min(in.trials + 1, max_trials_entering));
    out.trials = static_cast<std::uint8_t>(std::min(out.trials + 1, max_trials_leaving));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(entries_);
  }

 private:
  static constexpr std::size_t min_places = 8192;  // 128 kB, which stays in the processor's cache
  static constexpr std::size_t places_a_bit = 64;  // so that set bits seldom lose their places
  static constexpr double untried = 0.2;           // the trials that a first guess of zero counts for
  // Counting stops early, so that new evidence keeps its weight. Set bits are tried far more often.
  static constexpr int max_trials_entering = 2;
  static constexpr int max_trials_leaving = 4;

  std::vector<Entry> entries_;
};

}  // namespace bitflock::detail
