// The search for a whole set of best masks: a Pareto front, or the best of each size.
//
// It keeps those that it has found as its elite. Each new mask comes from one of them, by one of
//
//   a probe   the first step that, by what its bits did before and with some luck, would enter the elite,
//   a leap    many steps that are each expected to gain, under random weights of the objectives, or
//   a blend   a part of the way to a neighbour in the elite.
//
// Such moves cannot leave a local optimum of a rugged front. So half of the masks go to a few rovers, each of which
// sets out from a member and briefly anneals a weighted sum of the objectives.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/engine.hpp"
#include "bitflock/core/front.hpp"
#include "bitflock/core/stand_ins/bit_effects.hpp"
#include "bitflock/core/stand_ins/leap.hpp"
#include "bitflock/core/stand_ins/steps.hpp"

namespace bitflock::detail::stand_ins {

// The elite of a search for several objectives. A tie replaces, so that the search can cross plateaus.
template <std::size_t N>
struct ParetoElite : Front<N> {
  static constexpr std::size_t objectives = N;
  static constexpr bool by_size = false;

  [[nodiscard]] bool would_take(std::size_t /*size*/, const std::array<double, N>& scores) const {
    return this->would_gain(scores);
  }
  void take(const Mask& mask, const std::array<double, N>& scores) {
    this->offer(mask, scores, [](const ParetoPoint<N>& /*tied*/) { return true; });
  }
};

template <class Elite>
class Explorer {
  static constexpr std::size_t objectives = Elite::objectives;
  using Scores = std::array<double, objectives>;
  using Point = ParetoPoint<objectives>;

 public:
  static constexpr bool overlaps = true;

  Explorer(std::size_t batch_size, const Domain& domain, Stream stream, std::span<const Mask> starting_masks)
      : batch_size_(batch_size),
        domain_(domain),
        stream_(stream),
        openings_(starting_masks),
        steps_(domain, stream.fork(0)),
        effects_(objectives, BitEffects{domain.bits()}) {}

  Batch ask(const Budget& budget) {
    novelty_.observe(budget, masks_.size());
    masks_.resize(std::min(batch_size_, budget.batch_limit));
    for (Mask& mask : masks_) mask = trials_.emplace_back(next_trial()).mask;
    return {masks_};
  }

  void tell(std::span<const Scores> answers) {
    for (std::size_t i = 0; i < answers.size(); ++i) {
      const Trial& trial = trials_[i];
      for (std::size_t k = 0; k < objectives; ++k) effects_[k].learn(trial.step, answers[i][k] - trial.base[k]);
      offer(trial.mask, answers[i]);
      if (trial.rover) rovers_[*trial.rover].judge({trial.mask, answers[i]}, trial.tolerance);
    }
    trials_.erase(trials_.begin(), trials_.begin() + std::ssize(answers));
  }

  // Takes a mask that was scored, whoever proposed it.
  void offer(const Mask& mask, const Scores& scores) {
    const bool invalid = std::ranges::count(scores, worst_score) == std::ssize(scores);
    if (!invalid) elite_.take(mask, scores);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(stream_, openings_, steps_, novelty_, elite_, trials_, masks_, rovers_, roves_);
    for (BitEffects& effects : effects_) archive(effects);
  }

 private:
  // A mask whose answer is awaited.
  struct Trial {
    Mask mask{};
    Scores base{};  // of the mask that it came from
    Step step{};    // if one step leads from there to here

    std::optional<std::size_t> rover{};
    double tolerance = 0;  // the loss that the rover accepts

    template <class Archive>
    void serialize(Archive& archive) {
      archive(mask, base, step, rover, tolerance);
    }
  };

  struct Rover {
    Point place{};
    Scores weights{};
    std::size_t steps_left = 0;

    void judge(const Point& next, double tolerance) {
      double gain = 0;
      for (std::size_t k = 0; k < objectives; ++k) gain += weights[k] * (next.scores[k] - place.scores[k]);
      if (gain >= -tolerance) place = next;
    }

    template <class Archive>
    void serialize(Archive& archive) {
      archive(place, weights, steps_left);
    }
  };

  // Of the masks that no rover takes. The best of a size has no trade-off to blend or to rove along.
  static constexpr double leap_share = 0.2;
  static constexpr double blend_share = Elite::by_size ? 0 : 0.3;
  static constexpr double rover_share = Elite::by_size ? 0 : 0.5;  // of all masks
  static constexpr double swap_share = 0.4;
  static constexpr double rover_swap_share = 0.1;
  static constexpr double mean_luck = 1.5;           // in errors of the expected effect
  static constexpr std::size_t most_draws = 32;      // for one step
  static constexpr std::size_t longest_leap = 4096;  // bits
  static constexpr std::size_t rivals = 32;
  static constexpr std::size_t rover_sweeps = 3;
  static constexpr double rover_heat = 0.3;  // its first temperature, in typical changes

  Trial next_trial() {
    if (elite_.points().empty() || openings_.remain()) return {openings_.next(domain_, stream_)};
    draw_weights();
    if (stream_.chance(rover_share)) return rove();
    const double kind = stream_.uniform();
    std::optional<Trial> trial = kind < leap_share                 ? try_leap()
                                 : kind < leap_share + blend_share ? try_blend()
                                                                   : std::nullopt;
    if (!trial) trial = probe();
    if (novelty_.stray(trial->mask, domain_, stream_)) trial->step = {};
    return std::move(*trial);
  }

  // A typical step changes the weighted sum by about 1, so the objectives' units do not matter.
  void draw_weights() {
    double sum = 0;
    for (double& weight : weights_) sum += weight = 1 - stream_.uniform();
    for (std::size_t k = 0; k < objectives; ++k) {
      const double unit = effects_[k].typical_change();
      weights_[k] /= sum * (unit > 0 ? unit : 1);
    }
  }

  const Point& any_member() { return elite_.points()[stream_.below(elite_.points().size())]; }

  template <class Part>
  [[nodiscard]] double weighted(Part part) const {
    double sum = 0;
    for (std::size_t k = 0; k < objectives; ++k) sum += weights_[k] * part(k);
    return sum;
  }

  [[nodiscard]] double worth(std::size_t bit) const {
    return weighted([&](std::size_t k) { return effects_[k].worth(bit); });
  }

  // The best of a few members under the weights.
  const Point& favoured_member() {
    const auto rating = [&](const Point& point) { return weighted([&](std::size_t k) { return point.scores[k]; }); };
    const Point* best = &any_member();
    for (std::size_t left = Elite::by_size ? 0 : rivals; left > 0; --left) {
      const Point& rival = any_member();
      if (rating(rival) > rating(*best)) best = &rival;
    }
    return *best;
  }

  // What a step would add to each objective, with some luck.
  Scores hoped_change(Step step) {
    const double luck = mean_luck * exponential(stream_);
    Scores change{};
    for (std::size_t k = 0; k < objectives; ++k)
      change[k] = effects_[k].expected(step) + luck * effects_[k].error(step);
    return change;
  }

  // The first of some steps from a point for which is_promising(step) holds, or else the last.
  template <class IsPromising>
  Trial step_from(const Point& point, double swaps, IsPromising is_promising) {
    Trial trial{point.mask, point.scores};
    for (std::size_t drawn = 0; drawn < most_draws; ++drawn) {
      trial.step = steps_.draw(
          domain_, point.mask, stream_.chance(swaps), [this](std::size_t bit) { return worth(bit); }, stream_);
      if (!trial.step.empty() && is_promising(trial.step)) break;
    }
    trial.step.apply(trial.mask, domain_);
    return trial;
  }

  Trial probe() {
    const Point& parent = any_member();
    return step_from(parent, swap_share, [&](Step step) {
      Scores hoped = hoped_change(step);
      for (std::size_t k = 0; k < objectives; ++k) hoped[k] += parent.scores[k];
      return elite_.would_take(step.size_after(parent.mask), hoped);
    });
  }

  Trial rove() {
    const std::size_t number = roves_++ % rovers_.size();
    Rover& rover = rovers_[number];
    const std::size_t spell = rover_sweeps * steps_.bits() + 1;
    if (rover.steps_left == 0) rover = {favoured_member(), weights_, spell};
    weights_ = rover.weights;
    const double temperature = rover_heat * static_cast<double>(rover.steps_left--) / static_cast<double>(spell);
    const double tolerance = temperature * exponential(stream_);
    Trial trial = step_from(rover.place, rover_swap_share, [&](Step step) {
      const Scores change = hoped_change(step);
      return weighted([&](std::size_t k) { return change[k]; }) >= -tolerance;
    });
    trial.rover = number;
    trial.tolerance = tolerance;
    return trial;
  }

  std::optional<Trial> try_leap() {
    Trial trial{favoured_member().mask};
    const std::size_t bits = log_uniform(std::min(16 * steps_.bits(), longest_leap), stream_);
    if (!leap(trial.mask, domain_, steps_, bits, Elite::by_size, [this](std::size_t bit) { return worth(bit); }))
      return std::nullopt;
    return trial;
  }

  std::optional<Trial> try_blend() {
    const std::span<const Point> members = elite_.points();
    const std::size_t first = stream_.below(members.size());
    const std::size_t second = std::min(first + log_uniform(members.size(), stream_), members.size() - 1);
    members[first].mask.differences(members[second].mask, differences_);
    if (differences_.size() < 2) return std::nullopt;
    Trial trial{members[first].mask};
    const double share = stream_.uniform();
    for (const std::size_t bit : differences_) {
      if (stream_.chance(share)) trial.mask.flip(bit);
    }
    domain_.repair(trial.mask, stream_);
    return trial;
  }

  std::size_t batch_size_;
  Domain domain_;
  Stream stream_;
  Openings openings_;
  StepSource steps_;
  std::vector<BitEffects> effects_;  // by objective
  Novelty novelty_;
  Elite elite_;
  std::vector<Trial> trials_;  // oldest first
  std::vector<Mask> masks_;
  std::array<Rover, 4> rovers_{};
  std::size_t roves_ = 0;
  Scores weights_{};
  std::vector<std::size_t> differences_;
};

}  // namespace bitflock::detail::stand_ins
