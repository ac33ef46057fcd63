// GeometricPso's small moves around its leader: flips of one bit, and swaps of a set bit for a clear one.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bitflock/core/mask.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/core/space.hpp"
#include "bitflock/swarm/bit_memory.hpp"

namespace bitflock::detail {

// From 1 to `limit`, with each power of two about as likely as another.
BITFLOCK_NOINLINE inline std::size_t any_magnitude(std::size_t limit, Stream& random) {
  const std::size_t least = std::size_t{1} << random.below(static_cast<std::size_t>(std::bit_width(limit)));
  return least + random.below(std::min(least, limit - least + 1));
}

// A particle's way from the leader to its position.
struct Move {
  enum Kind : std::uint8_t { add, drop, swap, leap, blend, merge, other };

  Kind kind = other;
  std::vector<std::size_t> on{};
  std::vector<std::size_t> off{};
  double tolerance = 0;  // the loss at which it is still accepted
  double gain = 0;

  [[nodiscard]] bool is_small() const { return kind <= swap; }

  void clear(Kind new_kind) {
    kind = new_kind;
    on.clear();
    off.clear();
  }

  // Notes a bit that is set in the leader, or clear there.
  BITFLOCK_NOINLINE void note(std::size_t bit, bool set) { (set ? off : on).push_back(bit); }

  // Changes nothing, and gives false, if the mask no longer suits the move.
  bool apply(Mask& mask, const Domain& domain) const {
    for (const std::size_t bit : on) {
      if (mask[bit]) return false;
    }
    for (const std::size_t bit : off) {
      if (!mask[bit]) return false;
    }
    const std::size_t size = mask.count() + on.size() - off.size();
    if (size < domain.min_size() || size > domain.max_size()) return false;
    for (const std::size_t bit : off) mask.flip(bit);
    for (const std::size_t bit : on) mask.flip(bit);
    return true;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, on, off, tolerance, gain);
  }
};

class Neighbourhood {
 public:
  explicit Neighbourhood(const Domain& domain) : flips_(domain), swaps_(domain) {}

  void reorder(const Domain& domain, Stream random) {
    flip_sweep_.reorder(domain, random);
    swap_sweep_.reorder(domain, random);
  }

  struct Setting {
    const Domain& domain;
    const Mask& leader;
    double temperature;
    double swap_share;
    std::size_t stride;  // the bits that one flip changes
    bool thorough;       // no flip sits out
  };

  // Fills an empty move. The domain must hold more masks than the leader.
  void propose(Move& move, const Setting& now, Stream& random) {
    const Domain& domain = now.domain;
    const std::size_t size = now.leader.count();
    const bool can_swap = domain.has_free_one(now.leader) && domain.has_free_zero(now.leader);
    const bool can_drop = size > domain.min_size();
    const bool can_add = size < domain.max_size();
    if (can_swap && random.chance(now.swap_share)) return propose_swap(move, now, random);
    // A sweep would seldom meet the set bits of a sparse leader.
    if (can_drop && (!can_add || 10 * size < domain.free_count()) && random.chance(0.1)) {
      move.kind = Move::drop;
      return move.note(member(now, random), true);
    }
    if (can_swap && !can_add) return propose_swap(move, now, random);
    if (now.stride > 1) return propose_leap(move, now);
    propose_flip(move, now, random);
    if (move.kind != Move::drop || can_drop) return;
    move.note(domain.pick_zero(now.leader, random), false);
    move.kind = Move::swap;
  }

  // Takes a small move whose gain is finite.
  void learn(const Move& move) {
    if (move.gain < 0) losses_[move.kind].add(-move.gain);
    if (move.kind == Move::swap) return swaps_.learn_swap(move.on[0], move.off[0], move.gain);
    BitMemory::Entry& entry = flips_[move.kind == Move::add ? move.on[0] : move.off[0]];
    entry.worth = move.kind == Move::add ? move.gain : -move.gain;
    entry.trials = 1;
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

  template <class Archive>
  void serialize(Archive& archive) {
    archive(flips_, swaps_, flip_sweep_, swap_sweep_, losses_[0], losses_[1], losses_[2], members_, changes_);
  }

 private:
  static constexpr double prior_share = 0.75;  // of the moves; the sweeps make sure of the other bits

  // Losses well within the temperature's reach cause no wait.
  [[nodiscard]] double unit(Move::Kind kind, const Setting& now) const {
    return std::max(3 * now.temperature, (kind == Move::swap ? 0.05 : 0.5) * typical_loss(kind));
  }

  // The next bit to consider for one move: at first by the prior, if there is one.
  static std::size_t candidate(Sweep& sweep, int& prior_draws, const Setting& now, Stream& random) {
    return prior_draws-- > 0 ? now.domain.pick_zero(now.leader, random) : sweep.next(now.domain);
  }

  static int prior_draws(const Setting& now, Stream& random) {
    return now.domain.has_prior() && now.domain.has_free_zero(now.leader) && random.chance(prior_share) ? 4 : 0;
  }

  void propose_flip(Move& move, const Setting& now, Stream& random) {
    for (int draws = prior_draws(now, random);;) {
      const std::size_t bit = candidate(flip_sweep_, draws, now, random);
      const bool set = now.leader[bit];
      move.kind = set ? Move::drop : Move::add;
      BitMemory::Entry& entry = flips_[bit];
      if (now.thorough || entry.takes_turn(set ? entry.worth : -entry.worth, unit(move.kind, now), 4)) {
        return move.note(bit, set);
      }
    }
  }

  // Flips the sweep's next bits together, as far as the size limits allow.
  void propose_leap(Move& move, const Setting& now) {
    move.kind = Move::leap;
    for (std::size_t done = 0; done < now.stride; ++done) {
      const std::size_t bit = flip_sweep_.next(now.domain);
      const std::size_t size = now.leader.count() + move.on.size() - move.off.size();
      const bool set = now.leader[bit];
      if (size != (set ? now.domain.min_size() : now.domain.max_size())) move.note(bit, set);
    }
  }

  // The bit that leaves wins a tournament for the lowest worth.
  void propose_swap(Move& move, const Setting& now, Stream& random) {
    std::size_t leaving = member(now, random);
    double lowest = swaps_.worth(leaving);
    std::size_t rivals = any_magnitude(std::min<std::size_t>(3 * members_.size(), 63), random);
    Stream tournament = random;  // a local copy stays in a register
    while (--rivals > 0) {
      const std::size_t rival = members_[tournament.below(members_.size())];
      // The list is seldom out of date, while the comparison is a coin toss and must not become a branch.
      if (!now.leader[rival]) continue;
      const double worth = swaps_.worth(rival);
      leaving += (rival - leaving) * static_cast<std::size_t>(worth < lowest);
      lowest = std::min(lowest, worth);
    }
    random = tournament;
    move.kind = Move::swap;
    move.note(leaving, true);
    // Among very few clear bits, a sweep would spend its time on the set ones.
    if (64 * (now.domain.allowed().count() - now.leader.count()) < now.domain.free_count()) {
      return move.note(now.domain.pick_zero(now.leader, random), false);
    }
    const double step = unit(Move::swap, now);
    for (int draws = prior_draws(now, random);;) {
      const std::size_t bit = candidate(swap_sweep_, draws, now, random);
      if (now.leader[bit]) continue;
      BitMemory::Entry& entry = swaps_[bit];
      if (entry.takes_turn(lowest - entry.worth, step, 16)) return move.note(bit, false);
    }
  }

  // A random free bit of the leader. The list is renewed once a small part of it may be out of date.
  BITFLOCK_NOINLINE std::size_t member(const Setting& now, Stream& random) {
    if (64 * changes_ >= members_.size()) {
      now.leader.differences(now.domain.required(), members_);
      changes_ = 0;
    }
    for (;;) {
      const std::size_t bit = members_[random.below(members_.size())];
      if (now.leader[bit]) return bit;
    }
  }

  // Under a constraint, a bit that ruins the score when added may still be a good swap; so each has its own memory.
  BitMemory flips_;
  BitMemory swaps_;
  Sweep flip_sweep_;
  Sweep swap_sweep_;
  std::array<TypicalLoss, 3> losses_;  // by kind
  std::vector<std::size_t> members_;
  std::size_t changes_ = 0;
};

}  // namespace bitflock::detail
