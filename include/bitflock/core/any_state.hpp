// An engine's state behind one interface, so that the run loop is compiled once for all engines.
#pragma once

#include <cmath>
#include <concepts>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/constrained.hpp"
#include "bitflock/core/engine.hpp"
#include "bitflock/core/options.hpp"
#include "bitflock/core/result.hpp"

namespace bitflock::detail {

// A search in phases. The current one ends at phase_end() of each limit, or when it stalls or has nothing left to try;
// the run loop then calls next_phase(). The last phase ends at 1. report() adds the phases to the result.
template <class S>
concept Phased = requires(S& state, Result& result) {
  { state.phase_end() } -> std::convertible_to<double>;
  state.next_phase();
  state.report(result);
};

template <class E>
concept Resumable = requires(const E& engine, StateOf<E>& state, Archive& archive) {
  { engine.settings() } -> std::convertible_to<std::string>;
  state.serialize(archive);
};

template <class Answer>
class AnyState {
 public:
  AnyState() = default;
  AnyState(const AnyState&) = delete;
  AnyState& operator=(const AnyState&) = delete;
  virtual ~AnyState() = default;

  virtual Batch ask(const Budget& budget) = 0;
  virtual void tell(std::span<const Answer> answers) = 0;
  virtual void serialize(Archive& archive) = 0;
  [[nodiscard]] virtual bool overlaps() const = 0;
  [[nodiscard]] virtual bool finished() const = 0;
  [[nodiscard]] virtual double phase_end() const = 0;
  virtual void next_phase() = 0;
  virtual void report(Result& result) const = 0;
};

// For an engine that knows nothing of constraints: feasible masks score above 0, in the order of their values, and the
// others below, in the order of their violations.
inline Score feasible_first(const Constrained& answer) {
  if (std::isinf(answer.violation)) return no_score;
  return {answer.violation > 0 ? -answer.violation : std::exp(std::asinh(answer.value))};
}

template <class Answer, class State>
class HeldState final : public AnyState<Answer> {
 public:
  template <class Make>
  explicit HeldState(Make make) : state_(make()) {}

  Batch ask(const Budget& budget) override { return state_.ask(budget); }
  void tell(std::span<const Answer> answers) override {
    if constexpr (EngineState<State, Answer>) {
      state_.tell(answers);
    } else {
      std::vector<Score> scores;
      for (const Constrained& answer : answers) scores.push_back(feasible_first(answer));
      state_.tell(std::span<const Score>{scores});
    }
  }
  void serialize([[maybe_unused]] Archive& archive) override {
    if constexpr (requires { state_.serialize(archive); }) state_.serialize(archive);
  }
  [[nodiscard]] bool overlaps() const override {
    return requires { requires State::overlaps; };
  }
  [[nodiscard]] bool finished() const override { return is_finished(state_); }
  [[nodiscard]] double phase_end() const override {
    if constexpr (Phased<State>) return state_.phase_end();
    return 1;
  }
  void next_phase() override {
    if constexpr (Phased<State>) state_.next_phase();
  }
  void report([[maybe_unused]] Result& result) const override {
    if constexpr (Phased<State>) state_.report(result);
  }

 private:
  State state_;
};

// Holds the state that make() gives, without moving it.
template <class Answer, std::invocable Make>
std::unique_ptr<AnyState<Answer>> hold(Make make) {
  return std::unique_ptr<AnyState<Answer>>{new HeldState<Answer, std::invoke_result_t<Make>>(make)};
}

// What an engine starts from.
struct Outset {
  const Domain& domain;
  const RunOptions& options;
  std::span<const Mask> masks;
};

// Starts an engine. The default one has a specialisation, in which others stand in for it where they do better.
template <class E>
struct Starter {
  template <class Answer>
  static consteval bool check() {
    return check_engine<
        E, std::conditional_t<std::same_as<Answer, Constrained> && !EngineFor<E, Answer>, Score, Answer>>();
  }

  template <class Answer>
  static std::unique_ptr<AnyState<Answer>> start(const E& engine, const Outset& outset) {
    return hold<Answer>([&] { return engine.start(outset.domain, Stream{outset.options.seed}, outset.masks); });
  }
};

}  // namespace bitflock::detail
