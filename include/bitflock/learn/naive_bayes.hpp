// Gaussian naive Bayes: within each class, the features are taken as independent and normally distributed.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/learn/class_moments.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/columns.hpp"

namespace bitflock {

struct NaiveBayesModel {
  std::vector<int> classes{};  // the training labels, in increasing order
  Eigen::VectorXd priors{};
  Eigen::MatrixXd means{};      // classes x features
  Eigen::MatrixXd variances{};  // classes x features; zero for a feature that never varied, which is ignored

  // The posterior probability of each class, samples x classes.
  Eigen::MatrixXd probabilities(const Eigen::MatrixXd& x) const {
    Eigen::MatrixXd p = log_joint(x);
    detail::softmax_rows(p);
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

  template <class Archive>
  void serialize(Archive& archive) {
    archive(classes, priors, means, variances);
    if (!archive.reading()) return;
    Archive::require(priors.size() == std::ssize(classes) && means.rows() == priors.size());
    Archive::require(variances.rows() == means.rows() && variances.cols() == means.cols());
    Archive::require(!classes.empty() || means.cols() == 0);
  }

 private:
  // The logarithm of each class's prior times its density at each sample, less what the classes have in common.
  Eigen::MatrixXd log_joint(const Eigen::MatrixXd& x) const {
    detail::require_model_features(x, means.cols());
    Eigen::MatrixXd logs(x.rows(), priors.size());
    for (Eigen::Index c = 0; c < logs.cols(); ++c) logs.col(c).fill(std::log(priors[c]));
    for (Eigen::Index j = 0; j < x.cols(); ++j) {
      const auto cells = x.col(j).array();
      for (Eigen::Index c = 0; c < logs.cols(); ++c) {
        const double variance = variances(c, j);
        if (variance == 0) continue;
        const auto cost = (std::log(variance) / 2) + ((cells - means(c, j)).square() * (0.5 / variance));
        logs.col(c).array() -= cells.isNaN().select(0, cost);
      }
    }
    if (!std::isfinite(logs.sum()))
      throw DataError("a cell is infinite, or too large to square; use NaN for a missing cell");
    return logs;
  }
};

// The conventions are those of scikit-learn's GaussianNB. Missing cells are left out, in fitting and in predicting.
struct NaiveBayes {
  // This fraction of the largest variance of any feature is added to every variance, so that none is zero.
  double smoothing = 1e-9;
  bool balanced = false;  // equal priors, instead of the classes' shares of the training samples

  NaiveBayesModel fit(const Eigen::MatrixXd& x, std::span<const int> labels) const {
    detail::require_training_shape(x, labels);
    detail::require_option(smoothing > 0 && std::isfinite(smoothing), "smoothing must be positive");
    const detail::ClassIndex index{labels};
    const std::size_t classes = index.size();
    const std::size_t features = detail::column_count(x);
    NaiveBayesModel model{index.labels, Eigen::VectorXd(classes), Eigen::MatrixXd(classes, features),
                          Eigen::MatrixXd(classes, features)};
    for (std::size_t c = 0; c < classes; ++c) {
      const double share = static_cast<double>(index.members[c].size()) / static_cast<double>(labels.size());
      model.priors[c] = balanced ? 1 / static_cast<double>(classes) : share;
    }

    std::vector<double> spread(features);
    detail::ClassMoments moments_of{x, index};
    for (std::size_t j = 0; j < features; ++j) {
      const std::span<const detail::Moments> within = moments_of(j);
      const detail::Moments overall = detail::pooled(within);
      spread[j] = overall.variance;
      for (std::size_t c = 0; c < classes; ++c) {
        const detail::Moments& known = within[c].count > 0 ? within[c] : overall;
        model.means(c, j) = known.mean;
        model.variances(c, j) = known.variance;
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
