// Narrows thousands of features down to the candidates that a search looks at.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/data/dataset.hpp"
#include "bitflock/fitness/rankings.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/select/panel.hpp"

namespace bitflock::detail {

// How well each standardised feature tells some pair of classes apart on the given rows, beside the best feature for
// that pair. Unlike the F statistic, it does not let one easy class fill the list.
inline Eigen::VectorXd pairwise_relevance(const Dataset& standardised, std::span<const std::size_t> rows) {
  const Eigen::MatrixXd& z = standardised.x();
  ClassIndex index{gather(standardised.labels(), rows)};
  for (std::vector<std::size_t>& members : index.members) {
    for (std::size_t& member : members) member = rows[member];
  }
  ClassMoments moments_of{z, index};
  const std::size_t classes = index.size();
  const std::size_t features = column_count(z);
  Eigen::MatrixXd means(features, classes);
  for (std::size_t j = 0; j < features; ++j) {
    const std::span<const Moments> of = moments_of(j);
    double within = 0;
    for (const Moments& one : of) within += one.variance;
    const double scale = 1 / std::sqrt(1 + (within / static_cast<double>(classes)));  // 1 steadies a noisy variance
    for (std::size_t c = 0; c < classes; ++c) means(j, c) = of[c].mean * scale;
  }
  // The eighth power lets each feature's best pair count most, and the root leaves relevance as the square of that gap.
  constexpr double rounding = 1e-9;
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(z.cols());
  for (std::size_t a = 0; a < classes; ++a) {
    for (std::size_t b = a + 1; b < classes; ++b) {
      const Eigen::ArrayXd gaps = ((means.col(a) - means.col(b)).array().abs() - rounding).max(0);
      sum += (gaps * (1 / (gaps.maxCoeff() + rounding))).square().square().square();
    }
  }
  return sum.sqrt().sqrt();
}

// Enough to hold a good panel, and few enough that chance has little to choose from.
inline std::size_t candidate_count(std::size_t panel_size, std::size_t classes) {
  constexpr std::size_t base = 100;
  constexpr std::size_t for_each_class = 25;
  constexpr std::size_t most = 600;
  return std::max(std::min(base + (for_each_class * classes), most), 3 * panel_size);
}

// The required features, then the most relevant others up to `count`. Left out are features that are forbidden, of no
// relevance, or copies of another; but one is always given.
inline std::vector<std::size_t> screen(const Eigen::MatrixXd& x, Eigen::VectorXd relevance, std::size_t count,
                                       const PanelLimits& limits) {
  for (const std::size_t feature : limits.required) relevance[feature] = -1;
  for (const std::size_t feature : limits.forbidden) relevance[feature] = -1;
  std::vector<std::size_t> kept = limits.required;
  for (const std::size_t feature : top_indices(relevance, 2 * count)) {
    if (kept.size() >= count || (relevance[feature] <= 0 && kept.size() > limits.covariates)) break;
    const bool copy = kept.size() > limits.covariates && relevance[feature] == relevance[kept.back()] &&
                      x.col(feature) == x.col(kept.back());
    if (!copy) kept.push_back(feature);
  }
  return kept;
}

}  // namespace bitflock::detail
