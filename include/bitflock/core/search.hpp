// A run as ask and tell, for a fitness that lives elsewhere. maximize and minimize are a loop over it.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/any_state.hpp"
#include "bitflock/core/engine.hpp"
#include "bitflock/core/ledger.hpp"
#include "bitflock/core/options.hpp"
#include "bitflock/core/result.hpp"
#include "bitflock/core/run_state.hpp"
#include "bitflock/core/space.hpp"

namespace bitflock {
namespace detail {

inline void check_options(const RunOptions& options, const Domain& domain) {
  const Stop& stop = options.stop;
  require_option(stop.iterations != 0U, "stop.iterations must be at least 1");
  require_option(stop.evaluations != 0U, "stop.evaluations must be at least 1");
  require_option(stop.patience != 0U, "stop.patience must be at least 1");
  require_option(!std::isnan(stop.target.value_or(0)), "stop.target must be a number");
  require_option(stop.seconds.value_or(1) > 0, "stop.seconds must be positive");
  require_option(options.cache_size <= ScoreCache::max_size, "cache_size must be at most 2^30");

  for (std::size_t i = 0; i < options.starting_masks.size(); ++i) {
    if (domain.contains(options.starting_masks[i])) continue;
    refuse("starting_masks[%zu] breaks the space's bits, min_size, max_size, required or forbidden", i);
  }
}

// 100 evaluations a free bit on small spaces, falling towards 2 on very large ones.
inline Stop default_stop(const Domain& domain) {
  const std::size_t bits = domain.free_count();
  return {.evaluations = std::clamp<std::size_t>(100 * bits, 2000, 200'000 + 2 * bits)};
}

}  // namespace detail

class Search {
 public:
  // Takes maximize's arguments, but for the fitness. `options.threads` plays no part.
  template <Engine E>
  Search(Space space, const E& engine, RunOptions options = {}, Direction direction = Direction::maximize,
         detail::Services services = {})
      : run_{std::move(space), std::move(options), direction, services} {
    const Domain domain{run_.space};
    detail::check_options(run_.options, domain);
    run_.state.reset(new detail::HeldState<E>(engine, domain, Stream{run_.options.seed}, run_.options.starting_masks));
    if constexpr (detail::Resumable<E>) {
      if (checkpoint().save) run_.engine_settings = engine.settings();
    }
    if constexpr (requires { engine.default_stop(); }) {
      begin(engine.default_stop());
    } else {
      begin(detail::default_stop(domain));
    }
  }

  [[nodiscard]] bool done() const { return reason_.has_value(); }

  // The masks to score next: at least one until done(), and the same ones until they are told.
  [[nodiscard]] std::span<const Mask> ask() const { return done() ? std::span<const Mask>{} : run_.ledger.requests(); }

  // For a fitness that can stop early: the threshold of ask()[index].
  [[nodiscard]] Threshold threshold(std::size_t index) const {
    return {sign() * run_.ledger.threshold(index), run_.direction};
  }

  // Takes one score for each mask of ask(), in its order.
  void tell(std::span<const Score> scores) {
    if (done()) detail::refuse<std::logic_error>("tell was called on a search that is done");
    if (scores.size() != ask().size()) detail::refuse("got %zu scores for %zu masks", scores.size(), ask().size());
    iterate(scores);
    advance();
  }
  void tell(std::span<const double> values) {
    std::vector<Score> scores;
    for (const double value : values) scores.push_back({value});
    tell(scores);
  }

  // The result so far; its stop_reason means nothing until done(). Throws std::runtime_error if no score was valid.
  [[nodiscard]] Result result() const {
    const detail::Findings& found = run_.ledger.findings();
    if (found.best.size() == 0) {
      detail::refuse<std::runtime_error>("no mask has a valid score: the fitness gave NaN in all %zu evaluations",
                                         found.evaluations);
    }
    Result result{.best = found.best,
                  .score = found.score,
                  .evaluations = found.evaluations,
                  .invalid = found.invalid,
                  .iterations = found.iterations,
                  .stop_reason = reason_.value_or(StopReason::observer),
                  .history = found.history,
                  .best_by_size = found.best_by_size};
    run_.state->report(result);
    const auto orient = [this](auto& part) {
      part.score *= sign();
      for (double& score : part.history) score *= sign();
    };
    orient(result);
    for (Clan& clan : result.clans) orient(clan);
    if (result.united) orient(*result.united);
    for (ScoredMask& best : result.best_by_size) best.score *= sign();
    return result;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // A search that the cache answers this many times in a row is exhausted.
  static constexpr std::size_t idle_limit = 1000;

  [[nodiscard]] double sign() const { return run_.direction == Direction::maximize ? 1 : -1; }

  BITFLOCK_NOINLINE void begin(const Stop& default_stop) {
    if (run_.options.stop == Stop{}) run_.options.stop = default_stop;
    if (checkpoint().resume) checkpoint().resume(run_);
    apply_rules(0);
    open_batch();
    advance();
  }

  // Iterations that the cache answers in full need no caller.
  void advance() {
    while (!reason_ && run_.ledger.requests().empty()) iterate({});
  }

  void iterate(std::span<const Score> answers) {
    const double before = run_.ledger.findings().score;
    run_.state->tell(run_.ledger.close(answers, sign()));
    run_.stalled = run_.ledger.findings().score > before ? 0 : run_.stalled + 1;
    run_.idle = answers.empty() ? run_.idle + 1 : 0;
    apply_rules(run_.options.stop.seconds ? shared([](Search& self) { return self.seconds(); }) : 0);
    const bool go_on = shared([](Search& self) { return self.supervise() ? 1.0 : 0.0; }) != 0;
    if (!go_on && !done()) reason_ = StopReason::observer;
    open_batch();
  }

  double shared(double (*task)(Search&)) {
    return run_.services.sharing != nullptr ? run_.services.sharing->number(*this, task) : task(*this);
  }

  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  // What the current phase has left of a limit. An earlier phase always leaves something for the last.
  [[nodiscard]] std::size_t left(std::optional<std::size_t> limit, std::size_t used) const {
    if (!limit) return unlimited;
    const double end = run_.state->phase_end();
    const std::size_t share = end < 1 ? static_cast<std::size_t>(end * static_cast<double>(*limit)) : *limit;
    return share - std::min(share, used);
  }

  [[nodiscard]] Budget budget() const {
    const detail::Findings& result = run_.ledger.findings();
    return {run_.ledger.novel_masks(), left(run_.options.stop.evaluations, result.evaluations),
            left(run_.options.stop.iterations, result.iterations)};
  }

  [[nodiscard]] std::optional<StopReason> rule_met(double elapsed) const {
    const Stop& stop = run_.options.stop;
    const detail::Findings& result = run_.ledger.findings();
    if (stop.target && result.best.size() != 0 && result.score >= sign() * *stop.target) return StopReason::target;
    if (run_.state->finished()) return StopReason::finished;
    if (stop.patience && run_.stalled >= *stop.patience) return StopReason::stalled;
    if (left(stop.evaluations, result.evaluations) == 0) return StopReason::evaluations;
    if (left(stop.iterations, result.iterations) == 0) return StopReason::iterations;
    if (run_.idle >= idle_limit) return StopReason::exhausted;
    if (stop.seconds && elapsed >= run_.state->phase_end() * *stop.seconds) return StopReason::time;
    return std::nullopt;
  }

  void apply_rules(double elapsed) {
    reason_ = rule_met(elapsed);
    if (!done() || reason_ == StopReason::target || run_.state->phase_end() >= 1) return;
    run_.state->next_phase();
    reason_.reset();
    run_.stalled = run_.idle = 0;
  }

  BITFLOCK_NOINLINE void open_batch() {
    if (done()) return;
    const Budget now = budget();
    run_.ledger.open(run_.state->ask(now), now.evaluations_left);
  }

  // Calls the observer, saves if it is time to, and says whether to go on.
  bool supervise() {
    if (!run_.options.observer && !checkpoint().save) return true;
    const detail::Findings& result = run_.ledger.findings();
    Progress progress{result.best, sign() * result.score, result.iterations, result.evaluations, seconds(), {},
                      reason_};
    const auto weigh = [&](auto used, const auto& limit) {
      if (!limit) return;
      const double part = static_cast<double>(used) / static_cast<double>(*limit);
      progress.fraction = std::clamp(part, progress.fraction.value_or(0), 1.0);
    };
    weigh(progress.iterations, run_.options.stop.iterations);
    weigh(progress.evaluations, run_.options.stop.evaluations);
    weigh(progress.seconds, run_.options.stop.seconds);
    const bool go_on = run_.options.observer(progress);
    if (checkpoint().save && (done() || !go_on || progress.seconds - saved_at_ >= checkpoint().every_seconds)) {
      checkpoint().save(run_);
      saved_at_ = seconds();
    }
    return go_on;
  }

  [[nodiscard]] const Checkpoint& checkpoint() const { return run_.options.checkpoint; }

  detail::Run run_;
  std::optional<StopReason> reason_;
  Clock::time_point start_ = Clock::now();
  double saved_at_ = 0;
};

}  // namespace bitflock
