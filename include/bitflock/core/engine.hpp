// What a search engine is: a value of options whose state proposes masks and is told their scores.
//
// Engines never call the fitness and always maximise. Threads, caching, stop rules, observers and checkpoints are the
// run loop's work.
#pragma once

#include <concepts>
#include <cstddef>
#include <limits>
#include <span>

#include "bitflock/core/fitness.hpp"
#include "bitflock/core/mask.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/core/space.hpp"

namespace bitflock {

inline constexpr double worst_score = -std::numeric_limits<double>::infinity();

// What an engine is told of a mask that scored NaN, or that the budget had no room for.
inline constexpr Score no_score{worst_score, false};

struct Budget {
  std::size_t novel_masks = 0;  // of the last batch's masks, how many were new to the cache
  std::size_t evaluations_left = unlimited;
  std::size_t iterations_left = unlimited;
  std::size_t batch_limit = unlimited;  // with in_flight, the most masks that a batch may have
};

// One iteration's masks, which must stay as they are until their scores are told.
struct Batch {
  std::span<const Mask> masks{};
  // For each mask, the score below which the engine needs no exact value. Empty means that it needs them all.
  std::span<const double> thresholds{};
  // What the engine spent itself, through walkers, to make the batch. It counts against the budget.
  std::size_t evaluations = 0;
};

// `tell` gets one score for each mask of the last `ask`. A state may also have
//   bool finished() const                        true once it has come to a natural end
//   void serialize(Archive& archive)             as in archive.hpp, between a tell and an ask; checkpoints need it
//   static constexpr bool overlaps = true        for in_flight: it may be asked again, and saved, before it is told.
//                                                Batches are told in order, and their masks are copied at once.
template <class S, class Answer = Score>
concept EngineState = std::move_constructible<S> && requires(S& state, Budget budget, std::span<const Answer> scores) {
  { state.ask(budget) } -> std::convertible_to<Batch>;
  state.tell(scores);
};

template <class E>
using StateOf =
    decltype(std::declval<const E&>().start(std::declval<const Domain&>(), Stream{}, std::span<const Mask>{}));

// `start` gets starting masks that lie in the domain, for its first batch. An engine may also have
//   std::string settings() const                 its name and options as bytes, which checkpoints need
//   Stop default_stop() const                    the stop rule when the caller gives none
template <class E, class Answer>
concept EngineFor = EngineState<StateOf<E>, Answer>;

template <class E>
concept Engine = EngineFor<E, Score>;

namespace detail {

inline constexpr std::size_t max_population = 1'000'000;

template <class State>
bool is_finished([[maybe_unused]] const State& state) {
  if constexpr (requires { state.finished(); }) return state.finished();
  return false;
}

// Says in one line what an engine lacks, before any template can fail on it at length.
template <class E, class Answer>
consteval bool check_engine() {
  constexpr bool starts = requires { typename StateOf<E>; };
  static_assert(starts,
                "bitflock: the argument after the space must be an engine, with "
                "start(const Domain&, Stream, std::span<const Mask>) const; {} is the default one");
  if constexpr (starts) {
    constexpr bool asks = requires(StateOf<E>& state, Budget budget) {
      { state.ask(budget) } -> std::convertible_to<Batch>;
    };
    constexpr bool listens = requires(StateOf<E>& state, std::span<const Answer> scores) { state.tell(scores); };
    constexpr bool moves = std::move_constructible<StateOf<E>>;
    static_assert(asks, "bitflock: an engine's state needs bitflock::Batch ask(const bitflock::Budget&)");
    static_assert(listens,
                  "bitflock: an engine's state needs void tell(std::span<const bitflock::Score>), or for pareto a span "
                  "of arrays");
    static_assert(moves, "bitflock: an engine's state must be movable");
  }
  return EngineFor<E, Answer>;
}

inline bool is_probability(double value) { return value >= 0 && value <= 1; }

}  // namespace detail
}  // namespace bitflock
