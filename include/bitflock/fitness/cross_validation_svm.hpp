// Cross-validates an SVM far faster than fitting it fold by fold:
//   - one kernel matrix serves every fold and every pair of classes;
//   - each fold starts from the solution for all samples, and its decision values are read off the gradient;
//   - several folds are solved in lockstep;
//   - where only predictions count, a fold is solved just as far as it takes to be sure of the vote.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/fitness/cross_validation_plan.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm.hpp"

namespace bitflock::detail {

// The vote on one left-out sample, while the solvers of its fold may still be short of the optimum.
class Ballot {
 public:
  // `classes` are those that the fold trained, in order of precedence. `solvers` has one for each pair of all classes.
  Ballot(std::size_t sample, std::span<const std::size_t> classes, DualSolver* solvers, std::size_t all_classes)
      : sample_(sample), classes_(classes), solvers_(solvers), all_classes_(all_classes) {}

  // Sets the prediction as things stand, and says whether it is certain. If it is not, asks more of the solvers that
  // could change it. `votes` is scratch memory.
  bool decide(int& prediction, std::vector<int>& votes) const {
    // Most often one class wins all its contests for certain, and then no count is needed.
    std::size_t leader = classes_[0];
    for (const std::size_t c : classes_.subspan(1)) leader = margin(c, leader) > 0 ? c : leader;
    prediction = static_cast<int>(leader);
    if (wins(leader, Lean::against) + 1 == std::ssize(classes_)) return true;

    votes.resize(all_classes_);
    for (const std::size_t c : classes_) votes[c] = wins(c, Lean::neither_way);
    const std::size_t winner = elect(votes.data(), classes_);
    prediction = static_cast<int>(winner);
    for (const std::size_t c : classes_) votes[c] = wins(c, c == winner ? Lean::against : Lean::in_favour);
    const std::size_t rival = elect(votes.data(), classes_);
    if (rival == winner) return true;
    const bool winner_has_open_contests = votes[winner] < wins(winner, Lean::in_favour);
    return !refine_contests(winner_has_open_contests ? winner : rival);
  }

 private:
  enum class Lean { against = -1, neither_way = 0, in_favour = 1 };

  // A decision value is trusted to within this many of its solver's gaps. That is no theorem; the tests hold it against
  // LIBSVM.
  static constexpr float caution = 4;

  DualSolver& solver(std::size_t a, std::size_t b) const {
    return solvers_[pair_index(std::min(a, b), std::max(a, b), all_classes_)];
  }

  float margin(std::size_t c, std::size_t opponent) const {
    const float decision = solver(c, opponent).left_out_decision(sample_);
    return c < opponent ? decision : -decision;
  }

  // How far that margin may yet move.
  float uncertainty(std::size_t c, std::size_t opponent) const {
    const DualSolver& of_pair = solver(c, opponent);
    const auto gap = static_cast<float>(of_pair.gap());
    return gap <= static_cast<float>(svm_tolerance) || of_pair.exhausted() ? 0 : caution * gap;
  }

  // How many contests a class wins if every margin moves as far as it may in one way. A draw goes to the later class.
  int wins(std::size_t c, Lean lean) const {
    int count = 0;
    for (const std::size_t opponent : classes_) {
      if (opponent == c) continue;
      const float lead = margin(c, opponent) + (static_cast<float>(lean) * uncertainty(c, opponent));
      count += lead > 0 || (lead == 0 && c > opponent) ? 1 : 0;
    }
    return count;
  }

  // Asks for gaps that should settle the open contests of a class, 2 to 8 times narrower. Says whether there were any.
  bool refine_contests(std::size_t c) const {
    bool any = false;
    for (const std::size_t opponent : classes_) {
      if (opponent == c) continue;
      const float distance = std::abs(margin(c, opponent));
      const float now = uncertainty(c, opponent);
      if (!(now > 0 && distance <= now)) continue;
      solver(c, opponent).aim_for(std::max<double>(std::clamp(distance, now / 8, now / 2) / caution, svm_tolerance));
      any = true;
    }
    return any;
  }

  std::size_t sample_;
  std::span<const std::size_t> classes_;
  DualSolver* solvers_;
  std::size_t all_classes_;
};

class SvmValidator {
 public:
  struct Workspace {
    Gram gram;
    std::vector<DualSolver> whole;     // of each pair, on all its samples
    std::vector<DualSolver> parts;     // of each fold in hand and each pair
    std::vector<DualSolver*> started;  // the parts whose two classes both have training samples
    std::vector<DualSolver*> running;
    std::vector<std::size_t> open;  // the samples whose predictions are not yet certain
    std::vector<int> votes;
  };

  // Whether a kernel matrix, and a solver for each pair, fit in bounded memory.
  static bool fits(const ValidationPlan& plan) {
    const std::size_t n = plan.data.samples();
    return n <= Gram::most_samples && n * pair_count(plan.counts.size()) <= most_variables;
  }

  SvmValidator(const ValidationPlan& plan, SvmSettings settings)
      : plan_(plan),
        settings_(std::move(settings)),
        classes_(plan.counts.size()),
        pairs_(pair_count(classes_)),
        stride_(simd::padded(plan.data.samples())),
        x_(stride_ * plan.data.features() <= most_copied ? stride_ * plan.data.features() : 0),
        costs_(costs_for(plan.counts)) {
    for (std::size_t j = 0; j * stride_ < x_.size(); ++j) convert(j, x_.data() + (j * stride_));
    for (std::size_t fold = 0; fold < plan.folds.count(); ++fold) {
      precedence_.push_back(classes_by_appearance(gather(plan.data.labels(), plan.folds.train(fold)), classes_));
      const std::vector<double> costs = costs_for(plan.training_counts[fold]);
      for (std::size_t c = 0; c < classes_; ++c) cost_scales_.push_back(costs[c] > 0 ? costs[c] / costs_[c] : 1);
    }
  }

  // Solves for all samples. False if the folds are better fitted one by one: for speed, or since single precision
  // will not do.
  bool start(std::span<const std::size_t> features, Workspace& space) const {
    const std::size_t n = plan_.data.samples();
    if (!settings_.rbf && n > Gram::most_samples / 2 && suits_primal(n, features.size())) return false;
    space.gram.compute(n, features.size(), settings_.gamma_for(features.size()), [&](std::size_t k, float* out) {
      if (x_.empty()) return convert(features[k], out);
      std::copy_n(x_.data() + (features[k] * stride_), stride_, out);
    });
    space.whole.resize(pairs_);
    space.running.clear();
    for (std::size_t a = 0; a < classes_; ++a) {
      for (std::size_t b = a + 1; b < classes_; ++b) {
        DualSolver& solver = space.whole[pair_index(a, b, classes_)];
        solver.reset(space.gram);
        for (std::size_t i = 0; i < n; ++i) {
          if (plan_.label(i) == a) solver.include(i, costs_[a]);
          if (plan_.label(i) == b) solver.include(i, -costs_[b]);
        }
        solver.aim_for(first_gap);
        space.running.push_back(&solver);
      }
    }
    DualSolver::solve(space.running);
    const auto sound = [](const DualSolver& solver) { return !solver.exhausted() && solver.precise(); };
    return settings_.rbf || std::all_of(space.whole.begin(), space.whole.end(), sound);
  }

  // How many folds to solve together. Fewer waste less when the evaluation may be cut off.
  std::size_t batch(bool may_stop) const {
    const std::size_t solvers = may_stop ? 3 : 24;
    return std::max<std::size_t>(solvers / pairs_, 1);
  }

  // Predicts the samples of some folds, and adds their hinge loss if that is the metric.
  void run(std::size_t first_fold, std::size_t end_fold, Workspace& space, Tally& tally) const {
    const bool hinge = plan_.options.metric == Metric::hinge_loss;
    space.parts.resize(std::max(space.parts.size(), (end_fold - first_fold) * pairs_));
    const auto solvers_of = [&](std::size_t fold) { return &space.parts[(fold - first_fold) * pairs_]; };
    space.started.clear();
    space.open.clear();
    for (std::size_t fold = first_fold; fold < end_fold; ++fold) {
      start_fold(fold, hinge ? svm_tolerance : first_gap, solvers_of(fold), space);
      space.open.insert(space.open.end(), plan_.folds.test(fold).begin(), plan_.folds.test(fold).end());
    }
    while (!space.open.empty()) {
      space.running = space.started;
      DualSolver::solve(space.running);
      std::erase_if(space.open, [&](std::size_t i) {
        const std::size_t fold = plan_.folds.fold_of_each_sample()[i];
        return Ballot{i, precedence_[fold], solvers_of(fold), classes_}.decide(tally.predictions[i], space.votes);
      });
    }
    for (const DualSolver* solver : space.started) tally.step_limit_hits += solver->exhausted() ? 1 : 0;
    for (std::size_t fold = first_fold; fold < end_fold && hinge; ++fold) {
      for (const std::size_t i : plan_.folds.test(fold)) {
        tally.hinge += hinge_against_all(plan_, fold, i, [&](std::size_t a, std::size_t b) {
          return solvers_of(fold)[pair_index(a, b, classes_)].left_out_decision(i);
        });
      }
    }
  }

 private:
  static constexpr std::size_t most_variables = std::size_t{1} << 18;  // over all pairs
  // Up to so many cells, a copy in single precision saves time. A larger one costs more to make than it saves.
  static constexpr std::size_t most_copied = std::size_t{1} << 22;
  static constexpr double first_gap = 0.125;  // settles most votes

  void convert(std::size_t feature, float* out) const {
    recentre(plan_.column(feature), plan_.data.samples(), plan_.means[feature], plan_.scales[feature], out);
  }

  // Each pair's solver starts as a copy of that for all samples, less the fold's test samples.
  void start_fold(std::size_t fold, double gap, DualSolver* solvers, Workspace& space) const {
    const std::vector<std::size_t>& trained = plan_.training_counts[fold];
    const double* scales = &cost_scales_[fold * classes_];
    for (std::size_t a = 0; a < classes_; ++a) {
      for (std::size_t b = a + 1; b < classes_; ++b) {
        if (trained[a] == 0 || trained[b] == 0) continue;
        const std::size_t pair = pair_index(a, b, classes_);
        DualSolver& solver = solvers[pair] = space.whole[pair];
        solver.exclude(plan_.folds.test(fold), scales[a], scales[b]);
        solver.aim_for(gap);
        space.started.push_back(&solver);
      }
    }
  }

  // C of each class, or 0 for one without samples.
  std::vector<double> costs_for(const std::vector<std::size_t>& counts) const {
    const std::size_t samples = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
    std::vector<double> costs(counts.size());
    for (std::size_t c = 0; c < counts.size(); ++c) {
      if (counts[c] > 0) costs[c] = settings_.cost(static_cast<int>(c), counts[c], samples, present_classes(counts));
    }
    return costs;
  }

  const ValidationPlan& plan_;
  SvmSettings settings_;
  std::size_t classes_;
  std::size_t pairs_;
  std::size_t stride_;
  simd::Buffer<float> x_;                             // centred and scaled; empty for a large table
  std::vector<double> costs_;                         // of each class, on all samples
  std::vector<double> cost_scales_;                   // how each fold changes them
  std::vector<std::vector<std::size_t>> precedence_;  // of each fold, its training classes in order of appearance
};

}  // namespace bitflock::detail
