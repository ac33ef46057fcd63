// Solves the SVM's dual when its kernel matrix would be too large to hold. Each round solves for a working set of
// bounded size, with the other variables fixed, and then updates every gradient from the variables that moved.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm_dual.hpp"
#include "bitflock/learn/svm_kernel.hpp"

namespace bitflock::detail {

// The most samples in a kernel matrix, which then takes 16 MB.
inline constexpr std::size_t gram_limit = 2048;

class DecompositionSolver {
 public:
  // `bounds` holds y_i C_i. A `gamma` of zero stands for the linear kernel.
  DecompositionSolver(Panel x, std::size_t features, double gamma, std::span<const double> bounds)
      : x_(x), features_(features), gamma_(gamma), bounds_(bounds), beta_(bounds.size()), gradients_(bounds.size()) {
    for (std::size_t i = 0; i < bounds.size(); ++i) gradients_[i] = bounds[i] > 0 ? 1 : -1;
  }

  // False if the step limit comes first.
  bool solve() {
    for (std::size_t round = 0; round < 1000 + (x_.samples / 10); ++round) {
      const double gap = choose_working_set();
      if (gap <= svm_tolerance) return true;
      gram_.compute(working_.size(), features_, gamma_, [&](std::size_t j, float* out) { gather(working_, j, out); });
      solver_.reset(gram_);
      for (std::size_t k = 0; k < working_.size(); ++k) {
        const std::size_t i = working_[k];
        solver_.include(k, bounds_[i], beta_[i], gradients_[i] - bias_);
      }
      const bool solved = solver_.solve(std::max(gap * 0.1, svm_tolerance / 2));
      apply_moves();
      if (!solved) break;
    }
    return false;
  }

  const std::vector<double>& beta() const { return beta_; }
  double bias() const { return bias_; }

 private:
  bool can_rise(std::size_t i) const { return beta_[i] < std::max(bounds_[i], 0.0) - slack_; }
  bool can_fall(std::size_t i) const { return beta_[i] > std::min(bounds_[i], 0.0) + slack_; }

  void gather(const std::vector<std::size_t>& samples, std::size_t feature, float* out) const {
    for (const std::size_t i : samples) *out++ = x_.data[(feature * x_.stride) + i];
  }

  // Up to a working set of the variables that can move in a direction, those that most want to first.
  BITFLOCK_NOINLINE std::vector<std::size_t> steepest(double direction) const {
    std::vector<std::size_t> free;
    for (std::size_t i = 0; i < x_.samples; ++i) {
      if (direction > 0 ? can_rise(i) : can_fall(i)) free.push_back(i);
    }
    const std::size_t kept = std::min(free.size(), gram_limit);
    std::partial_sort(free.data(), free.data() + kept, free.data() + free.size(), [&](std::size_t a, std::size_t b) {
      return gradients_[a] != gradients_[b] ? direction * gradients_[a] > direction * gradients_[b] : a < b;
    });
    free.resize(kept);
    return free;
  }

  // Takes the two ends of the gap, then free variables, those longest in the set last, then more of the ends. Returns
  // the gap.
  double choose_working_set() {
    const std::vector<std::size_t> risers = steepest(1);
    const std::vector<std::size_t> fallers = steepest(-1);
    bias_ = (gradients_[fallers[0]] + gradients_[risers[0]]) / 2;

    const std::vector<std::size_t> last = std::exchange(working_, {});
    std::vector<int> taken(x_.samples);
    const auto take = [&](std::size_t i) {
      if (working_.size() < gram_limit && std::exchange(taken[i], 1) == 0) working_.push_back(i);
    };
    for (std::size_t rank = 0; rank < gram_limit; ++rank) {
      if (rank < risers.size()) take(risers[rank]);
      if (rank < fallers.size()) take(fallers[rank]);
      if (rank != gram_limit / 4) continue;
      for (const std::size_t i : last) {
        if (can_rise(i) && can_fall(i)) take(i);
      }
    }
    return gradients_[risers[0]] - gradients_[fallers[0]];
  }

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
    const std::size_t stride = panel_stride(moved.size());
    simd::Buffer<float> panel(stride * features_);
    for (std::size_t j = 0; j < features_; ++j) gather(moved, j, panel.data() + (j * stride));
    if (gamma_ == 0) return add_linear_terms({panel.data(), moved.size(), stride}, falls);
    const std::size_t depth = RbfTable::depth(features_);
    for (std::size_t i = 0; i < x_.samples; i += sample_batch) {
      const auto batch = [&](std::size_t first, std::size_t /*count*/) {
        return Panel{x_.data + (first * x_.stride) + i, std::min(sample_batch, x_.samples - i), x_.stride};
      };
      for (std::size_t k = 0; k < moved.size(); k += depth) {
        const std::size_t count = std::min(depth, moved.size() - k);
        table_.compute(batch, {panel.data() + k, count, stride}, features_, gamma_);
        table_.add_sums(0, count, falls.data() + k, gradients_.data() + i);
      }
    }
  }

  // The moves act through the weight vector, so the kernel is not needed.
  void add_linear_terms(Panel moved, const simd::Buffer<float>& falls) {
    simd::Buffer<float> weights(features_);
    for (std::size_t j = 0; j < features_; ++j) {
      double sum = 0;
      for (std::size_t k = 0; k < moved.samples; ++k) sum += double{falls[k]} * moved.data[(j * moved.stride) + k];
      weights[j] = static_cast<float>(sum);
    }
    simd::Buffer<float> change(x_.samples);
    for (std::size_t j = 0; j < features_; j += 8) {
      add_columns(change.data(), x_.samples, {x_.data + (j * x_.stride), x_.stride}, weights.data() + j,
                  std::min<std::size_t>(8, features_ - j));
    }
    for (std::size_t i = 0; i < x_.samples; ++i) gradients_[i] += change[i];
  }

  Panel x_;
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
