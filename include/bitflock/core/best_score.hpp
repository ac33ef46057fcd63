// The goal of maximize and minimize: the mask with the best score, and on request the best of each size.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "bitflock/core/any_state.hpp"
#include "bitflock/core/contest.hpp"
#include "bitflock/core/goal.hpp"
#include "bitflock/core/options.hpp"

namespace bitflock::detail {

class BestScore {
 public:
  using Answer = Score;
  static constexpr std::string_view name = "score";

  BestScore(const Domain& /*domain*/, const RunOptions& options, Direction direction)
      : direction_(direction), by_size_(options.best_by_size) {
    if (options.noisy) contest.emplace();
  }

  std::optional<Contest> contest;  // with a noisy fitness, it decides what is best

  static Score no_answer() { return no_score; }
  static std::array<double, 1> numbers(Score score) { return {score.value}; }

  [[nodiscard]] Score accept(Score score, double threshold) const {
    if (score.exact || std::isnan(score.value)) return {sign_of(direction_) * score.value};
    if (threshold == worst_score) {
      throw std::logic_error("the fitness gave an inexact score, though its threshold excluded none");
    }
    // All that is sure of a cut-off score is that it lies below the threshold.
    return {std::nextafter(threshold, worst_score), false};
  }

  bool record(const Mask& mask, Score score) {
    if (contest) return contest->record(mask, score.value);
    if (!score.exact) return false;
    if (by_size_) {
      auto place = place_of(mask.count());
      if (!holds_size(place, mask.count())) place = bests_by_size_.emplace(place);
      ScoredMask& best = bests_by_size_[static_cast<std::size_t>(place - bests_by_size_.cbegin())];
      keep_better(best.mask, best.score, mask, score);
    }
    const bool gain = score.value > best_.score;
    keep_better(best_.mask, best_.score, mask, score);
    return gain;
  }

  // The score that a mask must match to enter the result.
  [[nodiscard]] double score_to_match(const Mask& mask) const {
    if (!by_size_) return best_.score;  // which a contest leaves at the worst
    const auto place = place_of(mask.count());
    return holds_size(place, mask.count()) ? place->score : worst_score;
  }

  [[nodiscard]] const ScoredMask& leader() const { return contest ? contest->leader() : best_; }
  [[nodiscard]] bool has_reached(double target) const {
    return contest ? contest->has_reached(target) : best_.mask.size() != 0 && best_.score >= target;
  }

  [[nodiscard]] Result result(const RunCounts& counts, StopReason reason,
                              const AnyState<Score>* state = nullptr) const {
    Result result = result_of(leader(), counts, reason);
    result.best_by_size = bests_by_size_;
    if (contest) result.standard_error = contest->standard_error();
    if (state != nullptr) state->report(result);
    restore_signs(result, direction_);
    return result;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(best_, bests_by_size_, contest);
  }

 private:
  using Place = std::vector<ScoredMask>::const_iterator;

  // Where the best mask of a size is, or would go.
  [[nodiscard]] Place place_of(std::size_t size) const {
    return std::partition_point(bests_by_size_.begin(), bests_by_size_.end(),
                                [&](const ScoredMask& best) { return best.mask.count() < size; });
  }
  [[nodiscard]] bool holds_size(Place place, std::size_t size) const {
    return place != bests_by_size_.end() && place->mask.count() == size;
  }

  Direction direction_;
  bool by_size_;
  ScoredMask best_;
  std::vector<ScoredMask> bests_by_size_;  // smallest first
};

}  // namespace bitflock::detail
