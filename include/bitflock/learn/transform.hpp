// Puts features on one scale, and fills in missing cells, using the training samples alone.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numbers>
#include <string_view>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/data/matrix.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/ranks.hpp"

namespace bitflock {

// Each ends with mean 0 and variance 1 on the training samples, and gives a missing cell that mean.
enum class Transform : std::uint8_t {
  blend,    // the mean of the next two, with the z-score clipped: outliers are tamed, and real gaps survive
  rank,     // the place among the feature's training values
  z_score,  // the distance from their mean, in standard deviations
};

constexpr std::string_view to_string(Transform transform) {
  if (transform == Transform::blend) return "blend";
  return transform == Transform::rank ? "rank" : "z-score";
}

// One feature's fitted transform, written out. A value v becomes
//   (rank_weight rank(v) + clamp(scale (v - mean), -limit, limit) - centre) x final_scale,
// and a missing one 0. With k the number of `values` below v, rank(v) is below[k], or the mean of below[k] and
// below[k + 1] if v is one of them. z-scores have neither list.
struct TransformFormula {
  double rank_weight = 0;
  double mean = 0;
  double scale = 0;
  double limit = 0;
  double centre = 0;
  double final_scale = 0;
  std::vector<double> values{};
  std::vector<double> below{};
};

namespace detail {

// out[i] = rank_weight ranks[i] + clamp(scale (values[i] - mean), -limit, limit). A missing value stays NaN.
struct Blend {
  struct Terms {
    double rank_weight;
    double mean;
    double scale;
    double limit;
  };

  template <std::size_t Bytes>
  BITFLOCK_INLINE static void run(const double* values, const double* ranks, std::size_t n, Terms terms, double* out) {
    using P = simd::Pack<double, Bytes>;
    std::size_t i = 0;
    for (; i + P::width <= n; i += P::width) {
      const P z = (P::load(values + i) - P::all(terms.mean)) * P::all(terms.scale);
      const P clipped = max(P::all(-terms.limit), min(P::all(terms.limit), z));
      mul_add(P::load(ranks + i), P::all(terms.rank_weight), clipped).store(out + i);
    }
    if constexpr (P::width > 1) run<1>(values + i, ranks + i, n - i, terms, out + i);
  }
};

// The transform of one feature, as a function of a cell's value and of its rank.
class ColumnScale {
 public:
  // Learns from n training cells, and writes their transforms.
  void fit(Transform transform, const double* values, const double* ranks, std::size_t n, double* out) {
    constexpr double uniform_scale = 2 * std::numbers::sqrt3;  // one over the deviation of untied ranks
    constexpr double clip = 2.5;
    const Moments raw = moments(values, n);
    terms_ = {.rank_weight = transform == Transform::z_score ? 0 : uniform_scale,
              .mean = raw.mean,
              .scale = transform == Transform::rank ? 0 : inverse_deviation(raw),
              .limit = transform == Transform::blend ? clip : HUGE_VAL};
    blend(values, ranks, n, out);
    const Moments blended = moments(out, n);
    centre_ = blended.mean;
    scale_ = raw.variance > 0 ? inverse_deviation(blended) : 0;
    standardise(values, n, out);
  }

  // `out` may be `ranks`.
  void apply(const double* values, const double* ranks, std::size_t n, double* out) const {
    blend(values, ranks, n, out);
    standardise(values, n, out);
  }

  TransformFormula formula() const {
    return {terms_.rank_weight, terms_.mean, terms_.scale, terms_.limit, centre_, scale_};
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(terms_.rank_weight, terms_.mean, terms_.scale, terms_.limit, centre_, scale_);
  }

 private:
  static double inverse_deviation(const Moments& of) { return of.variance > 0 ? 1 / std::sqrt(of.variance) : 0; }

  void blend(const double* values, const double* ranks, std::size_t n, double* out) const {
    simd::dispatch<Blend>(values, ranks, n, terms_, out);
  }

  void standardise(const double* values, std::size_t n, double* out) const {
    if (recentre_complete(out, n, centre_, scale_, out)) return;
    for (std::size_t i = 0; i < n; ++i) {
      if (!cell_present(values[i])) out[i] = 0;
    }
  }

  Blend::Terms terms_{};
  double centre_ = 0;
  double scale_ = 0;
};

}  // namespace detail

// A transform fitted to training samples. It treats each cell alone, so a sample's result never depends on the
// samples or features that come with it.
class FittedTransform {
 public:
  FittedTransform() = default;

  FittedTransform(const Eigen::MatrixXd& training, Transform transform) : columns_(detail::column_count(training)) {
    const std::size_t n = detail::row_count(training);
    std::vector<double> ranks(n);
    std::vector<double> unused(n);
    for (Eigen::Index j = 0; j < training.cols(); ++j) {
      const double* cells = detail::column_of(training, j);
      if (transform != Transform::z_score) columns_[j].ranks = detail::RankTable{{cells, n}};
      std::transform(cells, cells + n, ranks.begin(), std::cref(columns_[j].ranks));
      columns_[j].scale.fit(transform, cells, ranks.data(), n, unused.data());
    }
  }

  std::size_t features() const { return columns_.size(); }

  Eigen::MatrixXd operator()(const Eigen::MatrixXd& x) const {
    detail::require_model_features(x, static_cast<Eigen::Index>(features()));
    Eigen::MatrixXd z(x.rows(), x.cols());
    const std::size_t n = detail::row_count(x);
    for (std::size_t j = 0; j < features(); ++j) {
      const double* cells = detail::column_of(x, j);
      double* out = detail::column_of(z, j);
      std::transform(cells, cells + n, out, std::cref(columns_[j].ranks));
      columns_[j].scale.apply(cells, out, n, out);
    }
    return z;
  }

  TransformFormula formula(std::size_t feature) const {
    const auto& [ranks, scale] = columns_.at(feature);
    TransformFormula written = scale.formula();
    written.values.assign(ranks.values().begin(), ranks.values().end());
    for (std::size_t k = 0; !written.values.empty() && k <= written.values.size(); ++k)
      written.below.push_back(ranks.below(k));
    return written;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(columns_);
  }

 private:
  struct Column {
    detail::RankTable ranks;
    detail::ColumnScale scale;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(ranks, scale);
    }
  };

  std::vector<Column> columns_;
};

}  // namespace bitflock
