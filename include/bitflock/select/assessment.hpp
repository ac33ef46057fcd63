// All the figures of calls and probabilities on samples that their model did not learn from.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/learn/metrics.hpp"
#include "bitflock/select/curves.hpp"
#include "bitflock/select/intervals.hpp"

namespace bitflock {

// The figures pool all repeats. The intervals are of 95%, count independent units, and do not narrow with the repeats.
struct Assessment : Metrics {
  Interval accuracy_interval{};
  Interval balanced_accuracy_interval{};
  // The mean squared error of the probabilities: of one class's for two classes, and else summed over the classes.
  std::optional<double> brier{};
  Interval brier_interval{};

  std::vector<std::vector<int>> predictions{};  // of each repeat, the class code given to each sample
  std::vector<Eigen::MatrixXd>
      probabilities{};  // of each repeat, samples x classes; none if the method gives no scores
  detail::Sampling sampling{};

  // One class against the rest. Nothing without probabilities, or without samples on both sides.
  std::optional<Curves> curves(std::size_t positive) const {
    detail::require_option(positive < recall.size(), "positive must be a class code");
    const auto label = static_cast<Eigen::Index>(positive);
    const Eigen::ArrayXd members = confusion.rowwise().sum().cast<double>();
    if (probabilities.empty() || members[label] == 0 || members[label] == members.sum()) return std::nullopt;
    std::vector<std::pair<double, std::size_t>> pooled;
    for (const Eigen::MatrixXd& repeat : probabilities) {
      for (Eigen::Index i = 0; i < repeat.rows(); ++i)
        pooled.emplace_back(repeat(i, label), sampling.truth[i] == label);
    }
    Curves result = detail::trace_curves(std::move(pooled));

    const Eigen::ArrayXd own = detail::Sampling::only(label, members.size());
    const Eigen::ArrayXd called = confusion.col(label).cast<double>().array() / members.max(1);
    result.auc_interval = sampling.of_auc(result.auc, own);
    result.sensitivity = called[label];
    result.sensitivity_interval = sampling.of_rates(called, own);
    result.specificity = ((1 - called) * (1 - own) * members).sum() / (members.sum() - members[label]);
    result.specificity_interval = sampling.of_rates(1 - called, 1 - own);
    return result;
  }
};

namespace detail {

inline Assessment assess(Sampling sampling, std::size_t classes, std::vector<std::vector<int>> predictions,
                         std::vector<Eigen::MatrixXd> probabilities) {
  std::vector<int> all_truth;
  std::vector<int> all_calls;
  for (const std::vector<int>& repeat : predictions) {
    all_truth.insert(all_truth.end(), sampling.truth.begin(), sampling.truth.end());
    all_calls.insert(all_calls.end(), repeat.begin(), repeat.end());
  }
  Assessment result{measure(all_truth, all_calls, classes)};
  const Eigen::Map<const Eigen::ArrayXd> recalls(result.recall.data(), std::ssize(result.recall));
  const Eigen::ArrayXd members = result.confusion.rowwise().sum().cast<double>();
  const Eigen::ArrayXd equal = Eigen::ArrayXd::Ones(members.size());
  result.accuracy_interval = sampling.of_rates(recalls, equal);
  result.balanced_accuracy_interval = sampling.of_rates(recalls, 1 / members.max(1));

  if (!probabilities.empty()) {
    double half_error = 0;  // which lies between 0 and 1
    for (Eigen::MatrixXd errors : probabilities) {
      for (Eigen::Index i = 0; i < errors.rows(); ++i) errors(i, sampling.truth[i]) -= 1;
      half_error += errors.squaredNorm() / 2 / static_cast<double>(all_truth.size());
    }
    const double scale = classes == 2 ? 1 : 2;
    const Interval half = sampling.of_mean(half_error, equal);
    result.brier = scale * half_error;
    result.brier_interval = {scale * half.low, scale * half.high};
  }
  result.predictions = std::move(predictions);
  result.probabilities = std::move(probabilities);
  result.sampling = std::move(sampling);
  if (const auto curves = classes == 2 ? result.curves(1) : std::nullopt) result.auc = curves->auc;
  return result;
}

}  // namespace detail
}  // namespace bitflock
