// Finds the best mask of a noisy fitness, and what it is worth.
//
// The highest of many scores is mostly luck. So a high score only nominates a mask, and the nominees are compared by
// the means of further scores. The winner's mean is still a little lucky, so the run ends with a fresh one.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "bitflock/core/result.hpp"

namespace bitflock::detail {

// By Welford's method. One infinite score makes the mean infinite.
struct RunningMean {
  std::size_t count = 0;
  double mean = 0;
  double squares = 0;  // the sum of squared deviations

  void add(double score) {
    const double deviation = score - mean;
    ++count;
    if (!std::isfinite(mean)) return;
    mean += deviation / static_cast<double>(count);
    if (std::isfinite(mean)) squares += deviation * (score - mean);
  }

  [[nodiscard]] double standard_error() const {
    if (count < 2) return std::numeric_limits<double>::infinity();
    return std::sqrt(squares / static_cast<double>(count * (count - 1)));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(count, mean, squares);
  }
};

class Contest {
 public:
  static constexpr std::size_t evaluations_per_final = 10;

  // The evaluations that the end of a run of so many takes: half for a last race, and half for the fresh mean.
  static std::size_t final_evaluations(std::size_t evaluations) {
    return std::clamp(evaluations / evaluations_per_final, fewest_final, most_final);
  }

  // Takes a valid score, and says whether it is the highest yet or has changed the leader.
  bool record(const Mask& mask, double score) {
    if (stage_ == Stage::confirming) {
      fresh_.add(score);
      leader_.score = fresh_.mean;
      return false;
    }
    const bool highest = score > highest_;
    highest_ = std::max(highest_, score);
    const auto known = std::ranges::find(contenders_, mask, &Contender::mask);
    if (known != contenders_.end()) {
      known->scores.add(score);
      return elect() || highest;
    }
    keep_better(nominee_.mask, nominee_.score, mask, {score});
    if (contenders_.empty()) leader_ = nominee_;
    return highest;
  }

  [[nodiscard]] const ScoredMask& leader() const { return leader_; }
  [[nodiscard]] double standard_error() const { return fresh_.standard_error(); }

  // Only if enough scores put the leader's lower bound there.
  [[nodiscard]] bool has_reached(double target) const {
    const auto leading = std::ranges::find(contenders_, leader_.mask, &Contender::mask);
    if (leading == contenders_.end() || leading->scores.count < fewest_final) return false;
    return bound(*leading, -confidence * noise(), leading->scores.count) >= target;
  }

  // While the search goes on: up to `room` masks to score again, if the engine has had its share since the last.
  std::span<const Mask> interlude(std::size_t evaluations, std::size_t room) {
    stage_ = Stage::searching;
    fresh_ = {};
    if (evaluations < next_interlude_ || leader_.mask.size() == 0) return {};
    const std::size_t count = std::min(room, interlude_size);
    next_interlude_ = evaluations + count * evaluations_per_interlude;
    return race(count);
  }

  // Once the search is over, and unless that has been done, sets aside evaluations for the end of the run.
  void conclude(std::size_t evaluations) {
    if (stage_ != Stage::searching) return;
    stage_ = Stage::racing;
    race_left_ = leader_.mask.size() != 0 ? evaluations / 2 : 0;
    confirm_left_ = leader_.mask.size() != 0 ? evaluations - race_left_ : 0;
  }
  [[nodiscard]] bool is_concluding() const { return stage_ != Stage::searching && race_left_ + confirm_left_ > 0; }

  // The next masks of the end of the run, up to `room`. The earlier ones must have been recorded.
  std::span<const Mask> final_round(std::size_t room) {
    if (race_left_ > 0) {
      const std::size_t count = std::min({room, race_left_, 1 + confirm_left_ / race_rounds});
      race_left_ -= count;
      return race(count);
    }
    stage_ = Stage::confirming;
    masks_.assign(std::min(room, confirm_left_), leader_.mask);
    confirm_left_ -= masks_.size();
    return masks_;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(stage_, contenders_, nominee_, leader_, highest_, fresh_, next_interlude_, race_left_, confirm_left_);
  }

 private:
  enum class Stage { searching, racing, confirming };

  struct Contender {
    Mask mask{};
    RunningMean scores{};  // without the one that nominated it
    std::size_t asked = 0;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(mask, scores, asked);
    }
  };

  static constexpr std::size_t most_contenders = 12;
  static constexpr std::size_t interlude_size = 8;
  static constexpr std::size_t evaluations_per_interlude = 12;  // for each of its own
  static constexpr std::size_t fewest_final = 16;
  static constexpr std::size_t most_final = 2000;  // which gives a standard error of a thirtieth of the noise
  static constexpr std::size_t race_rounds = 8;
  static constexpr double confidence = 2;  // standard errors

  // Pooled over the contenders.
  [[nodiscard]] double noise() const {
    double squares = 0;
    std::size_t freedom = 0;
    for (const Contender& contender : contenders_) {
      squares += contender.scores.squares;
      freedom += std::max<std::size_t>(contender.scores.count, 1) - 1;
    }
    return freedom == 0 ? 0 : std::sqrt(squares / static_cast<double>(freedom));
  }

  // Its mean plus `margin` over the root of a number of scores.
  static double bound(const Contender& contender, double margin, std::size_t count) {
    if (contender.scores.count == 0) return worst_score;
    return contender.scores.mean + margin / std::sqrt(static_cast<double>(count));
  }

  // The leader is the contender with the highest lower bound. Says whether that is another than before.
  bool elect() {
    const double margin = -confidence * noise();
    const auto lower = [&](const Contender& one) { return bound(one, margin, one.scores.count); };
    const Contender& best = *std::ranges::max_element(contenders_, {}, lower);
    if (best.scores.count == 0) return false;
    const bool changed = best.mask != leader_.mask;
    leader_ = {best.mask, best.scores.mean};
    return changed;
  }

  // The nominee enters, in place of the contender with the lowest upper bound. Each score then goes to the highest.
  std::span<const Mask> race(std::size_t count) {
    const double margin = confidence * noise();
    const auto upper = [&](const Contender& one) {
      return one.asked < 2 ? -worst_score : bound(one, margin, std::max(one.asked, one.scores.count));
    };
    if (nominee_.mask.size() != 0) {
      const auto standing = [&](const Contender& one) { return one.mask == leader_.mask ? -worst_score : upper(one); };
      if (contenders_.size() == most_contenders) contenders_.erase(std::ranges::min_element(contenders_, {}, standing));
      contenders_.push_back({nominee_.mask});
      nominee_ = {};
    }
    masks_.clear();
    while (masks_.size() < count) {
      Contender& next = *std::ranges::max_element(contenders_, {}, upper);
      ++next.asked;
      masks_.push_back(next.mask);
    }
    return masks_;
  }

  Stage stage_ = Stage::searching;
  std::vector<Contender> contenders_;
  ScoredMask nominee_;  // the highest score since the last race
  ScoredMask leader_;
  double highest_ = worst_score;
  RunningMean fresh_;
  std::size_t next_interlude_ = 0;  // in evaluations
  std::size_t race_left_ = 0;
  std::size_t confirm_left_ = 0;
  std::vector<Mask> masks_;
};

}  // namespace bitflock::detail
