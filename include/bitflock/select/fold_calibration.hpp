// Fits probabilities to held-out scores, which show the optimism that selection adds; training scores would not.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/learn/calibration.hpp"
#include "bitflock/select/outer_loop.hpp"

namespace bitflock::detail {

class HeldOutScores {
 public:
  // Of the predictions that stand at place `which` in each fold's outcome.
  HeldOutScores(const OuterFolds& outer, std::span<const OuterOutcome> outcomes, std::size_t which)
      : outer_(outer),
        repeats_(outer.repeats().size(), Eigen::MatrixXd(outer.data().samples(), outer.data().classes())) {
    for (std::size_t i = 0; i < outer.size() && !repeats_.empty(); ++i) {
      const Eigen::MatrixXd& scores = outcomes[i].predictions[which].scores;
      if (scores.rows() != std::ssize(outer.test(i)) || scores.cols() != repeats_[0].cols()) repeats_.clear();
      for (Eigen::Index k = 0; k < scores.rows() && !repeats_.empty(); ++k)
        repeats_[outer.repeat(i)].row(outer.test(i)[k]) = scores.row(k);
    }
  }

  // For the final model.
  Calibration calibration() const { return fitted_to(repeats_, first_indices(outer_.data().samples())); }

  // Of each repeat, if every fold gave scores. A fold is calibrated on the samples that it learnt from, with the scores
  // that they got while they were held out.
  std::vector<Eigen::MatrixXd> probabilities() const {
    constexpr std::size_t enough_rows = 2000;  // for a slope and the offsets
    std::vector<Eigen::MatrixXd> result = repeats_;
    const std::vector<std::size_t> counts = outer_.data().class_counts();
    for (std::size_t i = 0; i < outer_.size() && !result.empty(); ++i) {
      std::vector<std::size_t> rows = outer_.train(i);
      if (rows.size() > enough_rows) Stream{i}.shuffle(rows);
      rows.resize(std::min(rows.size(), enough_rows));
      const Eigen::MatrixXd& scores = repeats_[outer_.repeat(i)];
      const Calibration calibration = fitted_to({&scores, 1}, rows);
      Eigen::MatrixXd fold = calibration(rows_of(scores, outer_.test(i)));
      // Where scores say nothing, a fold's own mix of classes would point away from its test samples.
      for (std::size_t c = 0; c < counts.size() && !(calibration.slope() > 0); ++c) {
        fold.col(c).setConstant(static_cast<double>(counts[c]) / static_cast<double>(scores.rows()));
      }
      for (Eigen::Index k = 0; k < fold.rows(); ++k) result[outer_.repeat(i)].row(outer_.test(i)[k]) = fold.row(k);
    }
    return result;
  }

 private:
  Calibration fitted_to(std::span<const Eigen::MatrixXd> repeats, std::span<const std::size_t> rows) const {
    Eigen::MatrixXd scores(repeats.size() * rows.size(), outer_.data().classes());
    std::vector<int> truth;
    for (const Eigen::MatrixXd& repeat : repeats) {
      for (const std::size_t row : rows) {
        if (!repeat.row(row).allFinite()) continue;  // its fold lacked a class to learn
        scores.row(std::ssize(truth)) = repeat.row(row);
        truth.push_back(outer_.data().labels()[row]);
      }
    }
    return {scores.topRows(std::ssize(truth)), truth, repeats.size()};
  }

  const OuterFolds& outer_;
  std::vector<Eigen::MatrixXd> repeats_;  // each has a row for each sample; none unless all folds gave scores
};

}  // namespace bitflock::detail
