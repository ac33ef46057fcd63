// What GeometricPso learns about single bits, so that it spends few evaluations on moves that have failed badly.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "bitflock/core/random.hpp"
#include "bitflock/core/space.hpp"
#include "bitflock/core/vectors.hpp"

namespace bitflock::detail {

// A running median of the losses that moves cause. It gives the search its only scale, so units do not matter.
class TypicalLoss {
 public:
  // Zero until a few losses are known.
  [[nodiscard]] double value() const { return value_; }

  void add(double loss) {
    recent_.push_back(loss);
    if (recent_.size() < (groups_ == 0 ? 3U : 15U)) return;
    const double middle = median();
    // A geometric mean, since penalties can lie many powers of ten from the other losses.
    const double ratio = ++groups_ == 1 ? 1 : std::clamp(middle / value_, 1e-30, 1e30);
    value_ = groups_ == 1 ? middle : value_ * std::sqrt(groups_ < 4 ? ratio : std::sqrt(ratio));
    recent_.clear();
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(recent_, value_, groups_);
  }

 private:
  // The largest loss that has at most half of them below it.
  [[nodiscard]] double median() const {
    double middle = 0;
    for (const double loss : recent_) {
      std::size_t below = 0;
      for (const double other : recent_) below += other < loss ? 1 : 0;
      middle = std::max(middle, 2 * below <= recent_.size() ? loss : 0);
    }
    return middle;
  }

  std::vector<double> recent_;
  double value_ = 0;
  std::size_t groups_ = 0;
};

// Visits every free bit once in each pass, in a scrambled order. Random draws would take ln(bits) times as long to
// reach them all.
class Sweep {
 public:
  BITFLOCK_NOINLINE void reorder(const Domain& domain, Stream& random) {
    const std::size_t count = std::max<std::size_t>(domain.free_count(), 1);
    rank_ = random.below(count);
    while (std::gcd(step_ = 1 + random.below(count), count) != 1) continue;
  }

  std::size_t next(const Domain& domain) {
    ++visits_;
    rank_ += step_;
    if (rank_ >= domain.free_count()) rank_ -= domain.free_count();
    return domain.free_bit(rank_);
  }

  [[nodiscard]] std::size_t visits() const { return visits_; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(rank_, step_, visits_);
  }

 private:
  std::size_t rank_ = 0;
  std::size_t step_ = 1;
  std::size_t visits_ = 0;
};

// Each bit's worth: what the score gains by having it set. Under a size cap, bits may share a place, and the latest
// keeps it; so memory follows the cap.
class BitMemory {
 public:
  struct Entry {
    double worth = 0;
    std::uint32_t bit = 0;
    std::uint8_t trials = 0;  // stops counting early, so that new evidence keeps its weight
    std::uint8_t skips = 0;

    // A bit whose move is expected to lose n units sits out n turns, up to a limit.
    bool takes_turn(double expected_loss, double unit, std::uint8_t max_skips) {
      const bool sits_out = trials > 0 && skips < max_skips && (skips + 1) * unit < expected_loss;
      skips = sits_out ? static_cast<std::uint8_t>(skips + 1) : std::uint8_t{0};
      return !sits_out;
    }

    template <class Archive>
    void serialize(Archive& archive) {
      archive(worth, bit, trials, skips);
    }
  };

  BITFLOCK_NOINLINE explicit BitMemory(const Domain& domain) {
    renew(entries_, std::bit_ceil(std::min(domain.bits(), std::max<std::size_t>(8192, 64 * domain.capacity()))));
  }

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

  // A swap shows only the difference of two worths. The less tried bit takes more of the surprise.
  void learn_swap(std::size_t entering, std::size_t leaving, double gain) {
    Entry& in = (*this)[entering];
    Entry& out = (*this)[leaving];
    const double surprise = gain - (in.worth - out.worth);
    const double share = (out.trials + 0.2) / (in.trials + out.trials + 0.4);
    in.worth += share * surprise;
    out.worth -= (1 - share) * surprise;
    in.trials = static_cast<std::uint8_t>(std::min(in.trials + 1, 2));
    out.trials = static_cast<std::uint8_t>(std::min(out.trials + 1, 4));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(entries_);
  }

 private:
  std::vector<Entry> entries_;
};

}  // namespace bitflock::detail
