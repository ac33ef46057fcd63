// Chooses the flock's moves around its leader: flips, swaps of a set bit for a clear one, and other choices in groups.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "bitflock/core/mask.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/core/space.hpp"
#include "bitflock/swarm/geometric/bit_memory.hpp"
#include "bitflock/swarm/geometric/move.hpp"
#include "bitflock/swarm/geometric/sampling.hpp"

namespace bitflock::detail {

// The bits of all groups of one_of.
inline std::vector<std::size_t> grouped_bits(const Domain& domain) {
  std::vector<std::size_t> bits;
  for (const std::vector<std::size_t>& group : domain.groups()) {
    for (const std::size_t bit : group) bits.push_back(bit);
  }
  return bits;
}

class Neighbourhood {
 public:
  static constexpr int max_flip_waits = 4;  // turns; the worth of a bit changes as others do

  struct Setting {
    const Domain& domain;
    const Mask& leader;
    double temperature;
    double swap_share;
    std::size_t stride;  // the bits that one flip changes
    bool flips_wait;     // whether bits that lost much sit out some turns
    bool swaps_wait;
  };

  Neighbourhood(const Domain& domain, Stream& random)
      : grouped_(grouped_bits(domain)),
        flips_(domain),
        swaps_(domain),
        flip_sweep_(domain.free_count(), random),
        swap_sweep_(domain.free_count(), random),
        choice_sweep_(grouped_.size(), random) {}

  void reorder(Stream& random) {
    for (Sweep* sweep : {&flip_sweep_, &swap_sweep_, &choice_sweep_}) sweep->reorder(random);
  }

  // Leaves the move empty if the domain holds only the leader.
  void propose(Move& move, const Setting& now, Stream& random) {
    const Domain& domain = now.domain;
    move.clear(Move::leap);
    const std::size_t free = has_free_moves(domain) ? std::min(domain.free_count(), sparse * domain.capacity()) : 0;
    if (!grouped_.empty() && random.below(free + grouped_.size()) >= free) return propose_choice(move, now);
    if (free == 0) return;

    const std::size_t size = now.leader.count();
    const bool can_swap = domain.has_free_one(now.leader) && domain.has_free_zero(now.leader);
    const bool can_drop = size > domain.min_size();
    const bool can_add = size < domain.max_size();
    if (can_swap && random.chance(now.swap_share)) return propose_swap(move, now, random);
    // A sweep would seldom meet the set bits of a sparse leader.
    if (can_drop && (!can_add || sparse * size < domain.free_count()) && random.chance(1.0 / sparse)) {
      move.kind = Move::drop;
      return move.off.push_back(member(now, random));
    }
    if (can_swap && !can_add) return propose_swap(move, now, random);
    if (now.stride > 1) return propose_leap(move, now);
    propose_flip(move, now, random);
    if (move.kind != Move::drop || can_drop) return;
    move.on.push_back(domain.pick_zero(now.leader, random));
    move.kind = Move::swap;
  }

  // Takes a small move whose gain is finite.
  void learn(const Move& move) {
    if (move.gain < 0) losses_[move.kind].add(-move.gain);
    if (move.kind == Move::swap) return swaps_.learn_swap(move.on[0], move.off[0], move.gain);
    if (move.kind == Move::drop) return flips_.learn(move.off[0], -move.gain);
    flips_.learn(move.on[0], move.gain);
  }

  void leader_changed(std::size_t flips) { changes_ += flips; }

  [[nodiscard]] double typical_loss(Move::Kind kind) const { return losses_[kind].value(); }

  // The least of the kinds' typical losses, since one kind may mostly run into a penalty.
  [[nodiscard]] double scale() const {
    double least = 0;
    for (const TypicalLoss& loss : losses_) {
      if (least == 0 || (loss.value() > 0 && loss.value() < least)) least = loss.value();
    }
    return least;
  }

  // How many bits the flips' sweep has passed.
  [[nodiscard]] std::size_t swept() const { return flip_sweep_.visits(); }
  [[nodiscard]] std::size_t grouped_count() const { return grouped_.size(); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(flips_, swaps_, flip_sweep_, swap_sweep_, choice_sweep_, members_, changes_);
    for (TypicalLoss& loss : losses_) archive(loss);
  }

 private:
  static constexpr std::size_t sparse = 10;          // a mask is sparse with fewer than one set bit in this many
  static constexpr std::size_t crowded = 64;         // and crowded with fewer than one clear bit in this many
  static constexpr std::size_t outdated = 64;        // members_ is renewed once one in this many may have changed
  static constexpr double prior_share = 0.75;        // of the moves; the sweeps make sure of the other bits
  static constexpr int prior_attempts = 4;           // then the prior's favourites are all waiting
  static constexpr std::size_t max_rivals = 63;      // more would cost more time than they save calls
  static constexpr std::size_t rivals_a_member = 3;  // nearly sure to meet the least worthy

  // A move waits one turn for each `unit` typical losses that it is expected to cause. Swaps are many and their
  // losses alike, so they are told apart more finely.
  struct Waiting {
    double unit;
    int max_turns;
  };
  static constexpr Waiting flip_waiting{0.5, max_flip_waits};
  static constexpr Waiting swap_waiting{0.05, 16};
  static constexpr double within_reach = 3;  // temperatures: so small a loss is often accepted, and must not wait

  bool takes_turn(Move::Kind kind, std::size_t bit, double expected_loss, const Setting& now) {
    const bool swap = kind == Move::swap;
    if (!(swap ? now.swaps_wait : now.flips_wait)) return true;
    const Waiting& waiting = swap ? swap_waiting : flip_waiting;
    const double unit = std::max(within_reach * now.temperature, waiting.unit * typical_loss(kind));
    return (swap ? swaps_ : flips_)[bit].takes_turn(expected_loss, unit, waiting.max_turns);
  }

  // The next bit to consider for one move: at first by the prior, if there is one.
  static std::size_t candidate(Sweep& sweep, int& prior_draws, const Setting& now, Stream& random) {
    return prior_draws-- > 0 ? now.domain.pick_zero(now.leader, random) : now.domain.free_bit(sweep.next());
  }

  static int prior_draws(const Setting& now, Stream& random) {
    const bool usable = now.domain.has_prior() && now.domain.has_free_zero(now.leader);
    return usable && random.chance(prior_share) ? prior_attempts : 0;
  }

  void propose_flip(Move& move, const Setting& now, Stream& random) {
    for (int draws = prior_draws(now, random);;) {
      const std::size_t bit = candidate(flip_sweep_, draws, now, random);
      const bool set = now.leader[bit];
      move.kind = set ? Move::drop : Move::add;
      const double worth = flips_.worth(bit);
      if (takes_turn(move.kind, bit, set ? worth : -worth, now)) return move.flip(bit, now.leader);
    }
  }

  void propose_choice(Move& move, const Setting& now) {
    move.kind = Move::choice;
    for (;;) {
      const std::size_t bit = grouped_[choice_sweep_.next()];
      if (now.leader[bit] || !takes_turn(Move::choice, bit, -flips_.worth(bit), now)) continue;
      move.on.push_back(bit);
      return move.off.push_back(now.domain.chosen(now.leader, *now.domain.group_of(bit)));
    }
  }

  // Flips the sweep's next bits together, as far as the size limits allow.
  void propose_leap(Move& move, const Setting& now) {
    for (std::size_t done = 0; done < now.stride; ++done) {
      const std::size_t bit = now.domain.free_bit(flip_sweep_.next());
      const std::size_t size = now.leader.count() + move.on.size() - move.off.size();
      if (size != (now.leader[bit] ? now.domain.min_size() : now.domain.max_size())) move.flip(bit, now.leader);
    }
  }

  void propose_swap(Move& move, const Setting& now, Stream& random) {
    move.kind = Move::swap;
    move.off.push_back(unworthy_member(now, random));
    // Among very few clear bits, a sweep would spend its time on the set ones.
    const std::size_t clear = now.domain.fixed_count() + now.domain.free_count() - now.leader.count();
    if (crowded * clear < now.domain.free_count()) return move.on.push_back(now.domain.pick_zero(now.leader, random));
    const double lost = swaps_.worth(move.off[0]);
    for (int draws = prior_draws(now, random);;) {
      const std::size_t bit = candidate(swap_sweep_, draws, now, random);
      if (!now.leader[bit] && takes_turn(Move::swap, bit, lost - swaps_.worth(bit), now)) return move.on.push_back(bit);
    }
  }

  // The set bit that wins a tournament, of random size, for the lowest worth.
  std::size_t unworthy_member(const Setting& now, Stream& random) {
    std::size_t winner = member(now, random);
    double lowest = swaps_.worth(winner);
    std::size_t rivals = any_magnitude(std::min(rivals_a_member * members_.size(), max_rivals), random);
    Stream tournament = random;  // a local copy stays in a register
    while (--rivals > 0) {
      const std::size_t rival = members_[tournament.below(members_.size())];
      // The list is seldom out of date, while the comparison is a coin toss and must not become a branch.
      if (!now.leader[rival]) continue;
      const double worth = swaps_.worth(rival);
      winner += (rival - winner) * static_cast<std::size_t>(worth < lowest);
      lowest = std::min(lowest, worth);
    }
    random = tournament;
    return winner;
  }

  // A random free bit that is set in the leader.
  std::size_t member(const Setting& now, Stream& random) {
    if (outdated * changes_ >= members_.size()) {
      now.leader.differences(now.domain.required(), members_);
      if (!grouped_.empty()) std::erase_if(members_, [&](std::size_t bit) { return !now.domain.is_free(bit); });
      changes_ = 0;
    }
    for (;;) {
      const std::size_t bit = members_[random.below(members_.size())];
      if (now.leader[bit]) return bit;
    }
  }

  std::vector<std::size_t> grouped_;
  // Under a constraint, a bit that ruins the score when added may still be a good swap; so each has its own memory.
  BitMemory flips_;
  BitMemory swaps_;
  Sweep flip_sweep_;
  Sweep swap_sweep_;
  Sweep choice_sweep_;
  std::array<TypicalLoss, Move::choice + 1> losses_;  // by kind
  std::vector<std::size_t> members_;
  std::size_t changes_ = 0;
};

}  // namespace bitflock::detail
