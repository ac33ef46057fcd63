// The one run loop. It opens an engine's batches, closes them once they are answered, and applies the stop rules, the
// observer and the checkpoint.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>

#include "bitflock/core/any_state.hpp"
#include "bitflock/core/contest.hpp"
#include "bitflock/core/host.hpp"
#include "bitflock/core/ledger.hpp"
#include "bitflock/core/recorder.hpp"
#include "bitflock/core/run_settings.hpp"
#include "bitflock/core/stop_rules.hpp"

namespace bitflock::detail {

// Every decision rests on closed batches alone, so the course of a run does not depend on when answers come.
template <Goal G>
class Loop {
 public:
  using Answer = typename G::Answer;
  using Open = OpenBatch<Answer>;

  Loop(RunSettings&& settings, Host<Answer>&& host)
      : settings_(std::move(settings)),
        host_(std::move(host)),
        ledger_(checked_domain(settings_), settings_.options, settings_.direction) {}

  template <class E>
  void begin(const E& engine) {
    if constexpr (Resumable<E>) {
      if (checkpoint()) settings_.engine = engine.settings();
    }
    const auto start = [&](std::span<const Mask> masks) {
      return Starter<E>::template start<Answer>(engine, {ledger_.domain(), options(), masks});
    };
    if constexpr (requires { engine.default_stop(); }) {
      begin(start, engine.default_stop());
    } else {
      begin(start, default_stop(ledger_.domain()));
    }
  }

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] std::span<const Open> open_batches() const { return ledger_.open_batches(); }

  [[nodiscard]] Threshold threshold(std::size_t id) const {
    const Open& batch = open_batches()[batch_of(id)];
    return {sign_of(settings_.direction) * batch.requests[id - batch.first_id].threshold, settings_.direction};
  }

  void answer(std::size_t id, const Answer& given) {
    Open& batch = ledger_.open_batches()[batch_of(id)];
    const std::size_t request = id - batch.first_id;
    batch.answer(request, ledger_.goal.accept(given, batch.requests[request].threshold));
    if (recorder_) recorder_->note_answer(batch, request);
  }

  // Goes on until the run is done or needs an answer.
  void advance() {
    while (!done_) {
      while (open_batch()) continue;
      if (!open_batches().front().waiting().empty()) return;
      close_batch();
    }
  }

  void save() {
    if (!checkpoint()) return;
    host_.once([this] {
      recorder_->save(settings_);
      return true;
    });
    saved_at_ = seconds();
  }

  [[nodiscard]] bool is_time_to_save() const {
    return checkpoint() && seconds() - saved_at_ >= checkpoint()->options.every_seconds;
  }

  [[nodiscard]] auto result() const {
    const StopReason reason = reason_.value_or(StopReason::observer);
    if constexpr (std::same_as<Answer, Score>) {
      return ledger_.goal.result(ledger_.counts, reason, state_.get());
    } else {
      return ledger_.goal.result(ledger_.counts, reason);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  // With in_flight, a batch is a small part of the calls under way, so that a slow one holds back few others.
  static constexpr std::size_t batches_in_flight = 8;
  static constexpr std::size_t largest_batch_in_flight = 8;

  static Domain checked_domain(RunSettings& settings) {
    Domain domain{settings.space};
    check_options(settings.options, domain);
    if (settings.options.noisy) settings.options.cache_size = 0;
    return domain;
  }

  [[nodiscard]] const RunOptions& options() const { return settings_.options; }
  [[nodiscard]] const Checkpoint& checkpoint() const { return options().checkpoint; }
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  // Null unless the run is noisy.
  Contest* contest() {
    if constexpr (std::same_as<Answer, Score>) {
      if (ledger_.goal.contest) return &*ledger_.goal.contest;
    }
    return nullptr;
  }

  [[nodiscard]] std::unique_ptr<AnyRecorder<G>> make_recorder() const {
    if constexpr (std::same_as<G, BestScore>) {
      return checkpoint()->recorder();
    } else {
      return std::make_unique<Recorder<G>>();
    }
  }

  // The open batch in which a request waits.
  [[nodiscard]] std::size_t batch_of(std::size_t id) const {
    const auto batches = open_batches();
    const auto found = std::ranges::find_if(batches, [&](const Open& batch) { return batch.holds(id); });
    if (found == batches.end() || !found->is_waiting(id - found->first_id)) {
      throw std::invalid_argument(concatenate("the search is not waiting for a call with the id ", id));
    }
    return static_cast<std::size_t>(found - batches.begin());
  }

  void begin(const typename AnyRecorder<G>::Start& start, const Stop& usual_stop) {
    if (options().stop == Stop{}) settings_.options.stop = usual_stop;
    rules_ = {options(), settings_.direction};
    require_option(!checkpoint() || !settings_.engine.empty(),
                   "checkpoint needs an engine with settings() and serialize()");
    if (checkpoint()) recorder_ = make_recorder();
    state_ = recorder_ ? recorder_->resume(settings_, host_, ledger_, start) : start(settings_.first_masks());
    require_option(options().in_flight == 0 || state_->overlaps(),
                   "in_flight needs an engine whose batches can overlap, such as the default one");
    // A finished run begins no further phase.
    if (ledger_.counts.iterations > 0) reason_ = rules_.met(ledger_, state_->finished(), 1, 0);
    if (!reason_) apply_rules(0);
    see_if_done();
    advance();
  }

  // Opens one more batch, if the run wants one and has room for it.
  bool open_batch() {
    const std::size_t in_flight = options().in_flight;
    Contest* const noise = contest();
    if (reason_) {
      if (noise == nullptr || !open_batches().empty()) return false;
      return open({noise->final_round(in_flight != 0 ? in_flight : unlimited)}, unlimited, false);
    }
    Budget budget = rules_.budget(ledger_, state_->phase_end());
    if (in_flight != 0)
      budget.batch_limit = std::clamp<std::size_t>(in_flight / batches_in_flight, 1, largest_batch_in_flight);
    const std::size_t room = std::min(budget.evaluations_left, budget.batch_limit);
    if (!open_batches().empty()) {
      // Batches that the cache answers take no room, but their number is bounded too.
      const bool full = open_batches().size() >= in_flight || ledger_.under_way() + room > in_flight;
      if (full || room == 0 || budget.iterations_left == 0) return false;
    }
    if (noise != nullptr) {
      const std::span<const Mask> again = noise->interlude(ledger_.counts.evaluations + ledger_.under_way(), room);
      if (!again.empty()) return open({again}, room, false);
    }
    return open(state_->ask(budget), room, true);
  }

  bool open(const Batch& batch, std::size_t room, bool of_engine) {
    Open& opened = ledger_.open(batch, room, of_engine);
    if (recorder_) recorder_->replay(opened);
    return true;
  }

  void close_batch() {
    const bool iteration = open_batches().front().of_engine;
    if (recorder_) recorder_->note_closing(open_batches().front());
    const std::span<const Answer> answers = ledger_.close();
    if (iteration) state_->tell(answers);
    if (!concluding_ && reason_ != StopReason::observer) {
      apply_rules(options().stop.seconds ? host_.once([this] { return seconds(); }) : 0);
    }
    see_if_done();
    if ((iteration || done_) && !host_.once([this] { return supervise(); }) && !done_) {
      if (!concluding_) reason_ = StopReason::observer;
      see_if_done();
    }
    if (recorder_ && recorder_->wants_snapshot()) recorder_->take_snapshot(ledger_, *state_);
  }

  void apply_rules(double elapsed) {
    reason_ = rules_.met(ledger_, state_->finished(), state_->phase_end(), elapsed);
    if (!reason_ || reason_ == StopReason::target || state_->phase_end() >= 1) return;
    state_->next_phase();
    reason_.reset();
    ledger_.stalled = ledger_.idle = 0;
  }

  // Once a rule is met, the open batches are still finished, unless the clock or the observer wants a prompt end.
  // A noisy run then spends its last evaluations on the contest.
  void see_if_done() {
    const bool prompt = reason_ == StopReason::time || reason_ == StopReason::observer;
    Contest* const noise = contest();
    done_ = reason_ && (open_batches().empty() || (prompt && noise == nullptr));
    if (!done_ || noise == nullptr) return;
    const std::size_t spent = ledger_.counts.evaluations;
    const std::size_t limit = options().stop.evaluations.value_or(unlimited);
    const std::size_t usual = Contest::final_evaluations(reason_ == StopReason::observer ? 0 : spent);
    const std::size_t left = limit - std::min(limit, spent);
    noise->conclude(reason_ == StopReason::evaluations ? left : std::min(usual, left));
    concluding_ = true;
    done_ = !noise->is_concluding();
  }

  // Calls the observer, saves if it is time to, and says whether to go on.
  bool supervise() {
    if (!options().observer && !checkpoint()) return true;
    const ScoredMask& leader = ledger_.goal.leader();
    Progress progress{.best = leader.mask,
                      .score = sign_of(settings_.direction) * leader.score,
                      .iterations = ledger_.counts.iterations,
                      .evaluations = ledger_.counts.evaluations,
                      .seconds = seconds(),
                      .stop_reason = done_ ? reason_ : std::nullopt};
    progress.fraction = fraction_done(options().stop, progress);
    const bool go_on = options().observer(progress);
    if (checkpoint() && (done_ || !go_on || is_time_to_save())) {
      recorder_->take_snapshot(ledger_, *state_);
      recorder_->save(settings_);
      saved_at_ = seconds();
    }
    return go_on;
  }

  RunSettings settings_;
  Host<Answer> host_;
  Ledger<G> ledger_;
  StopRules rules_;
  std::unique_ptr<AnyRecorder<G>> recorder_;  // null without a checkpoint
  std::unique_ptr<AnyState<Answer>> state_;
  std::optional<StopReason> reason_;  // the rule that is met
  bool concluding_ = false;           // the search is over, and the contest has the last evaluations
  bool done_ = false;
  Clock::time_point start_ = Clock::now();
  double saved_at_ = 0;
};

}  // namespace bitflock::detail
