// One particle's search for a clan: a set of linked bits that gain when they flip together.
//
// The clan grows from a seed. Of the bits linked to its members, the one whose flip scores best joins next, even at a
// loss, as in a variable-depth search. The result is the clan as it was at its best. Links are surveyed as
// they are needed.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/result.hpp"
#include "bitflock/swarm/geometric/linkage.hpp"
#include "bitflock/swarm/geometric/move.hpp"
#include "bitflock/swarm/geometric/survey.hpp"

namespace bitflock::detail {

class ClanSearch {
 public:
  struct Shared {
    const Domain& domain;
    Linkage& linkage;
    Stream& random;
    bool use_signs;
  };

  [[nodiscard]] bool active() const { return !candidates_.empty() || survey_.active(); }

  [[nodiscard]] bool holds(std::size_t bit) const {
    return active() && (is_member(bit) || std::ranges::find(candidates_, bit, &Candidate::bit) != candidates_.end());
  }

  // For a search that is not active. The size limits must let the seed flip.
  void begin(std::size_t seed, const ScoredMask& base, const Shared& shared) {
    base_ = base.mask;
    position_ = base;
    base_score_ = best_score_ = lowest_ = base.score;
    members_.clear();
    candidates_.push_back({seed});
    best_size_ = setbacks_ = next_ = surveying_cost_ = 0;
    closed_ = ended_ = false;
    for (patience_ = min_patience; shared.random.chance(more_patience);) patience_ *= 2;
    // The greedy order from a known seed has been tried, so the first members are now taken as they come.
    const Linkage::Node& node = shared.linkage[seed];
    random_members_ = node.surveyed ? shared.random.below(max_random_members + 1) : 0;
    if (shared.random.below(1 + node.misses) == 0) survey({seed}, shared);
  }

  void ask(Mask& position) {
    if (survey_.active()) return survey_.ask(position);
    position = position_.mask;
    position.flip(candidates_[next_].bit);
  }

  void tell(double score, const Shared& shared) {
    if (survey_.active()) {
      survey_.tell(score, shared.linkage, shared.use_signs);
      if (survey_.active()) return;
      surveying_cost_ += survey_.fruitful_evaluations();
      if (!members_.empty() && !ended_) invite_links(shared);
      return;
    }
    if (!std::isfinite(score - position_.score)) return end(shared);
    candidates_[next_] = {candidates_[next_].bit, score - position_.score, score, true};
    if (members_.size() > random_members_ && score < best_score_) choose_next();
    if (candidates_[next_].current) admit_next(shared);
  }

  // Once the search has ended: the flips of the best clan that lost nothing, if there was one.
  [[nodiscard]] Move result() const {
    Move move;
    for (const std::size_t bit : std::span{members_}.first(best_size_)) move.flip(bit, base_);
    return move;
  }

  // How much a gain speaks for clans, from 0 to 1: the share of members among them and their candidates. Where each bit
  // has many links, annealing is the better way. So it is if each survey of the seed finds more, as under a shared
  // constraint.
  [[nodiscard]] double merit(const Linkage& linkage) const {
    if (!has_large_gain() || linkage[members_[0]].misses == 0) return 0;
    return static_cast<double>(best_size_) / static_cast<double>(best_size_ + candidates_at_best_);
  }

  // If the clan has turned out to be a whole part of the problem, with no link to the rest: the evaluations that went
  // into finding its links. A pair does not count, since a sparse graph has many.
  [[nodiscard]] std::size_t cost_of_whole_part() const { return closed_ && members_.size() > 2 ? surveying_cost_ : 0; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(survey_, base_, position_, members_, candidates_, next_, base_score_, best_score_, best_size_,
            candidates_at_best_, lowest_, setbacks_, patience_, random_members_, closed_, ended_, surveying_cost_);
  }

 private:
  // A search ends after so many new lows in a row. The number doubles with a chance of under a half, so every depth is
  // tried and the mean stays small.
  static constexpr std::size_t min_patience = 4;
  static constexpr double more_patience = 0.4;
  static constexpr std::size_t max_random_members = 4;  // enough to leave the basin of a coded number

  static constexpr std::size_t max_links = 32;  // a bit with more belongs to no small clan
  static constexpr double untried = std::numeric_limits<double>::infinity();

  struct Candidate {
    std::size_t bit = 0;
    double gain = untried;  // when it was last tried, unless a linked bit has joined since
    double score = 0;
    bool current = false;  // whether it was tried since the last member joined

    template <class Archive>
    void serialize(Archive& archive) {
      archive(bit, gain, score, current);
    }
  };

  [[nodiscard]] bool is_member(std::size_t bit) const { return position_.mask[bit] != base_[bit]; }

  // The flock can find gains of one or two bits.
  [[nodiscard]] bool has_large_gain() const { return best_score_ > base_score_ && best_size_ > 2; }

  // merit() needs to know whether the seed's links are all found.
  void end(const Shared& shared) {
    candidates_.clear();
    ended_ = true;
    if (has_large_gain() && shared.linkage[members_[0]].misses == 0) survey({members_[0]}, shared);
  }

  void choose_next() {
    next_ = static_cast<std::size_t>(std::ranges::max_element(candidates_, {}, &Candidate::gain) - candidates_.begin());
  }

  void survey(std::vector<std::size_t> subject, const Shared& shared) {
    if (shared.linkage[subject.back()].links.size() >= max_links) return;
    survey_.begin(std::move(subject), base_, shared.linkage, shared.domain, shared.random);
  }

  void admit_next(const Shared& shared) {
    const Candidate joining = candidates_[next_];
    if (best_score_ > base_score_ && joining.score < best_score_) return end(shared);
    members_.push_back(joining.bit);
    position_.mask.flip(joining.bit);
    position_.score = joining.score;
    if (joining.score >= best_score_) {
      best_score_ = joining.score;
      best_size_ = members_.size();
      candidates_at_best_ = candidates_.size() - 1;
      setbacks_ = 0;
    }
    if (setbacks_ >= patience_) return end(shared);
    if (joining.score < lowest_) ++setbacks_;
    lowest_ = std::min(lowest_, joining.score);

    if (!shared.linkage[joining.bit].surveyed && can_flip(shared.domain, base_, joining.bit)) {
      survey({joining.bit}, shared);
    }
    if (!survey_.active()) invite_links(shared);
  }

  // Makes candidates of the newest member's links. If there is none, the clan is surveyed as a whole: its effect may
  // depend on bits that no single member's does.
  void invite_links(const Shared& shared) {
    for (Candidate& candidate : candidates_) candidate.current = false;
    for (const std::size_t bit : shared.linkage[members_.back()].links) {
      const auto known = std::ranges::find(candidates_, bit, &Candidate::bit);
      if (known != candidates_.end()) {
        known->gain = untried;
      } else {
        candidates_.push_back({bit});
      }
    }
    std::erase_if(candidates_, [&](const Candidate& candidate) {
      return is_member(candidate.bit) || !can_flip(shared.domain, position_.mask, candidate.bit);
    });
    if (!candidates_.empty()) {
      closed_ = false;
      shared.random.shuffle(candidates_);
      choose_next();
    } else if (!closed_ && members_.size() > 1 && best_score_ == base_score_) {
      closed_ = true;
      survey(members_, shared);
    } else {
      end(shared);
    }
  }

  Survey survey_;
  Mask base_;
  ScoredMask position_;  // the base with all members flipped
  std::vector<std::size_t> members_;
  std::vector<Candidate> candidates_;
  std::size_t next_ = 0;  // the candidate being tried
  double base_score_ = 0;
  double best_score_ = 0;
  std::size_t best_size_ = 0;
  std::size_t candidates_at_best_ = 0;
  double lowest_ = 0;
  std::size_t setbacks_ = 0;
  std::size_t patience_ = 0;
  std::size_t random_members_ = 0;
  bool closed_ = false;  // whether the candidates have run out
  bool ended_ = false;
  std::size_t surveying_cost_ = 0;
};

}  // namespace bitflock::detail
