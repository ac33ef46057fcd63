// The flock: particles that each try one move from their common leader. The best accepted move leads next, and one
// particle then merges the other accepted moves into it.
//
// A climb accepts no loss. A spell of annealing accepts one with probability exp(-loss / temperature), and ends in a
// climb.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/engine.hpp"
#include "bitflock/core/result.hpp"
#include "bitflock/swarm/geometric/mechanisms.hpp"
#include "bitflock/swarm/geometric/move.hpp"
#include "bitflock/swarm/geometric/neighbourhood.hpp"
#include "bitflock/swarm/geometric/steering.hpp"

namespace bitflock::detail {

class Flock {
 public:
  Flock(const Domain& domain, Stream stream, Mechanisms use)
      : use_(use), random_(stream), neighbourhood_(domain, random_) {}

  [[nodiscard]] const ScoredMask& leader() const { return leader_; }
  // The best leader since the last call of follow().
  [[nodiscard]] const ScoredMask& best() const { return best_; }
  [[nodiscard]] bool is_annealing() const { return cooling_.active(); }

  [[nodiscard]] double spell_evaluations() const { return cooling_.spent(); }

  void follow(const ScoredMask& leader) {
    best_ = leader_ = leader;
    neighbourhood_.leader_changed(leader.mask.size());
    accepted_.clear();
  }

  // Starts a spell of about this many evaluations a bit.
  void anneal(double length, const Domain& domain, double budget) {
    const auto bits = static_cast<double>(domain.free_count() + neighbourhood_.grouped_count());
    const double heat = is_full(domain) && has_free_moves(domain) ? swapping_heat : flipping_heat;
    cooling_.begin(use_.annealing ? heat : 0, length * bits, bits, budget);
  }

  // Whether a climb has ended.
  [[nodiscard]] bool is_stuck(const Domain& domain) const {
    if (is_annealing() || patience_.choices_in_vain() < 2 * neighbourhood_.grouped_count()) return false;
    if (!has_free_moves(domain)) return true;
    if (is_full(domain)) {
      // Among many bits the gains come ever more seldom, long before they end.
      const std::size_t usual_wait = std::min(patience_.fruitful_moves() / 2, domain.free_count());
      return patience_.moves_in_vain() >= std::max(swaps_in_vain_a_bit * domain.capacity(), usual_wait);
    }
    // The thorough pass must be complete, though it may have begun an iteration late.
    return swept_in_vain() >=
           2 * domain.free_count() + moves_.size() * (stride_.bits() + Neighbourhood::max_flip_waits);
  }

  // Takes the share of the last batch that was new to the cache, and the evaluations that the run has left.
  void steer(double novel_share, double budget, const Domain& domain) {
    stride_.limit(static_cast<double>(domain.free_count()), budget);
    escape_.record(novel_share, domain.capacity() + domain.groups().size());
    if (!is_annealing()) return;
    // A fixed order would cross a plateau by the same few paths.
    since_reorder_ += moves_.size();
    if (since_reorder_ > domain.free_count() + neighbourhood_.grouped_count()) {
      neighbourhood_.reorder(random_);
      since_reorder_ = 0;
    }
    cooling_.spend(std::max(novel_share, min_cost) * static_cast<double>(moves_.size()), budget);
    if (!is_annealing()) patience_.restart(neighbourhood_.swept());
  }

  void ask(std::span<Mask> positions, std::span<double> thresholds, const Domain& domain) {
    std::swap(moves_, last_moves_);
    moves_.resize(positions.size());
    const bool thorough = is_thorough(domain);
    const Neighbourhood::Setting now{.domain = domain,
                                     .leader = leader_.mask,
                                     .temperature = cooling_.temperature() * neighbourhood_.scale(),
                                     .swap_share = use_.swaps ? swap_share_.value() : 0,
                                     .stride = use_.leaps && !thorough ? stride_.bits() : 1,
                                     .flips_wait = use_.waiting && !thorough,
                                     .swaps_wait = use_.waiting};
    for (std::size_t i = 0; i < positions.size(); ++i) {
      Move& move = moves_[i];
      move.tolerance = now.temperature > 0 ? -now.temperature * std::log(1 - random_.uniform()) : 0;
      positions[i] = leader_.mask;
      if (i != 0 || !use_.merges || !merge(move, positions[i], domain)) probe(move, positions[i], now);
      thresholds[i] = threshold(move);
    }
  }

  // May take the new leader's mask from `positions`.
  void tell(std::span<Mask> positions, std::span<const double> thresholds, std::span<const Score> scores,
            const Domain& domain) {
    swap_share_.fade(moves_.size(), domain.free_count());
    accepted_.clear();
    // A merge leads unless another move sets a record: while annealing it is often a loss, and would never go first.
    const auto rank = [&](std::size_t i) {
      return moves_[i].kind == Move::merge ? std::max(scores[i].value, best_.score) : scores[i].value;
    };
    const auto better = [&](std::size_t a, std::size_t b) { return rank(a) > rank(b); };
    for (std::size_t i = 0; i < moves_.size(); ++i) {
      patience_.record_move(moves_[i].kind == Move::choice);
      if (judge(moves_[i], scores[i].value, thresholds[i], domain)) {
        accepted_.insert(std::upper_bound(accepted_.begin(), accepted_.end(), i, better), i);
      }
      if (scores[i].value > leader_.score) patience_.record_gain(neighbourhood_.swept(), domain.free_count());
    }
    if (accepted_.empty()) return;
    const std::size_t winner = accepted_.front();
    accepted_.erase(accepted_.begin());
    std::swap(leader_.mask, positions[winner]);
    leader_.score = scores[winner].value;
    neighbourhood_.leader_changed(moves_[winner].on.size() + moves_[winner].off.size());
    if (leader_.score >= best_.score) best_ = leader_;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(random_, neighbourhood_, swap_share_, stride_, patience_, cooling_, escape_, leader_, best_, moves_,
            accepted_, since_reorder_);
  }

 private:
  // The first temperature of a spell, in typical losses: a typical flip is then accepted one time in five. At the cap
  // only swaps are left, and most lose far more than the good ones.
  static constexpr double flipping_heat = 0.65;
  static constexpr double swapping_heat = 0.12;
  static constexpr std::size_t swaps_in_vain_a_bit = 20;  // swaps are too many to try them all
  static constexpr double min_cost = 0.25;                // of a move, so that a spell ends even if the cache knows all
  static constexpr double known_losses = 4;               // typical ones; a larger loss only means the longest wait
  static constexpr double usual_mutations = 0.1;          // these alone drop bits and switch choices
  static constexpr double rounding = 1e-6;                // of a sum of gains

  [[nodiscard]] bool is_full(const Domain& domain) const { return leader_.mask.count() == domain.max_size(); }
  [[nodiscard]] std::size_t swept_in_vain() const { return patience_.swept_in_vain(neighbourhood_.swept()); }

  // After one pass over the bits without gain, a second tries every flip, and sheds bits that make no difference.
  [[nodiscard]] bool is_thorough(const Domain& domain) const {
    return !is_annealing() && swept_in_vain() >= domain.free_count();
  }

  // Joins the moves that were accepted but did not lead, best first, as far as they still apply. The losses among them
  // have been accepted already.
  bool merge(Move& move, Mask& position, const Domain& domain) {
    bool joined = false;
    double gain = 0;
    for (const std::size_t index : accepted_) {
      if (!last_moves_[index].apply(position, domain)) continue;
      joined = true;
      gain += last_moves_[index].gain;
    }
    if (!joined) return false;
    if (gain < 0) move.tolerance -= (1 + rounding) * gain;
    describe(move, Move::merge, position);
    return true;
  }

  void probe(Move& move, Mask& position, const Neighbourhood::Setting& now) {
    neighbourhood_.propose(move, now, random_);
    move.apply(position, now.domain);
    const std::size_t mutations = use_.escapes ? escape_.mutations(random_) : 0;
    for (std::size_t done = 0; done < mutations; ++done) mutate(position, now.domain);
    if (mutations > 0) describe(move, Move::escape, position);
  }

  // The masks that the prior favours are the first that the cache knows, so a mask at its cap swaps in any bit alike.
  void mutate(Mask& position, const Domain& domain) {
    if (!domain.has_prior() || position.count() < domain.max_size() || !has_free_moves(domain) ||
        random_.chance(usual_mutations)) {
      return domain.mutate(position, random_);
    }
    const std::size_t entering = domain.free_bit(random_.below(domain.free_count()));
    if (!position[entering]) position.reset(domain.pick_one(position, random_));
    position.set(entering);
  }

  void describe(Move& move, Move::Kind kind, const Mask& position) {
    move.clear(kind);
    position.differences(leader_.mask, differences_);
    for (const std::size_t bit : differences_) move.flip(bit, leader_.mask);
  }

  // The score below which a move teaches nothing more.
  [[nodiscard]] double threshold(const Move& move) const {
    const double acceptable = leader_.score - move.tolerance;
    if (!move.is_small()) return acceptable;
    const double typical = neighbourhood_.typical_loss(move.kind);
    return typical > 0 ? std::min(acceptable, leader_.score - known_losses * typical) : worst_score;
  }

  // Learns from a move, and says whether it is accepted. A score below the threshold counts as the threshold, exact or
  // not, so that a fitness that stops early changes nothing.
  bool judge(Move& move, double score, double threshold, const Domain& domain) {
    const double acceptable = leader_.score - move.tolerance;
    const double known = std::max(score, threshold);
    move.gain = known == leader_.score ? 0 : known - leader_.score;
    const bool flips = move.kind == Move::add || move.kind == Move::drop || move.kind == Move::leap;
    if (flips || move.kind == Move::swap) swap_share_.record(!flips, score >= acceptable && score != leader_.score);
    if (flips) stride_.record(score, leader_.score);
    if (move.is_small() && std::isfinite(move.gain) && (score >= acceptable || threshold < acceptable)) {
      neighbourhood_.learn(move);
    }
    const bool idle_bits = score == leader_.score && !move.on.empty() && move.kind != Move::choice;
    return score >= acceptable && !(idle_bits && is_thorough(domain));
  }

  Mechanisms use_;
  Stream random_;
  Neighbourhood neighbourhood_;
  SwapShare swap_share_;
  Stride stride_;
  Patience patience_;
  Cooling cooling_;
  Escape escape_;

  ScoredMask leader_;
  ScoredMask best_;
  std::vector<Move> moves_;
  std::vector<Move> last_moves_;
  std::vector<std::size_t> accepted_;  // the particles whose moves wait to be merged, best first
  std::size_t since_reorder_ = 0;
  std::vector<std::size_t> differences_;
};

}  // namespace bitflock::detail
