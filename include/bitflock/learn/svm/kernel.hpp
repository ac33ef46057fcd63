// The SVM's kernel functions between two sets of samples, in single precision and in register tiles.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "bitflock/core/simd.hpp"
#include "bitflock/learn/columns.hpp"

namespace bitflock::detail {

// Samples stored a feature after another: feature k of sample i is data[k stride + i]. Each feature can be read up to
// simd::padded(samples).
struct FloatColumns {
  const float* data;
  std::size_t samples;
  std::size_t stride;
};

struct PairTable {
  float* data;  // the entry for sample i of a and sample j of b is data[j stride + i]
  std::size_t stride;
  bool add;       // to what is there, rather than to zero
  bool triangle;  // entries with i < j may be left out
};

// Sums a_ik b_jk, or (a_ik - b_jk)^2, over the features k. Distances are not derived from products, which would lose
// the near neighbours that matter most to rounding.
template <bool Distance>
struct PairSums {
  template <std::size_t Bytes>
  BITFLOCK_INLINE static void run(const FloatColumns& a, const FloatColumns& b, std::size_t features,
                                  const PairTable& out) {
    constexpr std::size_t width = simd::Pack<float, Bytes>::width;
    constexpr std::size_t rows = Bytes == 64 ? 8 : 4;  // two packs of them fill half of the registers
    for (std::size_t i = 0; i < a.samples; i += 2 * width) {
      const std::size_t end = out.triangle ? std::min(b.samples, i + (2 * width)) : b.samples;
      for (std::size_t j = 0; j < end; j += rows) {
        // A tile is two registers long, unless one of them lies past the end or wholly outside the triangle.
        const bool first = !out.triangle || j < i + width;
        if (first && i + width < a.samples) {
          tile<Bytes, 2, rows>(a, i, b, j, features, out);
        } else {
          tile<Bytes, 1, rows>(a, first ? i : i + width, b, j, features, out);
        }
      }
    }
  }

  template <std::size_t Bytes, std::size_t Packs, std::size_t Rows>
  BITFLOCK_INLINE static void tile(FloatColumns a, std::size_t i, FloatColumns b, std::size_t j, std::size_t features,
                                   PairTable out) {
    using P = simd::Pack<float, Bytes>;
    P sums[Packs * Rows] = {};
    const float* left = a.data + i;
    const float* right = b.data + j;
    for (std::size_t k = 0; k < features; ++k, left += a.stride, right += b.stride) {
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
void sum_pairs(const FloatColumns& a, const FloatColumns& b, std::size_t features, const PairTable& out) {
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
  static constexpr std::size_t padding = 8;  // the support's features can be read this far past its samples

  // How many support vectors to take at once: few enough for the table to stay in cache, unless wide samples would
  // then be read many times.
  static std::size_t depth(std::size_t features) { return features > feature_block ? 1024 : 64; }

  // `samples(first, count)` gives so many features of the batch, as FloatColumns.
  template <class Samples>
  void compute(const Samples& samples, FloatColumns support, std::size_t features, double gamma) {
    for (std::size_t k = 0; k < features; k += feature_block) {
      const std::size_t count = std::min(feature_block, features - k);
      FloatColumns block = samples(k, count);
      samples_ = block.samples;
      stride_ = block.samples = simd::padded(samples_);
      values_.resize(std::max(values_.size(), stride_ * (support.samples + padding)));
      sum_pairs<true>(block, {support.data + (k * support.stride), support.samples, support.stride}, count,
                      {values_.data(), stride_, k > 0, false});
    }
    decay(values_.data(), support.samples * stride_, gamma);
  }

  // out[i] += the sum over j < count of coefficients[j] K(sample i, support vector first + j).
  void add_sums(std::size_t first, std::size_t count, const float* coefficients, double* out) const {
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

}  // namespace bitflock::detail
