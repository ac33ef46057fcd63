// The accounts of a run: which of an engine's masks need the fitness, and the best found so far. Higher is better here.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

#include "bitflock/core/engine.hpp"
#include "bitflock/core/result.hpp"
#include "bitflock/core/score_cache.hpp"
#include "bitflock/core/vectors.hpp"

namespace bitflock::detail {

// The part of a Result that does not depend on the engine.
struct Findings {
  Mask best{};
  double score = worst_score;
  std::size_t evaluations = 0;
  std::size_t invalid = 0;
  std::size_t iterations = 0;
  std::vector<double> history{};
  std::vector<ScoredMask> best_by_size{};
};

class Ledger {
 public:
  Ledger(std::size_t cache_size, bool by_size) : cache_size_(cache_size), by_size_(by_size) {}

  // Turns a batch into at most `room` requests: its distinct masks that the cache cannot answer.
  void open(const Batch& batch, std::size_t room) {
    masks_ = batch.masks;
    if (thresholds_.size() < masks_.size()) {
      renew(thresholds_, masks_.size());
      renew(scores_, masks_.size());
    }
    for (std::size_t i = 0; i < masks_.size(); ++i) {
      thresholds_[i] = batch.thresholds.empty() ? worst_score : std::min(best_like(masks_[i]), batch.thresholds[i]);
    }
    if (cache_size_ > 0) return consult_cache(room);
    novel_masks_ = masks_.size();
    requests_ = masks_.first(std::min(room, masks_.size()));
  }

  [[nodiscard]] std::span<const Mask> requests() const { return requests_; }
  [[nodiscard]] std::size_t novel_masks() const { return novel_masks_; }
  [[nodiscard]] double threshold(std::size_t request) const { return thresholds_[request]; }

  // Takes the requests' scores, to be multiplied by `sign`, and gives a score for every mask of the batch.
  std::span<const Score> close(std::span<const Score> answers, double sign) {
    for (std::size_t i = 0; i < answers.size(); ++i) scores_[i] = record(i, answers[i], sign);
    std::size_t known = answers.size();
    if (cache_size_ > 0) {
      known = sources_.size();
      // From the last, since a mask's request never comes after the mask.
      for (std::size_t i = known; i-- > 0;) {
        ScoreCache::Entry& entry = cache_[sources_[i]];
        if (entry.request != 0) entry = {entry.key, scores_[entry.request - 1].value, scores_[entry.request - 1].exact};
        scores_[i] = {entry.value, entry.exact};
      }
    }
    for (std::size_t i = 0; i < masks_.size(); ++i) {
      if (i >= known || std::isnan(scores_[i].value)) scores_[i] = no_score;
    }
    found_.history.push_back(found_.score);
    ++found_.iterations;
    return {scores_.data(), masks_.size()};
  }

  [[nodiscard]] const Findings& findings() const { return found_; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(found_.best, found_.score, found_.evaluations, found_.invalid, found_.iterations, found_.history,
            found_.best_by_size, cache_, novel_masks_);
  }

 private:
  // Leaves the requests' thresholds at the front of `thresholds_`.
  void consult_cache(std::size_t room) {
    cache_.prepare(masks_.size(), cache_size_);
    // Old copies stay in place, so that copying into them allocates nothing.
    if (copies_.size() < masks_.size()) renew(copies_, masks_.size());
    sources_.clear();
    novel_masks_ = 0;
    std::size_t count = 0;
    for (std::size_t i = 0; i < masks_.size(); ++i) {
      const std::size_t source = cache_.find_or_add(masks_[i].fingerprint());
      ScoreCache::Entry& entry = cache_[source];
      if (entry.request != 0) {
        thresholds_[entry.request - 1] = std::min(thresholds_[i], thresholds_[entry.request - 1]);
      } else if (!entry.exact && entry.value >= thresholds_[i]) {
        if (count == room) break;
        novel_masks_ += entry.value == -worst_score ? 1 : 0;
        copies_[count] = masks_[i];
        thresholds_[count] = thresholds_[i];
        entry.request = static_cast<std::uint32_t>(++count);
      }
      sources_.push_back(source);
    }
    requests_ = {copies_.data(), count};
  }

  // The place in best_by_size of the mask's size, or of the next larger one.
  [[nodiscard]] std::size_t place_by_size(const Mask& mask) const {
    const std::vector<ScoredMask>& bests = found_.best_by_size;
    const auto smaller = [&](const ScoredMask& best) { return best.mask.count() < mask.count(); };
    return static_cast<std::size_t>(std::partition_point(bests.begin(), bests.end(), smaller) - bests.begin());
  }

  [[nodiscard]] bool has_size_at(std::size_t place, const Mask& mask) const {
    return place < found_.best_by_size.size() && found_.best_by_size[place].mask.count() == mask.count();
  }

  // The score that a mask must match to enter the result.
  [[nodiscard]] double best_like(const Mask& mask) const {
    if (!by_size_) return found_.score;
    const std::size_t place = place_by_size(mask);
    return has_size_at(place, mask) ? found_.best_by_size[place].score : worst_score;
  }

  Score record(std::size_t request, Score score, double sign) {
    ++found_.evaluations;
    score.value *= sign;
    if (std::isnan(score.value)) {
      ++found_.invalid;
      return {score.value};
    }
    if (!score.exact) {
      if (thresholds_[request] == worst_score) {
        refuse<std::logic_error>("the fitness gave an inexact score, though its threshold excluded none");
      }
      // All that is sure of a cut-off score is that it lies below the threshold.
      return {std::nextafter(thresholds_[request], worst_score), false};
    }
    const Mask& mask = requests_[request];
    keep_better(found_.best, found_.score, mask, score);
    if (by_size_) record_by_size(mask, score);
    return score;
  }

  BITFLOCK_NOINLINE void record_by_size(const Mask& mask, Score score) {
    std::vector<ScoredMask>& bests = found_.best_by_size;
    const std::size_t place = place_by_size(mask);
    if (!has_size_at(place, mask)) {
      std::vector<ScoredMask> longer(bests.size() + 1);
      for (std::size_t i = 0; i < bests.size(); ++i) longer[i < place ? i : i + 1] = std::move(bests[i]);
      bests.swap(longer);
    }
    keep_better(bests[place].mask, bests[place].score, mask, score);
  }

  std::size_t cache_size_;
  bool by_size_;
  Findings found_;
  ScoreCache cache_;
  std::size_t novel_masks_ = 0;

  std::span<const Mask> masks_;
  std::vector<std::size_t> sources_;  // each mask's entry in the cache
  std::vector<Score> scores_;
  std::span<const Mask> requests_;  // the first of `masks_`, or with a cache, of `copies_`
  std::vector<Mask> copies_;
  std::vector<double> thresholds_;
};

}  // namespace bitflock::detail
