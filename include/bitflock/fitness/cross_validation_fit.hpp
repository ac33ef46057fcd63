// Fits any classifier to one fold of a cross-validation, and predicts the samples that the fold left out.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/fitness/cross_validation_plan.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/naive_bayes.hpp"

namespace bitflock::detail {

// The cells of some samples, written out when they are asked for.
struct FoldCells {
  const ValidationPlan& plan;
  std::span<const std::size_t> samples;
  std::span<const std::size_t> features;
  Eigen::MatrixXd& buffer;

  const Eigen::MatrixXd& all() const { return plan.write_cells(samples, features, buffer); }

  // A band that stays in cache.
  const Eigen::MatrixXd& operator()(std::size_t first) const {
    const std::size_t count = 8 * (1 + (4096 / samples.size()));
    return plan.write_cells(samples, features.subspan(first, std::min(count, features.size() - first)), buffer);
  }
};

// What one fit says of the samples that it was not given.
struct FoldOutcome {
  std::vector<int> predictions{};
  Eigen::MatrixXd decision_values{};  // only for the hinge loss
  std::size_t step_limit_hits = 0;
};
using FitAndPredict =
    std::function<FoldOutcome(const FoldCells& train, std::span<const int> labels, const FoldCells& test)>;

template <Classifier C>
FitAndPredict fit_and_predict(const C& classifier, bool with_decision_values) {
  using Model = decltype(classifier.fit(std::declval<const Eigen::MatrixXd&>(), std::span<const int>{}));
  require_option(!with_decision_values || MarginPredictor<Model>,
                 "metric: the hinge loss needs a model with decision_values(x), such as an SVM's");
  return [=](const FoldCells& train, std::span<const int> labels, const FoldCells& test) {
    if constexpr (std::same_as<C, NaiveBayes>) {
      return FoldOutcome{
          classifier.fit_bands(train.features.size(), train, labels).predict_bands(test.samples.size(), test)};
    } else {
      const Model model = classifier.fit(train.all(), labels);
      const Eigen::MatrixXd& x = test.all();
      FoldOutcome outcome{model.predict(x)};
      if constexpr (MarginPredictor<Model>) {
        if (with_decision_values) outcome.decision_values = model.decision_values(x);
      }
      if constexpr (requires { std::size_t{model.step_limit_hits}; }) outcome.step_limit_hits = model.step_limit_hits;
      return outcome;
    }
  };
}

}  // namespace bitflock::detail
