// What a run is after. A goal says what the fitness answers, keeps the best answers, and makes the result of them.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "bitflock/core/mask.hpp"
#include "bitflock/core/result.hpp"
#include "bitflock/core/text.hpp"

namespace bitflock::detail {

// A goal is made from the Domain, the RunOptions and the Direction. Within a run, higher is always better.
template <class G>
concept Goal = requires(G& goal, const Mask& mask, typename G::Answer answer, double number) {
  // What an engine is told of a mask that was invalid, or that the budget had no room for.
  { G::no_answer() } -> std::same_as<typename G::Answer>;
  // The numbers in an answer. It is invalid if one of them is NaN.
  { G::numbers(answer)[0] } -> std::convertible_to<double>;
  // The fitness's answer as the run uses it, given its threshold. Throws if it is malformed.
  { goal.accept(answer, number) } -> std::same_as<typename G::Answer>;
  // Takes a valid answer, and says whether it is a gain.
  { goal.record(mask, answer) } -> std::same_as<bool>;
  // What observers and the history see.
  { goal.leader() } -> std::same_as<const ScoredMask&>;
  // For stop.target.
  { goal.has_reached(number) } -> std::same_as<bool>;
};

template <Goal G>
bool is_valid(const typename G::Answer& answer) {
  for (const double number : G::numbers(answer)) {
    if (std::isnan(number)) return false;
  }
  return true;
}

// What every run counts, whatever its goal.
struct RunCounts {
  std::size_t evaluations = 0;
  std::size_t invalid = 0;
  std::size_t iterations = 0;
  std::vector<double> history{};

  [[noreturn]] void throw_all_invalid() const {
    throw std::runtime_error(
        concatenate("no mask has a valid score: the fitness gave NaN in all ", evaluations, " evaluations"));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(evaluations, invalid, iterations, history);
  }
};

// A result with the leader and the counts.
inline Result result_of(const ScoredMask& leader, const RunCounts& counts, StopReason reason) {
  if (leader.mask.size() == 0) counts.throw_all_invalid();
  return {.best = leader.mask,
          .score = leader.score,
          .evaluations = counts.evaluations,
          .invalid = counts.invalid,
          .iterations = counts.iterations,
          .stop_reason = reason,
          .history = counts.history};
}

// Turns a result's scores back into the fitness's own.
inline void restore_signs(Result& result, Direction direction) {
  const double sign = sign_of(direction);
  const auto restore = [sign](auto& part) {
    part.score *= sign;
    for (double& score : part.history) score *= sign;
  };
  restore(result);
  for (Clan& clan : result.clans) restore(clan);
  if (result.united) restore(*result.united);
  for (ScoredMask& best : result.best_by_size) best.score *= sign;
}

}  // namespace bitflock::detail
