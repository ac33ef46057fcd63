// The absolute correlation of two features, with a missing cell as its feature's mean.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/matrix.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/symmetric.hpp"

namespace bitflock::detail {

// The sum of (x[i] - x_mean) (y[i] - y_mean), over the samples that have both cells.
struct CentredDot {
  template <std::size_t Bytes>
  BITFLOCK_INLINE static double run(const double* x, double x_mean, const double* y, double y_mean, std::size_t n) {
    using P = simd::Pack<double, Bytes>;
    P sum = P::all(0);
    std::size_t i = 0;
    for (; i + P::width <= n; i += P::width) {
      const P product = (P::load(x + i) - P::all(x_mean)) * (P::load(y + i) - P::all(y_mean));
      sum = sum + if_less(P::all(-HUGE_VAL), product, product, P::all(0));
    }
    if constexpr (P::width > 1) return sum.sum() + run<1>(x + i, x_mean, y + i, y_mean, n - i);
    return sum.sum();
  }
};

// Among many features it reads the table in place, a pair at a time. Among few, one pass finds every pair.
class AbsoluteCorrelation {
 public:
  // `moments` are those of each feature.
  AbsoluteCorrelation(Dataset data, std::span<const Moments> moments)
      : data_(std::move(data)), means_(moments.size()), scales_(moments.size()) {
    for (std::size_t j = 0; j < moments.size(); ++j) {
      const double length = std::sqrt(moments[j].variance * static_cast<double>(moments[j].count));
      means_[j] = moments[j].mean;
      scales_[j] = length > 0 ? 1 / length : 0;
    }
    if (moments.size() <= few) tabulate();
  }

  double operator()(std::size_t a, std::size_t b) const {
    if (table_.size() > 0) return std::abs(table_(std::min(a, b), std::max(a, b)));
    const double product = simd::dispatch<CentredDot>(column_of(data_.x(), a), means_[a], column_of(data_.x(), b),
                                                      means_[b], data_.samples());
    return std::abs(product) * scales_[a] * scales_[b];
  }

 private:
  static constexpr std::size_t few = 64;

  void tabulate() {
    constexpr std::size_t product_rows = Symmetric::product_rows;
    const std::size_t features = data_.features();
    const std::size_t stride = column_stride(product_rows);
    table_.reset(features);
    simd::Buffer<double> block(stride * features);
    for (std::size_t first = 0; first < data_.samples(); first += product_rows) {
      const std::size_t n = std::min(product_rows, data_.samples() - first);
      if (n < product_rows) std::fill(block.begin(), block.end(), 0.0);
      for (std::size_t j = 0; j < features; ++j) {
        recentre(column_of(data_.x(), j) + first, n, means_[j], scales_[j], &block[j * stride]);
      }
      table_.add_products({block.data(), stride}, {block.data(), stride}, n);
    }
  }

  Dataset data_;
  std::vector<double> means_;
  std::vector<double> scales_;  // one over the length of each centred column
  Symmetric table_;
};

}  // namespace bitflock::detail
