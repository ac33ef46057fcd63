// Sorts the cells of one column after another, by dealing them into buckets. With std::sort, which spends its time on
// mispredicted branches, a selection by CFS takes half as long again.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace bitflock::detail {

class ColumnSorter {
 public:
  struct Cell {
    double value;
    std::size_t row;
  };

  // The cells that are not NaN, by rising value. The view lasts until the next call.
  std::span<const Cell> operator()(std::span<const double> column) {
    cells_.resize(column.size());
    std::size_t present = 0;
    for (std::size_t row = 0; row < column.size(); ++row) {
      cells_[present] = {column[row], row};
      present += std::isnan(column[row]) ? 0 : 1;
    }
    cells_.resize(present);
    spare_.resize(present);
    ends_.resize(most_depth * buckets_for(present));
    roughly_sort(cells_, 0);

    // No cell is now more than `few` places from its own.
    for (std::size_t i = 1; i < present; ++i) {
      const Cell cell = cells_[i];
      std::size_t place = i;
      for (; place > 0 && cell.value < cells_[place - 1].value; --place) cells_[place] = cells_[place - 1];
      cells_[place] = cell;
    }
    return cells_;
  }

 private:
  static constexpr std::size_t few = 12;
  static constexpr std::size_t most_depth = 3;

  static std::size_t buckets_for(std::size_t cells) { return 2 * cells + 1; }

  // Deals the cells into buckets of equal width, and then does the same inside each crowded bucket.
  void roughly_sort(std::span<Cell> cells, std::size_t depth) {
    if (cells.size() <= few) return;
    double low = cells[0].value;
    double high = low;
    for (const Cell& cell : cells) {
      low = std::min(low, cell.value);
      high = std::max(high, cell.value);
    }
    if (low == high) return;
    const std::size_t buckets = buckets_for(cells.size());
    const double scale = static_cast<double>(buckets - 1) / (high - low);
    if (depth == most_depth || scale == 0 || !std::isfinite(scale)) {
      return std::sort(cells.begin(), cells.end(), [](const Cell& a, const Cell& b) { return a.value < b.value; });
    }

    const std::span<std::size_t> ends(ends_.data() + depth * buckets_for(cells_.size()), buckets);
    const auto end_of = [&](const Cell& cell) -> std::size_t& {
      return ends[static_cast<std::ptrdiff_t>((cell.value - low) * scale)];
    };
    std::fill(ends.begin(), ends.end(), 0);
    for (const Cell& cell : cells) ++end_of(cell);
    std::size_t start = 0;
    std::size_t fullest = 0;
    for (std::size_t& end : ends) {
      fullest = std::max(fullest, end);
      start += std::exchange(end, start);
    }
    std::copy(cells.begin(), cells.end(), spare_.begin());
    for (std::size_t i = 0; i < cells.size(); ++i) cells[end_of(spare_[i])++] = spare_[i];

    if (fullest <= few) return;
    start = 0;
    for (const std::size_t end : ends) {
      if (end - start > few) roughly_sort(cells.subspan(start, end - start), depth + 1);
      start = end;
    }
  }

  std::vector<Cell> cells_;
  std::vector<Cell> spare_;
  std::vector<std::size_t> ends_;  // of the buckets, for each depth
};

}  // namespace bitflock::detail
