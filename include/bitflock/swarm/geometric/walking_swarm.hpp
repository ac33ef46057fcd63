// GeometricPso for a fitness with walkers. Each particle anneals a mask of its own, and an iteration is one leg of all
// their walks, on the run's executor. The masks that they reach are then the batch, so the fitness itself scores all
// that is reported, and checks the walkers. After each leg the worst particles move to the best ones' masks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/engine.hpp"
#include "bitflock/core/executor.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/core/walker.hpp"
#include "bitflock/swarm/geometric/first_swarm.hpp"
#include "bitflock/swarm/geometric/walk.hpp"

namespace bitflock::detail {

template <WalkableFitness F, Executor X>
struct WalkingSwarm {
  std::size_t particles;
  F* fitness;
  double sign;  // -1 to minimise
  const X* executor;

  class State;
  [[nodiscard]] State start(const Domain& domain, Stream stream, std::span<const Mask> starting_masks) const {
    return {*this, domain, stream, starting_masks};
  }
  [[nodiscard]] std::string settings() const { return "GeometricPso with walkers" + to_bytes(particles); }
};

template <WalkableFitness F, Executor X>
class WalkingSwarm<F, X>::State {
 public:
  State(const WalkingSwarm& options, const Domain& domain, Stream stream, std::span<const Mask> starting_masks)
      : options_(options),
        stream_(stream),
        terrain_(domain, stream.fork(0)),
        masks_(first_swarm(first_masks, domain, stream.fork(1), starting_masks)) {
    check_particles(options.particles);
  }

  Batch ask(const Budget& budget) {
    walks_.clear();
    if (iteration_ == 0) return {masks_};
    const Stream random = stream_.fork(2, iteration_);
    if (legs_left_ == 0) plan_spell(budget);
    // Each particle needs two calls of the fitness. Gains mean nothing until a mask has a finite score.
    const std::size_t room = budget.evaluations_left / particles_.size();
    if (room <= 2 || !std::isfinite(best_.score)) return ask_without_walkers(random);

    const Leg leg = next_leg(room - 2);
    walks_ = options_.executor->map(particles_.size(), [&](std::size_t i, std::size_t /*worker*/) {
      const ScoredMask& start = particles_[i];
      return Walk{options_.fitness->walker(start.mask), options_.sign, start, terrain_, random.fork(i)}.run(leg);
    });
    masks_.clear();
    std::size_t evaluations = 0;
    for (const Walked& walk : walks_) {
      masks_.push_back(walk.last.mask);
      evaluations += walk.evaluations;
    }
    for (const Walked& walk : walks_) {
      if (walk.best.score > best_.score) masks_.push_back(walk.best.mask);
    }
    return {.masks = masks_, .evaluations = evaluations};
  }

  void tell(std::span<const Score> scores) {
    ++iteration_;
    std::size_t next_best = walks_.size();
    for (std::size_t i = 0; i < walks_.size(); ++i) {
      const Walked& walk = walks_[i];
      check(walk, walk.last.score, scores[i].value);
      if (walk.best.score > best_.score) check(walk, walk.best.score, scores[next_best++].value);
      particles_[i] = {walk.last.mask, scores[i].value};
    }
    const ScoredMask found = best_of(masks_, scores);
    if (found.score >= best_.score) best_ = found;
    if (walks_.empty()) {
      legs_left_ = 0;
      return;
    }
    --legs_left_;
    follow_the_best();
    if (walks_[0].typical_loss > 0) typical_loss_ = walks_[0].typical_loss;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(best_, particles_, iteration_, spells_, legs_, legs_left_, leg_length_, typical_loss_);
  }

 private:
  // Temperatures, in typical losses. Above the first a mask is nearly random, and below the last nearly still.
  static constexpr double first_heat = 0.32;
  static constexpr double last_heat = 0.06;

  // Lengths, in sweeps.
  static constexpr double climb_sweeps = 4;   // enough to come to rest
  static constexpr double first_spell = 100;  // the default budget
  static constexpr double leg_sweeps = 256;   // so that making a walker and checking it cost little

  // Spells grow, so a run that stops early has a cooled mask. The last takes the whole budget, and the others together
  // at most a twelfth of it.
  static constexpr double spell_growth = 4;
  static constexpr double last_spell = 16;

  static constexpr double min_leg = 1 << 14;  // evaluations: worth waking a thread for
  static constexpr double max_leg = 1 << 22;  // and soon over, for observers and time limits

  // By default the particles double, and so does each one's walk, when a spell is four times as long. More particles
  // with shorter walks would end lower than a single one.
  static constexpr double max_particles = 32;
  static constexpr std::size_t first_masks = 4;  // one of each density; a call of the fitness costs many sweeps

  static constexpr std::size_t followers = 4;  // one particle in so many moves after a leg; the rest keep the variety

  // A walker may work in single precision.
  static constexpr double rounding = 1e-6;       // of a score
  static constexpr double step_rounding = 6e-8;  // of each step: half a float's last place

  // The first spell is a plain climb, which measures the typical loss.
  void plan_spell(const Budget& budget) {
    const auto sweep = static_cast<double>(std::max<std::size_t>(terrain_.sweep_length, 1));
    const auto evaluations = static_cast<double>(budget.evaluations_left);
    const auto iterations = static_cast<double>(budget.iterations_left);
    const double longest_leg = std::clamp(leg_sweeps * sweep, min_leg, std::max(max_leg, climb_sweeps * sweep));
    double length = 2 * climb_sweeps * sweep;
    double count = 1;
    if (spells_ > 0) {
      length = first_spell * sweep * std::pow(spell_growth, static_cast<double>(spells_ - 1));
      if (evaluations < last_spell * length) length = evaluations;
      while (count < max_particles && length >= (2 * count) * (2 * count) * first_spell * sweep) count *= 2;
      if (options_.particles != 0) count = static_cast<double>(options_.particles);
    }
    particles_.assign(static_cast<std::size_t>(count), best_);
    const double legs = std::clamp(std::ceil(length / count / longest_leg), 1.0, iterations);
    legs_left_ = legs_ = static_cast<std::size_t>(legs);
    leg_length_ = static_cast<std::size_t>(std::min(std::ceil(length / count / legs), longest_leg));
    if (std::isfinite(best_.score)) ++spells_;
  }

  [[nodiscard]] Leg next_leg(std::size_t room) const {
    const auto temperature = [&](std::size_t legs_left) {
      const double ahead = static_cast<double>(legs_left) / static_cast<double>(legs_);
      return typical_loss_ * std::lerp(last_heat, first_heat, ahead);
    };
    const std::size_t evaluations = std::min(leg_length_, room);
    const std::size_t climb = legs_left_ == 1 ? static_cast<std::size_t>(climb_sweeps) * terrain_.sweep_length : 0;
    return {evaluations, temperature(legs_left_), temperature(legs_left_ - 1), spells_ == 1 ? evaluations : climb};
  }

  Batch ask_without_walkers(Stream random) {
    masks_.resize(first_masks);
    for (Mask& mask : masks_) {
      mask = std::isfinite(best_.score) ? best_.mask : terrain_.domain.random_mask(random);
      terrain_.domain.mutate(mask, random);
    }
    return {masks_};
  }

  void check(const Walked& walk, double expected, double score) const {
    const double allowed = rounding * std::abs(expected) + step_rounding * walk.distance;
    if (score == expected || std::abs(score - expected) <= allowed) return;
    throw std::logic_error(concatenate("the walker disagrees with the fitness: its gains add up to a score of ",
                                       number_text(options_.sign * expected), " for a mask that scores ",
                                       number_text(options_.sign * score)));
  }

  void follow_the_best() {
    for (std::size_t moved = 0; moved < particles_.size() / followers; ++moved) {
      const auto [worst, best] = std::ranges::minmax_element(particles_, {}, &ScoredMask::score);
      *worst = *best;
    }
  }

  WalkingSwarm options_;
  Stream stream_;
  Terrain terrain_;
  std::vector<Mask> masks_;  // the walks' last masks, then their best ones that would be records
  std::vector<Walked> walks_;

  ScoredMask best_;
  std::vector<ScoredMask> particles_;
  std::size_t iteration_ = 0;
  std::size_t spells_ = 0;
  std::size_t legs_ = 0;  // of this spell
  std::size_t legs_left_ = 0;
  std::size_t leg_length_ = 0;
  double typical_loss_ = 0;
};

}  // namespace bitflock::detail
