// Solves the dual of a two-class SVM on a kernel matrix held in memory. With beta_i = y_i alpha_i,
//
//   maximise  y'beta - beta'K beta / 2   subject to  sum(beta) = 0,  lower_i <= beta_i <= upper_i.
//
// The gradient is g = y - K beta. The gap is the largest g of a variable that can rise less the smallest of one that
// can fall; it is at most zero at the optimum, and the bias lies between the two. A sample with both bounds at zero
// takes no part, yet its gradient gives its decision value.
//
// Steps are those of SMO with second-order selection (Fan, Chen and Lin 2005). Where SMO zigzags, as it does on
// kernels of low rank, Newton steps on the free variables take over.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm/face.hpp"
#include "bitflock/learn/svm/gram.hpp"

namespace bitflock::detail {

inline constexpr double svm_tolerance = 1e-3;  // on the gap; LIBSVM's default

// A copy carries on from the same point, which is how each fold starts from the solution for all samples.
class DualSolver {
 public:
  // Starts with every sample left out. `gram` must outlive the solver's use.
  void reset(const Gram& gram) {
    gram_ = &gram;
    size_ = gram.stride();
    index_bits_ = static_cast<std::uint32_t>(std::bit_ceil(size_) - 1);
    variables_.assign(size_, {});
    state_.assign(3 * size_, barred);
    std::fill_n(gradients(), size_, 0.0F);
    face_.clear();
    slack_ = relative_slack / std::max<double>(gram.largest(), tiny);
    least_curvature_ = (2 * float_rounding * gram.largest()) + tiny;
    included_ = 0;
    newton_ = false;
    gap_known_ = false;
    restart();
    bias_ = 0;
  }

  // Brings a sample in. `bound` is y C.
  void include(std::size_t i, double bound, double beta, double gradient) {
    variables_[i].lower = std::min(bound, 0.0);
    variables_[i].upper = std::max(bound, 0.0);
    slack_ = std::min(slack_, relative_slack * std::abs(bound));
    gradients()[i] = static_cast<float>(gradient);
    set(i, beta);
    ++included_;
  }
  void include(std::size_t i, double bound) { include(i, bound, 0, std::copysign(1.0, bound)); }

  // Leaves samples out, and scales the costs of the positive and the negative class.
  void exclude(std::span<const std::size_t> samples, double positive_scale, double negative_scale) {
    restart();
    Moves moves(*this);
    for (const std::size_t i : samples) {
      gradients()[i] -= label(i);
      if (newton_) face_.release(i);
      moves.scale(i, 0);
    }
    for (std::size_t i = 0; i < size_ && (positive_scale != 1 || negative_scale != 1); ++i) {
      moves.scale(i, variables_[i].upper > 0 ? positive_scale : negative_scale);
    }
    // Restores sum(beta) = 0 with the variables that most want to move that way.
    for (moves.apply(); std::abs(moves.sum) > slack_ / 16; moves.apply()) {
      const std::size_t i = moves.sum > 0 ? faller_ : riser_;
      if ((moves.sum > 0 ? fall_gates() : rise_gates())[i] != 0) break;
      moves.add(i, std::clamp(-moves.sum, variables_[i].lower - beta(i), variables_[i].upper - beta(i)));
    }
  }

  // Asks for a gap no wider than this.
  void aim_for(double gap) { target_gap_ = std::min(target_gap_, static_cast<float>(gap)); }

  // Steps each solver to its target gap, or to the step limit, and overwrites the list. One step is a chain of
  // operations that wait on one another, so several solvers in lockstep take little longer than one. No solver's
  // result depends on the others.
  static void solve(std::span<DualSolver*> solvers) {
    std::size_t together = 0;
    for (DualSolver* solver : solvers) {
      if (!solver->gap_known_) Moves(*solver).apply();
      if (!solver->busy()) continue;
      solvers[together] = solver;
      if (solver->newton_ && solver->face_.samples().size() > large_face) {
        step_all(solvers.subspan(together, 1));  // alone, so that its large inverse stays in cache
      } else {
        ++together;
      }
    }
    step_all(solvers.first(together));
  }

  // False if the step limit comes first.
  bool solve(double gap) {
    aim_for(gap);
    DualSolver* self = this;
    solve({&self, 1});
    return !exhausted();
  }

  bool exhausted() const { return drowned_ || steps_ >= step_limit(); }
  double beta(std::size_t i) const { return variables_[i].beta; }
  double gap() const { return gap_; }
  double bias() const { return bias_; }
  double slack() const { return slack_; }
  // The decision value of a sample that is left out.
  float left_out_decision(std::size_t i) const { return bias_ - state_[i]; }

  // Whether the kernel matrix's rounding errors, which beta magnifies, stay near the tolerance.
  bool precise() const { return noise() < 2 * svm_tolerance; }

 private:
  struct Variable {
    double beta = 0;
    double lower = 0;
    double upper = 0;
  };
  static constexpr double relative_slack = 1e-6;
  static constexpr float float_rounding = 0x1p-24F;
  static constexpr float tiny = 1e-25F;  // keeps quotients finite for a kernel matrix of zeros
  static constexpr float least_slope = 0x1p-30F;
  static constexpr std::size_t review_interval = 16;  // in steps
  static constexpr std::size_t noise_check_interval = 64 * review_interval;
  static constexpr std::size_t smo_opening = 40;  // this many SMO steps over the rank often suffice from a warm start
  static constexpr std::size_t large_face = 16;

  // Added to a gradient, it takes the variable out of a search for the highest, without a branch. simd::Highest needs
  // it to be finite.
  static constexpr float barred = -0x1p100F;

  // Moves of several variables, which reach the gradients a batch at a time.
  class Moves {
   public:
    explicit Moves(DualSolver& solver) : solver_(solver) {}
    double sum = 0;  // of all the moves so far

    void add(std::size_t i, double move) {
      if (count_ == rows_.size()) apply();
      solver_.set(i, solver_.beta(i) + move);
      rows_[count_] = solver_.gram_->row(i);
      falls_[count_] = static_cast<float>(-move);
      count_ += move != 0 ? 1 : 0;
      sum += move;
    }
    void scale(std::size_t i, double factor) {
      solver_.variables_[i].lower *= factor;
      solver_.variables_[i].upper *= factor;
      add(i, solver_.beta(i) * (factor - 1));
    }
    // Also finds the new gap.
    void apply() { simd::dispatch<Moves>(*this); }

    template <std::size_t Bytes>
    BITFLOCK_INLINE static void run(Moves& m) {
      const auto row = [&m](std::size_t k) { return m.rows_[k]; };
      AddColumns<true>::run<Bytes>(m.solver_.gradients(), m.solver_.size_, row, m.falls_.data(), m.count_);
      m.count_ = 0;
      m.solver_.scan<Bytes, false>();
      m.solver_.gap_known_ = true;
    }

   private:
    DualSolver& solver_;
    std::size_t count_ = 0;
    std::array<const float*, 64> rows_;
    std::array<float, 64> falls_;
  };

  // The gates are 0 for a variable that can move that way, and `barred` for one that cannot.
  float* gradients() { return state_.data(); }
  float* rise_gates() { return state_.data() + size_; }
  float* fall_gates() { return state_.data() + (2 * size_); }

  // y, or 0 for a sample that is left out.
  float label(std::size_t i) const { return static_cast<float>((variables_[i].upper > 0) - (variables_[i].lower < 0)); }

  void restart() {
    steps_ = 0;
    target_gap_ = HUGE_VALF;
    drowned_ = false;
  }
  bool busy() const { return gap_ > target_gap_ && !exhausted(); }
  std::size_t newton_limit() const { return 1000 + (200 * size_); }
  std::size_t step_limit() const { return 100'000 + (10 * newton_limit()); }

  // The typical error that rounding the kernel matrix leaves in a gradient.
  double noise() const {
    double squares = 0;
    for (std::size_t i = 0; i < size_; ++i) squares += beta(i) * beta(i) * gram_->diagonal()[i];
    return float_rounding * std::sqrt(squares * gram_->largest());
  }

  BITFLOCK_INLINE void set(std::size_t i, double beta) {
    static constexpr std::array<float, 2> gate{barred, 0};
    Variable& v = variables_[i];
    v.beta = beta;
    rise_gates()[i] = gate[beta < v.upper - slack_ ? 1 : 0];
    fall_gates()[i] = gate[beta > v.lower + slack_ ? 1 : 0];
  }

  // Finds the gap and its two ends, after g -= step (K_riser - K_faller) if `Update`. simd::Highest overwrites the last
  // bits of what it compares, so the gradients are measured from the last bias, which makes those that matter small.
  template <std::size_t Bytes, bool Update>
  BITFLOCK_INLINE void scan() {
    using P = simd::Pack<float, Bytes>;
    float* const g = gradients();
    const float* const rising = Update ? gram_->row(riser_) : nullptr;
    const float* const falling = Update ? gram_->row(faller_) : nullptr;
    const std::size_t n = size_;
    const P step = P::all(step_);
    const P centre = P::all(bias_);
    simd::Highest<float, Bytes> risers(index_bits_);
    simd::Highest<float, Bytes> fallers(index_bits_);
    for (std::size_t t = 0; t < n; t += P::width) {
      P gradient = P::load(g + t);
      if constexpr (Update) {
        gradient = mul_add(P::load(falling + t) - P::load(rising + t), step, gradient);
        gradient.store(g + t);
      }
      risers.add((gradient - centre) + P::load(g + n + t));
      fallers.add(P::load(g + (2 * n) + t) - (gradient - centre));
    }
    const auto [riser, top] = risers.found();
    const auto [faller, bottom] = fallers.found();
    riser_ = riser;
    faller_ = faller;
    gap_ = top + bottom;
    const bool both_found = gap_ > barred / 2;
    if (both_found) bias_ += (top - bottom) / 2;
  }

  // With beta_i to rise, finds the beta_j whose fall gains the most: (g_i - g_j)^2 / (K_ii + K_jj - 2 K_ij).
  template <std::size_t Bytes>
  BITFLOCK_INLINE void choose_faller() {
    using P = simd::Pack<float, Bytes>;
    const float* const g = gradients();
    const float* const row = gram_->row(riser_);
    const float* const diagonal = gram_->diagonal();
    simd::Highest<float, Bytes> gains(index_bits_);
    for (std::size_t t = 0; t < size_; t += P::width) {
      const P slope = max(P::all(g[riser_]) + (P::load(fall_gates() + t) - P::load(g + t)), P::all(least_slope));
      const P curvature = mul_add(P::load(row + t), P::all(-2), P::load(diagonal + t) + P::all(diagonal[riser_]));
      gains.add((slope * slope / max(curvature, P::all(least_curvature_))) + P::load(fall_gates() + t));
    }
    faller_ = gains.found().index;
  }

  // Moves the chosen pair; the next scan brings the gradients along. A step that a bound cuts short by half or
  // more is no zigzag, and is left to SMO.
  BITFLOCK_INLINE void take_step() {
    const std::size_t i = riser_;
    const std::size_t j = faller_;
    const float* const diagonal = gram_->diagonal();
    const float curvature = std::max(diagonal[i] + diagonal[j] - (2 * gram_->row(i)[j]), least_curvature_);
    const double room = std::min(variables_[i].upper - beta(i), beta(j) - variables_[j].lower);
    const double unbounded = (gradients()[i] - gradients()[j]) / curvature;
    if (++steps_ % review_interval == 0) review_method();
    if (newton_ && unbounded < 2 * room && steps_ * gram_->rank() > smo_opening) return newton_step();
    using P = simd::Pack<double, simd::baseline_bytes>;
    // With std::min, this becomes an unpredictable branch.
    const double step = min(P::all(unbounded), P::all(room)).first();
    set(i, beta(i) + step);
    set(j, beta(j) - step);
    step_ = static_cast<float>(step);
  }

  struct Lockstep {
    template <std::size_t Bytes>
    BITFLOCK_INLINE static void run(std::span<DualSolver*> solvers) {
      while (!solvers.empty()) {
        for (DualSolver* solver : solvers) solver->choose_faller<Bytes>();
        for (DualSolver* solver : solvers) solver->take_step();
        for (DualSolver* solver : solvers) {
          if (solver->step_ != 0) solver->scan<Bytes, true>();
        }
        std::size_t left = 0;
        for (DualSolver* solver : solvers) {
          if (solver->busy()) solvers[left++] = solver;
        }
        solvers = solvers.first(left);
      }
    }
  };
  static void step_all(std::span<DualSolver*> solvers) { simd::dispatch<Lockstep>(solvers); }

  // This and newton_step are rare, and stay out of line to keep the loop of SMO steps short.
  //
  // Turns to Newton once SMO has spent about what Newton would, going by the number of free variables. If Newton then
  // fails to finish, which takes rounding errors, SMO is the safer of the two.
  BITFLOCK_NOINLINE void review_method() {
    if (steps_ % noise_check_interval == 0) drowned_ = noise() > 1;
    if (newton_ || steps_ >= newton_limit()) {
      newton_ = steps_ < newton_limit();
      return;
    }
    std::size_t free = 0;
    for (std::size_t i = 0; i < size_; ++i) free += rise_gates()[i] + fall_gates()[i] == 0 ? 1 : 0;
    const bool singular = gram_->rank() < included_;
    const auto face = static_cast<double>(std::min(free, gram_->rank()) + 1);
    const auto n = static_cast<double>(size_);
    // In SMO steps: the fitted cost of building a face of that size, one rank-one update at a time.
    const double cost = face * (3 + (face * (face + (n / 8)) / (n + 400)));
    newton_ = static_cast<double>(steps_) > (singular ? cost / 10 : cost + static_cast<double>(included_));
  }

  // Adds the chosen pair to the face, and moves to the face's optimum.
  BITFLOCK_NOINLINE void newton_step() {
    face_.admit(riser_, *gram_);
    face_.admit(faller_, *gram_);
    const std::span<const std::size_t> samples = face_.samples();
    for (std::size_t slot = 1; slot < samples.size(); ++slot) {
      const Variable& v = variables_[samples[slot]];
      face_.prepare(slot, gradients()[samples[slot]] - bias_, v.lower - v.beta, v.upper - v.beta);
    }
    const double* step = face_.step();
    Moves moves(*this);
    for (std::size_t slot = 1; slot < samples.size(); ++slot) moves.add(samples[slot], step[slot]);
    moves.apply();
    step_ = 0;
  }

  const Gram* gram_ = nullptr;
  std::size_t size_ = 0;  // the samples, padded to whole registers
  std::size_t included_ = 0;
  std::size_t steps_ = 0;
  std::size_t riser_ = 0;  // the pair that moves next
  std::size_t faller_ = 0;
  std::uint32_t index_bits_ = 0;
  float step_ = 0;
  float gap_ = 0;
  float target_gap_ = 0;
  float bias_ = 0;
  float least_curvature_ = 0;  // stands in for a curvature that rounding has lost
  double slack_ = 0;           // a variable this close to a bound counts as on it
  bool newton_ = false;
  bool gap_known_ = false;
  bool drowned_ = false;  // whether rounding errors have swamped the gradients
  std::vector<Variable> variables_;
  simd::Buffer<float> state_;  // gradients, rise gates, fall gates
  Face face_;
};

}  // namespace bitflock::detail
