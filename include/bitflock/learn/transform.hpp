// Puts features on one scale, and fills in missing cells, using the training samples alone.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numbers>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "bitflock/core/attributes.hpp"
#include "bitflock/core/executor.hpp"
#include "bitflock/core/simd.hpp"
#include "bitflock/data/column_sorter.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/data/matrix.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/rank_table.hpp"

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

// The transform of one feature, as a function of a cell's value and of its rank: the fraction of the training values
// that lie below it, counting equal ones as half.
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
    simd::dispatch<Blend>(values, ranks, n, terms_, out);
    const Moments blended = moments(out, n);
    centre_ = blended.mean;
    scale_ = raw.variance > 0 ? inverse_deviation(blended) : 0;
    standardise(values, n, out);
  }

  void apply(const double* values, const double* ranks, std::size_t n, double* out) const {
    simd::dispatch<Blend>(values, ranks, n, terms_, out);
    standardise(values, n, out);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(terms_.rank_weight, terms_.mean, terms_.scale, terms_.limit, centre_, scale_);
  }

 private:
  static double inverse_deviation(const Moments& of) { return of.variance > 0 ? 1 / std::sqrt(of.variance) : 0; }

  void standardise(const double* values, std::size_t n, double* out) const {
    if (std::isfinite(simd::dispatch<Recentre>(out, n, centre_, scale_, out))) return;
    for (std::size_t i = 0; i < n; ++i) {
      if (!cell_present(values[i])) out[i] = 0;
    }
  }

  Blend::Terms terms_{};
  double centre_ = 0;
  double scale_ = 0;
};

// Transforms many splits of one table in time linear in its cells, by sorting each column only once.
BITFLOCK_LAZY
class SplitTransformer {
 public:
  struct Parts {
    Eigen::MatrixXd train;
    Eigen::MatrixXd test;
  };

  // Keeps a reference to x.
  SplitTransformer(const Eigen::MatrixXd& x, Transform transform, const Threads& threads = {})
      : x_(x), transform_(transform) {
    if (transform == Transform::z_score) return;
    levels_.reset(new std::uint32_t[cells_of(x).size()]);
    const std::size_t tasks = std::min(column_count(x), 8 * threads.workers());
    threads.map(tasks, [&](std::size_t task, std::size_t /*worker*/) {
      ColumnSorter sorter;
      const std::size_t end = column_count(x) * (task + 1) / tasks;
      for (std::size_t column = column_count(x) * task / tasks; column < end; ++column) find_levels(column, sorter);
      return 0;
    });
  }

  // Both sets of rows, by the transform that `train` alone decides.
  Parts operator()(std::span<const std::size_t> train, std::span<const std::size_t> test) const {
    Parts parts{fresh_matrix(train.size(), column_count(x_)), fresh_matrix(test.size(), column_count(x_))};
    std::vector<std::size_t> rows(train.begin(), train.end());
    rows.insert(rows.end(), test.begin(), test.end());
    std::vector<std::size_t> counts(row_count(x_) + 1);
    std::vector<double> rank_of(counts.size());
    const std::size_t count = rows.size();
    std::vector<double> values(count);
    std::vector<double> ranks(count);
    for (std::size_t column = 0; column < column_count(x_); ++column) {
      gather_into(values, column_of(x_, column), rows);
      if (transform_ != Transform::z_score) {
        const std::uint32_t* levels = &levels_[column * row_count(x_)];
        rank_levels(levels, train, counts, rank_of.data());
        BITFLOCK_UNROLL
        for (std::size_t i = 0; i < count; ++i) ranks[i] = rank_of[levels[rows[i]]];
      }
      ColumnScale scale;
      scale.fit(transform_, values.data(), ranks.data(), train.size(), column_of(parts.train, column));
      scale.apply(values.data() + train.size(), ranks.data() + train.size(), test.size(),
                  column_of(parts.test, column));
    }
    return parts;
  }

 private:
  static constexpr std::uint32_t missing = 0;

  // A cell's level is its place, from 1, among the distinct values of its column.
  void find_levels(std::size_t column, ColumnSorter& sorter) {
    std::uint32_t* levels = levels_.get() + (column * row_count(x_));
    std::fill_n(levels, row_count(x_), missing);
    std::uint32_t level = 0;
    double last = HUGE_VAL;
    for (const auto [value, row] : sorter({column_of(x_, column), row_count(x_)})) {
      levels[row] = level += value != std::exchange(last, value) ? 1 : 0;
    }
  }

  // The rank of each level among the rows `train`. `counts` holds zeros before and after.
  static void rank_levels(const std::uint32_t* levels, std::span<const std::size_t> train,
                          std::span<std::size_t> counts, double* rank_of) {
    BITFLOCK_UNROLL
    for (const std::size_t row : train) ++counts[levels[row]];
    const std::size_t present = train.size() - std::exchange(counts[missing], 0);
    const double half_step = 0.5 / static_cast<double>(std::max<std::size_t>(present, 1));
    const std::size_t end = counts.size();
    std::int64_t below = 0;
    BITFLOCK_UNROLL
    for (std::size_t level = 1; level < end; ++level) {
      const auto equal = static_cast<std::int64_t>(std::exchange(counts[level], 0));
      rank_of[level] = half_step * static_cast<double>((2 * below) + equal);
      below += equal;
    }
  }

  const Eigen::MatrixXd& x_;
  Transform transform_;
  std::unique_ptr<std::uint32_t[]> levels_;  // not zeroed, so that each thread first touches its own part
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
      if (transform != Transform::z_score) columns_[j].ranks = detail::RankTable{cells, n};
      columns_[j].ranks(cells, n, ranks.data());
      columns_[j].scale.fit(transform, cells, ranks.data(), n, unused.data());
    }
  }

  std::size_t features() const { return columns_.size(); }

  Eigen::MatrixXd operator()(const Eigen::MatrixXd& x) const {
    detail::require_model_features(x, static_cast<Eigen::Index>(features()));
    Eigen::MatrixXd z(x.rows(), x.cols());
    for (std::size_t j = 0; j < features(); ++j)
      apply(j, {detail::column_of(x, j), detail::row_count(x)}, detail::column_of(z, j));
    return z;
  }

  // How many cells of one feature to transform at a time, if its ranks are to be fetched into cache only once.
  std::size_t best_batch() const {
    std::size_t batch = 1024;
    for (const Column& column : columns_) batch = std::max(batch, 2 * column.ranks.size());
    return batch;
  }

  // Writes the transforms of some cells of one feature.
  void apply(std::size_t feature, std::span<const double> cells, double* out) const {
    columns_[feature].ranks(cells.data(), cells.size(), out);
    columns_[feature].scale.apply(cells.data(), out, cells.size(), out);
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
