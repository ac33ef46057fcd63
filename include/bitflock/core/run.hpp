// Drives a search to its end with a fitness and an executor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/executor.hpp"
#include "bitflock/core/fitness.hpp"
#include "bitflock/core/scorer.hpp"
#include "bitflock/core/search.hpp"

namespace bitflock::detail {

// Stands for Threads{options.threads}.
struct OwnThreads {};

template <class Answer, class F, Executor X>
Host<Answer> make_host(Scorer<F, X>& scorer, const X& executor, Direction direction) {
  Host<Answer> host;
  host.score = [&scorer, direction](std::span<const Mask> masks) {
    std::vector<std::optional<Answer>> answers;
    scorer.score(masks, [&](std::size_t) { return Threshold::none(direction); }, answers);
    return answers;
  };
  if constexpr (!std::same_as<X, Threads>) {
    host.broadcast = [&executor](const std::function<std::string()>& task) {
      return executor.map(1, [&](std::size_t, std::size_t) { return task(); })[0];
    };
  }
  return host;
}

// If the fitness throws, the calls that ended well are saved before the exception goes on.
template <Goal G, class F, Executor X>
void run_batches(BasicSearch<G>& search, Scorer<F, X>& scorer) {
  std::vector<std::optional<typename G::Answer>> answers;
  while (!search.done()) {
    try {
      scorer.score(search.ask(), [&](std::size_t i) { return search.threshold(i); }, answers);
    } catch (...) {
      search.tell(answers);
      search.save();
      throw;
    }
    search.tell(answers);
  }
}

template <Goal G, class F, class E, Executor X>
auto run_engine(Direction direction, F& fitness, Space&& space, const E& engine, RunOptions&& options,
                const X& executor) {
  Scorer<F, X> scorer{fitness, executor};
  BasicSearch<G> search{std::move(space), engine, std::move(options), direction,
                        make_host<typename G::Answer>(scorer, executor, direction)};
  run_batches(search, scorer);
  return search.result();
}

template <Goal G, class F, class E, class X>
auto run(Direction direction, F& fitness, Space&& space, const E& engine, RunOptions&& options, const X& executor) {
  require_option(direction_of(fitness).value_or(direction) == direction,
                 direction == Direction::maximize ? "lower is better for this fitness: call minimize or optimize"
                                                  : "higher is better for this fitness: call maximize or optimize");
  const std::size_t fewest = min_size_of<F> - std::min(min_size_of<F>, space.one_of.size());
  require_option(space.max_size >= fewest, "max_size is below the fewest bits that the fitness can score");
  space.min_size = std::max(space.min_size, fewest);
  if constexpr (std::same_as<X, OwnThreads>) {
    const Threads threads{options.threads};
    return run<G>(direction, fitness, std::move(space), engine, std::move(options), threads);
  } else if constexpr (requires { engine.with_walkers(fitness, direction, executor); }) {
    return run_engine<G>(direction, fitness, std::move(space), engine.with_walkers(fitness, direction, executor),
                         std::move(options), executor);
  } else {
    return run_engine<G>(direction, fitness, std::move(space), engine, std::move(options), executor);
  }
}

inline Space to_space(const Space& space) { return space; }
template <std::integral Bits>
Space to_space(Bits bits) {
  return {.bits = static_cast<std::size_t>(bits)};
}

// Says in one line what is wrong with the space or the executor, before any template can fail on it at length.
template <class S, class X>
consteval bool check_space_and_executor() {
  constexpr bool is_space = requires(const S& space) { to_space(space); };
  constexpr bool is_executor = std::same_as<X, OwnThreads> || Executor<X>;
  static_assert(is_space, "bitflock: the argument after the fitness must be a number of bits or a bitflock::Space");
  static_assert(is_executor, "bitflock: the argument after the options must be an executor, such as Threads{4}");
  return is_space && is_executor;
}

template <class F, class S, class E, class X>
Result optimize(Direction direction, F& fitness, const S& space, const E& engine, RunOptions&& options,
                const X& executor) {
  constexpr bool is_fitness = Fitness<F> || BatchFitness<F>;
  static_assert(is_fitness,
                "bitflock: a fitness must be callable as double(const bitflock::Mask&), or as "
                "std::vector<double>(std::span<const bitflock::Mask>)");
  if constexpr (is_fitness && check_space_and_executor<S, X>() && check_engine<E, Score>()) {
    return run<BestScore>(direction, fitness, to_space(space), engine, std::move(options), executor);
  } else {
    return {};
  }
}

}  // namespace bitflock::detail
