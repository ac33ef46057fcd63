// The figures that come from the outer folds, and a way to get them for a method that is wholly the caller's.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/learn/metrics.hpp"
#include "bitflock/select/intervals.hpp"
#include "bitflock/select/outer_loop.hpp"

namespace bitflock {

// Figures from samples that took no part in making the models that predicted them. The Metrics pool the predictions
// of all repeats, except `auc`, which is the mean over folds: scores of different models do not share a scale.
struct HeldOut : Metrics {
  // 95% intervals for the model that the method makes of all samples. Repeats do not narrow them.
  Interval accuracy_interval{};
  Interval balanced_accuracy_interval{};
  std::vector<std::vector<int>> predictions{};  // of each repeat, the class code given to each sample
  std::vector<Metrics> folds{};                 // of each fold of each repeat
};

namespace detail {

// Pools the predictions that stand at place `which` in each fold's outcome.
inline HeldOut pool_predictions(const OuterFolds& outer, std::span<const OuterOutcome> outcomes,
                                std::size_t which = 0) {
  const Dataset& data = outer.data();
  HeldOut result;
  result.predictions.assign(outer.repeats().size(), std::vector<int>(data.samples()));
  std::vector<int> all_truth;
  std::vector<int> all_predicted;
  double auc_sum = 0;
  double auc_folds = 0;
  for (std::size_t i = 0; i < outer.size(); ++i) {
    const FoldPrediction& fold = outcomes[i].predictions[which];
    const std::vector<int> truth = gather(data.labels(), outer.test(i));
    Metrics& metrics = result.folds.emplace_back(measure(truth, fold.classes, data.classes()));
    if (data.classes() == 2 && fold.scores.cols() == 2) {
      const Eigen::VectorXd lead = fold.scores.col(1) - fold.scores.col(0);
      metrics.auc = area_under_curve(truth, {lead.data(), static_cast<std::size_t>(lead.size())});
    }
    auc_sum += metrics.auc.value_or(0);
    auc_folds += metrics.auc ? 1 : 0;
    for (std::size_t k = 0; k < truth.size(); ++k)
      result.predictions[outer.repeat(i)][outer.test(i)[k]] = fold.classes[k];
    all_truth.insert(all_truth.end(), truth.begin(), truth.end());
    all_predicted.insert(all_predicted.end(), fold.classes.begin(), fold.classes.end());
  }
  static_cast<Metrics&>(result) = measure(all_truth, all_predicted, data.classes());
  if (auc_folds > 0) result.auc = auc_sum / auc_folds;

  const UnitTable units{data};
  result.accuracy_interval = RecallInterval{data, units, RecallInterval::by_size}(result.recall);
  result.balanced_accuracy_interval = RecallInterval{data, units, RecallInterval::equally}(result.recall);
  return result;
}

}  // namespace detail

// method(train, test, seed) learns from a Dataset, and gives a class code for each row of the matrix `test`, as a
// std::vector<int> or a FoldPrediction. It never sees the test labels.
template <class M>
concept HeldOutMethod = requires(M& method, const Dataset& train, const Eigen::MatrixXd& test, std::uint64_t seed) {
  FoldPrediction{method(train, test, seed)};
};

// Runs a method on every fold of every repeat. With several workers it must be thread-safe.
template <HeldOutMethod M, Executor E = Threads>
HeldOut hold_out(const Dataset& data, std::vector<Folds> repeats, M&& method, std::uint64_t seed = 1,
                 const E& executor = {}) {
  const detail::OuterFolds outer{data, std::move(repeats)};
  const auto job = [&](const Split& split, Stream stream) {
    return detail::OuterOutcome{.predictions = {FoldPrediction{
                                    method(outer.data().rows(split.train), data.rows(split.test).x(), stream.next())}}};
  };
  return detail::pool_predictions(outer, detail::OuterLoop{executor}(outer, job, seed));
}

}  // namespace bitflock
