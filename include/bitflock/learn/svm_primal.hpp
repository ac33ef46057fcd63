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
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/random.hpp"
#include "bitflock/core/simd.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm_dual.hpp"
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
    constexpr int stage_limit = 60;
    bool settled = false;
    constexpr double widest = 1.2;  // over 1, so that every sample starts on the rounded part
    double width = widest;
    // With a huge C, beta must grow by stages: separable classes leave it tiny, and large values would leave it noise.
    double cost = 0;
    for (const double signed_cost : bounds_) cost = std::max(cost, std::abs(signed_cost));
    softness_ = std::max(1e-4 * cost * variance, 1.0);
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
      if (softness_ == 1) width = std::max(width, std::min((highest - lowest) / 40, widest));
      choose_rows(width);
      settled = minimize(width, width < 0.02);
      for (std::size_t k = 0; k < rows_.size(); ++k) beta_[rows_[k]] = column(current)[k];
      if (width < svm_tolerance) softness_ = std::max(softness_ / 16, 1.0);
      width = std::max(width / 5, svm_tolerance / 4);
    }
    return false;
  }

  std::span<const double> weights() const { return {w_.data(), size_ - 1}; }
  double bias() const { return w_.back(); }
  const std::vector<double>& beta() const { return beta_; }

 private:
  // What a stage keeps for each of its rows: y C, beta before clamping, its fall along the step, and beta.
  enum Column : std::uint8_t { bound, level, rate, current, change, columns };
  double* column(Column which) { return state_.data() + (which * stride_); }

  // Finds every residual, and the ends of the gap.
  std::array<double, 2> measure() {
    constexpr double none = std::numeric_limits<double>::infinity();
    const std::size_t n = bounds_.size();
    std::fill(residuals_.begin(), residuals_.end(), 0.0);
    multiply(x_, n, w_.data(), residuals_.data());
    double highest = -none;
    double lowest = none;
    static constexpr std::array<double, 2> gate{none, 0};
    for (std::size_t i = 0; i < n; ++i) {
      const double r = residuals_[i] = std::copysign(1.0, bounds_[i]) - residuals_[i];
      const double slack = 1e-9 * std::abs(beta_[i]);
      highest = std::max(highest, r - gate[beta_[i] + slack < std::max(bounds_[i], 0.0) ? 1 : 0]);
      lowest = std::min(lowest, r + gate[beta_[i] - slack > std::min(bounds_[i], 0.0) ? 1 : 0]);
    }
    return {highest, lowest};
  }

  // out += x v, a few columns at a time, since more streams than that defeat the prefetcher.
  void multiply(Strided<double> x, std::size_t n, const double* v, double* out) const {
    for (std::size_t j = 0; j < size_; j += 8) {
      add_columns(out, n, {x(j), x.stride}, v + j, std::min<std::size_t>(8, size_ - j));
    }
  }

  // Keeps the samples that are not well inside the region of their present bound.
  void choose_rows(double width) {
    const std::size_t n = bounds_.size();
    rows_.resize(n);
    std::size_t count = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const double shortfall = std::copysign(1.0, bounds_[i]) * residuals_[i];
      const int idle = (static_cast<int>(beta_[i] == 0) & static_cast<int>(shortfall < -3 * width)) |
                       (static_cast<int>(beta_[i] == bounds_[i]) & static_cast<int>(shortfall > 3 * width));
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
    if (all) {
      for (count = 0; count < n; ++count) rows_[count] = count;
    }
    rows_.resize(count);
    stride_ = simd::padded<double>(count);
    state_.assign(columns * stride_, 0);
    const double stiffness = 1 / (width * softness_);
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t i = rows_[k];
      column(bound)[k] = bounds_[i];
      column(current)[k] = beta_[i];
      column(level)[k] = beta_[i] + (std::abs(bounds_[i]) * residuals_[i] * stiffness);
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
    // Far from the end, a sample of the curved rows gives a good enough Hessian.
    const std::size_t enough = 64 + (12 * size_);
    restart_hessian(exact ? 1 : 1 + (n / (3 * enough)));
    for (std::size_t count = 0; count < 100 + size_; ++count) {
      const std::size_t crossings = update_hessian(width);
      while (skip_ > 1 && curved_ < enough / 2) {
        restart_hessian(std::max<std::size_t>(skip_ * curved_ / enough, 1));
        update_hessian(width);
      }
      if (exact && whole_step && crossings == 0) return true;
      for (std::size_t j = 0; j < size_; ++j) step[j] = total_[j] - (j + 1 < size_ ? w_[j] : 0);
      const std::vector<double> descent = step;
      factor_ = hessian_;
      for (std::size_t j = 0; j + 1 < size_; ++j) factor_(j, j) += 1;
      double& corner = factor_(size_ - 1, size_ - 1);
      corner = std::max(corner, 1e-3 * std::abs(bounds_[0]) / (width * softness_));  // if no sample is curved
      factor_.factorize();
      factor_.solve(step.data());

      std::fill_n(column(rate), stride_, 0.0);
      multiply(near_, n, step.data(), column(rate));
      const double reach = simd::dispatch<ToRates>(*this, width);
      if (reach < 1e-9 * width) return true;
      const double length =
          line_search(dot(descent.data(), step.data(), size_), dot(step.data(), step.data(), size_ - 1), 4 / reach);
      for (std::size_t j = 0; j < size_; ++j) w_[j] += length * step[j];
      follow(length);
      whole_step = length == 1;
      if (!exact && reach * std::max(length, 1.0) < 0.5 * width) break;
    }
    return false;
  }

  // Turns the fall of each residual into the fall of its level, keeping the former in `change`. Gives the largest.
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
        const P free = mul_add(P::load(s.column(rate) + k), P::all(-length), P::load(s.column(level) + k));
        const P beta = min(max(free, min(limit, P::all(0))), max(limit, P::all(0)));
        const P move = beta - P::load(s.column(current) + k);
        sum = mul_add(move, P::load(s.column(change) + k), sum);
        if (!commit) continue;
        free.store(s.column(level) + k);
        beta.store(s.column(current) + k);
        move.store(s.column(change) + k);
      }
      return sum.sum();
    }
  };

  BITFLOCK_NOINLINE void follow(double length) {
    simd::dispatch<Advance>(*this, length, true);
    std::vector<double> moves(size_);
    dots(near_, size_, column(change), rows_.size(), moves.data());
    for (std::size_t j = 0; j < size_; ++j) total_[j] += moves[j];
  }

  // Where the objective's slope along the step, which is piecewise linear and starts at -decrement, nearly vanishes.
  double line_search(double decrement, double step_squared, double longest) {
    const auto slope = [&](double t) {
      return (t * step_squared) - decrement - simd::dispatch<Advance>(*this, t, false);
    };
    double low = 0;
    double low_slope = -decrement;
    double high = 1;
    double high_slope = slope(high);
    while (high_slope < -0.1 * decrement && high < longest) {
      low = std::exchange(high, 2 * high);
      low_slope = std::exchange(high_slope, slope(high));
    }
    if (high_slope <= 0.1 * decrement) return high;
    for (int trial = 0; trial < 60; ++trial) {
      const double share = trial % 3 == 2 ? 0.5 : low_slope / (low_slope - high_slope);
      const double t = low + (share * (high - low));
      const double here = slope(t);
      if (std::abs(here) <= 0.1 * decrement) return t;
      (here < 0 ? low : high) = t;
      (here < 0 ? low_slope : high_slope) = here;
    }
    return high;
  }

  BITFLOCK_NOINLINE void restart_hessian(std::size_t skip) {
    hessian_.reset(size_);
    zones_.assign(rows_.size(), 0);
    changed_rows_.resize(rows_.size());
    curved_rows_.resize(rows_.size());
    skip_ = skip;
  }

  // The Hessian is the sum of C_i x_i x_i' / width over the samples on the rounded part. Updates it for those that
  // came or went, unless starting afresh is less work, and counts the samples that changed zone.
  BITFLOCK_NOINLINE std::size_t update_hessian(double width) {
    std::size_t crossings = 0;
    std::size_t changed = 0;
    curved_ = 0;
    for (std::size_t start = 0; start + skip_ <= rows_.size(); start += skip_) {
      // An irregular place in each stretch, since the classes may alternate.
      const std::size_t k = start + static_cast<std::size_t>(((mix(start) >> 32) * skip_) >> 32);
      const double beta = column(current)[k];
      const int zone = static_cast<int>(beta != 0) + static_cast<int>(beta == column(bound)[k]);
      const int last = std::exchange(zones_[k], zone);
      changed_rows_[changed] = curved_rows_[curved_] = k;
      changed += (zone ^ last) & 1;
      curved_ += zone & 1;
      crossings += zone != last ? 1 : 0;
    }
    if (curved_ < changed) hessian_.reset(size_);
    add_to_hessian({(curved_ < changed ? curved_rows_ : changed_rows_).data(), std::min(curved_, changed)}, width);
    return crossings;
  }

  // Adds the rows that are on the rounded part, and takes the others away.
  void add_to_hessian(std::span<const std::size_t> rows, double width) {
    constexpr std::size_t block = 128;
    constexpr std::size_t stride = column_stride(block);
    block_.resize(2 * size_ * stride);
    double* const weighted = &block_[size_ * stride];
    const double scale = static_cast<double>(skip_) / (width * softness_);
    for (std::size_t first = 0; first < rows.size(); first += block) {
      const std::span<const std::size_t> picked = rows.subspan(first, std::min(block, rows.size() - first));
      std::array<double, block> weights{};
      for (std::size_t p = 0; p < picked.size(); ++p) {
        weights[p] = std::copysign(scale * column(bound)[picked[p]], zones_[picked[p]] == 1 ? 1.0 : -1.0);
      }
      for (std::size_t j = 0; j < size_; ++j) {
        using P = simd::Pack<double, simd::baseline_bytes>;
        gather_into({&block_[j * stride], picked.size()}, near_(j), picked);
        for (std::size_t p = 0; p < simd::padded<double>(picked.size()); p += P::width) {
          (P::load(&weights[p]) * P::load(&block_[(j * stride) + p])).store(weighted + (j * stride) + p);
        }
      }
      hessian_.add_products({block_.data(), stride}, {weighted, stride}, picked.size());
    }
  }

  Strided<double> x_;
  std::size_t size_;  // the features and the bias
  std::span<const double> bounds_;
  std::vector<double> beta_;
  std::vector<double> residuals_;
  std::vector<double> w_;      // the weights, then the bias
  std::vector<double> total_;  // sum beta_i x_i
  double softness_ = 1;        // a further factor on the width

  std::vector<std::size_t> rows_;
  Strided<double> near_{};
  std::size_t stride_ = 0;
  simd::Buffer<double> copy_;
  simd::Buffer<double> state_;
  simd::Buffer<double> block_;
  std::vector<int> zones_;  // of each row's beta: 0 at zero, 1 on the rounded part, 2 at its bound
  std::size_t skip_ = 1;    // the Hessian takes every so many rows
  std::size_t curved_ = 0;  // of which so many are on the rounded part
  std::vector<std::size_t> changed_rows_;
  std::vector<std::size_t> curved_rows_;
  Symmetric hessian_;
  Symmetric factor_;
};

}  // namespace bitflock::detail
