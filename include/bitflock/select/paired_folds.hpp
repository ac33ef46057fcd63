// Sets two methods against each other, fold by fold.
#pragma once

#include <cstddef>
#include <vector>

#include "bitflock/select/held_out.hpp"
#include "bitflock/select/statistics.hpp"

namespace bitflock::detail {

// A fold may lack a class, and so have no balanced accuracy of its own. Each is scored by what its hits add to the
// pooled score instead, scaled so that the mean over the folds is the pooled score.
inline std::vector<double> fold_shares(const HeldOut& pooled, bool balanced) {
  const Eigen::ArrayXd members = pooled.confusion.rowwise().sum().cast<double>();
  const Eigen::ArrayXd present = members.min(1);
  Eigen::ArrayXd weights = present / members.sum();
  if (balanced) weights = present / members.max(1) / present.sum();
  std::vector<double> shares;
  shares.reserve(pooled.folds.size());
  for (const Metrics& fold : pooled.folds) {
    shares.push_back((weights * fold.confusion.diagonal().cast<double>().array()).sum() *
                     static_cast<double>(pooled.folds.size()));
  }
  return shares;
}

// The corrected t-test of the balanced accuracies of two methods that had the same folds.
inline MeanTest test_gap(const HeldOut& first, const HeldOut& second) {
  const double folds = static_cast<double>(first.folds.size()) / static_cast<double>(first.predictions.size());
  return mean_test(fold_shares(first, true), fold_shares(second, true), 1 / (folds - 1));
}

}  // namespace bitflock::detail
