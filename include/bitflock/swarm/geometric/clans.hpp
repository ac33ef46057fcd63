// The clans: particles that search sets of linked bits side by side, around the swarm's best mask, and unite what they
// find in it. They pay for their evaluations from a credit that their gains refill, so they take over the swarm where
// the problem has parts, and cost little where it has none.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/engine.hpp"
#include "bitflock/core/result.hpp"
#include "bitflock/swarm/geometric/clan_search.hpp"
#include "bitflock/swarm/geometric/linkage.hpp"
#include "bitflock/swarm/geometric/mechanisms.hpp"
#include "bitflock/swarm/geometric/move.hpp"
#include "bitflock/swarm/geometric/sampling.hpp"

namespace bitflock::detail {

class Clans {
 public:
  Clans(const Domain& domain, Stream stream, Mechanisms use)
      : use_(use), random_(stream), seeds_(domain.free_count(), random_) {}

  // A survey flips a large share of the bits, for which tight size limits leave no room.
  static bool fit_in(const Domain& domain) {
    return domain.free_count() > 1 && min_room * (domain.max_size() - domain.min_size()) >= domain.free_count();
  }

  // The mask that the clans work on.
  [[nodiscard]] const ScoredMask& home() const { return home_; }

  // Takes a mask that was found elsewhere. The better of it and home becomes home, and is offered each linked set of
  // bits in which the other differs. This is partition crossover.
  void unite(ScoredMask other, const Domain& domain) {
    const bool first = home_.mask.size() == 0;
    if (first || other.score > home_.score) std::swap(home_, other);
    if (first) return linkage_.prepare(domain.bits());
    if (!use_.unions) return;
    std::vector<std::size_t> differences;
    home_.mask.differences(other.mask, differences);
    for (const std::vector<std::size_t>& bits : linkage_.components(differences)) {
      if (bits.size() == 1) continue;  // the flock has tried single flips
      Offer& offer = offers_.emplace_back();
      for (const std::size_t bit : bits) offer.move.flip(bit, home_.mask);
    }
  }

  // Until home has been annealed, clans gain easily on any problem, and that proves nothing.
  void begin_trial(double budget) {
    on_trial_ = true;
    credit_ += std::clamp(trial_share * budget, min_trial, max_trial);
  }

  // Takes the length of a spell of annealing that found nothing better than home.
  void grant(double evaluations) { credit_ += grant_share * evaluations; }

  // Fills the last places of a batch, and gives their number. `novel_share` of the last batch was paid for.
  std::size_t ask(std::span<Mask> positions, std::span<double> thresholds, double novel_share, const Domain& domain) {
    if (home_.mask.size() == 0) return 0;
    // The flock keeps one particle, or every other turn if it is the only one.
    const std::size_t room = positions.size() > 1 ? positions.size() - 1 : asked() == 0 ? 1 : 0;
    std::size_t place = positions.size();
    offered_.clear();
    searching_ = 0;
    for (; !offers_.empty() && offered_.size() < std::min(room, max_offers); offers_.pop_back()) {
      positions[place - 1] = home_.mask;
      if (!offers_.back().move.apply(positions[place - 1], domain)) continue;
      thresholds[--place] = home_.score;
      offered_.push_back(std::move(offers_.back()));
    }
    if (searches_.empty()) searches_ = std::vector<ClanSearch>(std::min(room, max_searches));
    recruit(domain);
    for (std::size_t i = 0; i < searches_.size() && asked() < room && credit_ > -max_debt; ++i) {
      if (!searches_[i].active()) continue;
      searches_[i].ask(positions[--place]);
      thresholds[place] = worst_score;
      ++searching_;
    }
    const double income = income_share * static_cast<double>(positions.size());
    credit_ += (income - static_cast<double>(searching_)) * std::max(novel_share, min_cost);
    return asked();
  }

  void tell(std::span<const Mask> positions, std::span<const Score> scores, const Domain& domain) {
    std::size_t place = positions.size();
    const double before = home_.score;
    bool moved = false;
    for (Offer& offer : offered_) {
      const double score = scores[--place].value;
      if (score < before) continue;
      if (moved) {
        if (score > before) offers_.push_back(std::move(offer));  // to be tried on the new home
        continue;
      }
      moved = true;
      home_ = {positions[place], score};
      if (on_trial_ && score > before) credit_ += reward * offer.merit;
    }
    for (ClanSearch& search : searches_) {
      if (!search.active() || place == positions.size() - asked()) continue;
      search.tell(scores[--place].value, {domain, linkage_, random_, use_.signs});
      if (search.active()) continue;
      --busy_;
      credit_ += refund * static_cast<double>(search.cost_of_whole_part());
      Move found = search.result();
      if (!found.on.empty() || !found.off.empty()) offers_.push_back({std::move(found), search.merit(linkage_)});
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(random_, seeds_, linkage_, home_, searches_, busy_, searching_, offers_, offered_, credit_, on_trial_);
  }

 private:
  // The credit is in evaluations.
  static constexpr double income_share = 0.03;  // of all: what a problem without parts loses to the clans
  static constexpr double search_cost = 100;    // about that of one search with its surveys
  static constexpr double max_debt = 3000;      // searches that overrun by more wait for income
  static constexpr double min_trial = 500;      // enough for five searches
  static constexpr double trial_share = 0.02;   // of the budget, if that is more
  static constexpr double max_trial = 20000;    // a budget may be unlimited
  static constexpr double grant_share = 0.5;    // so while neither gains, the clans have a third of the evaluations
  // For a gain, times its merit. Where annealing is the better way, gains of merit come less often than this.
  static constexpr double reward = 2500;
  // Times the cost of surveying a whole part. It pays for the next part, and for searches in this one.
  static constexpr double refund = 3;
  static constexpr double min_cost = 0.1;  // of a mask that the cache knows, so that time is shared out too

  static constexpr std::size_t min_room = 4;        // sizes must range over a quarter of the bits
  static constexpr std::size_t max_searches = 256;  // each new one is checked against all the others
  static constexpr std::size_t max_offers = 4;      // in one batch, since only one can be taken
  static constexpr std::size_t seed_attempts = 8;   // if all fail, the clans hold most bits

  struct Offer {
    Move move{};
    double merit = 0;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(move, merit);
    }
  };

  [[nodiscard]] std::size_t asked() const { return offered_.size() + searching_; }

  // Starts as many searches as the credit can see through.
  void recruit(const Domain& domain) {
    for (ClanSearch& search : searches_) {
      if (credit_ <= search_cost * static_cast<double>(busy_)) return;
      if (search.active()) continue;
      const std::optional<std::size_t> seed = next_seed(domain);
      if (!seed) return;
      search.begin(*seed, home_, {domain, linkage_, random_, use_.signs});
      ++busy_;
    }
  }

  // A bit that may flip, and that no other clan holds.
  std::optional<std::size_t> next_seed(const Domain& domain) {
    for (std::size_t attempt = 0; attempt < seed_attempts; ++attempt) {
      const std::size_t seed = domain.free_bit(seeds_.next());
      bool usable = can_flip(domain, home_.mask, seed);
      for (const ClanSearch& search : searches_) usable = usable && !search.holds(seed);
      if (usable) return seed;
    }
    return std::nullopt;
  }

  Mechanisms use_;
  Stream random_;
  Sweep seeds_;
  Linkage linkage_;
  ScoredMask home_;
  std::vector<ClanSearch> searches_;
  std::size_t busy_ = 0;        // how many of them are active
  std::size_t searching_ = 0;   // how many of those are in this batch
  std::vector<Offer> offers_;   // changes that wait to be tried on home
  std::vector<Offer> offered_;  // those in this batch
  double credit_ = 0;
  bool on_trial_ = false;
};

}  // namespace bitflock::detail
