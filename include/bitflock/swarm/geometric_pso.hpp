// The default engine: a geometric swarm with local search around its leader. In each iteration a particle either
//
//   blends   recombines the leader with its own personal best,
//   probes   flips one bit of the leader or swaps two, choosing bits by what earlier probes found them worth, or
//   merges   recombines the leader with all the other moves that succeeded in the last iteration.
//
// The best accepted move leads next. When no small move gains any more, the leader is annealed: for a spell it accepts
// a loss with probability exp(-loss / temperature), and the best mask of all then leads again.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/engine.hpp"
#include "bitflock/core/result.hpp"
#include "bitflock/core/vectors.hpp"
#include "bitflock/swarm/keep_best.hpp"
#include "bitflock/swarm/neighbourhood.hpp"
#include "bitflock/swarm/steering.hpp"

namespace bitflock {

struct GeometricPso {
  std::size_t particles = 0;  // the masks of one iteration; 0 means from 8 to 16, by the number of free bits

  class State;
  [[nodiscard]] State start(const Domain& domain, Stream stream, std::span<const Mask> starting_masks) const;
  [[nodiscard]] std::string settings() const { return std::string("GeometricPso") += to_bytes(particles); }
};

class GeometricPso::State {
  using Move = detail::Move;

 public:
  State(const GeometricPso& options, const Domain& domain, Stream stream, std::span<const Mask> starting_masks)
      : domain_(domain), stream_(stream), size_(swarm_size(options, domain)), neighbourhood_(domain) {
    positions_.resize(std::max(size_, starting_masks.size()));
    detail::renew(thresholds_, size_);
    detail::renew(moves_, size_);
    detail::renew(last_moves_, size_);
    for (std::size_t i = 0; i < starting_masks.size(); ++i) positions_[i] = starting_masks[i];
    // The first swarm has every density, so that the leader starts near the right one.
    for (std::size_t i = 0; starting_masks.size() + i < size_; ++i) {
      Stream random = stream_.fork(i, 0);
      const std::size_t ones = i % 4 == 0   ? domain.free_count() / 2
                               : i % 4 == 2 ? random.below(domain.capacity() + 1)
                                            : detail::any_magnitude(domain.capacity() + 1, random);
      positions_[starting_masks.size() + i] = domain.random_mask(domain.required().count() + ones, random);
    }
    neighbourhood_.reorder(domain, stream_.fork(size_, 0));
  }

  Batch ask(const Budget& budget) {
    if (personal_bests_.empty()) return {positions_};
    positions_.resize(size_);
    std::swap(moves_, last_moves_);
    const double left = std::min(static_cast<double>(budget.evaluations_left),
                                 static_cast<double>(budget.iterations_left) * static_cast<double>(size_));
    steer(static_cast<double>(budget.novel_masks), left);
    const detail::Neighbourhood::Setting now{domain_,
                                             leader_.mask,
                                             cooling_.temperature() * neighbourhood_.scale(),
                                             shares_.swaps(),
                                             is_thorough() ? 1 : stride_.bits(),
                                             is_thorough()};
    // Blends would pull an annealed leader straight back to the optimum that it is leaving.
    const double blend_share =
        cooling_.active() && !is_full() ? 0 : shares_.blends(domain_.min_size() < domain_.max_size());
    const bool can_move =
        domain_.max_size() > domain_.required().count() && domain_.min_size() < domain_.allowed().count();
    // A budget too small to try a bit twice gains little from knowing how badly it failed.
    const bool frugal = left < static_cast<double>(domain_.free_count());
    for (std::size_t i = 0; i < size_; ++i) {
      Stream random = stream_.fork(i, iteration_);
      Move& move = moves_[i];
      move.clear(Move::other);
      move.tolerance = now.temperature > 0 ? -now.temperature * std::log(1 - random.uniform()) : 0;
      positions_[i] = leader_.mask;
      if (can_move && !merge(i) && !retry(i) && !(random.chance(blend_share) && blend(i, random))) {
        probe(i, now, random);
      }
      thresholds_[i] = threshold(i, frugal && i % 4 != 0);
    }
    return {positions_, thresholds_};
  }

  void tell(std::span<const Score> scores) {
    ++iteration_;
    if (personal_bests_.empty()) return settle(scores);
    patience_.record_moves(size_);
    shares_.fade(1 - static_cast<double>(size_) / static_cast<double>(2 * domain_.free_count() + 32 * size_));
    accepted_.clear();
    for (std::size_t i = 0; i < size_; ++i) {
      if (judge(i, scores[i].value)) accepted_.push_back(i);
      if (scores[i].value > elite_.score) patience_.record_gain(neighbourhood_.swept(), domain_.free_count());
    }
    if (accepted_.empty()) return;
    // A merge leads unless another move sets a record: while annealing it is often a loss, and would never go first.
    const bool merged = moves_[accepted_[0]].kind == Move::merge;
    for (std::size_t next = 1; next < accepted_.size(); ++next) {
      const double score = scores[accepted_[next]].value;
      std::size_t place = merged && score <= elite_.score ? 1 : 0;
      while (place < next && scores[accepted_[place]].value >= score) ++place;
      for (; place < next; ++place) std::swap(accepted_[place], accepted_[next]);
    }
    const std::size_t winner = accepted_.front();
    std::copy(accepted_.data() + 1, accepted_.data() + accepted_.size(), accepted_.data());
    accepted_.pop_back();
    std::swap(leader_.mask, positions_[winner]);
    leader_.score = scores[winner].value;
    neighbourhood_.leader_changed(moves_[winner].on.size() + moves_[winner].off.size());

    if (leader_.score >= elite_.score) elite_ = leader_;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(neighbourhood_, shares_, stride_, cooling_, restlessness_, leader_, elite_, personal_bests_, moves_,
            accepted_, retries_, iteration_, patience_);
  }

 private:
  static std::size_t swarm_size(const GeometricPso& options, const Domain& domain) {
    const std::size_t usual = std::clamp<std::size_t>(domain.free_count() / 16, 4, 8) * 2;
    const std::size_t size = options.particles != 0 ? options.particles : usual;
    detail::require_option(size <= detail::max_population, "particles must be at most 1000000");
    return size;
  }

  void settle(std::span<const Score> scores) {
    personal_bests_.resize(scores.size());
    leader_.mask = positions_[0];
    for (std::size_t i = 0; i < scores.size(); ++i) {
      remember(i, scores[i].value);
      detail::keep_better(leader_.mask, leader_.score, positions_[i], scores[i]);
    }
    elite_ = leader_;
    detail::keep_best(personal_bests_, scores, size_);
  }

  void remember(std::size_t i, double score) {
    personal_bests_[i].mask = positions_[i];
    personal_bests_[i].score = score;
  }

  [[nodiscard]] bool swept_in_vain(std::size_t passes, std::size_t extra = 0) const {
    return patience_.swept_in_vain(neighbourhood_.swept()) >= passes * domain_.free_count() + extra;
  }

  // After one pass over the bits without gain, a second tries every flip, and sheds bits that make no difference.
  [[nodiscard]] bool is_thorough() const { return !cooling_.active() && swept_in_vain(1); }

  // At the cap only swaps are left, and they are too many to try them all. Elsewhere the thorough pass must be
  // complete, though it may have begun an iteration late.
  [[nodiscard]] bool is_stuck() const {
    return is_full() ? patience_.moves_in_vain() >= 20 * domain_.capacity()
                     : swept_in_vain(2, size_ * (stride_.bits() + 4));
  }

  [[nodiscard]] bool is_full() const { return leader_.mask.count() == domain_.max_size(); }

  void steer(double novel, double left) {
    const auto size = static_cast<double>(size_);
    stride_.limit(static_cast<double>(domain_.free_count()), left);
    restlessness_.record(novel / size, domain_.capacity());
    if (!cooling_.active()) {
      // Most swaps lose far more than the good ones, so their typical loss overstates the scale.
      if (is_stuck()) cooling_.begin(is_full() ? 0.12 : 0.55, domain_.free_count(), left);
      return;
    }
    // A fixed order would cross a plateau by the same few paths.
    if (iteration_ % (domain_.free_count() / size_ + 1) == 0)
      neighbourhood_.reorder(domain_, stream_.fork(size_, iteration_));
    cooling_.spend(std::max(novel, size / 4));
    if (cooling_.active()) return;
    ScoredMask& heir = personal_bests_[cooling_.spells() % size_];
    if (leader_.score > heir.score) heir = leader_;
    leader_ = elite_;
    neighbourhood_.leader_changed(domain_.free_count());
    accepted_.clear();
    patience_.restart(neighbourhood_.swept());
  }

  // Joins the moves that were accepted but did not lead, best first, as far as they still apply.
  bool merge(std::size_t i) {
    if (i != 0) return false;
    Move& move = moves_[i];
    double gain = 0;
    merged_.clear();
    for (const std::size_t index : accepted_) {
      const Move& part = last_moves_[index];
      if (!part.apply(positions_[i], domain_)) continue;
      merged_.push_back(index);
      gain += part.gain;
    }
    if (merged_.empty()) return false;
    move.tolerance += gain < 0 ? -1.000001 * gain : 0;
    describe(i, Move::merge);
    return true;
  }

  // The gains of a merge that failed are tried one by one.
  bool retry(std::size_t i) {
    bool applied = false;
    for (; !applied && !retries_.empty(); retries_.pop_back()) applied = retries_.back().apply(positions_[i], domain_);
    if (applied) describe(i, Move::other);
    return applied;
  }

  // Takes from two to half of the bits in which the personal best differs, and more if the size limits need them.
  bool blend(std::size_t i, Stream& random) {
    Mask& position = positions_[i];
    position.differences(personal_bests_[i].mask, differences_);
    if (differences_.size() < 2) return false;
    std::size_t wanted = 1 + detail::any_magnitude(differences_.size() / 2, random);
    for (; !differences_.empty(); differences_.pop_back()) {
      const bool over = position.count() > domain_.max_size();
      if (wanted == 0 && !over && position.count() >= domain_.min_size()) break;
      std::swap(differences_[random.below(differences_.size())], differences_.back());
      if (wanted > 0 || position[differences_.back()] == over) position.flip(differences_.back());
      wanted -= wanted > 0 ? 1 : 0;
    }
    domain_.repair(position, random);
    describe(i, Move::blend);
    return true;
  }

  void probe(std::size_t i, const detail::Neighbourhood::Setting& now, Stream& random) {
    neighbourhood_.propose(moves_[i], now, random);
    moves_[i].apply(positions_[i], domain_);
    const std::size_t mutations = restlessness_.draw(random);
    for (std::size_t done = 0; done < mutations; ++done) domain_.mutate(positions_[i], random);
    if (mutations > 0) describe(i, Move::other);
  }

  void describe(std::size_t i, Move::Kind kind) {
    Move& move = moves_[i];
    move.clear(kind);
    positions_[i].differences(leader_.mask, differences_);
    for (const std::size_t bit : differences_) move.note(bit, leader_.mask[bit]);
  }

  // A small move's loss is worth knowing up to a few times the typical one.
  double threshold(std::size_t i, bool frugal) {
    const Move& move = moves_[i];
    const double acceptable = leader_.score - move.tolerance;
    if (move.kind == Move::blend) return std::min(acceptable, personal_bests_[i].score);
    if (!move.is_small() || frugal) return acceptable;
    const double typical = neighbourhood_.typical_loss(move.kind);
    return typical > 0 ? std::min(acceptable, leader_.score - 4 * typical) : worst_score;
  }

  // Learns from a move, and says whether it is accepted. A score below the threshold counts as the threshold, exact or
  // not, so that a fitness that stops early changes nothing.
  bool judge(std::size_t i, double score) {
    Move& move = moves_[i];
    const double acceptable = leader_.score - move.tolerance;
    const double known = std::max(score, thresholds_[i]);
    move.gain = known == leader_.score ? 0 : known - leader_.score;
    if (move.is_small() || move.kind == Move::leap) {
      shares_.record(move.kind, score > leader_.score);
      if (move.kind != Move::swap) stride_.record(score, leader_.score);
      if (move.is_small() && std::isfinite(move.gain) && (score >= acceptable || thresholds_[i] < acceptable))
        neighbourhood_.learn(move);
    } else if (move.kind == Move::blend) {
      shares_.record(move.kind, score > elite_.score);
      if (score > personal_bests_[i].score) remember(i, score);
    } else if (move.kind == Move::merge && score < acceptable && merged_.size() > 1) {
      for (const std::size_t index : merged_) {
        if (last_moves_[index].gain > 0) retries_.push_back(last_moves_[index]);
      }
    }
    return score >= acceptable && !(score == leader_.score && !move.on.empty() && is_thorough());
  }

  Domain domain_;
  Stream stream_;
  std::size_t size_;
  detail::Neighbourhood neighbourhood_;
  detail::MoveShares shares_;
  detail::Stride stride_;
  detail::Patience patience_;
  detail::Cooling cooling_;
  detail::Restlessness restlessness_;

  ScoredMask leader_;
  ScoredMask elite_;  // the best leader so far
  std::vector<ScoredMask> personal_bests_;
  std::vector<Mask> positions_;
  std::vector<double> thresholds_;
  std::vector<Move> moves_;
  std::vector<Move> last_moves_;
  std::vector<std::size_t> accepted_;  // particles, best first
  std::vector<std::size_t> merged_;
  std::vector<Move> retries_;
  std::vector<std::size_t> differences_;

  std::size_t iteration_ = 0;
};

inline GeometricPso::State GeometricPso::start(const Domain& domain, Stream stream,
                                               std::span<const Mask> starting_masks) const {
  return {*this, domain, stream, starting_masks};
}

}  // namespace bitflock
