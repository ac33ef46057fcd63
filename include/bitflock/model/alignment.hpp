// Brings a cohort from another platform or scale to the training data's, without its labels.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <utility>

#include "bitflock/core/error.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/learn/ranks.hpp"
#include "bitflock/learn/transform.hpp"

namespace bitflock::detail {

// The training value that has this fraction of the others below it.
inline double training_quantile(const TransformFormula& feature, double fraction) {
  if (feature.values.empty()) {  // z-scores keep only a mean and a deviation, so a logistic curve stands in
    const double z = std::numbers::sqrt3 / std::numbers::pi * std::log(fraction / (1 - fraction));
    return feature.mean + (feature.scale > 0 ? z / feature.scale : 0);
  }
  const auto end = feature.below.begin() + std::ssize(feature.values);
  return feature.values[std::upper_bound(feature.below.begin() + 1, end, fraction) - feature.below.begin() - 1];
}

// Each cell takes the training value of its own rank in the cohort, which undoes any change of a feature that keeps its
// order. That is right only if the cohort has about the training data's mix of classes.
inline Dataset aligned(const Dataset& cohort, const FittedTransform& trained) {
  constexpr std::size_t smallest_cohort = 20;  // in fewer, a sample's rank says more of its companions than of itself
  if (cohort.samples() < smallest_cohort) {
    throw DataError(concatenate("aligning needs a cohort of at least ", smallest_cohort,
                                " samples, in about the training data's mix of classes, and this one has ",
                                cohort.samples()));
  }
  Eigen::MatrixXd x = cohort.x();
  std::size_t constant = 0;
  for (std::size_t j = 0; j < cohort.features(); ++j) {
    const RankTable rank_of{{column_of(cohort.x(), j), cohort.samples()}};
    const TransformFormula feature = trained.formula(j);
    constant += rank_of.values().size() < 2 ? 1 : 0;
    for (double& cell : x.col(j)) cell = std::isnan(cell) ? cell : training_quantile(feature, rank_of(cell));
  }
  if (2 * constant > cohort.features())
    throw DataError("most of the panel does not vary in this cohort, so it cannot be aligned");
  return cohort.with_values(std::move(x));
}

}  // namespace bitflock::detail
