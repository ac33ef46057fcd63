// Solves a two-class linear SVM on very wide data in a few passes, where that is possible, without its kernel matrix.
//
// With far more features than samples, the centred samples are often nearly orthogonal, and the kernel matrix is close
// to a multiple of the identity. Each round solves the dual on that model of it, finds the true gradients in one pass
// over the data, and mends the model with a BFGS update.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm_dual.hpp"
#include "bitflock/learn/svm_kernel.hpp"

namespace bitflock::detail {

// Returns K s, and sets `weights` to the sum of s_i x_i, with x centred on `means`.
inline std::vector<double> linear_kernel_times(Strided<double> x, std::span<const double> means,
                                               const std::vector<double>& s, double* weights) {
  constexpr std::size_t block = 8;
  double total = 0;
  for (const double value : s) total += value;
  std::vector<double> product(s.size());
  for (std::size_t first = 0; first < means.size(); first += block) {
    const std::size_t end = std::min(first + block, means.size());
    dots({x(first), x.stride}, end - first, s.data(), s.size(), weights + first);
    for (std::size_t j = first; j < end; ++j) weights[j] -= means[j] * total;
    add_columns(product.data(), s.size(), {x(first), x.stride}, weights + first, end - first);
  }
  const double offset = dot(weights, means.data(), means.size());
  for (double& value : product) value -= offset;
  return product;
}

// Sets the weights, and returns the bias for centred samples. Returns nothing if a cell is missing, or as soon as the
// passes look set to cost more than the kernel matrix would. `variance` is the sum over the features.
inline std::optional<double> solve_wide(Strided<double> x, std::span<const double> means, double variance,
                                        std::span<const double> bounds, double* weights) {
  const std::size_t n = bounds.size();
  const double affordable = 2 + (static_cast<double>(n) / 64);
  std::vector<double> beta(n);
  std::vector<double> gradients(n);
  std::vector<double> step(n);
  std::vector<double> weight_step(means.size());
  for (std::size_t i = 0; i < n; ++i) gradients[i] = std::copysign(1.0, bounds[i]);
  std::fill_n(weights, means.size(), 0.0);
  Gram model;
  model.assign_diagonal(n, variance);
  DualSolver solver;
  double last_gap = 0;
  for (int passes = 0;; ++passes) {
    solver.reset(model);
    for (std::size_t i = 0; i < n; ++i) solver.include(i, bounds[i], beta[i], gradients[i]);
    solver.solve(HUGE_VAL);
    const double gap = solver.gap();
    if (gap <= svm_tolerance) return solver.bias();
    const double needed = passes + (std::log(gap / svm_tolerance) / std::log(last_gap / gap));
    if (passes > 1 && !(gap < last_gap && needed <= affordable)) return std::nullopt;
    last_gap = gap;

    solver.solve(svm_tolerance / 8);
    for (std::size_t i = 0; i < n; ++i) step[i] = solver.beta(i) - beta[i];
    const std::vector<double> actual = linear_kernel_times(x, means, step, weight_step.data());
    const double curvature = dot(step.data(), actual.data(), n);
    if (!(curvature > 0)) return std::nullopt;
    // A whole step puts variables exactly on their bounds, so it is taken unless it overshoots by much.
    const double best = dot(gradients.data(), step.data(), n) / curvature;
    const double length = best > 0.6 ? 1 : std::max(best, 0.0);
    for (std::size_t i = 0; i < n; ++i) {
      beta[i] += length * step[i];
      gradients[i] -= length * actual[i];
    }
    add_columns(weights, means.size(), {weight_step.data(), 0}, &length, 1);

    std::vector<double> modelled(n);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j) modelled[j] += model.row(i)[j] * step[i];
    }
    model.add_outer(actual, 1 / curvature);
    model.add_outer(modelled, -1 / dot(step.data(), modelled.data(), n));
  }
}

}  // namespace bitflock::detail
