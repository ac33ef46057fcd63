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

namespace bitflock {

// Figures from samples that took no part in making the models that predicted them. The Metrics pool the predictions
// of all repeats, except `auc`, which is the mean over folds: scores of different models do not share a scale.
struct HeldOut : Metrics {
  // 95% intervals. Their sample size is that of the data, whatever the number of repeats; a group counts once.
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

// Stratified folds, drawn anew for each repeat.
inline std::vector<Folds> repeated_folds(const Dataset& data, std::size_t count, std::size_t repeats,
                                         std::uint64_t seed = 1) {
  if (repeats == 0 || repeats > 10'000) throw std::invalid_argument("repeats must be from 1 to 10000");
  std::vector<Folds> folds;
  folds.reserve(repeats);
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
    folds.push_back(stratified_folds(data, count, Stream{seed}.fork(repeat).next()));
  }
  return folds;
}

namespace detail {

// Kish's effective sample size of a weighted mean, where a sample's weight is that of its class and the samples of a
// block are taken to be all right or all wrong together.
inline double effective_samples(const Blocks& blocks, const std::vector<double>& class_weights) {
  double total = 0;
  double squares = 0;
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    double weight = 0;
    for (const auto [label, count] : blocks.shares(block)) weight += class_weights[label] * static_cast<double>(count);
    total += weight;
    squares += weight * weight;
  }
  return total * total / squares;
}

// The folds of all repeats in one list, and how many independent samples they test.
class OuterFolds {
 public:
  OuterFolds(const Dataset& data, std::vector<Folds> repeats) : repeats_(std::move(repeats)) {
    if (!data.labelled()) throw DataError("held-out scores need class labels");
    if (repeats_.empty()) throw std::invalid_argument("folds: at least one repeat is needed");
    for (std::size_t repeat = 0; repeat < repeats_.size(); ++repeat) {
      if (repeats_[repeat].samples() != data.samples()) {
        throw DataError("the folds are for " + std::to_string(repeats_[repeat].samples()) +
                        " samples, but the data has " + std::to_string(data.samples()));
      }
      for (std::size_t fold = 0; fold < repeats_[repeat].count(); ++fold) places_.emplace_back(repeat, fold);
    }
    const Blocks blocks = indivisible_blocks(data, repeats_.front().count());
    std::vector<double> weights(data.classes(), 1);
    samples_ = effective_samples(blocks, weights);
    const std::vector<std::size_t> counts = data.class_counts();
    for (std::size_t c = 0; c < counts.size(); ++c)
      weights[c] /= static_cast<double>(std::max<std::size_t>(counts[c], 1));
    balanced_samples_ = effective_samples(blocks, weights);
  }

  const std::vector<Folds>& repeats() const { return repeats_; }
  std::size_t size() const { return places_.size(); }
  std::size_t repeat(std::size_t i) const { return places_[i].first; }
  std::vector<std::size_t> train(std::size_t i) const { return repeats_[repeat(i)].train(places_[i].second); }
  const std::vector<std::size_t>& test(std::size_t i) const { return repeats_[repeat(i)].test(places_[i].second); }

  double samples() const { return samples_; }
  double balanced_samples() const { return balanced_samples_; }  // where every class weighs the same

 private:
  std::vector<Folds> repeats_;
  std::vector<std::pair<std::size_t, std::size_t>> places_;
  double samples_ = 0;
  double balanced_samples_ = 0;
};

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

  result.accuracy_interval = wilson_interval(result.accuracy, outer.samples());
  result.balanced_accuracy_interval = wilson_interval(result.balanced_accuracy, outer.balanced_samples());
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
    return FoldPrediction{method(data.rows(outer.train(i)), data.rows(outer.test(i)).x(), Stream{seed}.fork(i).next())};
  });
  return detail::pool_predictions(data, outer, [&](std::size_t i) -> const FoldPrediction& { return folds[i]; });
}

}  // namespace bitflock
