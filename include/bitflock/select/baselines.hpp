// What a panel must beat: the same folds without the search, or without the measurements.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "bitflock/select/held_out.hpp"
#include "bitflock/select/paired_folds.hpp"

namespace bitflock {

struct Baselines {
  HeldOut majority{};
  HeldOut all_features{};
  HeldOut ftest{};                      // as many features as the method chose in each fold
  std::optional<HeldOut> batch{};       // knows only each sample's batch; for data with batches that are not held out
  std::optional<HeldOut> covariates{};  // knows only the covariates
  std::optional<MeanTest> gain{};       // in balanced accuracy, of the panel with the covariates over those alone
};

namespace detail {

// The places of an OuterOutcome's predictions.
enum Predicted : std::size_t { by_panel, by_all_features, by_ftest, by_covariates };

// `rule` gives the classes of a split's test samples.
template <class Rule>
HeldOut simple_baseline(const OuterFolds& outer, const Rule& rule) {
  std::vector<OuterOutcome> outcomes(outer.size());
  for (std::size_t i = 0; i < outer.size(); ++i)
    outcomes[i].predictions = {{rule(Split{outer.train(i), outer.test(i)})}};
  return pool_predictions(outer, outcomes);
}

// It names the largest class of all samples. A fold's own largest is the one that its test samples lack.
inline HeldOut majority_baseline(const OuterFolds& outer) {
  const std::vector<std::size_t> counts = outer.data().class_counts();
  const auto largest = static_cast<int>(std::max_element(counts.begin(), counts.end()) - counts.begin());
  HeldOut result = simple_baseline(outer, [&](const Split& split) { return std::vector(split.test.size(), largest); });
  result.balanced_accuracy_interval = {result.balanced_accuracy, result.balanced_accuracy};  // as on any samples
  return result;
}

// It names the class that has the largest share of its training samples in the sample's batch.
inline HeldOut batch_baseline(const OuterFolds& outer) {
  const Dataset& data = outer.data();
  return simple_baseline(outer, [&](const Split& split) {
    const std::vector<std::size_t> counts = class_counts(gather(data.labels(), split.train), data.classes());
    Eigen::MatrixXd shares = Eigen::MatrixXd::Zero(data.batch_names().size(), data.classes());
    for (const std::size_t row : split.train) {
      shares(data.batches()[row], data.labels()[row]) += 1 / static_cast<double>(counts[data.labels()[row]]);
    }
    std::vector<int> calls;
    for (const std::size_t row : split.test) shares.row(data.batches()[row]).maxCoeff(&calls.emplace_back());
    return calls;
  });
}

inline Baselines baselines_of(const OuterFolds& outer, std::span<const OuterOutcome> outcomes, const HeldOut& panel) {
  Baselines baselines{majority_baseline(outer), pool_predictions(outer, outcomes, by_all_features),
                      pool_predictions(outer, outcomes, by_ftest)};
  if (count_distinct(outer.data().batches()) > 1 && !outer.are_batches()) baselines.batch = batch_baseline(outer);
  if (!outer.data().covariates().empty()) {
    baselines.covariates = pool_predictions(outer, outcomes, by_covariates);
    baselines.gain = test_gap(panel, *baselines.covariates);
  }
  return baselines;
}

}  // namespace detail
}  // namespace bitflock
