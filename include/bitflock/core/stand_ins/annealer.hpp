// The search for constraints, and for calls that overlap. It anneals one leader on
//
//   utility = value - weight * violation
//
// Each mask of a batch is a step from the leader. Steps that, by what their bits did before, have no chance are passed
// over without a call. Those that succeed but do not lead are merged into the leader together, which is how the search
// gains from a score that arrives after the leader has moved on.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/constrained.hpp"
#include "bitflock/core/engine.hpp"
#include "bitflock/core/stand_ins/bit_effects.hpp"
#include "bitflock/core/stand_ins/penalty.hpp"
#include "bitflock/core/stand_ins/steps.hpp"
#include "bitflock/core/stand_ins/thermostat.hpp"

namespace bitflock::detail::stand_ins {

// The Answer is a Constrained, or a Score.
template <class Answer>
class Annealer {
 public:
  static constexpr bool overlaps = true;

  Annealer(std::size_t batch_size, const Domain& domain, Stream stream, std::span<const Mask> starting_masks)
      : batch_size_(batch_size),
        domain_(domain),
        stream_(stream),
        openings_(starting_masks),
        steps_(domain, stream.fork(0)),
        values_(domain.bits()),
        violations_(domain.bits()) {}

  Batch ask(const Budget& budget) {
    novelty_.observe(budget, masks_.size());
    masks_.resize(std::min(batch_size_, budget.batch_limit));
    if (has_leader()) steer(budget);
    std::erase_if(finds_, [&](const Find& find) { return find.expiry <= asked_; });
    for (Mask& mask : masks_) {
      mask = trials_.emplace_back(next_trial()).mask;
      ++asked_;
    }
    return {masks_};
  }

  void tell(std::span<const Answer> answers) {
    for (std::size_t i = 0; i < answers.size(); ++i) judge(trials_[i], answers[i]);
    trials_.erase(trials_.begin(), trials_.begin() + std::ssize(answers));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(stream_, openings_, steps_, values_, violations_, penalty_, thermostat_, novelty_, leader_, anchor_,
            leaders_, record_, depth_, shake_, repaired_, draws_, asked_, trials_, finds_, masks_);
  }

 private:
  struct Standing {
    double value = worst_score;
    double violation = 0;

    // Less violation first.
    [[nodiscard]] bool beats(Standing other) const {
      return violation != other.violation ? violation < other.violation : value > other.value;
    }

    template <class Archive>
    void serialize(Archive& archive) {
      archive(value, violation);
    }
  };

  struct Position {
    Mask mask{};
    Standing standing{};

    template <class Archive>
    void serialize(Archive& archive) {
      archive(mask, standing);
    }
  };

  enum class Kind { opening, probe, merge, shake };

  // A mask whose answer is awaited.
  struct Trial {
    Kind kind = Kind::opening;
    Mask mask{};
    Standing base{};         // of the leader that it came from
    std::size_t leader = 0;  // that leader's number
    Step step{};             // empty unless one step leads from there to here
    double tolerance = 0;    // the loss of utility at which it still succeeds

    template <class Archive>
    void serialize(Archive& archive) {
      archive(kind, mask, base, leader, step, tolerance);
    }
  };

  // A step that succeeded. It is kept for as long as a merge takes to be answered.
  struct Find {
    Step step{};
    double gain = 0;
    std::size_t expiry = 0;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(step, gain, expiry);
    }
  };

  // The penalty's swings, or the fitness's repairs, already shake the mask, so they need less heat.
  static constexpr Thermostat::Range plain_heat{0.7, 0.17};
  static constexpr Thermostat::Range shaken_heat{0.15, 0.024};
  static constexpr double deepest_swing = 0.6;   // times the root of the number of bits
  static constexpr std::size_t most_draws = 32;  // for one probe
  // In errors of the expected effect. It is generous, because the errors that are seen belong to the steps that were
  // tried lately, and the effects of the others are staler.
  static constexpr double mean_luck = 5;
  static constexpr double swap_share = 0.5;
  static constexpr std::size_t merge_period = 8;  // the first two of so many masks are merges
  static constexpr double merge_skip = 0.3;       // the chance that a partial merge passes over a find
  static constexpr double least_cost = 0.1;       // of a mask that the cache answered, so that time still passes

  [[nodiscard]] bool has_leader() const { return leader_.mask.size() != 0; }
  [[nodiscard]] double utility(Standing standing) const {
    return standing.value - penalty_.weight() * standing.violation;
  }

  void lead(const Position& position) {
    leader_ = position;
    ++leaders_;
  }

  void steer(const Budget& budget) {
    const auto size = static_cast<double>(masks_.size());
    const auto sweep = static_cast<double>(steps_.bits() + trials_.size() + masks_.size());
    thermostat_.observe(values_.expected(StepSource::draw_clearing(domain_, leader_.mask, stream_)));
    thermostat_.spend(std::max(static_cast<double>(budget.novel_masks), least_cost * size), sweep,
                      evaluations_left(budget, masks_.size()));
    temperature_ = thermostat_.temperature(penalty_.matters() || repaired_ ? shaken_heat : plain_heat);
    const double sweeps = static_cast<double>(std::exchange(draws_, 0)) / sweep;
    if (!penalty_.matters()) return;
    const Penalty::Turn turn =
        penalty_.advance(sweeps, leader_.standing.violation == 0, distance_from_anchor() >= depth_);
    shake_ = turn == Penalty::Turn::stuck;
    if (turn != Penalty::Turn::at_top) return;
    // A swing that has lost too much is taken back.
    const Standing lenient{anchor_.standing.value - temperature_ * exponential(stream_), anchor_.standing.violation};
    if (anchor_.mask.size() != 0 && lenient.beats(leader_.standing) && lenient.violation == 0) lead(anchor_);
    anchor_ = leader_;
    depth_ = log_uniform(1 + static_cast<std::size_t>(deepest_swing * std::sqrt(steps_.bits())), stream_);
  }

  // In bits gained or lost, since swaps tear nothing down; but a switch of choice counts.
  [[nodiscard]] std::size_t distance_from_anchor() const {
    if (anchor_.mask.size() == 0) return 0;
    const auto [fewer, more] = std::minmax({leader_.mask.count(), anchor_.mask.count()});
    const bool sizes_move =
        domain_.groups().empty() && (domain_.min_size() < fewer || fewer == 0) && more < domain_.max_size();
    return more - (sizes_move ? fewer : leader_.mask.count_common(anchor_.mask));
  }

  Trial next_trial() {
    if (!has_leader() || openings_.remain()) return {Kind::opening, openings_.next(domain_, stream_)};
    Trial trial{Kind::probe, leader_.mask, leader_.standing, leaders_};
    if (std::exchange(shake_, false)) {
      trial.kind = Kind::shake;
      for (std::size_t done = 0; done <= depth_; ++done) domain_.mutate(trial.mask, stream_);
    } else if (asked_ % merge_period >= 2 || !merge(trial, asked_ % merge_period == 0)) {
      probe(trial);
    }
    return trial;
  }

  // Takes all the finds that still apply, or a few of the best.
  bool merge(Trial& trial, bool all) {
    const std::size_t wanted = all ? finds_.size() : log_uniform((finds_.size() + 1) / 2, stream_);
    std::size_t taken = 0;
    double gain = 0;
    for (const Find& find : finds_) {
      if (taken == wanted) break;
      if ((!all && stream_.chance(merge_skip)) || !find.step.apply(trial.mask, domain_)) continue;
      trial.step = taken++ == 0 ? find.step : Step{};
      gain += find.gain;
    }
    if (taken == 0) return false;
    trial.kind = Kind::merge;
    trial.tolerance = std::max(temperature_ * exponential(stream_), -gain * (1 + 1e-6));  // past any rounding
    return true;
  }

  // Takes the first step that, with some luck, would succeed; or failing that, the one that comes nearest.
  void probe(Trial& trial) {
    const double weight = penalty_.weight();
    const auto worth = [&](std::size_t bit) { return values_.worth(bit) - weight * violations_.worth(bit); };
    double best = worst_score;
    for (std::size_t drawn = 0; drawn < most_draws && best < 0; ++drawn, ++draws_) {
      const Step step = steps_.draw(domain_, leader_.mask, stream_.chance(swap_share), worth, stream_);
      if (step.empty()) continue;
      const double luck = mean_luck * exponential(stream_);
      const double tolerance = temperature_ * exponential(stream_);
      const double relief =
          std::min(leader_.standing.violation, luck * violations_.error(step) - violations_.expected(step));
      const double promise = values_.expected(step) + luck * values_.error(step) + weight * relief + tolerance;
      if (promise <= best) continue;
      best = promise;
      trial.step = step;
      trial.tolerance = tolerance;
    }
    trial.step.apply(trial.mask, domain_);
    if (novelty_.stray(trial.mask, domain_, stream_)) trial.step = {};
  }

  void judge(Trial& trial, Score score) { judge(trial, Standing{score.value}); }

  void judge(Trial& trial, const Constrained& answer) {
    if (answer.repaired.size() != 0 && answer.repaired != trial.mask) {
      repaired_ = true;
      trial.mask = answer.repaired;
      trial.step = {};
    }
    judge(trial, Standing{answer.value, answer.violation});
  }

  void judge(const Trial& trial, Standing now) {
    if (now.violation == 0 && now.value > record_) {
      record_ = now.value;
      thermostat_.note_record();
    }
    if (trial.kind == Kind::opening) {
      if (!has_leader() || now.beats(leader_.standing)) lead({trial.mask, now});
      return;
    }
    const double value_change = now.value - trial.base.value;
    const double violation_change = now.violation - trial.base.violation;
    penalty_.observe(value_change, violation_change);
    values_.learn(trial.step, value_change);
    // No change says only that the constraints were slack here, and nothing of what the bit buys when they are not.
    if (violation_change != 0) violations_.learn(trial.step, violation_change);

    const double gain = utility(now) - utility(trial.base);
    if (trial.kind == Kind::probe && gain >= -trial.tolerance && !trial.step.empty()) {
      const auto place = std::ranges::find_if(finds_, [&](const Find& find) { return find.gain < gain; });
      finds_.insert(place, {trial.step, gain, asked_ + trials_.size()});
    }
    const double margin = utility(now) - utility(leader_.standing);
    const bool succeeds = trial.leader == leaders_ ? margin >= -trial.tolerance : margin > 0;
    const bool forced =
        trial.kind == Kind::shake ? std::isfinite(utility(now)) : utility(leader_.standing) == worst_score;
    if (succeeds || forced) lead({trial.mask, now});
  }

  std::size_t batch_size_;
  Domain domain_;
  Stream stream_;
  Openings openings_;
  StepSource steps_;
  BitEffects values_;
  BitEffects violations_;
  Penalty penalty_;
  Thermostat thermostat_;
  Novelty novelty_;
  double temperature_ = 0;

  Position leader_;
  Position anchor_;          // the leader at the top of the last swing
  std::size_t leaders_ = 0;  // so far
  double record_ = worst_score;
  std::size_t depth_ = 1;  // of this swing
  bool shake_ = false;
  bool repaired_ = false;  // the fitness has repaired a mask
  std::size_t draws_ = 0;  // of steps, since the last batch
  std::size_t asked_ = 0;
  std::vector<Trial> trials_;  // oldest first
  std::vector<Find> finds_;    // best first
  std::vector<Mask> masks_;
};

}  // namespace bitflock::detail::stand_ins
