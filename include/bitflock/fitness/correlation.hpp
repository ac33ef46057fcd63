// Absolute correlations between any feature and those of a growing list, with a missing cell as its feature's mean.
#pragma once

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

// Among many features it reads the table in place. Among few, one pass finds every pair.
class Correlations {
 public:
  static constexpr std::size_t batch = 8;

  // `moments` are those of each feature.
  Correlations(Dataset data, std::span<const Moments> moments)
      : data_(std::move(data)),
        stride_(column_stride(data_.samples())),
        means_(moments.size()),
        scales_(moments.size()) {
    for (std::size_t j = 0; j < moments.size(); ++j) {
      const double length = std::sqrt(moments[j].variance * static_cast<double>(moments[j].count));
      means_[j] = moments[j].mean;
      scales_[j] = length > 0 ? 1 / length : 0;
    }
    if (moments.size() <= few) tabulate();
  }

  // Starts to fetch a feature that will soon be asked for.
  void expect(std::size_t feature) const {
    Lookahead cells{column_of(data_.x(), feature), 0, data_.samples()};
    for (std::size_t line = 0; line < std::min<std::size_t>(data_.samples() / 8, 64); ++line) cells.fetch();
  }

  // Adds to `sum` the correlations with list[first] to list[end - 1], at most `batch` of them. The list may only grow.
  double add(double sum, std::size_t feature, std::span<const std::size_t> list, std::size_t first, std::size_t end) {
    if (table_.size() > 0) {
      for (std::size_t k = first; k < end; ++k)
        sum += std::abs(table_(std::min(feature, list[k]), std::max(feature, list[k])));
      return sum;
    }
    for (; listed_ < list.size(); ++listed_) {
      units_.resize((listed_ + 1) * stride_);
      write_unit(list[listed_], &units_[listed_ * stride_]);
    }
    // The listed columns are centred, so the other need not be, unless its offset would swamp it.
    double products[batch];
    const Strided<double> listed{&units_[first * stride_], stride_};
    dots(listed, end - first, column_of(data_.x(), feature), data_.samples(), products);
    double scale = scales_[feature];
    if (!std::isfinite(products[0]) || std::abs(means_[feature]) * scale > 100) {
      spare_.resize(stride_);
      write_unit(feature, spare_.data());
      dots(listed, end - first, spare_.data(), data_.samples(), products);
      scale = 1;
    }
    for (std::size_t k = 0; k < end - first; ++k) sum += std::abs(products[k]) * scale;
    return sum;
  }

 private:
  static constexpr std::size_t few = 64;

  void write_unit(std::size_t feature, double* out) const {
    recentre(column_of(data_.x(), feature), data_.samples(), means_[feature], scales_[feature], out);
  }

  void tabulate() {
    constexpr std::size_t rows = Symmetric::product_rows;
    constexpr std::size_t stride = column_stride(rows);
    const std::size_t features = data_.features();
    table_.reset(features);
    simd::Buffer<double> block(stride * features);
    for (std::size_t first = 0; first < data_.samples(); first += rows) {
      const std::size_t n = std::min(rows, data_.samples() - first);
      if (n < rows) std::fill(block.begin(), block.end(), 0.0);
      for (std::size_t j = 0; j < features; ++j) {
        recentre(column_of(data_.x(), j) + first, n, means_[j], scales_[j], &block[j * stride]);
      }
      table_.add_products({block.data(), stride}, {block.data(), stride}, n);
    }
  }

  Dataset data_;
  std::size_t stride_;
  std::vector<double> means_;
  std::vector<double> scales_;  // one over the length of each centred column
  Symmetric table_;
  simd::Buffer<double> units_;  // the listed columns, centred and of length 1
  std::size_t listed_ = 0;
  simd::Buffer<double> spare_;
};

}  // namespace bitflock::detail
