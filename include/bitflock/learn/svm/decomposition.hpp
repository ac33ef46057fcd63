// Solves the SVM's dual when its kernel matrix would be too large to hold. Each round solves for a working set of
// bounded size, with the other variables fixed, and then updates every gradient from the variables that moved.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/data/matrix.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm/dual.hpp"
#include "bitflock/learn/svm/gram.hpp"
#include "bitflock/learn/svm/kernel.hpp"

namespace bitflock::detail {

class DecompositionSolver {
 public:
  // `bounds` holds y_i C_i. A `gamma` of zero stands for the linear kernel.
  DecompositionSolver(FloatColumns x, std::size_t features, double gamma, std::span<const double> bounds)
      : x_(x), features_(features), gamma_(gamma), bounds_(bounds), beta_(bounds.size()), gradients_(bounds.size()) {
    for (std::size_t i = 0; i < bounds.size(); ++i) gradients_[i] = bounds[i] > 0 ? 1 : -1;
  }

  // False if the step limit comes first, or if single precision is too coarse for the linear kernel.
  bool solve() {
    for (std::size_t round = 0; round < round_limit(); ++round) {
      const double gap = choose_working_set();
      if (gap <= svm_tolerance) return true;
      gram_.compute(working_.size(), features_, gamma_,
                    [&](std::size_t j, float* out) { copy_feature(working_, j, out); });
      solver_.reset(gram_);
      for (std::size_t k = 0; k < working_.size(); ++k) {
        const std::size_t i = working_[k];
        solver_.include(k, bounds_[i], beta_[i], gradients_[i] - bias_);
      }
      const bool solved = solver_.solve(std::max(gap * round_progress, svm_tolerance / 2));
      apply_moves();
      if (!solved || (gamma_ == 0 && !solver_.precise())) break;
    }
    return false;
  }

  const std::vector<double>& beta() const { return beta_; }
  double bias() const { return bias_; }

 private:
  static constexpr std::size_t set_size = Gram::most_samples;
  static constexpr double round_progress = 0.1;  // a round solves its set to this share of the whole problem's gap

  std::size_t round_limit() const { return 1000 + (x_.samples / 10); }
  bool can_rise(std::size_t i) const { return beta_[i] < std::max(bounds_[i], 0.0) - slack_; }
  bool can_fall(std::size_t i) const { return beta_[i] > std::min(bounds_[i], 0.0) + slack_; }

  void copy_feature(const std::vector<std::size_t>& samples, std::size_t feature, float* out) const {
    for (const std::size_t i : samples) *out++ = x_.data[(feature * x_.stride) + i];
  }

  // Up to a working set of the variables that can move in a direction, those that most want to first.
  std::vector<std::size_t> steepest(double direction) const {
    std::vector<std::size_t> movable;
    for (std::size_t i = 0; i < x_.samples; ++i) {
      if (direction > 0 ? can_rise(i) : can_fall(i)) movable.push_back(i);
    }
    Eigen::VectorXd slopes(movable.size());
    for (std::size_t k = 0; k < movable.size(); ++k) slopes[k] = direction * gradients_[movable[k]];
    return gather(movable, top_indices(slopes, set_size));
  }

  // Fills half of the set with the steepest variables in each direction, then takes the last set's free variables, and
  // then more of the steepest. Returns the gap.
  double choose_working_set() {
    const std::vector<std::size_t> risers = steepest(1);
    const std::vector<std::size_t> fallers = steepest(-1);
    bias_ = (gradients_[fallers[0]] + gradients_[risers[0]]) / 2;

    const std::vector<std::size_t> last = std::exchange(working_, {});
    std::vector<int> taken(x_.samples);
    const auto take = [&](std::size_t i) {
      if (working_.size() < set_size && std::exchange(taken[i], 1) == 0) working_.push_back(i);
    };
    for (std::size_t rank = 0; rank < set_size; ++rank) {
      if (rank < risers.size()) take(risers[rank]);
      if (rank < fallers.size()) take(fallers[rank]);
      if (rank != set_size / 4) continue;
      for (const std::size_t i : last) {
        if (can_rise(i) && can_fall(i)) take(i);
      }
    }
    return gradients_[risers[0]] - gradients_[fallers[0]];
  }

  // Takes over the working set's new beta, and brings every gradient up to date.
  void apply_moves() {
    std::vector<std::size_t> moved;
    simd::Buffer<float> falls(working_.size());
    for (std::size_t k = 0; k < working_.size(); ++k) {
      const double fall = beta_[working_[k]] - solver_.beta(k);
      if (fall == 0) continue;
      beta_[working_[k]] = solver_.beta(k);
      falls[moved.size()] = static_cast<float>(fall);
      moved.push_back(working_[k]);
    }
    slack_ = std::max(slack_, solver_.slack());
    const std::size_t stride = simd::column_stride(moved.size());
    simd::Buffer<float> cells(stride * features_);
    for (std::size_t j = 0; j < features_; ++j) copy_feature(moved, j, cells.data() + (j * stride));
    if (gamma_ == 0) return add_linear_terms({cells.data(), moved.size(), stride}, falls);
    const std::size_t depth = RbfTable::depth(features_);
    for (std::size_t i = 0; i < x_.samples; i += sample_batch) {
      const auto batch = [&](std::size_t first, std::size_t /*count*/) {
        return FloatColumns{x_.data + (first * x_.stride) + i, std::min(sample_batch, x_.samples - i), x_.stride};
      };
      for (std::size_t k = 0; k < moved.size(); k += depth) {
        const std::size_t count = std::min(depth, moved.size() - k);
        table_.compute(batch, {cells.data() + k, count, stride}, features_, gamma_);
        table_.add_sums(0, count, falls.data() + k, gradients_.data() + i);
      }
    }
  }

  // The moves act through the weight vector, so the kernel is not needed.
  void add_linear_terms(FloatColumns moved, const simd::Buffer<float>& falls) {
    simd::Buffer<float> weights(features_);
    for (std::size_t j = 0; j < features_; ++j) {
      double sum = 0;
      for (std::size_t k = 0; k < moved.samples; ++k) sum += double{falls[k]} * moved.data[(j * moved.stride) + k];
      weights[j] = static_cast<float>(sum);
    }
    simd::Buffer<float> change(x_.samples);
    add_long_columns(change.data(), x_.samples, {x_.data, x_.stride}, weights.data(), features_);
    for (std::size_t i = 0; i < x_.samples; ++i) gradients_[i] += change[i];
  }

  FloatColumns x_;
  std::size_t features_;
  double gamma_;
  std::span<const double> bounds_;
  std::vector<double> beta_;
  std::vector<double> gradients_;
  double bias_ = 0;
  double slack_ = 0;
  std::vector<std::size_t> working_;
  Gram gram_;
  DualSolver solver_;
  RbfTable table_;
};

}  // namespace bitflock::detail
