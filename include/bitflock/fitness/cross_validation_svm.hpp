// Cross-validates an SVM far faster than fitting it fold by fold:
//   - one kernel matrix serves every fold and every pair of classes;
//   - each fold starts from the solution for all samples, and its decision values are read off the gradient;
//   - several folds are solved in lockstep;
//   - where only predictions count, a fold is solved just as far as it takes to be sure of the vote, and a
//     pair of classes that cannot change a vote is not solved at all.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/core/vectors.hpp"
#include "bitflock/fitness/cross_validation_plan.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm.hpp"

namespace bitflock::detail {

class SvmValidator {
 public:
  struct Workspace {
    Gram gram;
    std::vector<DualSolver> whole;  // of each pair, on all its samples
    std::vector<DualSolver> parts;  // of each fold in hand and each pair
    std::vector<DualSolver*> running;
    std::vector<std::size_t> open;  // the samples whose predictions are still in doubt
    simd::Buffer<float> doubts;     // of each part: how far its decision values may yet move
    std::vector<int> votes;
    std::size_t first_fold = 0;
  };

  // Whether a kernel matrix, and a solver for each pair, fit in bounded memory.
  static bool fits(const ValidationPlan& plan) {
    const std::size_t n = plan.data.samples();
    return n <= gram_limit && n * pair_count(plan.counts.size()) <= gram_limit * 128;
  }

  SvmValidator(const ValidationPlan& plan, SvmSettings settings)
      : plan_(plan),
        settings_(std::move(settings)),
        classes_(plan.counts.size()),
        stride_(simd::padded(plan.data.samples())),
        x_(stride_ * plan.data.features() <= most_copied ? stride_ * plan.data.features() : 0),
        members_(std::vector<std::size_t>(plan.data.labels().begin(), plan.data.labels().end()), classes_),
        pairs_(pair_count(classes_)),
        sides_(classes_ * classes_) {
    for (std::size_t j = 0; j * stride_ < x_.size(); ++j) convert(j, x_.data() + (j * stride_));
    for (std::size_t a = 0; a < classes_; ++a) {
      for (std::size_t b = a + 1; b < classes_; ++b) {
        const auto pair = static_cast<std::uint32_t>(pair_index(a, b, classes_));
        pairs_[pair] = {a, b};
        sides_[(a * classes_) + b] = {pair, 1};
        sides_[(b * classes_) + a] = {pair, -1};
      }
    }
    costs_ = costs_for(plan.counts);
    for (const ValidationPlan::Fold& fold : plan.training) {
      const std::vector<double> costs = costs_for(fold.counts);
      for (std::size_t c = 0; c < classes_; ++c) cost_scales_.push_back(costs[c] > 0 ? costs[c] / costs_[c] : 1);
    }
  }

  // Solves for all samples. False if the folds are better fitted one by one: for speed, or since single precision
  // will not do.
  bool start(std::span<const std::size_t> features, Workspace& space) const {
    if (!settings_.rbf && plan_.data.samples() > gram_limit / 2 && suits_primal(plan_.data.samples(), features.size()))
      return false;
    space.gram.compute(plan_.data.samples(), features.size(), settings_.gamma_for(features.size()),
                       [&](std::size_t k, float* out) {
                         if (x_.empty()) return convert(features[k], out);
                         std::copy_n(x_.data() + (features[k] * stride_), stride_, out);
                       });
    if (space.whole.size() != pairs_.size()) renew(space.whole, pairs_.size());
    space.running.clear();
    for (std::size_t p = 0; p < pairs_.size(); ++p) {
      const auto [a, b] = pairs_[p];
      DualSolver& solver = space.whole[p];
      solver.reset(space.gram);
      for (const std::size_t c : {a, b}) {
        for (const std::size_t i : members_[c]) solver.include(i, c == a ? costs_[c] : -costs_[c]);
      }
      solver.aim(first_gap);
      space.running.push_back(&solver);
    }
    DualSolver::solve(space.running);
    for (const DualSolver& solver : space.whole) {
      if (!settings_.rbf && (solver.exhausted() || !solver.precise())) return false;
    }
    return true;
  }

  // How many folds to solve together. Fewer waste less when the evaluation may be cut off.
  std::size_t batch(bool may_stop) const { return std::max<std::size_t>((may_stop ? 3 : 24) / pairs_.size(), 1); }

  // Predicts the samples of some folds, and adds their hinge loss if that is the metric.
  void run(std::size_t first_fold, std::size_t end_fold, Workspace& space, Tally& tally) const {
    const bool hinge = plan_.options.metric == Metric::hinge_loss;
    const std::size_t count = (end_fold - first_fold) * pairs_.size();
    if (space.parts.size() < count) renew(space.parts, count);
    space.first_fold = first_fold;
    space.doubts.assign(count, absent);
    space.open.clear();
    for (std::size_t fold = first_fold, part = 0; fold < end_fold; ++fold) {
      const std::vector<std::size_t>& test = plan_.folds.test(fold);
      for (const std::size_t i : test) space.open.push_back(i);
      for (std::size_t p = 0; p < pairs_.size(); ++p, ++part) {
        const auto [a, b] = pairs_[p];
        if (plan_.training[fold].counts[a] == 0 || plan_.training[fold].counts[b] == 0) continue;
        space.doubts[part] = dormant;
        if (hinge || classes_ == 2) wake(fold, p, space);
      }
      // The solutions for all samples tell which classes are likely to lead.
      for (std::size_t k = 0; k < test.size() && !hinge && classes_ > 2; ++k) {
        const std::size_t leader = knockout(ballot_of(test[k], space));
        for (std::size_t other = 0; other < classes_; ++other) {
          if (other != leader) wake(fold, side(leader, other).pair, space);
        }
      }
    }
    while (!space.open.empty()) {
      advance(space, tally);
      std::size_t left = 0;
      for (const std::size_t i : space.open) {
        if (!vote(i, space, tally.predictions[i])) space.open[left++] = i;
      }
      space.open.resize(left);
    }
    for (std::size_t fold = first_fold; fold < end_fold && hinge; ++fold) {
      const DualSolver* parts = &space.parts[(fold - first_fold) * pairs_.size()];
      for (const std::size_t i : plan_.folds.test(fold)) {
        tally.hinge += hinge_against_all(plan_, fold, i, [&](std::size_t a, std::size_t b) {
          return parts[pair_index(a, b, classes_)].left_out_decision(i);
        });
      }
    }
  }

 private:
  // Up to so many cells, a copy in single precision saves time. A larger one costs more to make than it saves.
  static constexpr std::size_t most_copied = std::size_t{1} << 22;
  // Decision values are trusted to within this many gaps. That is no theorem; the tests hold it against LIBSVM.
  static constexpr float caution = 4;
  static constexpr double first_gap = 0.125;
  // Doubts that stand for states: of a pair with an untrained class, one not yet started, and one just started.
  static constexpr float absent = -1;
  static constexpr float dormant = 2e30F;
  static constexpr float waking = 1e30F;

  struct Pair {
    std::size_t a;
    std::size_t b;
  };
  // A contest as one of its classes sees it.
  struct Side {
    std::uint32_t pair;
    float sign;  // of a decision value in its favour
  };
  // One sample's contests.
  struct Ballot {
    std::size_t sample;
    std::span<const std::size_t> classes;  // those trained, in order of precedence
    std::size_t fold;
    const DualSolver* whole;
    DualSolver* parts;
    const float* doubts;
    float margin(Side side) const {
      const std::size_t p = side.pair;
      return side.sign * (doubts[p] < waking ? parts[p].left_out_decision(sample) : whole[p].decision(sample));
    }
  };

  void convert(std::size_t feature, float* out) const {
    recentre(plan_.column(feature), plan_.data.samples(), plan_.means[feature], plan_.scales[feature], out);
  }

  Side side(std::size_t c, std::size_t opponent) const { return sides_[(c * classes_) + opponent]; }

  Ballot ballot_of(std::size_t sample, Workspace& space) const {
    const std::size_t fold = plan_.folds.fold_of_each_sample()[sample];
    const std::size_t first = (fold - space.first_fold) * pairs_.size();
    return {
        sample, plan_.training[fold].precedence, fold, space.whole.data(), &space.parts[first], &space.doubts[first]};
  }

  std::size_t knockout(const Ballot& ballot) const {
    std::size_t leader = ballot.classes[0];
    for (const std::size_t c : ballot.classes.subspan(1)) {
      leader += static_cast<std::size_t>(ballot.margin(side(c, leader)) > 0) * (c - leader);
    }
    return leader;
  }

  // Starts a pair's solver on a fold, if it is dormant.
  void wake(std::size_t fold, std::size_t pair, Workspace& space) const {
    const std::size_t part = ((fold - space.first_fold) * pairs_.size()) + pair;
    if (space.doubts[part] != dormant) return;
    const double* scales = &cost_scales_[fold * classes_];
    DualSolver& solver = space.parts[part] = space.whole[pair];
    solver.exclude(plan_.folds.test(fold), scales[pairs_[pair].a], scales[pairs_[pair].b]);
    solver.aim(plan_.options.metric == Metric::hinge_loss ? svm_tolerance : first_gap);
    space.doubts[part] = waking;
  }

  BITFLOCK_NOINLINE std::vector<double> costs_for(const std::vector<std::size_t>& counts) const {
    std::size_t samples = 0;
    std::size_t classes = 0;
    for (const std::size_t count : counts) {
      samples += count;
      classes += count > 0 ? 1 : 0;
    }
    std::vector<double> costs(counts.size());
    for (std::size_t c = 0; c < counts.size(); ++c) {
      if (counts[c] > 0) costs[c] = settings_.cost(static_cast<int>(c), counts[c], samples, classes);
    }
    return costs;
  }

  // Brings every part to its aim. One that reaches the tolerance, or the step limit, is beyond doubt.
  static void advance(Workspace& space, Tally& tally) {
    const auto running = [&](std::size_t part) { return space.doubts[part] > 0 && space.doubts[part] != dormant; };
    space.running.clear();
    for (std::size_t part = 0; part < space.doubts.size(); ++part) {
      if (running(part)) space.running.push_back(&space.parts[part]);
    }
    DualSolver::solve(space.running);
    for (std::size_t part = 0; part < space.doubts.size(); ++part) {
      if (!running(part)) continue;
      const DualSolver& solver = space.parts[part];
      const bool done = solver.exhausted() || solver.gap() <= static_cast<float>(svm_tolerance);
      space.doubts[part] = done ? 0 : caution * static_cast<float>(solver.gap());
      tally.step_limit_hits += solver.exhausted() ? 1 : 0;
    }
  }

  // Says whether the prediction stands however the doubtful contests end. The leader of a knockout most often wins
  // all its contests beyond doubt, and then no count is needed.
  bool vote(std::size_t sample, Workspace& space, int& prediction) const {
    const Ballot ballot = ballot_of(sample, space);
    const std::size_t leader = knockout(ballot);
    prediction = static_cast<int>(leader);
    bool sure = true;
    for (std::size_t k = 0; k + 1 < classes_; ++k) {
      const Side contest = side(leader, k + (k >= leader ? 1 : 0));
      sure &= ballot.doubts[contest.pair] == absent || ballot.margin(contest) > ballot.doubts[contest.pair];
    }
    return sure || count_votes(ballot, space, prediction);
  }

  // If a rival could still overtake the winner, sets closer aims for the contests that decide it.
  BITFLOCK_NOINLINE bool count_votes(const Ballot& ballot, Workspace& space, int& prediction) const {
    std::vector<int>& votes = space.votes;
    // The contests that c wins if every doubt leans against it (1), for it (-1), or neither way (0).
    const auto wins = [&](std::size_t c, float lean) {
      int count = 0;
      for (const std::size_t other : ballot.classes) {
        if (other == c) continue;
        const float lead = ballot.margin(side(c, other)) - (lean * ballot.doubts[side(c, other).pair]);
        count += static_cast<int>(lead > 0) + static_cast<int>(lead == 0 && c > other);
      }
      return count;
    };
    votes.resize(classes_);
    for (const std::size_t c : ballot.classes) votes[c] = wins(c, 0);
    const std::size_t winner = elect(votes.data(), ballot.classes);
    prediction = static_cast<int>(winner);
    for (const std::size_t c : ballot.classes) votes[c] = wins(c, c == winner ? 1 : -1);
    const std::size_t rival = elect(votes.data(), ballot.classes);
    if (rival == winner) return true;

    const std::size_t c = votes[winner] < wins(winner, -1) ? winner : rival;
    bool settled = true;
    for (const std::size_t other : ballot.classes) {
      if (other == c) continue;
      const float distance = std::abs(ballot.margin(side(c, other)));
      const float doubt = ballot.doubts[side(c, other).pair];
      if (!(doubt > 0 && distance <= doubt)) continue;
      const float gap = std::clamp(distance, doubt / 8, doubt / 2) / caution;
      wake(ballot.fold, side(c, other).pair, space);
      ballot.parts[side(c, other).pair].aim(std::max<double>(gap, svm_tolerance));
      settled = false;
    }
    return settled;
  }

  const ValidationPlan& plan_;
  SvmSettings settings_;
  std::size_t classes_;
  std::size_t stride_;
  simd::Buffer<float> x_;  // centred and scaled; empty for a large table
  Buckets members_;
  std::vector<Pair> pairs_;
  std::vector<Side> sides_;          // of each class against each other
  std::vector<double> costs_;        // of each class, on all samples
  std::vector<double> cost_scales_;  // how each fold changes them
};

}  // namespace bitflock::detail
