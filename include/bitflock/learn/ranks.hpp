// A value's rank is the fraction of a feature's training values that lie below it, counting equal ones as half.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/attributes.hpp"
#include "bitflock/data/column_sorter.hpp"
#include "bitflock/data/indexing.hpp"

namespace bitflock::detail {

// A cell's place among the distinct values of its column, from 0. Missing cells come after them all.
using Level = std::uint32_t;

// Writes each cell's level. Gives the value of each level, with infinity for that of the missing cells.
inline std::vector<double> find_levels(std::span<const double> column, ColumnSorter& sorter, Level* levels) {
  std::vector<double> values;
  values.reserve(column.size() + 1);
  for (const auto [value, row] : sorter(column)) {
    if (values.empty() || value != values.back()) values.push_back(value);
    levels[row] = static_cast<Level>(values.size() - 1);
  }
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (std::isnan(column[row])) levels[row] = static_cast<Level>(values.size());
  }
  values.push_back(HUGE_VAL);
  return values;
}

// The rank of each level. It needs no sorting, so one column's levels serve any number of training sets.
class LevelRanks {
 public:
  void fit(const Level* levels, std::size_t level_count, std::span<const std::size_t> training_rows) {
    counts_.assign(level_count, 0);
    BITFLOCK_UNROLL
    for (const std::size_t row : training_rows) ++counts_[levels[row]];
    const std::size_t present = training_rows.size() - std::exchange(counts_.back(), 0);
    const double share = 1 / static_cast<double>(std::max<std::size_t>(present, 1));
    below_.resize(level_count + 1);
    std::int64_t count = 0;
    BITFLOCK_UNROLL
    for (std::size_t level = 0; level < level_count; ++level) {
      count += counts_[level];
      below_[level + 1] = static_cast<double>(count) * share;
    }
  }

  bool has_levels(std::size_t count) const { return below_.size() == count + 1; }
  double at(std::size_t level) const { return (below_[level] + below_[level + 1]) / 2; }
  double just_below(std::size_t level) const { return below_[level]; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(below_);
  }

 private:
  std::vector<std::uint32_t> counts_;  // scratch memory
  std::vector<double> below_;          // the fraction of the training values below each level, and then 1
};

// The rank of any value among those of one column. An empty table ranks everything 0.
class RankTable {
 public:
  RankTable() = default;

  explicit RankTable(std::span<const double> column) {
    ColumnSorter sorter;
    std::vector<Level> levels(column.size());
    values_ = find_levels(column, sorter, levels.data());
    ranks_.fit(levels.data(), values_.size(), first_indices(column.size()));
  }

  double operator()(double value) const {
    if (values_.empty()) return 0;
    const auto next = std::lower_bound(values_.begin(), values_.end() - 1, value);
    const auto level = static_cast<std::size_t>(next - values_.begin());
    return *next == value ? ranks_.at(level) : ranks_.just_below(level);
  }

  // The distinct values in rising order, and the fraction of the column below the one at a place. Past the last is 1.
  std::span<const double> values() const { return std::span{values_}.first(values_.empty() ? 0 : values_.size() - 1); }
  double below(std::size_t place) const { return ranks_.just_below(place); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(values_, ranks_);
    Archive::require(values_.empty() || ranks_.has_levels(values_.size()));
  }

 private:
  std::vector<double> values_;  // of each level
  LevelRanks ranks_;
};

}  // namespace bitflock::detail
