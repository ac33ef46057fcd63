// The kernel matrix of a set of samples.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "bitflock/core/error.hpp"
#include "bitflock/core/simd.hpp"
#include "bitflock/learn/svm/kernel.hpp"

namespace bitflock::detail {

// Rows are padded to whole registers with finite numbers.
class Gram {
 public:
  static constexpr std::size_t most_samples = 2048;  // that callers ask for, unless the data is larger: 16 MB

  // `write(k, float* out)` gives feature k of every sample; for precision it should be centred. A `gamma` of zero
  // stands for the linear kernel.
  template <class Write>
  void compute(std::size_t samples, std::size_t features, double gamma, const Write& write) {
    const std::size_t stride = simd::column_stride(samples);
    resize(samples, gamma > 0 ? samples : features, stride * std::min(features, feature_block));
    const bool triangle = features > cheap_features;
    for (std::size_t first = 0; first < features; first += feature_block) {
      const std::size_t count = std::min(feature_block, features - first);
      for (std::size_t k = 0; k < count; ++k) write(first + k, block_.data() + (k * stride));
      add_block(count, gamma, {values_.data(), stride_, first > 0, triangle});
    }
    finish(gamma, triangle);
  }

  // Takes the rows and columns of some of another matrix's samples.
  void assign(const Gram& whole, std::span<const std::size_t> samples) {
    resize(samples.size(), whole.rank());
    for (std::size_t i = 0; i < size_; ++i) {
      const float* from = whole.row(samples[i]);
      for (std::size_t j = 0; j < size_; ++j) values_[(i * stride_) + j] = from[samples[j]];
    }
    finish(0, false);
  }

  std::size_t size() const { return size_; }
  std::size_t stride() const { return stride_; }
  std::size_t rank() const { return rank_; }  // an upper bound
  const float* row(std::size_t i) const { return values_.data() + (i * stride_); }
  const float* diagonal() const { return diagonal_.data(); }
  float largest() const { return largest_; }

 private:
  static constexpr std::size_t cheap_features = 24;  // with so few, computing an entry costs less than mirroring it
  static constexpr float largest_entry = 1e30F;      // leaves the solver room below the largest float

  void resize(std::size_t samples, std::size_t rank, std::size_t block = 0) {
    size_ = samples;
    stride_ = simd::padded(samples);
    rank_ = std::min(rank, samples);
    if (values_.size() < stride_ * stride_) values_.resize(stride_ * stride_);
    diagonal_.assign(stride_, 0);
    block_.assign(block, 0);
  }

  void add_block(std::size_t features, double gamma, const PairTable& out) {
    const FloatColumns x{block_.data(), size_, simd::column_stride(size_)};
    if (gamma > 0) {
      sum_pairs<true>(x, x, features, out);
    } else {
      sum_pairs<false>(x, x, features, out);
    }
  }

  // Mirrors a triangle, turns distances into RBF values if `gamma` is not zero, and notes the diagonal.
  void finish(double gamma, bool triangle) {
    float* const values = values_.data();
    for (std::size_t i = 0; i < size_; ++i) {
      float* out = values + (i * stride_);
      for (std::size_t j = 0; triangle && j < i; ++j) out[j] = values[(j * stride_) + i];
      std::fill(out + size_, out + stride_, 0.0F);
    }
    if (gamma > 0) decay(values, size_ * stride_, gamma);
    largest_ = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      diagonal_[i] = row(i)[i];
      if (!(diagonal_[i] < largest_entry))
        throw DataError("the features are too large for the SVM (over 1e15); rescale them");
      largest_ = std::max(largest_, diagonal_[i]);
    }
  }

  std::size_t size_ = 0;
  std::size_t stride_ = 0;
  std::size_t rank_ = 0;
  float largest_ = 0;
  simd::Buffer<float> values_;
  simd::Buffer<float> diagonal_;
  simd::Buffer<float> block_;
};

}  // namespace bitflock::detail
