// What a search gives back.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "bitflock/core/engine.hpp"
#include "bitflock/core/fitness.hpp"
#include "bitflock/core/mask.hpp"

namespace bitflock {

enum class StopReason {
  iterations,
  evaluations,
  stalled,  // `patience` iterations passed without gain
  target,
  time,
  observer,
  exhausted,  // the engine proposes only masks that it has tried before
  finished,   // the engine came to its natural end
};

constexpr std::string_view to_string(StopReason reason) {
  constexpr std::string_view names[] = {"iterations", "evaluations", "stalled",   "target",
                                        "time",       "observer",    "exhausted", "finished"};
  return names[static_cast<std::size_t>(reason)];
}

struct ScoredMask {
  Mask mask{};
  double score = worst_score;

  friend bool operator==(const ScoredMask&, const ScoredMask&) = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(mask, score);
  }
};

// One population of a multi-population search.
struct Clan {
  Mask mask{};      // the bits that it could set
  Mask champion{};  // its best mask; of size 0 if it scored none
  double score = worst_score;
  std::vector<double> history{};  // its best score after each of its iterations

  friend bool operator==(const Clan&, const Clan&) = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(mask, champion, score, history);
  }
};

struct Result {
  Mask best{};  // of equal scores, the one with the fewest set bits
  double score = 0;
  std::size_t evaluations = 0;  // calls of the fitness; cache hits are free
  std::size_t invalid = 0;      // evaluations that gave NaN
  std::size_t iterations = 0;
  StopReason stop_reason{};
  std::vector<double> history{};           // the best score after each iteration; infinite until one is valid
  std::vector<ScoredMask> best_by_size{};  // on request: for each size that was scored, smallest first
  std::vector<Clan> clans{};               // from MultiPso
  std::optional<Clan> united{};            // from MultiPso, unless the run ended before the clans united
  double standard_error = 0;               // of the score of a noisy run

  friend bool operator==(const Result&, const Result&) = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(best, score, evaluations, invalid, iterations, stop_reason, history, best_by_size, clans, united,
            standard_error);
  }
};

namespace detail {

// The rule for the reported best: the higher score, then the smaller subset, then the earlier.
inline void keep_better(Mask& best, double& best_score, const Mask& mask, Score score) {
  if (!score.exact || score.value < best_score) return;
  if (score.value == best_score && best.size() != 0 && mask.count() >= best.count()) return;
  best = mask;
  best_score = score.value;
}

}  // namespace detail
}  // namespace bitflock
