// GeometricPso's state: it shares each batch between the flock and the clans, and passes masks between them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/engine.hpp"
#include "bitflock/core/result.hpp"
#include "bitflock/swarm/geometric/clans.hpp"
#include "bitflock/swarm/geometric/first_swarm.hpp"
#include "bitflock/swarm/geometric/flock.hpp"
#include "bitflock/swarm/geometric/mechanisms.hpp"

namespace bitflock::detail {

class GeometricSwarm {
 public:
  GeometricSwarm(std::size_t particles, const Domain& domain, Stream stream, std::span<const Mask> starting_masks,
                 Mechanisms use = {})
      : domain_(domain),
        has_clans_(use.clans && Clans::fit_in(domain)),
        flock_(domain, stream.fork(1), use),
        clans_(domain, stream.fork(2), use),
        thresholds_(swarm_size(particles, domain)),
        positions_(first_swarm(thresholds_.size(), domain, stream.fork(0), starting_masks)) {}

  Batch ask(const Budget& budget) {
    if (!started()) return {positions_};
    positions_.resize(thresholds_.size());
    const auto size = static_cast<double>(positions_.size());
    const double left =
        std::min(static_cast<double>(budget.evaluations_left), static_cast<double>(budget.iterations_left) * size);
    const double novel_share = std::min(static_cast<double>(budget.novel_masks) / size, 1.0);

    const bool was_annealing = flock_.is_annealing();
    flock_.steer(novel_share, left, domain_);
    // The budget may end before the climb that follows a spell does.
    if (has_clans_ && was_annealing && !flock_.is_annealing()) report_to_clans();
    if (flock_.is_stuck(domain_)) begin_spell(left);

    flock_size_ = positions_.size() - clans_.ask(positions_, thresholds_, novel_share, domain_);

    if (flock_size_ > 0) flock_.ask(std::span{positions_}.first(flock_size_), thresholds_, domain_);
    return {positions_, thresholds_};
  }

  void tell(std::span<const Score> scores) {
    if (!started()) return flock_.follow(best_of(positions_, scores));
    clans_.tell(positions_, scores, domain_);
    if (flock_size_ > 0) flock_.tell(positions_, thresholds_, scores, domain_);
  }

  // Whether the first climb has ended.
  [[nodiscard]] bool has_climbed() const { return spells_ > 0; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(flock_, clans_, spells_, gained_);
  }

 private:
  // The lengths of spells, in evaluations a bit. The first is short if the clans' trial waits for it. The others grow,
  // since a longer spell ends higher and the run's length may be unknown.
  static constexpr double short_spell = 5;
  static constexpr double long_spell = 55;
  static constexpr double spell_growth = 25;

  // The moves of a larger swarm clash more often, so by default there is a particle for every eight bits, from 8 to 16.
  static std::size_t swarm_size(std::size_t particles, const Domain& domain) {
    check_particles(particles);
    return particles != 0 ? particles : std::clamp<std::size_t>(domain.free_count() / 16, 4, 8) * 2;
  }

  [[nodiscard]] bool started() const { return flock_.leader().mask.size() != 0; }

  // A spell's best mask is often the one that it started from, which has nothing new to offer.
  void report_to_clans() {
    const bool record = spells_ == 0 || flock_.best().score > clans_.home().score;
    gained_ = gained_ || record;
    clans_.unite(record ? flock_.best() : flock_.leader(), domain_);
  }

  void begin_spell(double budget) {
    if (has_clans_) {
      report_to_clans();
      if (spells_ == 1) clans_.begin_trial(budget);
      if (!std::exchange(gained_, false)) clans_.grant(flock_.spell_evaluations());
    }
    flock_.follow(has_clans_ ? clans_.home() : flock_.best());
    const double long_spells = static_cast<double>(spells_++) - (has_clans_ ? 1 : 0);
    flock_.anneal(long_spells < 0 ? short_spell : long_spell + spell_growth * long_spells, domain_, budget);
  }

  Domain domain_;
  bool has_clans_;
  Flock flock_;
  Clans clans_;
  std::vector<double> thresholds_;
  std::vector<Mask> positions_;  // the flock's, then the clans'
  std::size_t flock_size_ = 0;
  std::size_t spells_ = 0;
  bool gained_ = false;  // whether this spell has beaten the clans' home
};

}  // namespace bitflock::detail
