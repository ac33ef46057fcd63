// An engine's state behind one interface, so that the run loop is compiled once for all engines.
#pragma once

#include <concepts>
#include <span>
#include <string>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/engine.hpp"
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
  [[nodiscard]] virtual bool finished() const = 0;
  [[nodiscard]] virtual double phase_end() const = 0;
  virtual void next_phase() = 0;
  virtual void report(Result& result) const = 0;
};

template <class Answer, EngineFor<Answer> E>
class HeldState final : public AnyState<Answer> {
 public:
  using State = StateOf<E>;

  HeldState(const E& engine, const Domain& domain, Stream stream, std::span<const Mask> starting_masks)
      : state_(engine.start(domain, stream, starting_masks)) {}

  Batch ask(const Budget& budget) override { return state_.ask(budget); }
  void tell(std::span<const Answer> answers) override { state_.tell(answers); }
  void serialize([[maybe_unused]] Archive& archive) override {
    if constexpr (Resumable<E>) state_.serialize(archive);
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

}  // namespace bitflock::detail
