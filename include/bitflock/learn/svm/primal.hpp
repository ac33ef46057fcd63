// Solves a two-class linear SVM in time and memory linear in the samples, in double precision:
//
//   minimise  |w|^2 / 2 + sum C_i max(0, 1 - y_i (w . x_i + bias)).
//
// It is the method of multipliers with Newton steps. With residuals r_i = y_i - w . x_i - bias, a stage finds where
//
//   beta_i = clamp(last beta_i + C_i r_i / width)   gives   w = sum beta_i x_i  and  sum beta_i = 0,
//
// which minimises the objective with the hinge's corner rounded over that width. Each stage narrows the width and works
// only on the samples near the margin. The stopping rule is the dual solver's, checked on every sample.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm/dual.hpp"
#include "bitflock/learn/svm/primal_hessian.hpp"
#include "bitflock/learn/symmetric.hpp"

namespace bitflock::detail {

class PrimalSolver {
 public:
  // `x` holds centred features and then a column of ones, `stride` apart. `bounds` holds y_i C_i.
  PrimalSolver(Strided<double> x, std::size_t features, std::span<const double> bounds)
      : x_(x),
        size_(features + 1),
        bounds_(bounds),
        beta_(bounds.size()),
        residuals_(bounds.size()),
        w_(size_),
        total_(size_) {}

  // `variance` is the sum over the features. False if the step limit comes first.
  bool solve(double variance) {
    // With a huge C, beta must grow by stages: separable classes leave it tiny, and large values would leave it noise.
    double cost = 0;
    for (const double signed_cost : bounds_) cost = std::max(cost, std::abs(signed_cost));
    softness_ = std::max(cost * variance / huge_cost, 1.0);
    double width = widest;
    bool settled = false;
    for (int stage = 0; stage < stage_limit; ++stage) {
      const auto [highest, lowest] = measure();
      if (settled && highest - lowest <= svm_tolerance) {
        w_.back() += (highest + lowest) / 2;
        // At the optimum |w|^2 <= sum |beta|; only rounding errors can have broken that.
        double mass = 0;
        for (const double beta : beta_) mass += std::abs(beta);
        return dot(w_.data(), w_.data(), size_ - 1) <= 2 * mass;
      }
      // A stage that left much undone, having misjudged which samples matter, is followed by a wider one.
      if (softness_ == 1) width = std::max(width, std::min((highest - lowest) / gap_per_width, widest));
      choose_rows(width);
      settled = minimize(width, width < exact_width);
      for (std::size_t k = 0; k < rows_.size(); ++k) beta_[rows_[k]] = column(current)[k];
      if (width < svm_tolerance) softness_ = std::max(softness_ / hardening, 1.0);
      width = std::max(width / narrowing, narrowest);
    }
    return false;
  }

  std::vector<double> weights() const { return {w_.begin(), w_.end() - 1}; }
  double bias() const { return w_.back(); }
  const std::vector<double>& beta() const { return beta_; }

 private:
  static constexpr int stage_limit = 60;
  static constexpr double widest = 1.2;  // over 1, so that every sample starts on the rounded part
  static constexpr double narrowest = svm_tolerance / 4;
  static constexpr double narrowing = 5;       // of the width, from one stage to the next
  static constexpr double exact_width = 0.02;  // wider stages are only solved roughly
  static constexpr double gap_per_width = 40;  // a wider gap than so many widths shows a misjudged stage
  static constexpr double huge_cost = 1e4;     // of C times the variance; beyond it the first stages use a smaller C
  static constexpr double hardening = 16;      // how fast that C then grows
  static constexpr double idle_widths = 3;     // a sample so far from the margin is left out of a stage
  static constexpr double negligible = 1e-9;   // relative to beta, or to the width
  static constexpr double flat_enough = 0.1;   // a line search ends at this share of its first slope

  // What a stage keeps for each of its rows.
  enum Column : std::uint8_t {
    bound,      // y C
    unclamped,  // beta before clamping
    rate,       // how far that falls along a whole step
    current,    // beta
    change,     // how far the residual falls along a whole step; after a move, how far beta rose
    columns
  };
  double* column(Column which) { return state_.data() + (which * stride_); }

  // Finds every residual, and the ends of the gap.
  std::array<double, 2> measure() {
    const std::size_t n = bounds_.size();
    std::fill(residuals_.begin(), residuals_.end(), 0.0);
    add_long_columns(residuals_.data(), n, x_, w_.data(), size_);
    double highest = -HUGE_VAL;
    double lowest = HUGE_VAL;
    static constexpr std::array<double, 2> gate{HUGE_VAL, 0};  // rules a sample out without a branch
    for (std::size_t i = 0; i < n; ++i) {
      const double r = residuals_[i] = std::copysign(1.0, bounds_[i]) - residuals_[i];
      const double slack = negligible * std::abs(beta_[i]);
      highest = std::max(highest, r - gate[beta_[i] + slack < std::max(bounds_[i], 0.0) ? 1 : 0]);
      lowest = std::min(lowest, r + gate[beta_[i] - slack > std::min(bounds_[i], 0.0) ? 1 : 0]);
    }
    return {highest, lowest};
  }

  // Keeps the samples that are not well inside the region of their present bound.
  void choose_rows(double width) {
    const std::size_t n = bounds_.size();
    rows_.resize(n);
    std::size_t count = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const double shortfall = std::copysign(1.0, bounds_[i]) * residuals_[i];
      const int idle = (static_cast<int>(beta_[i] == 0) & static_cast<int>(shortfall < -idle_widths * width)) |
                       (static_cast<int>(beta_[i] == bounds_[i]) & static_cast<int>(shortfall > idle_widths * width));
      rows_[count] = i;
      count += 1 - idle;
    }
    // The rows kept must be able to bring the sum of beta to zero. Copying over half of them would not pay.
    double lowest_sum = total_.back();
    double highest_sum = total_.back();
    for (const std::size_t i : std::span(rows_).first(2 * count > n ? 0 : count)) {
      lowest_sum += std::min(bounds_[i], 0.0) - beta_[i];
      highest_sum += std::max(bounds_[i], 0.0) - beta_[i];
    }
    const bool all = 2 * count > n || lowest_sum >= 0 || highest_sum <= 0;
    rows_.resize(count);
    if (all) rows_ = first_indices(n);
    count = rows_.size();
    stride_ = simd::padded<double>(count);
    state_.assign(columns * stride_, 0);
    const double stiffness = 1 / (width * softness_);
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t i = rows_[k];
      column(bound)[k] = bounds_[i];
      column(current)[k] = beta_[i];
      column(unclamped)[k] = beta_[i] + (std::abs(bounds_[i]) * residuals_[i] * stiffness);
    }
    near_ = x_;
    if (all) return;
    copy_.resize(size_ * stride_);
    for (std::size_t j = 0; j < size_; ++j) {
      gather_into({&copy_[j * stride_], count}, x_(j), rows_);
    }
    near_ = {copy_.data(), stride_};
  }

  // Newton steps on one stage. Says whether they reached its minimum; unless `exact`, coming close is enough.
  bool minimize(double width, bool exact) {
    const std::size_t n = rows_.size();
    std::vector<double> step(size_);
    follow(0);
    bool whole_step = false;
    hessian_.reset({near_, size_, {column(bound), n}, column(current), width * softness_}, exact);
    const std::size_t step_limit = 100 + size_;
    for (std::size_t count = 0; count < step_limit; ++count) {
      // The objective is quadratic until a row changes its zone, so a whole step without that ends at the minimum.
      const bool zones_changed = hessian_.update();
      if (exact && whole_step && !zones_changed) return true;
      for (std::size_t j = 0; j < size_; ++j) step[j] = total_[j] - (j + 1 < size_ ? w_[j] : 0);
      const std::vector<double> descent = step;
      factor_ = hessian_.matrix();
      for (std::size_t j = 0; j + 1 < size_; ++j) factor_(j, j) += 1;
      // The bias has no curvature if no row is on the rounded part, so it gets at least this share of one row's.
      constexpr double least_share = 1e-3;
      double& corner = factor_(size_ - 1, size_ - 1);
      corner = std::max(corner, least_share * std::abs(bounds_[0]) / (width * softness_));
      factor_.factorize();
      factor_.solve(step.data());

      std::fill_n(column(rate), stride_, 0.0);
      add_long_columns(column(rate), n, near_, step.data(), size_);
      const double reach = simd::dispatch<ToRates>(*this, width);
      if (reach < negligible * width) return true;
      const double longest = 4 / reach;  // no residual need move further than a few margins
      const double length =
          line_search(dot(descent.data(), step.data(), size_), dot(step.data(), step.data(), size_ - 1), longest);
      for (std::size_t j = 0; j < size_; ++j) w_[j] += length * step[j];
      follow(length);
      whole_step = length == 1;
      if (!exact && reach * std::max(length, 1.0) < 0.5 * width) break;
    }
    return false;
  }

  // Turns the fall of each residual into the fall of the unclamped beta, keeping the former in `change`. Gives the
  // largest.
  struct ToRates {
    template <std::size_t Bytes>
    BITFLOCK_INLINE static double run(PrimalSolver& s, double width) {
      using P = simd::Pack<double, Bytes>;
      const P zero = P::all(0);
      P reach = zero;
      for (std::size_t k = 0; k < s.stride_; k += P::width) {
        const P fall = P::load(s.column(rate) + k);
        const P cost = max(P::load(s.column(bound) + k), zero - P::load(s.column(bound) + k));
        fall.store(s.column(change) + k);
        (fall * cost * P::all(1 / (width * s.softness_))).store(s.column(rate) + k);
        reach = max(max(fall, zero - fall), reach);
      }
      return reach.largest();
    }
  };

  // Gives sum (beta_i(length) - beta_i) change_i; with `commit`, also moves there and leaves beta's move in `change`.
  struct Advance {
    template <std::size_t Bytes>
    BITFLOCK_INLINE static double run(PrimalSolver& s, double length, bool commit) {
      using P = simd::Pack<double, Bytes>;
      P sum = P::all(0);
      for (std::size_t k = 0; k < s.stride_; k += P::width) {
        const P limit = P::load(s.column(bound) + k);
        const P free = mul_add(P::load(s.column(rate) + k), P::all(-length), P::load(s.column(unclamped) + k));
        const P beta = min(max(free, min(limit, P::all(0))), max(limit, P::all(0)));
        const P move = beta - P::load(s.column(current) + k);
        sum = mul_add(move, P::load(s.column(change) + k), sum);
        if (!commit) continue;
        free.store(s.column(unclamped) + k);
        beta.store(s.column(current) + k);
        move.store(s.column(change) + k);
      }
      return sum.sum();
    }
  };

  double advance(double length, bool commit) { return simd::dispatch<Advance>(*this, length, commit); }

  // Moves beta along the step, and keeps total_ up to date.
  void follow(double length) {
    advance(length, true);
    std::vector<double> moves(size_);
    dots(near_, size_, column(change), rows_.size(), moves.data());
    for (std::size_t j = 0; j < size_; ++j) total_[j] += moves[j];
  }

  // Where the objective's slope along the step, which is piecewise linear and starts at -decrement, nearly vanishes.
  double line_search(double decrement, double step_squared, double longest) {
    const auto slope = [&](double t) { return (t * step_squared) - decrement - advance(t, false); };
    double low = 0;
    double low_slope = -decrement;
    double high = 1;
    double high_slope = slope(high);
    while (high_slope < -flat_enough * decrement && high < longest) {
      low = std::exchange(high, 2 * high);
      low_slope = std::exchange(high_slope, slope(high));
    }
    if (high_slope <= flat_enough * decrement) return high;
    // Secant steps, and a bisection every third time in case they crawl.
    constexpr int trial_limit = 60;
    for (int trial = 0; trial < trial_limit; ++trial) {
      const double share = trial % 3 == 2 ? 0.5 : low_slope / (low_slope - high_slope);
      const double t = low + (share * (high - low));
      const double here = slope(t);
      if (std::abs(here) <= flat_enough * decrement) return t;
      (here < 0 ? low : high) = t;
      (here < 0 ? low_slope : high_slope) = here;
    }
    return high;
  }

  Strided<double> x_;
  std::size_t size_;  // the features and the bias
  std::span<const double> bounds_;
  std::vector<double> beta_;
  std::vector<double> residuals_;
  std::vector<double> w_;      // the weights, then the bias
  std::vector<double> total_;  // sum beta_i x_i
  double softness_ = 1;        // a further factor on the width

  // The stage in hand.
  std::vector<std::size_t> rows_;  // the samples that it works on
  Strided<double> near_{};         // their cells: x_, or copy_
  std::size_t stride_ = 0;
  simd::Buffer<double> copy_;
  simd::Buffer<double> state_;  // each Column
  PrimalHessian hessian_;
  Symmetric factor_;
};

}  // namespace bitflock::detail
