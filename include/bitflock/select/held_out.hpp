// The figures that come from the outer folds, and a way to get them for a method that is wholly the caller's.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/learn/metrics.hpp"
#include "bitflock/select/assessment.hpp"
#include "bitflock/select/fold_calibration.hpp"
#include "bitflock/select/outer_loop.hpp"

namespace bitflock {

// From samples that took no part in making the models that predicted them. The intervals are for the model that the
// method makes of all samples.
struct HeldOut : Assessment {
  std::vector<Metrics> folds{};  // of each fold of each repeat
};

namespace detail {

// Pools the predictions that stand at place `which` in each fold's outcome.
inline HeldOut pool_predictions(const OuterFolds& outer, std::span<const OuterOutcome> outcomes,
                                std::size_t which = 0) {
  const Dataset& data = outer.data();
  std::vector<std::vector<int>> calls(outer.repeats().size(), std::vector<int>(data.samples()));
  std::vector<Metrics> folds;
  for (std::size_t i = 0; i < outer.size(); ++i) {
    const FoldPrediction& fold = outcomes[i].predictions[which];
    const std::vector<int> truth = gather(data.labels(), outer.test(i));
    folds.push_back(measure(truth, fold.classes, data.classes()));
    if (data.classes() == 2 && fold.scores.cols() == 2) {
      const Eigen::VectorXd lead = fold.scores.col(1) - fold.scores.col(0);
      folds.back().auc = area_under_curve(truth, {lead.data(), static_cast<std::size_t>(lead.size())});
    }
    for (std::size_t k = 0; k < truth.size(); ++k) calls[outer.repeat(i)][outer.test(i)[k]] = fold.classes[k];
  }
  return {assess({data.labels(), data.units(), true}, data.classes(), std::move(calls),
                 HeldOutScores{outer, outcomes, which}.probabilities()),
          std::move(folds)};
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
