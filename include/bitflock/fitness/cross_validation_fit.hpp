// Fits any classifier to one fold of a cross-validation, and predicts the samples that the fold left out.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/learn/classifier.hpp"

namespace bitflock::detail {

// What one fit says of the samples that it was not given.
struct FoldOutcome {
  std::vector<int> predictions{};
  Eigen::MatrixXd decision_values{};  // only for the hinge loss
  std::size_t step_limit_hits = 0;
};
using FitAndPredict =
    std::function<FoldOutcome(const Eigen::MatrixXd& train, std::span<const int> labels, const Eigen::MatrixXd& test)>;

template <Classifier C>
FitAndPredict fit_and_predict(const C& classifier, bool with_decision_values) {
  using Model = decltype(classifier.fit(std::declval<const Eigen::MatrixXd&>(), std::span<const int>{}));
  require_option(!with_decision_values || MarginPredictor<Model>,
                 "metric: the hinge loss needs a model with decision_values(x), such as an SVM's");
  return [=](const Eigen::MatrixXd& train, std::span<const int> labels, const Eigen::MatrixXd& test) {
    const Model model = classifier.fit(train, labels);
    FoldOutcome outcome{model.predict(test)};
    if constexpr (MarginPredictor<Model>) {
      if (with_decision_values) outcome.decision_values = model.decision_values(test);
    }
    if constexpr (requires { std::size_t{model.step_limit_hits}; }) outcome.step_limit_hits = model.step_limit_hits;
    return outcome;
  };
}

}  // namespace bitflock::detail
