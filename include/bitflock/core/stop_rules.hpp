// When a run, or one phase of it, is over.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

#include "bitflock/core/contest.hpp"
#include "bitflock/core/error.hpp"
#include "bitflock/core/ledger.hpp"
#include "bitflock/core/options.hpp"
#include "bitflock/core/space.hpp"

namespace bitflock::detail {

// 100 evaluations a free bit on small spaces, falling towards 2 on very large ones.
inline Stop default_stop(const Domain& domain) {
  const std::size_t bits = domain.allowed().count() - domain.required().count();
  return {.evaluations = std::clamp<std::size_t>(100 * bits, 2000, 200'000 + 2 * bits)};
}

class StopRules {
 public:
  StopRules() = default;

  // A noisy run keeps some of its evaluations and time for its end.
  StopRules(const RunOptions& options, Direction direction)
      : stop_(options.stop), idle_limit_(exhausted_after + options.known_scores.size()) {
    if (stop_.target) *stop_.target *= sign_of(direction);
    if (!options.noisy) return;
    if (stop_.evaluations)
      *stop_.evaluations -= std::min(Contest::final_evaluations(*stop_.evaluations), *stop_.evaluations / 2);
    if (stop_.seconds) *stop_.seconds *= 1 - 1.0 / Contest::evaluations_per_final;
  }

  // What a phase has left, after the open batches. It ends at the given share of each limit.
  template <Goal G>
  [[nodiscard]] Budget budget(const Ledger<G>& ledger, double phase_end) const {
    const auto open =
        static_cast<std::size_t>(std::ranges::count(ledger.open_batches(), true, &Ledger<G>::Open::of_engine));
    return {ledger.novel_masks(), left_of(stop_.evaluations, phase_end, ledger.counts.evaluations + ledger.under_way()),
            left_of(stop_.iterations, phase_end, ledger.counts.iterations + open)};
  }

  // The rule that the closed batches meet, if any. `finished` is the engine's word.
  template <Goal G>
  [[nodiscard]] std::optional<StopReason> met(const Ledger<G>& ledger, bool finished, double phase_end,
                                              double seconds) const {
    if (stop_.target && ledger.goal.has_reached(*stop_.target)) return StopReason::target;
    if (finished) return StopReason::finished;
    if (stop_.patience && ledger.stalled >= *stop_.patience) return StopReason::stalled;
    if (left_of(stop_.evaluations, phase_end, ledger.counts.evaluations) == 0) return StopReason::evaluations;
    if (left_of(stop_.iterations, phase_end, ledger.counts.iterations) == 0) return StopReason::iterations;
    if (ledger.idle >= idle_limit_) return StopReason::exhausted;
    if (stop_.seconds && seconds >= phase_end * *stop_.seconds) return StopReason::time;
    return std::nullopt;
  }

 private:
  static constexpr std::size_t exhausted_after = 1000;  // iterations in a row that the cache answers

  // An early phase always leaves something for the last.
  static std::size_t left_of(std::optional<std::size_t> limit, double phase_end, std::size_t used) {
    if (!limit) return unlimited;
    const std::size_t share =
        phase_end < 1 ? static_cast<std::size_t>(phase_end * static_cast<double>(*limit)) : *limit;
    return share - std::min(share, used);
  }

  Stop stop_;  // with a target of which higher is better
  std::size_t idle_limit_ = exhausted_after;
};

// How far a run is towards the nearest of its limits on iterations, evaluations and time.
inline std::optional<double> fraction_done(const Stop& stop, const Progress& progress) {
  std::optional<double> fraction;
  const auto weigh = [&](auto used, const auto& limit) {
    if (limit)
      fraction = std::clamp(static_cast<double>(used) / static_cast<double>(*limit), fraction.value_or(0), 1.0);
  };
  weigh(progress.iterations, stop.iterations);
  weigh(progress.evaluations, stop.evaluations);
  weigh(progress.seconds, stop.seconds);
  return fraction;
}

}  // namespace bitflock::detail
