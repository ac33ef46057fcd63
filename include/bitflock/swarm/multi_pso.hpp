// Multi-population PSO, after Ng, Neoh, Htike and Wang (2017). Clans search disjoint sets of bits side by side. Their
// champions then meet some random newcomers in a united clan, which may use every bit.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/any_state.hpp"
#include "bitflock/core/archive.hpp"
#include "bitflock/core/engine.hpp"
#include "bitflock/core/result.hpp"
#include "bitflock/swarm/geometric_pso.hpp"

namespace bitflock {
namespace detail {

// Deals the free bits out at random, to as many clans as can each reach min_size.
inline std::vector<Mask> deal_bits(const Domain& domain, std::size_t clans, Stream stream) {
  const std::size_t needed = std::max<std::size_t>(domain.min_size() - domain.fixed_count(), 1);
  std::vector<Mask> masks(std::clamp<std::size_t>(domain.free_count() / needed, 1, clans), Mask(domain.bits()));
  std::vector<std::size_t> owners(domain.free_count());
  for (std::size_t rank = 0; rank < owners.size(); ++rank) owners[rank] = rank % masks.size();
  stream.shuffle(owners);
  for (std::size_t rank = 0; rank < owners.size(); ++rank) masks[owners[rank]].set(domain.free_bit(rank));
  return masks;
}

inline void check_clan_masks(const Domain& domain, std::span<const Mask> masks) {
  Mask taken(domain.bits());
  for (std::size_t clan = 0; clan < masks.size(); ++clan) {
    const auto reject = [&](const std::string& cause) {
      throw std::invalid_argument("masks[" + std::to_string(clan) + "] " + cause);
    };
    if (masks[clan].size() != domain.bits()) reject("is not of the space's size");
    const std::size_t before = taken.count();
    for (const std::size_t bit : masks[clan].ones()) {
      if (!domain.is_free(bit)) continue;
      if (taken[bit]) reject("shares bit " + std::to_string(bit) + " with an earlier clan");
      taken.set(bit);
    }
    if (taken.count() == before) reject("has no free bit");
    if (taken.count() - before + domain.fixed_count() < domain.min_size()) reject("has too few bits for min_size");
  }
}

}  // namespace detail

template <Engine Inner = GeometricPso>
struct MultiPso {
  std::size_t clans = 2;
  Inner engine{};
  // The caller's own clans, in place of a random partition into `clans`. Required bits and groups belong to all.
  std::vector<Mask> masks{};
  std::size_t newcomers = 8;
  double clan_share = 0.5;  // of each limit on iterations, evaluations and time; the united clan has the rest

  class State;
  [[nodiscard]] State start(const Domain& domain, Stream stream, std::span<const Mask> starting_masks) const {
    return {*this, domain, stream, starting_masks};
  }
  [[nodiscard]] std::string settings() const
    requires detail::Resumable<Inner>
  {
    return "MultiPso" + to_bytes(clans, engine.settings(), masks, newcomers, clan_share);
  }
};

template <Engine Inner>
class MultiPso<Inner>::State {
  static_assert(!detail::Phased<StateOf<Inner>>, "bitflock: a MultiPso cannot wrap another");

 public:
  // Each starting mask joins the clan that it fits, if any, and then stands in for a newcomer in the united clan.
  State(const MultiPso& options, const Domain& domain, Stream stream, std::span<const Mask> starting_masks)
      : options_(options),
        domain_(domain),
        stream_(stream),
        founders_(starting_masks.begin(), starting_masks.end()),
        only_climb_(options.masks.empty() && detail::Clans::fit_in(domain)) {
    using detail::require_option;
    require_option(options.clans > 0, "clans must be at least 1");
    require_option(options.newcomers <= detail::max_population, "newcomers must be at most 1000000");
    require_option(options.clan_share > 0 && options.clan_share < 1, "clan_share must be between 0 and 1");
    detail::check_clan_masks(domain, options.masks);
    if (options.masks.empty()) options_.masks = detail::deal_bits(domain, options.clans, stream.fork(0));
    for (const Mask& mask : options_.masks) {
      const Domain part = domain.within(mask);
      std::vector<Mask> members;
      for (const Mask& member : starting_masks) {
        if (part.contains(member)) members.push_back(member);
      }
      found(options.engine, part, members);
    }
  }

  // The clans' batches are joined into one.
  Batch ask(Budget budget) {
    batches_.assign(states_.size(), {});
    if (united_) return batches_[0] = states_[0].ask(budget);
    budget.novel_masks /= states_.size();
    if (budget.evaluations_left != unlimited) budget.evaluations_left /= states_.size();
    thresholds_.clear();
    for (std::size_t clan = 0; clan < states_.size(); ++clan) {
      if (is_done(states_[clan])) continue;
      const Batch& batch = batches_[clan] = states_[clan].ask(budget);
      masks_.resize(std::max(masks_.size(), thresholds_.size() + batch.masks.size()));
      for (std::size_t i = 0; i < batch.masks.size(); ++i) {
        masks_[thresholds_.size()] = batch.masks[i];
        thresholds_.push_back(batch.thresholds.empty() ? worst_score
                                                       : std::min(batch.thresholds[i], records_[clan].score));
      }
    }
    return {{masks_.data(), thresholds_.size()}, thresholds_};
  }

  void tell(std::span<const Score> scores) {
    for (std::size_t clan = 0; clan < states_.size(); ++clan) {
      const std::span<const Mask> asked = batches_[clan].masks;
      if (asked.empty()) continue;
      Clan& record = united_ ? records_.back() : records_[clan];
      for (std::size_t i = 0; i < asked.size(); ++i) {
        detail::keep_better(record.champion, record.score, asked[i], scores[i]);
      }
      record.history.push_back(record.score);
      states_[clan].tell(scores.first(asked.size()));
      scores = scores.subspan(asked.size());
    }
  }

  [[nodiscard]] bool finished() const {
    return std::ranges::all_of(states_, [this](const StateOf<Inner>& state) { return is_done(state); });
  }

  [[nodiscard]] double phase_end() const { return united_ ? 1 : options_.clan_share; }

  void next_phase() {
    const std::size_t starting_masks = founders_.size();
    for (const Clan& clan : records_) {
      if (clan.champion.size() != 0) founders_.push_back(clan.champion);
    }
    Inner inner = options_.engine;
    if constexpr (requires { inner.particles = std::size_t{}; }) {
      inner.particles = std::max<std::size_t>(founders_.size() - starting_masks + options_.newcomers, 1);
    }
    if constexpr (climbs) {
      Mask joined = join(std::span{founders_}.subspan(starting_masks));
      if (domain_.contains(joined)) founders_.push_back(std::move(joined));
    }
    states_.clear();
    found(inner, domain_, founders_);
    united_ = true;
  }

  void report(Result& result) const {
    result.clans.assign(records_.begin(), records_.end() - (united_ ? 1 : 0));
    if (united_) result.united = records_.back();
  }

  template <class Archive>
  void serialize(Archive& archive) {
    bool united = united_;
    std::vector<Clan> records = records_;
    archive(united, records);
    if (united && !united_) {
      records_.assign(records.begin(), records.end() - 1);
      next_phase();
    }
    records_ = std::move(records);
    for (StateOf<Inner>& state : states_) state.serialize(archive);
  }

 private:
  static constexpr bool climbs = requires(const StateOf<Inner>& state) { state.has_climbed(); };

  [[nodiscard]] bool is_done(const StateOf<Inner>& state) const {
    if constexpr (climbs) return only_climb_ && !united_ && state.has_climbed();
    return detail::is_finished(state);
  }

  // The free bits of all champions, with the first one's choices.
  [[nodiscard]] Mask join(std::span<const Mask> champions) const {
    Mask joined = champions.empty() ? Mask{} : champions[0];
    for (const Mask& champion : champions) {
      for (const std::size_t bit : champion.ones()) {
        if (domain_.is_free(bit)) joined.set(bit);
      }
    }
    return joined;
  }

  void found(const Inner& inner, const Domain& domain, std::span<const Mask> members) {
    records_.push_back({.mask = domain.allowed()});
    states_.push_back(inner.start(domain, stream_.fork(records_.size()), members));
  }

  MultiPso options_;
  Domain domain_;
  Stream stream_;
  std::vector<Mask> founders_;
  // Without a tight cap, the best mask needs bits of every clan, and a random partition cuts through its links. Such
  // clans stop at their first summit, and the united clan finds out which bits belong together.
  bool only_climb_;
  std::vector<StateOf<Inner>> states_;  // the clans', or the united clan's alone
  std::vector<Clan> records_;           // the clans', then the united clan's
  bool united_ = false;

  std::vector<Batch> batches_;
  std::vector<Mask> masks_;
  std::vector<double> thresholds_;
};

}  // namespace bitflock
