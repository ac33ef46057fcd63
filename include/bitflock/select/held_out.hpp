// The outer loop: repeated cross-validation around a whole method, and the figures that come from it.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/executor.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/folds.hpp"
#include "bitflock/learn/metrics.hpp"
#include "bitflock/select/intervals.hpp"
#include "bitflock/select/outer_folds.hpp"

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

// A method's answers for the test samples of one fold.
struct FoldPrediction {
  std::vector<int> classes{};
  Eigen::MatrixXd scores{};  // optional: a row for each sample, a column for each class; higher is more likely

  template <class Archive>
  void serialize(Archive& archive) {
    archive(classes, scores);
  }
};

namespace detail {

// `prediction_of(i)` gives the FoldPrediction of outer fold i.
template <class PredictionOf>
HeldOut pool_predictions(const Dataset& data, const OuterFolds& outer, const PredictionOf& prediction_of) {
  HeldOut result;
  result.predictions.assign(outer.repeats().size(), std::vector<int>(data.samples()));
  std::vector<int> all_truth;
  std::vector<int> all_predicted;
  double auc_sum = 0;
  double auc_folds = 0;
  for (std::size_t i = 0; i < outer.size(); ++i) {
    const FoldPrediction& fold = prediction_of(i);
    const std::vector<int> truth = gather(data.labels(), outer.test(i));
    Metrics& metrics = result.folds.emplace_back(measure(truth, fold.classes, data.classes()));
    if (data.classes() == 2 && fold.scores.cols() == 2) {
      std::vector<double> lead(row_count(fold.scores));
      for (std::size_t k = 0; k < lead.size(); ++k) lead[k] = fold.scores(k, 1) - fold.scores(k, 0);
      metrics.auc = area_under_curve(truth, lead);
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

  const UnitTable units{outer.data()};
  const std::vector<std::size_t> counts = data.class_counts();
  const auto present = static_cast<double>(std::ssize(counts) - std::count(counts.begin(), counts.end(), 0));
  std::vector<double> shares;
  for (const std::size_t count : counts)
    shares.push_back(static_cast<double>(count) / static_cast<double>(data.samples()));
  result.accuracy_interval = RecallInterval{data, units, shares}(result.recall);
  result.balanced_accuracy_interval =
      RecallInterval{data, units, std::vector(counts.size(), 1 / present)}(result.recall);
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
  const std::vector<FoldPrediction> folds = executor.map(outer.size(), [&](std::size_t i, std::size_t /*worker*/) {
    return FoldPrediction{
        method(outer.data().rows(outer.train(i)), data.rows(outer.test(i)).x(), Stream{seed}.fork(i).next())};
  });
  return detail::pool_predictions(data, outer, [&](std::size_t i) -> const FoldPrediction& { return folds[i]; });
}

}  // namespace bitflock
