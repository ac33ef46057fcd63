// The accounts of a run: which of an engine's masks need the fitness, what has been spent, and what has been found.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "bitflock/core/engine.hpp"
#include "bitflock/core/goal.hpp"
#include "bitflock/core/open_batch.hpp"
#include "bitflock/core/options.hpp"
#include "bitflock/core/score_cache.hpp"

namespace bitflock::detail {

// Batches close in the order in which they opened, whenever their answers came. So timing never changes a run.
template <Goal G>
class Ledger {
 public:
  using Answer = typename G::Answer;
  using Open = OpenBatch<Answer>;

  Ledger(const Domain& domain, const RunOptions& options, Direction direction)
      : goal(domain, options, direction),
        domain_(domain),
        cache_size_(options.cache_size + options.known_scores.size()) {
    if constexpr (requires(Answer answer) { answer.value; }) {
      for (const auto& [mask, score] : options.known_scores) {
        const Answer answer = goal.accept(Answer{score}, worst_score);
        remember(mask.fingerprint(), answer);
        if (is_valid<G>(answer)) goal.record(mask, answer);
      }
    }
  }

  G goal;
  RunCounts counts;
  std::size_t stalled = 0;  // iterations since the last gain
  std::size_t idle = 0;     // iterations since the last evaluation

  // Turns a batch into requests, for its distinct masks that the cache cannot answer, as far as the budget goes.
  Open& open(const Batch& batch, std::size_t evaluations_left, bool of_engine = true) {
    if (!batch.thresholds.empty() && batch.thresholds.size() != batch.masks.size()) {
      throw std::logic_error("the engine's batch must have one threshold for each mask, or none");
    }
    if (open_count_ == batches_.size()) batches_.emplace_back();
    Open& opened = batches_[open_count_++];
    opened.clear();
    opened.first_id = next_id_;
    opened.proposed = batch.masks.size();
    opened.of_engine = of_engine;
    opened.spent_by_engine = batch.evaluations;
    const std::size_t room = evaluations_left - std::min(evaluations_left, batch.evaluations);
    if (cache_size_ > 0) cache_.prepare(batch.masks.size(), cache_size_);
    novel_masks_ = 0;
    for (std::size_t i = 0; i < batch.masks.size(); ++i) {
      if (!admit(opened, batch.masks[i], threshold_of(batch, i), room)) break;
    }
    next_id_ += opened.requests.size();
    under_way_ += opened.requests.size() + opened.spent_by_engine;
    return opened;
  }

  [[nodiscard]] const Domain& domain() const { return domain_; }
  // Oldest first.
  [[nodiscard]] std::span<Open> open_batches() { return {batches_.data(), open_count_}; }
  [[nodiscard]] std::span<const Open> open_batches() const { return {batches_.data(), open_count_}; }
  [[nodiscard]] std::size_t under_way() const { return under_way_; }  // the open batches' evaluations
  [[nodiscard]] std::size_t novel_masks() const { return novel_masks_; }

  // Closes the oldest batch, which must have all its answers, and gives an answer for each of the engine's masks.
  std::span<const Answer> close() {
    const Open& batch = batches_.front();
    bool gain = false;
    told_.clear();
    for (std::size_t i = 0; i < batch.requests.size(); ++i) {
      const Answer& answer = batch.requests[i].answer;
      const bool valid = is_valid<G>(answer);
      if (valid && goal.record(batch.mask(i), answer)) gain = true;
      counts.invalid += valid ? 0 : 1;
      if (cache_size_ == 0) told_.push_back(valid ? answer : G::no_answer());
    }
    if (cache_size_ > 0) answer_from_cache(batch);
    told_.resize(batch.proposed, G::no_answer());

    const std::size_t spent = batch.requests.size() + batch.spent_by_engine;
    under_way_ -= spent;
    counts.evaluations += spent;
    if (batch.of_engine) {
      counts.history.push_back(goal.leader().score);
      ++counts.iterations;
      ++stalled;
      ++idle;
    }
    if (gain) stalled = 0;
    if (spent > 0) idle = 0;
    for (std::size_t i = 1; i < open_count_; ++i) std::swap(batches_[i - 1], batches_[i]);
    --open_count_;
    return told_;
  }

  // The cache's answer for a mask; null if it has none.
  const Answer* recall(const Mask& mask) {
    const auto* entry = cache_.find(mask.fingerprint());
    return entry != nullptr && entry->request == settled ? &entry->answer : nullptr;
  }

  // Puts an answer from before this run into the cache.
  void remember(const Fingerprint& key, const Answer& answer) {
    cache_.prepare(1, unlimited);
    if (cache_.find(key) == nullptr) cache_.add(key).answer = answer;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    batches_.resize(open_count_);
    archive(goal, counts, stalled, idle, cache_, novel_masks_, next_id_, under_way_, batches_);
    open_count_ = batches_.size();
  }

 private:
  static constexpr std::size_t settled = ScoreCache<Answer>::settled;
  static constexpr bool has_cut_offs = std::same_as<Answer, Score>;

  [[nodiscard]] double threshold_of(const Batch& batch, std::size_t i) const {
    if constexpr (has_cut_offs) {
      if (!batch.thresholds.empty()) return std::min(goal.score_to_match(batch.masks[i]), batch.thresholds[i]);
    }
    return worst_score;
  }

  // A score that was cut off is only a bound, which says too little if it reaches the new threshold.
  static bool suffices([[maybe_unused]] const Answer& known, [[maybe_unused]] double threshold) {
    if constexpr (has_cut_offs) return known.exact || known.value < threshold;
    return true;
  }

  // False if the mask needs a request, and there is no room for one.
  bool admit(Open& batch, const Mask& mask, double threshold, std::size_t room) {
    if (!domain_.contains(mask)) {
      throw std::logic_error("the engine proposed a mask outside the space: Domain's moves keep within it");
    }
    if (cache_size_ == 0) {
      if (batch.requests.size() == room) return false;
      batch.add(mask, threshold);
      ++novel_masks_;
      return true;
    }
    const Fingerprint key = mask.fingerprint();
    auto* entry = cache_.find(key);
    if (entry == nullptr || (entry->request == settled && !suffices(entry->answer, threshold))) {
      if (batch.requests.size() == room) return false;
      if (entry == nullptr) {
        entry = &cache_.add(key);
        ++novel_masks_;
      }
      entry->request = batch.first_id + batch.requests.size();
      batch.add(mask, threshold);
    } else if (batch.holds(entry->request)) {
      double& shared = batch.requests[entry->request - batch.first_id].threshold;
      shared = std::min(shared, threshold);
    }
    batch.keys.push_back(key);
    return true;
  }

  // A full cache may have forgotten, while this batch was open, an answer that it was to give.
  void answer_from_cache(const Open& batch) {
    for (const Fingerprint& key : batch.keys) {
      auto* entry = cache_.find(key);
      if (entry != nullptr && batch.holds(entry->request)) {
        entry->answer = batch.requests[std::exchange(entry->request, settled) - batch.first_id].answer;
      }
      const bool known = entry != nullptr && entry->request == settled && is_valid<G>(entry->answer);
      told_.push_back(known ? entry->answer : G::no_answer());
    }
  }

  Domain domain_;
  std::size_t cache_size_;
  ScoreCache<Answer> cache_;
  std::vector<Open> batches_;  // those past open_count_ are kept for their memory
  std::size_t open_count_ = 0;
  std::size_t next_id_ = 0;
  std::size_t under_way_ = 0;
  std::size_t novel_masks_ = 0;
  std::vector<Answer> told_;
};

}  // namespace bitflock::detail
