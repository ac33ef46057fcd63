// The mean and variance of each feature within each class.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/columns.hpp"

namespace bitflock::detail {

// Works on a band of columns at once, a column to a lane, so small classes cost no more a cell than large ones.
class ClassMoments {
 public:
  // Keeps references to both. The index may cover only some of the rows.
  ClassMoments(const Eigen::MatrixXd& x, const ClassIndex& index)
      : x_(x), index_(index), moments_(band * index.size()) {}

  // One for each class. Ask for the columns in rising order; the view lasts until the next call.
  std::span<const Moments> operator()(std::size_t column) {
    if (column >= end_) measure_band(column);
    return {&moments_[(column + band - end_) * index_.size()], index_.size()};
  }

 private:
  using P = simd::Pack<double, simd::baseline_bytes>;
  static constexpr std::size_t band = 8;
  static constexpr std::size_t packs = band / P::width;

  void measure_band(std::size_t first) {
    end_ = first + band;
    std::array<const double*, band> columns{};
    for (std::size_t k = 0; k < band; ++k) columns[k] = column_of(x_, std::min(first + k, column_count(x_) - 1));
    for (std::size_t c = 0; c < index_.size(); ++c) {
      const std::vector<std::size_t>& rows = index_.members[c];
      P origins[packs];
      P sums[packs] = {};
      P squares[packs] = {};
      BITFLOCK_UNROLL
      for (std::size_t p = 0; p < packs; ++p) origins[p] = P::gather(&columns[p * P::width], rows[0]);
      for (const std::size_t row : rows) {
        BITFLOCK_UNROLL
        for (std::size_t p = 0; p < packs; ++p) {
          const P deviation = P::gather(&columns[p * P::width], row) - origins[p];
          sums[p] = sums[p] + deviation;
          squares[p] = mul_add(deviation, deviation, squares[p]);
        }
      }
      std::array<double, 2 * band> totals;
      BITFLOCK_UNROLL
      for (std::size_t p = 0; p < packs; ++p) {
        sums[p].store(&totals[p * P::width]);
        squares[p].store(&totals[band + (p * P::width)]);
      }
      for (std::size_t k = 0; k < band; ++k) {
        moments_[(k * index_.size()) + c] =
            std::isfinite(totals[band + k])
                ? moments_from_sums(rows.size(), columns[k][rows[0]], totals[k], totals[band + k])
                : with_missing_cells(columns[k], rows);
      }
    }
  }

  Moments with_missing_cells(const double* column, const std::vector<std::size_t>& rows) {
    cells_.resize(rows.size());
    gather_into(cells_, column, rows);
    return moments(cells_.data(), cells_.size());
  }

  const Eigen::MatrixXd& x_;
  const ClassIndex& index_;
  std::size_t end_ = 0;           // of the band in hand
  std::vector<Moments> moments_;  // of its columns, class by class
  std::vector<double> cells_;
};

// Of several sets of cells taken together.
inline Moments pooled(std::span<const Moments> parts) {
  std::size_t count = 0;
  double origin = 0;
  double sum = 0;
  double squares = 0;
  for (const Moments& part : parts) {
    if (count == 0) origin = part.mean;
    count += part.count;
    const double shift = part.mean - origin;
    sum += static_cast<double>(part.count) * shift;
    squares += static_cast<double>(part.count) * (part.variance + (shift * shift));
  }
  return count == 0 ? Moments{} : moments_from_sums(count, origin, sum, squares);
}

}  // namespace bitflock::detail
