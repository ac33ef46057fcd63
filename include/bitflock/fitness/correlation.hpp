// Absolute correlations between any feature and those of a growing list, with a missing cell as its feature's mean.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/matrix.hpp"
#include "bitflock/learn/columns.hpp"

namespace bitflock::detail {

// It reads the table in place, and keeps a copy only of the listed features.
class Correlations {
 public:
  static constexpr std::size_t batch = 8;

  explicit Correlations(Dataset data) : data_(std::move(data)), stride_(simd::column_stride<double>(data_.samples())) {
    for (std::size_t j = 0; j < data_.features(); ++j) {
      const Moments of = moments(column_of(data_.x(), j), data_.samples());
      const double length = std::sqrt(of.variance * static_cast<double>(of.count));
      means_.push_back(of.mean);
      scales_.push_back(length > 0 ? 1 / length : 0);
    }
  }

  // Adds to `sum` the correlations with list[first] to list[end - 1], at most `batch` of them. The list may only grow.
  double add(double sum, std::size_t feature, std::span<const std::size_t> list, std::size_t first, std::size_t end) {
    for (; listed_ < list.size(); ++listed_) {
      units_.resize((listed_ + 1) * stride_);
      write_unit(list[listed_], &units_[listed_ * stride_]);
    }
    // The listed columns are centred, so the other need not be, unless its offset would swamp it.
    double products[batch];
    const Strided<double> listed{&units_[first * stride_], stride_};
    dots(listed, end - first, column_of(data_.x(), feature), data_.samples(), products);
    double scale = scales_[feature];
    if (!std::isfinite(products[0]) || std::abs(means_[feature]) * scale > largest_offset) {
      spare_.resize(stride_);
      write_unit(feature, spare_.data());
      dots(listed, end - first, spare_.data(), data_.samples(), products);
      scale = 1;
    }
    for (std::size_t k = 0; k < end - first; ++k) sum += std::abs(products[k]) * scale;
    return sum;
  }

 private:
  static constexpr double largest_offset = 100;  // in lengths of the centred column

  void write_unit(std::size_t feature, double* out) const {
    recentre(column_of(data_.x(), feature), data_.samples(), means_[feature], scales_[feature], out);
  }

  Dataset data_;
  std::size_t stride_;
  std::vector<double> means_;
  std::vector<double> scales_;  // one over the length of each centred column
  simd::Buffer<double> units_;  // the listed columns, centred and of length 1
  std::size_t listed_ = 0;
  simd::Buffer<double> spare_;
};

}  // namespace bitflock::detail
