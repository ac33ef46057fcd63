// The goal of pareto: the masks that no other beats in one objective without losing in another.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/goal.hpp"
#include "bitflock/core/options.hpp"
#include "bitflock/core/space.hpp"

namespace bitflock {

template <std::size_t N>
struct ParetoPoint {
  Mask mask{};  // of equal scores, the one with the fewest set bits
  std::array<double, N> scores{};

  friend bool operator==(const ParetoPoint&, const ParetoPoint&) = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(mask, scores);
  }
};

template <std::size_t N>
struct ParetoResult {
  std::vector<ParetoPoint<N>> points{};  // by their first score, highest first
  std::size_t evaluations = 0;
  std::size_t invalid = 0;  // evaluations in which an objective was NaN
  std::size_t iterations = 0;
  StopReason stop_reason{};

  friend bool operator==(const ParetoResult&, const ParetoResult&) = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(points, evaluations, invalid, iterations, stop_reason);
  }
};

namespace detail {

// Points of which none dominates another, in falling order of their scores.
template <std::size_t N>
class Front {
 public:
  using Scores = std::array<double, N>;

  [[nodiscard]] std::span<const ParetoPoint<N>> points() const { return points_; }

  // Whether no point is at least as good in every objective.
  [[nodiscard]] bool would_gain(const Scores& scores) const {
    for (std::size_t i = place_of(scores); i-- > 0;) {
      if (covers(points_[i].scores, scores)) return false;
      if (N == 2) break;  // the second scores rise, so no earlier point can
    }
    return true;
  }

  // Says whether the front has gained. A mask with the very scores of a point replaces it if `take_tie(point)` holds.
  template <std::predicate<const ParetoPoint<N>&> TakeTie>
  bool offer(const Mask& mask, const Scores& scores, TakeTie take_tie) {
    const std::size_t place = place_of(scores);
    if (place > 0 && points_[place - 1].scores == scores && take_tie(points_[place - 1]))
      points_[place - 1].mask = mask;
    if (!would_gain(scores)) return false;
    const auto dominated = [&](const ParetoPoint<N>& point) { return covers(scores, point.scores); };
    points_.erase(std::remove_if(points_.begin() + place, points_.end(), dominated), points_.end());
    points_.insert(points_.begin() + place, {mask, scores});
    return true;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(points_);
  }

 private:
  static bool covers(const Scores& a, const Scores& b) { return std::ranges::equal(a, b, std::greater_equal{}); }

  // Only points before this place can cover the scores, and only later ones can be dominated by them.
  [[nodiscard]] std::size_t place_of(const Scores& scores) const {
    const auto ahead = [&](const ParetoPoint<N>& point) { return point.scores >= scores; };
    return static_cast<std::size_t>(std::ranges::partition_point(points_, ahead) - points_.begin());
  }

  std::vector<ParetoPoint<N>> points_;
};

template <std::size_t N>
class BestFront {
 public:
  using Answer = std::array<double, N>;
  static constexpr std::string_view name = N == 2 ? "two objectives" : "three objectives";

  BestFront(const Domain& /*domain*/, const RunOptions& options, Direction direction) {
    require_option(direction == Direction::maximize, "all objectives are maximised: negate those that are costs");
    require_option(!options.noisy && !options.best_by_size && options.known_scores.empty(),
                   "noisy, best_by_size and known_scores need a fitness with one objective");
  }

  static Answer no_answer() {
    Answer scores;
    scores.fill(worst_score);
    return scores;
  }
  static Answer numbers(const Answer& scores) { return scores; }
  static Answer accept(const Answer& scores, double /*threshold*/) { return scores; }

  bool record(const Mask& mask, const Answer& scores) {
    keep_better(leader_.mask, leader_.score, mask, {scores[0]});
    return front_.offer(mask, scores, [&](const ParetoPoint<N>& point) { return mask.count() < point.mask.count(); });
  }

  // By the first objective.
  [[nodiscard]] const ScoredMask& leader() const { return leader_; }
  [[nodiscard]] bool has_reached(double target) const { return leader_.mask.size() != 0 && leader_.score >= target; }

  [[nodiscard]] ParetoResult<N> result(const RunCounts& counts, StopReason reason) const {
    if (front_.points().empty()) counts.throw_all_invalid();
    return {{front_.points().begin(), front_.points().end()},
            counts.evaluations,
            counts.invalid,
            counts.iterations,
            reason};
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(front_, leader_);
  }

 private:
  Front<N> front_;
  ScoredMask leader_;
};

}  // namespace detail
}  // namespace bitflock
