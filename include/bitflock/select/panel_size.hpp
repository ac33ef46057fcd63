// Chooses how many features a panel should have, from the training samples alone.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bitflock/data/folds.hpp"
#include "bitflock/data/thinning.hpp"
#include "bitflock/fitness/separation.hpp"
#include "bitflock/select/any_classifier.hpp"
#include "bitflock/select/screening.hpp"

namespace bitflock::detail {

// 1, 2, 3, 5, 8, 12, 18, 27, then 41 and 62 where many classes call for it, on top of the required features.
inline std::vector<std::size_t> sizes_to_try(std::size_t classes, const PanelLimits& limits) {
  const std::size_t required = limits.required.size();
  std::vector<std::size_t> sizes;
  if (required > limits.covariates) sizes.push_back(required);
  for (std::size_t size = 1; size <= std::clamp<std::size_t>(6 * classes, 27, 62); size += (size + 1) / 2) {
    sizes.push_back(required + size);
  }
  return sizes;
}

// Cross-validates screening and forward selection, and takes the smallest size whose risk is within a tolerance of the
// lowest. The risk is the balanced error, smoothed by how far each sample lies from the boundary, plus two standard
// errors over the root of the size: a short panel has no feature to spare, so it must win by more than luck.
inline std::size_t choose_size(const Dataset& z, const PanelLimits& limits, const AnyClassifier& classifier,
                               std::uint64_t seed) {
  constexpr double tolerance = 0.005;
  constexpr double sharpness = 3;
  constexpr std::size_t rows_a_class = 1000;  // more would cost time and not change the answer
  const std::vector<std::size_t> sizes = sizes_to_try(z.classes(), limits);
  Eigen::ArrayXXd errors = Eigen::ArrayXXd::Zero(z.classes(), sizes.size());
  Eigen::ArrayXXd mistakes = errors;
  Eigen::ArrayXd tested = Eigen::ArrayXd::Zero(z.classes());

  const Folds folds = stratified_folds(z, 5, seed);
  for (std::size_t fold = 0; fold < folds.count() && tested.minCoeff() < rows_a_class; ++fold) {
    const std::vector<std::size_t> train = thin_rows(z, folds.train(fold), rows_a_class);
    const std::vector<std::size_t> test = thin_rows(z, folds.test(fold), rows_a_class);
    if (z.labels()[train.front()] == z.labels()[train.back()]) continue;  // one class

    const Dataset candidates =
        z.columns(screen(z.x(), pairwise_relevance(z, train), candidate_count(sizes.back(), z.classes()), limits));
    const Dataset path = candidates.columns(
        Separation{candidates.rows(train)}.forward(sizes.back(), first_indices(limits.required.size())));
    const Dataset learn = path.rows(train);
    const Dataset check = path.rows(test);
    for (std::size_t s = 0; s < sizes.size(); ++s) {
      const std::size_t size = std::min(sizes[s], path.features());
      const Eigen::MatrixXd scores =
          classifier(learn.x().leftCols(size), learn.labels()).scores(check.x().leftCols(size), z.classes());
      for (Eigen::Index i = 0; i < scores.rows(); ++i) {
        const int label = check.labels()[i];
        errors(label, s) += 1 / (1 + std::exp(sharpness * scores(i, label)));
        mistakes(label, s) += scores(i, label) > 0 ? 0 : 1;
      }
    }
    for (const int label : check.labels()) ++tested[label];
  }

  const Eigen::ArrayXd weights = 1 / (tested.max(1) * static_cast<double>(z.classes()));
  const double one_over_samples = (weights.square() * tested).sum();
  Eigen::ArrayXd risks(sizes.size());
  for (std::size_t s = 0; s < sizes.size(); ++s) {
    const double error_rate = (weights * mistakes.col(s)).sum();
    risks[s] = (weights * errors.col(s)).sum() +
               (2 * std::sqrt(error_rate * one_over_samples / static_cast<double>(sizes[s])));
  }
  std::size_t choice = 0;
  while (risks[choice] > risks.minCoeff() + tolerance) ++choice;
  return sizes[choice];
}

}  // namespace bitflock::detail
