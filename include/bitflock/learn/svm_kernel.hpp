// The SVM's kernels, and kernel matrices in single precision, computed in register tiles.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/simd.hpp"
#include "bitflock/learn/columns.hpp"

namespace bitflock {

struct Linear {};  // K(u, v) = u . v
struct Rbf {};     // K(u, v) = exp(-gamma |u - v|^2)

template <class K>
concept SvmKernel = std::same_as<K, Linear> || std::same_as<K, Rbf>;

namespace detail {

// Samples stored a feature after another: feature k of sample i is data[k stride + i]. Each feature can be read up to
// simd::padded(samples).
struct Panel {
  const float* data;
  std::size_t samples;
  std::size_t stride;
};

// An odd number of cache lines, so that a walk across the features does not keep hitting the same cache set.
constexpr std::size_t panel_stride(std::size_t samples) { return simd::padded(samples) | simd::padded(1); }

struct PairTable {
  float* data;  // the entry for sample i of panel a and sample j of panel b is data[j stride + i]
  std::size_t stride;
  bool add;          // to what is there, rather than to zero
  bool triangle;     // entries with i < j may be left out
  Lookahead next{};  // what the caller will read next
};

// Sums a_ik b_jk, or (a_ik - b_jk)^2, over the features k. Distances are not derived from products, which would lose
// the near neighbours that matter most to rounding.
template <bool Distance>
struct PairSums {
  template <std::size_t Bytes>
  BITFLOCK_INLINE static void run(const Panel& a, const Panel& b, std::size_t features, const PairTable& out) {
    constexpr std::size_t width = simd::Pack<float, Bytes>::width;
    constexpr std::size_t rows = Bytes == 64 ? 8 : 4;  // two packs of them fill half of the registers
    Lookahead next = out.next;
    for (std::size_t i = 0; i < a.samples; i += 2 * width) {
      const std::size_t end = out.triangle ? std::min(b.samples, i + (2 * width)) : b.samples;
      for (std::size_t j = 0; j < end; j += rows) {
        const bool first = !out.triangle || j < i + width;
        if (first && i + width < a.samples) {
          tile<Bytes, 2, rows>(a, i, b, j, features, out, next);
        } else {
          tile<Bytes, 1, rows>(a, first ? i : i + width, b, j, features, out, next);
        }
      }
    }
  }

  template <std::size_t Bytes, std::size_t Packs, std::size_t Rows>
  BITFLOCK_INLINE static void tile(Panel a, std::size_t i, Panel b, std::size_t j, std::size_t features, PairTable out,
                                   Lookahead& next) {
    using P = simd::Pack<float, Bytes>;
    P sums[Packs * Rows] = {};
    const float* left = a.data + i;
    const float* right = b.data + j;
    for (std::size_t k = 0; k < features; ++k, left += a.stride, right += b.stride) {
      if constexpr (!Distance) next.fetch();
      BITFLOCK_UNROLL
      for (std::size_t t = 0; t < Packs * Rows; ++t) {
        const P u = P::load(left + (t % Packs * P::width));
        const P v = P::all(right[t / Packs]);
        if constexpr (Distance) {
          sums[t] = mul_add(u - v, u - v, sums[t]);
        } else {
          sums[t] = mul_add(u, v, sums[t]);
        }
      }
    }
    BITFLOCK_UNROLL
    for (std::size_t t = 0; t < Packs * Rows; ++t) {
      float* entry = out.data + ((j + (t / Packs)) * out.stride) + i + (t % Packs * P::width);
      (out.add ? sums[t] + P::load(entry) : sums[t]).store(entry);
    }
  }
};

template <bool Distance>
BITFLOCK_NOINLINE void sum_pairs(const Panel& a, const Panel& b, std::size_t features, const PairTable& out) {
  simd::dispatch<PairSums<Distance>>(a, b, features, out);
}

// x = exp(-gamma x) for x >= 0, to a relative error of 2e-7; `count` is whole registers. With t = n + f, n whole and
// |f| <= 1/2, 2^t is a polynomial in f with n added to its exponent. Results stop at 2^-64, far above the denormals.
struct Decay {
  template <std::size_t Bytes>
  BITFLOCK_INLINE static void run(float* x, std::size_t count, float gamma) {
    using P = simd::Pack<float, Bytes>;
    using Bits = simd::Pack<std::uint32_t, Bytes>;
    constexpr std::array<float, 6> series{1.5403530e-4F, 1.3390863e-3F, 9.6180568e-3F,
                                          5.5503571e-2F, 2.4022651e-1F, 6.9314719e-1F};
    const P rate = P::all(-gamma * std::numbers::log2e_v<float>);
    for (std::size_t i = 0; i < count; i += P::width) {
      const P t = max(P::load(x + i) * rate, P::all(-64));
      const auto whole = (t - P::all(0.5F)).template to<std::int32_t>();
      const P f = t - whole.template to<float>();
      P power = P::all(series[0]);
      BITFLOCK_UNROLL
      for (std::size_t k = 1; k < series.size(); ++k) power = mul_add(power, f, P::all(series[k]));
      const Bits exponent{whole.template as<std::uint32_t>().v << 23};
      (mul_add(power, f, P::all(1)).template as<std::uint32_t>() + exponent).template as<float>().store(x + i);
    }
  }
};

inline void decay(float* x, std::size_t count, double gamma) {
  simd::dispatch<Decay>(x, count, static_cast<float>(gamma));
}

// Features go through the tiles this many at a time: they then stay in cache, and long sums keep their precision.
inline constexpr std::size_t feature_block = 128;
inline constexpr std::size_t sample_batch = 1024;  // predicted at a time

// The RBF kernel between a batch of samples and some support vectors, for sums over the latter.
class RbfTable {
 public:
  static constexpr std::size_t overreach = 8;  // the support's features can be read this far past its samples

  // How many support vectors to take at once: few enough for the table to stay in cache, unless wide samples would
  // then be read many times.
  static std::size_t depth(std::size_t features) { return features > feature_block ? 1024 : 64; }

  // `samples(first, count)` gives a Panel of so many features of the batch.
  template <class Samples>
  void compute(const Samples& samples, Panel support, std::size_t features, double gamma) {
    for (std::size_t k = 0; k < features; k += feature_block) {
      const std::size_t count = std::min(feature_block, features - k);
      Panel block = samples(k, count);
      samples_ = block.samples;
      stride_ = block.samples = simd::padded(samples_);
      values_.resize(std::max(values_.size(), stride_ * (support.samples + overreach)));
      sum_pairs<true>(block, {support.data + (k * support.stride), support.samples, support.stride}, count,
                      {values_.data(), stride_, k > 0, false});
    }
    decay(values_.data(), support.samples * stride_, gamma);
  }

  // out[i] += the sum over j < count of coefficients[j] K(sample i, support vector first + j).
  BITFLOCK_NOINLINE void add_sums(std::size_t first, std::size_t count, const float* coefficients, double* out) const {
    std::array<float, sample_batch> sums;
    std::fill_n(sums.begin(), stride_, 0.0F);
    add_columns(sums.data(), stride_, {values_.data() + (first * stride_), stride_}, coefficients, count);
    for (std::size_t i = 0; i < samples_; ++i) out[i] += sums[i];
  }

 private:
  std::size_t samples_ = 0;
  std::size_t stride_ = 0;
  simd::Buffer<float> values_;
};

// The kernel of every pair of samples. Rows are padded to whole registers with finite numbers.
class Gram {
 public:
  // `write(k, float* out)` gives feature k of every sample; for precision it should be centred. A `gamma` of zero
  // stands for the linear kernel.
  template <class Write>
  void compute(std::size_t samples, std::size_t features, double gamma, const Write& write) {
    const std::size_t stride = panel_stride(samples);
    resize(samples, gamma > 0 ? samples : features, stride * std::min(features, feature_block));
    const bool triangle = features > 24;  // below that, computing an entry costs less than copying it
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

  void assign_diagonal(std::size_t samples, double value) {
    resize(samples, samples);
    std::fill(values_.begin(), values_.end(), 0.0F);
    for (std::size_t i = 0; i < size_; ++i) values_[(i * stride_) + i] = static_cast<float>(value);
    finish(0, false);
  }

  // Adds scale v v'.
  void add_outer(const std::vector<double>& v, double scale) {
    block_.resize(size_);
    std::transform(v.begin(), v.end(), block_.begin(), [](double value) { return static_cast<float>(value); });
    for (std::size_t i = 0; i < size_; ++i) {
      const auto factor = static_cast<float>(scale * v[i]);
      add_columns(values_.data() + (i * stride_), size_, {block_.data(), 0}, &factor, 1);
    }
    finish(0, false);
  }

  std::size_t size() const { return size_; }
  std::size_t stride() const { return stride_; }
  std::size_t rank() const { return rank_; }
  const float* row(std::size_t i) const { return values_.data() + (i * stride_); }
  const float* diagonal() const { return diagonal_.data(); }
  float largest() const { return largest_; }

 private:
  BITFLOCK_NOINLINE void resize(std::size_t samples, std::size_t rank, std::size_t block = 0) {
    size_ = samples;
    stride_ = simd::padded(samples);
    rank_ = std::min(rank, samples);
    if (values_.size() < stride_ * stride_) values_.resize(stride_ * stride_);
    diagonal_.assign(stride_, 0);
    block_.assign(block, 0);
  }

  BITFLOCK_NOINLINE void add_block(std::size_t features, double gamma, const PairTable& out) {
    const Panel panel{block_.data(), size_, panel_stride(size_)};
    if (gamma > 0) {
      sum_pairs<true>(panel, panel, features, out);
    } else {
      sum_pairs<false>(panel, panel, features, out);
    }
  }

  BITFLOCK_NOINLINE void finish(double gamma, bool triangle) {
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
      if (!(diagonal_[i] < 1e30F))
        refuse<DataError>("the features are too large for the SVM (over 1e15); rescale them");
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

}  // namespace detail
}  // namespace bitflock
