// Gaussian naive Bayes: within each class, the features are taken as independent and normally distributed.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/learn/class_moments.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/columns.hpp"

namespace bitflock {
namespace detail {

// out[i] += curvature (x[i] - mean)^2, the part of a normal log-density that depends on x. NaN adds nothing.
// `n` is whole registers.
struct AddSquares {
  template <std::size_t Bytes>
  BITFLOCK_INLINE static void run(double* out, const double* x, std::size_t n, double mean, double curvature) {
    using P = simd::Pack<double, Bytes>;
    for (std::size_t i = 0; i < n; i += P::width) {
      const P deviation = P::load(x + i) - P::all(mean);
      mul_add(max(deviation * deviation, P::all(0)), P::all(curvature), P::load(out + i)).store(out + i);
    }
  }
};

// Gives one or more columns of a table, from column `first` on. They last until the next call.
using Bands = std::function<const Eigen::MatrixXd&(std::size_t first)>;

inline Bands one_band(const Eigen::MatrixXd& x) {
  return [whole = &x](std::size_t /*first*/) -> const Eigen::MatrixXd& { return *whole; };
}

// A sum of logarithms, kept as a product while that is safe, since a logarithm costs as much as many samples.
class LogSum {
 public:
  void add(double value) {
    const double next = product_ * value;
    if (next > 1e-300 && next < 1e300) {
      product_ = next;
    } else {
      sum_ += std::log(std::exchange(product_, value));
    }
  }
  double value() const { return sum_ + std::log(product_); }

 private:
  double sum_ = 0;
  double product_ = 1;
};

}  // namespace detail

struct NaiveBayesModel {
  std::vector<int> classes{};  // the training labels, in increasing order
  Eigen::VectorXd priors{};
  Eigen::MatrixXd means{};      // classes x features
  Eigen::MatrixXd variances{};  // classes x features; zero for a feature that never varied, which is ignored

  // The posterior probability of each class, samples x classes.
  Eigen::MatrixXd probabilities(const Eigen::MatrixXd& x) const {
    Eigen::MatrixXd p = log_joint(x);
    for (Eigen::Index i = 0; i < p.rows(); ++i)
      detail::normalise_logs(p.data() + i, detail::row_count(p), classes.size());
    return p;
  }

  // Samples x classes: the logarithm of each class's odds against its likeliest rival.
  Eigen::MatrixXd class_scores(const Eigen::MatrixXd& x) const {
    Eigen::MatrixXd scores = log_joint(x);
    for (Eigen::Index i = 0; i < scores.rows(); ++i) {
      double& leader = scores(i, detail::highest_in_row(scores, i));
      const double highest = std::exchange(leader, -HUGE_VAL);
      const double second = scores.row(i).maxCoeff();
      scores.row(i).array() -= highest;
      leader = highest - second;
    }
    return scores;
  }

  std::vector<int> predict(const Eigen::MatrixXd& x) const { return highest_scoring(log_joint(x), classes); }

  // For a table that is never whole in memory.
  std::vector<int> predict_bands(std::size_t samples, const detail::Bands& bands) const {
    return highest_scoring(log_joint(samples, bands), classes);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(classes, priors, means, variances);
    if (!archive.reading()) return;
    Archive::require(priors.size() == std::ssize(classes) && means.rows() == priors.size());
    Archive::require(variances.rows() == means.rows() && variances.cols() == means.cols());
    Archive::require(!classes.empty() || means.cols() == 0);
  }

 private:
  Eigen::MatrixXd log_joint(const Eigen::MatrixXd& x) const {
    detail::require_model_features(x, means.cols());
    return log_joint(detail::row_count(x), detail::one_band(x));
  }

  Eigen::MatrixXd log_joint(std::size_t samples, const detail::Bands& bands) const {
    constexpr std::size_t batch = 1024;
    Eigen::MatrixXd scores(samples, classes.size());
    for (std::size_t c = 0; c < classes.size(); ++c)
      std::fill_n(detail::column_of(scores, c), samples, std::log(priors[c]));
    for (std::size_t feature = 0; feature < detail::column_count(means);) {
      const Eigen::MatrixXd& x = bands(feature);
      for (std::size_t first = 0; first < samples; first += batch) {
        add_log_densities(x, feature, first, std::min(batch, samples - first), scores);
      }
      feature += detail::column_count(x);
    }
    return scores;
  }

  // Of n rows of x, whose columns are the features from `feature` on.
  void add_log_densities(const Eigen::MatrixXd& x, std::size_t feature, std::size_t first, std::size_t n,
                         Eigen::MatrixXd& scores) const {
    const std::size_t span = detail::simd::padded<double>(n);
    detail::simd::Buffer<double> cells(span);
    detail::simd::Buffer<double> sums(span * classes.size());  // of twice the negative log-densities
    std::vector<detail::LogSum> levels(classes.size());        // what all samples have in common
    for (std::size_t j = 0; j < detail::column_count(x); ++j) {
      const double* column = detail::column_of(x, j) + first;
      const bool complete = std::isfinite(detail::simd::dispatch<detail::Recentre>(column, n, 0.0, 1.0, cells.data()));
      for (std::size_t c = 0; c < classes.size(); ++c) {
        const double variance = variances(c, feature + j);
        if (variance == 0) continue;
        double* sum = &sums[c * span];
        detail::simd::dispatch<detail::AddSquares>(sum, cells.data(), span, means(c, feature + j), 1 / variance);
        if (complete) {
          levels[c].add(variance);
        } else {
          const double level = std::log(variance);
          for (std::size_t i = 0; i < n; ++i) sum[i] += std::isnan(cells[i]) ? 0 : level;
        }
      }
    }
    for (std::size_t c = 0; c < classes.size(); ++c) {
      const double level = levels[c].value();
      for (std::size_t i = 0; i < n; ++i) {
        scores(first + i, c) -= (level + sums[(c * span) + i]) / 2;
        if (std::isfinite(scores(first + i, c))) continue;
        throw DataError("a cell is infinite, or too large to square; use NaN for a missing cell");
      }
    }
  }
};

// The conventions are those of scikit-learn's GaussianNB. Missing cells are left out, in fitting and in predicting.
struct NaiveBayes {
  // This fraction of the largest variance of any feature is added to every variance, so that none is zero.
  double smoothing = 1e-9;
  bool balanced = false;  // equal priors, instead of the classes' shares of the training samples

  NaiveBayesModel fit(const Eigen::MatrixXd& x, std::span<const int> labels) const {
    detail::require_training_shape(x, labels);
    return fit_bands(detail::column_count(x), detail::one_band(x), labels);
  }

  // For a table that is never whole in memory.
  NaiveBayesModel fit_bands(std::size_t features, const detail::Bands& bands, std::span<const int> labels) const {
    detail::require_option(smoothing > 0 && std::isfinite(smoothing), "smoothing must be positive");
    const detail::ClassIndex index{labels};
    const std::size_t classes = index.size();
    NaiveBayesModel model{index.labels, Eigen::VectorXd(classes), Eigen::MatrixXd(classes, features),
                          Eigen::MatrixXd(classes, features)};
    for (std::size_t c = 0; c < classes; ++c) {
      const double share = static_cast<double>(index.members[c].size()) / static_cast<double>(labels.size());
      model.priors[c] = balanced ? 1 / static_cast<double>(classes) : share;
    }

    std::vector<double> spread(features);
    for (std::size_t j = 0; j < features;) {
      const Eigen::MatrixXd& x = bands(j);
      detail::ClassMoments moments_of{x, index};
      for (std::size_t column = 0; column < detail::column_count(x); ++column, ++j) {
        const std::span<const detail::Moments> within = moments_of(column);
        const detail::Moments overall = detail::pooled(within);
        spread[j] = overall.variance;
        for (std::size_t c = 0; c < classes; ++c) {
          const detail::Moments& known = within[c].count > 0 ? within[c] : overall;
          model.means(c, j) = known.mean;
          model.variances(c, j) = known.variance;
        }
      }
    }
    const double floor = smoothing * *std::max_element(spread.begin(), spread.end());
    for (std::size_t j = 0; j < features; ++j) {
      for (std::size_t c = 0; c < classes && spread[j] > 0; ++c) model.variances(c, j) += floor;
    }
    return model;
  }
};

}  // namespace bitflock
