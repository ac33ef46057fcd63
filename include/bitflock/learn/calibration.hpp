// Turns a classifier's class scores into probabilities.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/data/dataset.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/symmetric.hpp"

namespace bitflock::detail {

// P(class c) is proportional to exp(slope score[c] + offset[c]): Platt's sigmoid, for any number of classes.
class Calibration {
 public:
  Calibration() = default;

  // Maximises the likelihood of held-out scores, a row for each prediction. Each sample appears `repeats` times.
  // As in Platt's method, the targets are pulled in by one imagined mistake a class, so that scores which happen to be
  // always right do not claim certainty.
  Calibration(const Eigen::MatrixXd& scores, std::span<const int> truth, std::size_t repeats)
      : offsets_(Eigen::VectorXd::Zero(scores.cols())) {
    if (truth.empty()) return;
    const std::vector<double> wanted = target_sums(scores, truth, repeats);
    for (std::size_t c = 0; c < classes(); ++c) offsets_[c] = std::log(wanted[c] / wanted[0]);

    // Newton's method. A step that loses likelihood is halved.
    constexpr int most_rounds = 200;
    constexpr double tolerance = 1e-7;  // on the gain that a step promises, for each row
    constexpr double rounding = 1e-10;
    const auto rows = static_cast<double>(truth.size());
    std::vector<double> step;
    double least = HUGE_VAL;
    for (int round = 0; round < most_rounds; ++round) {
      Expansion here = expand(scores, wanted);
      if (!(here.loss <= least)) {
        for (double& part : step) part /= 2;
        move(step, -1);
        continue;
      }
      // Scores that mislead are ignored, never reversed.
      if (round == 0 && !(here.descent.back() > rounding * rows)) break;
      least = here.loss;
      step = here.descent;
      here.hessian(0, 0) *= 2;  // only the offsets' differences matter, so the plain Hessian is singular
      here.hessian.factorize();
      here.hessian.solve(step.data());
      move(step, 1);
      if (dot(step.data(), here.descent.data(), step.size()) < tolerance * rows) break;
    }
  }

  std::size_t classes() const { return static_cast<std::size_t>(offsets_.size()); }

  double slope() const { return slope_; }
  const Eigen::VectorXd& offsets() const { return offsets_; }

  // A row of probabilities for each row of scores.
  Eigen::MatrixXd operator()(const Eigen::MatrixXd& scores) const {
    Eigen::MatrixXd p = logits(scores);
    softmax_rows(p);
    return p;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(slope_, offsets_);
  }

 private:
  // The negative log-likelihood to second order, in the offsets and then the slope.
  struct Expansion {
    double loss = 0;
    std::vector<double> descent{};
    Symmetric hessian{};
  };

  Eigen::MatrixXd logits(const Eigen::MatrixXd& scores) const {
    return (slope_ * scores).rowwise() + offsets_.transpose();
  }

  // All that the likelihood needs of the targets: their sum for each class, and then the sum of target times score.
  std::vector<double> target_sums(const Eigen::MatrixXd& scores, std::span<const int> truth,
                                  std::size_t repeats) const {
    const std::vector<std::size_t> counts = class_counts(truth, classes());
    std::vector<double> sums(classes() + 1);
    for (std::size_t i = 0; i < truth.size(); ++i) {
      const auto own = static_cast<std::size_t>(truth[i]);
      const double mistake_rate = 1 / ((static_cast<double>(counts[own]) / static_cast<double>(repeats)) + 2);
      for (std::size_t c = 0; c < classes(); ++c) {
        const double target = c == own ? 1 - mistake_rate : mistake_rate / static_cast<double>(classes() - 1);
        sums[c] += target;
        sums.back() += target * scores(i, c);
      }
    }
    return sums;
  }

  Expansion expand(const Eigen::MatrixXd& scores, const std::vector<double>& wanted) const {
    const std::size_t k = classes();
    Expansion at{-dot(wanted.data(), offsets_.data(), k) - (wanted[k] * slope_), wanted};
    at.hessian.reset(k + 1);
    Eigen::MatrixXd probabilities = logits(scores);
    at.loss += softmax_rows(probabilities);
    for (Eigen::Index i = 0; i < scores.rows(); ++i) {
      const auto p = probabilities.row(i);
      const double mean = p.dot(scores.row(i));
      at.descent[k] -= mean;
      for (std::size_t c = 0; c < k; ++c) {
        const double lead = scores(i, c) - mean;
        at.descent[c] -= p[c];
        at.hessian(c, c) += p[c] * (1 - p[c]);
        for (std::size_t other = c + 1; other < k; ++other) at.hessian(c, other) -= p[c] * p[other];
        at.hessian(c, k) += p[c] * lead;
        at.hessian(k, k) += p[c] * lead * lead;
      }
    }
    return at;
  }

  void move(const std::vector<double>& step, double sign) {
    for (std::size_t c = 0; c < classes(); ++c) offsets_[c] += sign * step[c];
    slope_ += sign * step.back();
  }

  double slope_ = 0;
  Eigen::VectorXd offsets_;
};

}  // namespace bitflock::detail
