// A smooth fitness for feature subsets: how far apart a subset holds the classes.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "bitflock/core/mask.hpp"
#include "bitflock/core/simd.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/symmetric.hpp"

namespace bitflock {
namespace detail {

// The rows of S = L D L' for some features, each followed by its class means.
struct Elimination {
  std::vector<std::size_t> features{};
  simd::Buffer<double> factor{};
  std::vector<double> pivots{};
  std::vector<double> multipliers{};
  std::vector<double> distances{};
};

// One step of S = L D L': takes the earlier rows out of row `step`, whose own feature is in `column`, from column
// `first` on. Returns one over the variance that remains.
struct Eliminate {
  template <std::size_t Bytes>
  BITFLOCK_INLINE static double run(Elimination& scratch, std::size_t stride, std::size_t step, std::size_t column,
                                    std::size_t first) {
    double* const factor = scratch.factor.data();
    double* const row = factor + (step * stride);
    for (std::size_t u = 0; u < step; ++u) scratch.multipliers[u] = -factor[(u * stride) + column] * scratch.pivots[u];
    AddColumns<true>::run<Bytes>(row + first, stride - first, Strided<double>{factor + first, stride},
                                 scratch.multipliers.data(), step);
    return scratch.pivots[step] = 1 / row[column];
  }
};

struct EliminateAll {
  template <std::size_t Bytes>
  BITFLOCK_INLINE static void run(Elimination& scratch, std::size_t size, std::size_t stride) {
    constexpr std::size_t width = simd::padded<double>(1);
    for (std::size_t i = 0; i < size; ++i) Eliminate::run<Bytes>(scratch, stride, i, i, i - (i % width));
  }
};

}  // namespace detail

// With features standardised, class means m, and W the mean of the classes' covariance matrices, classes a and b lie
//   d2(a, b) = (m[a] - m[b])' S^-1 (m[a] - m[b]),   S = (W + r I) / (1 + r),   r = prior_samples / samples
// apart. The score is -log of the mean over pairs of exp(-d2 / 8), which for two normal classes is their Bhattacharyya
// distance. The hardest pairs dominate it, so features go where they are needed, and every class counts the same.
//
// Unlike accuracy on a few samples, it has no steps for a search to climb by luck. It never falls as features are
// added, so search under a size limit.
class Separation {
 public:
  static constexpr std::size_t min_size = 1;
  static constexpr std::size_t max_features = 5000;  // it keeps a table of features by features

  using Workspace = detail::Elimination;

  // `prior_samples` is how many samples' worth of belief it starts with that features are uncorrelated.
  explicit Separation(const Dataset& data, double prior_samples = 150) : features_(data.features()) {
    if (!(prior_samples > 0) || std::isinf(prior_samples)) throw std::invalid_argument("prior_samples must be above 0");
    if (features_ > max_features) {
      throw DataError("Separation takes at most " + std::to_string(max_features) + " features, not " +
                      std::to_string(features_) + "; keep the most relevant with Dataset::columns");
    }
    const detail::ClassIndex index{data.labels()};
    classes_ = index.size();
    if (classes_ < 2) throw DataError("Separation needs samples of at least two classes");
    tabulate(data, index, prior_samples / static_cast<double>(data.samples()));
  }

  static Workspace workspace() { return {}; }

  double operator()(const Mask& mask) const {
    Workspace scratch;
    return (*this)(mask, scratch);
  }

  double operator()(const Mask& mask, Workspace& scratch) const {
    if (mask.size() != features_) {
      throw std::invalid_argument(
          detail::concatenate("the mask has ", mask.size(), " bits for ", features_, " features"));
    }
    const std::size_t size = mask.count();
    const std::size_t stride = detail::simd::padded<double>(size + classes_);
    prepare(scratch, size, stride);
    std::copy(mask.ones().begin(), mask.ones().end(), scratch.features.begin());
    for (std::size_t i = 0; i < size; ++i) {
      const double* source = &table_(0, scratch.features[i]);
      double* row = &scratch.factor[i * stride];
      for (std::size_t j = i; j < size; ++j) row[j] = source[scratch.features[j]];
      for (std::size_t c = 0; c < classes_; ++c) row[size + c] = source[features_ + c];
    }
    detail::simd::dispatch<detail::EliminateAll>(scratch, size, stride);
    for (std::size_t i = 0; i < size; ++i) {
      add_distances(&scratch.factor[(i * stride) + size], scratch.pivots[i], scratch.distances);
    }
    return soft_minimum(scratch.distances);
  }

  // Forward selection: `start`, then the feature that gains most at each step, until there are `size`.
  std::vector<std::size_t> forward(std::size_t size, std::span<const std::size_t> start = {}) const {
    size = std::min(std::max(size, start.size()), features_);
    const auto stride = static_cast<std::size_t>(table_.rows());
    Workspace scratch;
    prepare(scratch, size, stride);
    // What the chosen features leave unexplained of each feature's variance and class means.
    Eigen::VectorXd variances(features_);
    Eigen::MatrixXd means(classes_, features_);
    for (std::size_t j = 0; j < features_; ++j) {
      variances[j] = table_(j, j);
      std::copy_n(&table_(features_, j), classes_, &means(0, j));
    }
    Mask chosen(features_);
    for (std::size_t step = 0; step < size; ++step) {
      const std::size_t next = step < start.size() ? start[step] : best_addition(chosen, variances, means, scratch);
      chosen.set(next);
      scratch.features[step] = next;
      double* row = &scratch.factor[step * stride];
      std::copy_n(&table_(0, next), stride, row);
      const double pivot = detail::simd::dispatch<detail::Eliminate>(scratch, stride, step, next, std::size_t{0});
      add_distances(row + features_, pivot, scratch.distances);
      for (std::size_t j = 0; j < features_; ++j) {
        const double overlap = row[j] * pivot;
        variances[j] -= overlap * row[j];
        for (std::size_t c = 0; c < classes_; ++c) means(c, j) -= overlap * row[features_ + c];
      }
    }
    return std::move(scratch.features);
  }

  // One minus Bhattacharyya's bound on the error between two classes: a score on the scale of an accuracy.
  static double as_fraction(double score) { return 1 - (std::exp(-score) / 2); }

 private:
  void tabulate(const Dataset& data, const detail::ClassIndex& index, double ridge) {
    const std::size_t n = data.samples();
    table_ = Eigen::MatrixXd::Zero(detail::simd::padded<double>(features_ + classes_), features_);
    const std::size_t stride = detail::simd::column_stride<double>(n);
    detail::simd::Buffer<double> residuals(stride * features_);
    for (std::size_t j = 0; j < features_; ++j) {
      double* column = &residuals[j * stride];
      const detail::Moments all = detail::moments(&data.x()(0, j), n);
      detail::recentre(&data.x()(0, j), n, all.mean, all.variance > 0 ? 1 / std::sqrt(all.variance) : 0, column);
      for (std::size_t c = 0; c < classes_; ++c) {
        const auto members = static_cast<double>(index.members[c].size());
        double sum = 0;
        for (const std::size_t i : index.members[c]) sum += column[i];
        const double mean = table_(features_ + c, j) = sum / members;
        const double weight = 1 / std::sqrt(members * static_cast<double>(classes_) * (1 + ridge));
        for (const std::size_t i : index.members[c]) column[i] = (column[i] - mean) * weight;
      }
    }
    const detail::Strided<double> columns{residuals.data(), stride};
    detail::add_products(columns, columns, n, features_, table_.data(), detail::row_count(table_));
    for (std::size_t j = 0; j < features_; ++j) {
      for (std::size_t k = 0; k < j; ++k) table_(k, j) = table_(j, k);
      table_(j, j) += ridge / (1 + ridge);
    }
  }

  void prepare(Workspace& scratch, std::size_t size, std::size_t stride) const {
    scratch.features.resize(size);
    scratch.pivots.resize(size);
    scratch.multipliers.resize(size);
    scratch.factor.assign(size * stride, 0);
    scratch.distances.assign(detail::pair_count(classes_), 0);
  }

  // Adds what one more feature gives each pair of classes, from its unexplained class means.
  void add_distances(const double* means, double inverse_variance, std::vector<double>& distances) const {
    double* distance = distances.data();
    for (std::size_t a = 0; a < classes_; ++a) {
      for (std::size_t b = a + 1; b < classes_; ++b) {
        *distance++ += (means[a] - means[b]) * (means[a] - means[b]) * inverse_variance / 8;
      }
    }
  }

  static double soft_minimum(const std::vector<double>& distances) {
    const double least = *std::min_element(distances.begin(), distances.end());
    if (distances.size() == 1) return least;
    double sum = 0;
    for (const double distance : distances) sum += std::exp(least - distance);
    return least - std::log(sum / static_cast<double>(distances.size()));
  }

  std::size_t best_addition(const Mask& chosen, const Eigen::VectorXd& variances, const Eigen::MatrixXd& means,
                            const Workspace& scratch) const {
    std::size_t best = 0;
    double best_score = -HUGE_VAL;
    std::vector<double> distances;
    for (std::size_t j = 0; j < features_; ++j) {
      if (chosen[j]) continue;
      distances = scratch.distances;
      add_distances(&means(0, j), 1 / variances[j], distances);
      if (const double score = soft_minimum(distances); score > best_score) {
        best = j;
        best_score = score;
      }
    }
    return best;
  }

  std::size_t features_;
  std::size_t classes_ = 0;
  Eigen::MatrixXd table_;  // column j: S's column j, then feature j's class means, then padding
};

}  // namespace bitflock
