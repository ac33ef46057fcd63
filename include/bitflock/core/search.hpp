// The run loop, as ask and tell, for a fitness that lives elsewhere. maximize and minimize drive it.
#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "bitflock/core/any_state.hpp"
#include "bitflock/core/best_score.hpp"
#include "bitflock/core/engine.hpp"
#include "bitflock/core/host.hpp"
#include "bitflock/core/ledger.hpp"
#include "bitflock/core/options.hpp"
#include "bitflock/core/recorder.hpp"
#include "bitflock/core/space.hpp"
#include "bitflock/core/stop_rules.hpp"

namespace bitflock {
namespace detail {

inline Domain checked_domain(const Space& space, const RunOptions& options) {
  Domain domain{space};
  check_stop(options.stop);
  require_option(options.cache_size <= max_cache_size, "cache_size must be at most 2^30");
  for (std::size_t i = 0; i < options.starting_masks.size(); ++i) {
    if (domain.contains(options.starting_masks[i])) continue;
    throw std::invalid_argument(concatenate(
        "starting_masks[", i, "] breaks the space's bits, min_size, max_size, required, forbidden or one_of"));
  }
  return domain;
}

}  // namespace detail

template <detail::Goal G>
class BasicSearch {
 public:
  using Answer = typename G::Answer;

  // Takes maximize's arguments, but for the fitness. `options.threads` plays no part.
  template <class E>
  BasicSearch(Space space, const E& engine, RunOptions options = {}, Direction direction = Direction::maximize,
              detail::Host<Answer> host = {})
      : settings_{std::move(space), std::move(options), direction, G::name},
        host_(std::move(host)),
        ledger_(detail::checked_domain(settings_.space, settings_.options), settings_.options, direction) {
    if constexpr (detail::check_engine<E, Answer>()) {
      if constexpr (detail::Resumable<E>) {
        if (checkpoint()) settings_.engine = engine.settings();
      }
      const auto start = [&](std::span<const Mask> masks) {
        return std::make_unique<detail::HeldState<Answer, E>>(engine, ledger_.domain(), Stream{settings_.options.seed},
                                                              masks);
      };
      if constexpr (requires { engine.default_stop(); }) {
        begin(start, engine.default_stop());
      } else {
        begin(start, detail::default_stop(ledger_.domain()));
      }
    }
  }

  [[nodiscard]] bool done() const { return reason_.has_value(); }

  // The masks to score next: at least one until done(), and the same ones until they are told.
  [[nodiscard]] std::span<const Mask> ask() const { return done() ? std::span<const Mask>{} : oldest().waiting(); }

  // For a fitness that can stop early: the threshold of ask()[index].
  [[nodiscard]] Threshold threshold(std::size_t index) const {
    return {sign_of(settings_.direction) * oldest().requests[oldest().request_at(index)].threshold,
            settings_.direction};
  }

  // Takes one score for each mask of ask(), in its order.
  void tell(std::span<const Answer> scores) { tell(std::vector<std::optional<Answer>>(scores.begin(), scores.end())); }
  void tell(std::span<const double> values)
    requires std::same_as<Answer, Score>
  {
    std::vector<std::optional<Score>> scores;
    for (const double value : values) scores.emplace_back(Score{value});
    tell(scores);
  }
  // The masks that get nothing are asked for again, perhaps in another order.
  void tell(const std::vector<std::optional<Answer>>& scores) {
    if (done()) throw std::logic_error("tell was called on a search that is done");
    if (scores.size() != ask().size()) {
      throw std::invalid_argument(detail::concatenate("got ", scores.size(), " scores for ", ask().size(), " masks"));
    }
    Open& batch = ledger_.open_batches().front();
    // From the last, since an answer moves only later masks.
    for (std::size_t place = scores.size(); place-- > 0;) {
      if (scores[place]) answer(batch, batch.request_at(place), *scores[place]);
    }
    advance();
  }

  // Writes the checkpoint now, if there is one, with every score that has been told.
  void save() {
    if (!checkpoint()) return;
    host_.once([this] {
      recorder_.save(settings_);
      return true;
    });
  }

  // The result so far; its stop_reason means nothing until done(). Throws std::runtime_error if no score was valid.
  [[nodiscard]] auto result() const {
    return ledger_.goal.result(ledger_.counts, reason_.value_or(StopReason::observer), *state_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Open = detail::OpenBatch<Answer>;

  // A search that the cache answers this many times in a row is exhausted.
  static constexpr std::size_t idle_limit = 1000;

  [[nodiscard]] const Stop& stop() const { return settings_.options.stop; }
  [[nodiscard]] const Checkpoint& checkpoint() const { return settings_.options.checkpoint; }
  [[nodiscard]] const Open& oldest() const { return ledger_.open_batches().front(); }
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  void begin(const typename detail::Recorder<G>::Start& start, const Stop& default_stop) {
    if (stop() == Stop{}) settings_.options.stop = default_stop;
    if (checkpoint()) {
      detail::require_option(!settings_.engine.empty(), "checkpoint needs an engine with settings() and serialize()");
      state_ = recorder_.resume(settings_, host_, ledger_, start);
    } else {
      state_ = start(settings_.options.starting_masks);
    }
    if (ledger_.counts.iterations > 0) reason_ = rule_met(1, 0);  // a finished run begins no further phase
    if (!done()) apply_rules(0);
    advance();
  }

  void answer(Open& batch, std::size_t request, const Answer& given) {
    batch.answer(request, ledger_.goal.accept(given, batch.requests[request].threshold));
    if (checkpoint()) recorder_.note_answer(batch, request);
  }

  // Goes on until the search is done or needs a score.
  void advance() {
    while (!done()) {
      if (ledger_.open_batches().empty()) open_batch();
      if (!oldest().waiting().empty()) return;
      close_batch();
    }
  }

  void open_batch() {
    const double end = state_->phase_end();
    const Budget budget{ledger_.novel_masks(), detail::left_of(stop().evaluations, end, ledger_.counts.evaluations),
                        detail::left_of(stop().iterations, end, ledger_.counts.iterations)};
    Open& batch = ledger_.open(state_->ask(budget), budget.evaluations_left);
    if (checkpoint()) recorder_.replay(batch);
  }

  void close_batch() {
    if (checkpoint()) recorder_.note_closing(oldest());
    state_->tell(ledger_.close());
    apply_rules(stop().seconds ? host_.once([this] { return seconds(); }) : 0);
    const bool go_on = host_.once([this] { return supervise(); });
    if (!go_on && !done()) reason_ = StopReason::observer;
    if (recorder_.wants_snapshot()) recorder_.take_snapshot(ledger_, *state_);
  }

  [[nodiscard]] std::optional<StopReason> rule_met(double phase_end, double elapsed) const {
    const ScoredMask& leader = ledger_.goal.leader();
    if (stop().target && leader.mask.size() != 0 && leader.score >= sign_of(settings_.direction) * *stop().target) {
      return StopReason::target;
    }
    if (state_->finished()) return StopReason::finished;
    if (stop().patience && ledger_.stalled >= *stop().patience) return StopReason::stalled;
    if (detail::left_of(stop().evaluations, phase_end, ledger_.counts.evaluations) == 0) return StopReason::evaluations;
    if (detail::left_of(stop().iterations, phase_end, ledger_.counts.iterations) == 0) return StopReason::iterations;
    if (ledger_.idle >= idle_limit) return StopReason::exhausted;
    if (stop().seconds && elapsed >= phase_end * *stop().seconds) return StopReason::time;
    return std::nullopt;
  }

  void apply_rules(double elapsed) {
    reason_ = rule_met(state_->phase_end(), elapsed);
    if (!done() || reason_ == StopReason::target || state_->phase_end() >= 1) return;
    state_->next_phase();
    reason_.reset();
    ledger_.stalled = ledger_.idle = 0;
  }

  // Calls the observer, saves if it is time to, and says whether to go on.
  bool supervise() {
    if (!settings_.options.observer && !checkpoint()) return true;
    const ScoredMask& leader = ledger_.goal.leader();
    Progress progress{.best = leader.mask,
                      .score = sign_of(settings_.direction) * leader.score,
                      .iterations = ledger_.counts.iterations,
                      .evaluations = ledger_.counts.evaluations,
                      .seconds = seconds(),
                      .stop_reason = reason_};
    progress.fraction = detail::fraction_done(stop(), progress);
    const bool go_on = settings_.options.observer(progress);
    if (checkpoint() && (done() || !go_on || progress.seconds - saved_at_ >= checkpoint()->options.every_seconds)) {
      recorder_.take_snapshot(ledger_, *state_);
      recorder_.save(settings_);
      saved_at_ = seconds();
    }
    return go_on;
  }

  detail::RunSettings settings_;
  detail::Host<Answer> host_;
  detail::Ledger<G> ledger_;
  detail::Recorder<G> recorder_;
  std::unique_ptr<detail::AnyState<Answer>> state_;
  std::optional<StopReason> reason_;
  Clock::time_point start_ = Clock::now();
  double saved_at_ = 0;
};

using Search = BasicSearch<detail::BestScore>;

}  // namespace bitflock
