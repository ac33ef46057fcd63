// Looks up where new values rank among a feature's training values.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/attributes.hpp"
#include "bitflock/data/column_sorter.hpp"

namespace bitflock::detail {

// A value's rank is the fraction of the training values below it, counting equal ones as half. An empty table ranks
// everything 0.
class RankTable {
 public:
  RankTable() = default;

  RankTable(const double* cells, std::size_t n) {
    ColumnSorter sorter;
    const std::span<const ColumnSorter::Cell> sorted = sorter({cells, n});
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      if (i > 0 && sorted[i].value == sorted[i - 1].value) continue;
      values_.push_back(sorted[i].value);
      below_.push_back(static_cast<double>(i) / static_cast<double>(sorted.size()));
    }
    values_.push_back(HUGE_VAL);
    below_.insert(below_.end(), 2, 1.0);
    index_values();
  }

  std::size_t size() const { return values_.size(); }

  // Several binary searches go in step and without branches, since one alone mostly waits.
  void operator()(const double* cells, std::size_t n, double* ranks) const {
    constexpr std::size_t batch = 16;
    if (values_.size() < 2) return static_cast<void>(std::fill_n(ranks, n, 0.0));
    for (std::size_t first = 0; first < n; first += batch) {
      const std::size_t count = std::min(batch, n - first);
      std::array<double, batch> sought{};
      std::array<std::size_t, batch> at{};
      std::copy_n(cells + first, count, sought.begin());
      for (std::size_t k = 0; k < batch; ++k) at[k] = starts_[bucket_of(sought[k])];
      for (std::size_t left = window_; left > 1; left -= left / 2) {
        const double* middle = &values_[(left / 2) - 1];
        BITFLOCK_UNROLL
        for (std::size_t k = 0; k < batch; ++k)
          at[k] += (left / 2) * static_cast<std::size_t>(middle[at[k]] < sought[k]);
      }
      for (std::size_t k = 0; k < count; ++k) {
        ranks[first + k] = (below_[at[k]] + below_[at[k] + static_cast<std::size_t>(values_[at[k]] == sought[k])]) / 2;
      }
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(values_, below_);
    if (!archive.reading()) return;
    Archive::require(values_.empty() || below_.size() == values_.size() + 1);
    index_values();
  }

 private:
  // It never falls as the value rises. NaN takes the first.
  std::size_t bucket_of(double value) const {
    const double place = std::min(std::max(0.0, (value - values_[0]) * scale_), last_bucket_);
    return static_cast<std::size_t>(static_cast<std::ptrdiff_t>(place));
  }

  // Cuts the values' range into buckets of equal width, so that a search need only cover the fullest of them.
  void index_values() {
    if (values_.size() < 2) return;
    const std::size_t count = values_.size() - 1;
    starts_.assign(1 + (count / 2), 0);
    last_bucket_ = static_cast<double>(starts_.size() - 1);
    scale_ = last_bucket_ / (values_[count - 1] - values_[0]);
    if (!std::isfinite(scale_)) scale_ = 0;
    window_ = 0;
    for (std::size_t i = 0; i < count; ++i) window_ = std::max(window_, ++starts_[bucket_of(values_[i])] + 1);
    std::size_t below = 0;
    for (std::size_t& start : starts_) below += std::exchange(start, std::min(below, values_.size() - window_));
  }

  std::vector<double> values_;  // the distinct ones in rising order, then infinity
  std::vector<double> below_;   // the fraction of the training values below each, then 1

  double scale_ = 0;
  double last_bucket_ = 0;
  std::vector<std::size_t> starts_;  // of each bucket, where its search begins
  std::size_t window_ = 0;           // how many values a search covers
};

}  // namespace bitflock::detail
