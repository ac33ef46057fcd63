// Narrows thousands of features down to the candidates that a search looks at.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/core/mask.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/fitness/rankings.hpp"
#include "bitflock/learn/classifier.hpp"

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
  constexpr double rounding = 1e-9;
  const auto square = [](double value) { return value * value; };
  Eigen::VectorXd relevance = filled_vector(features, 0);
  for (std::size_t a = 0; a < classes; ++a) {
    for (std::size_t b = a + 1; b < classes; ++b) {
      const auto gap = [first = column_of(means, a), second = column_of(means, b)](std::size_t j) {
        return std::max(std::abs(first[j] - second[j]) - rounding, 0.0);
      };
      double widest = 0;
      for (std::size_t j = 0; j < features; ++j) widest = std::max(widest, gap(j));
      const double scale = 1 / (widest + rounding);
      for (std::size_t j = 0; j < features; ++j) relevance[j] += square(square(square(gap(j) * scale)));
    }
  }
  for (std::size_t j = 0; j < features; ++j) relevance[j] = std::sqrt(std::sqrt(relevance[j]));
  return relevance;
}

// Enough to hold a good panel, and few enough that chance has little to choose from.
inline std::size_t candidate_count(std::size_t panel_size, std::size_t classes) {
  return std::max(std::min<std::size_t>(100 + (25 * classes), 600), 3 * panel_size);
}

// The required features, then the most relevant others up to `count`. Left out are features that are forbidden, of no
// relevance, or copies of another; but one is always given.
inline std::vector<std::size_t> screen(const Eigen::MatrixXd& x, Eigen::VectorXd relevance, std::size_t count,
                                       const std::vector<std::size_t>& required,
                                       std::span<const std::size_t> forbidden) {
  for (const std::size_t feature : required) relevance[feature] = -1;
  for (const std::size_t feature : forbidden) relevance[feature] = -1;
  std::vector<std::size_t> kept = required;
  for (const std::size_t feature : top_indices(relevance, 2 * count)) {
    if (kept.size() >= count || (relevance[feature] <= 0 && !kept.empty())) break;
    const bool copy = !kept.empty() && relevance[feature] == relevance[kept.back()] &&
                      std::equal(column_of(x, feature), column_of(x, feature + 1), column_of(x, kept.back()));
    if (!copy) kept.push_back(feature);
  }
  return kept;
}

}  // namespace bitflock::detail
