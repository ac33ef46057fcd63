// Drives a search to its end with a fitness and an executor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "bitflock/core/crew.hpp"
#include "bitflock/core/executor.hpp"
#include "bitflock/core/fitness.hpp"
#include "bitflock/core/scorer.hpp"
#include "bitflock/core/search.hpp"

namespace bitflock::detail {

// Stands for Threads{options.threads}.
struct OwnThreads {};

template <class Answer, class F, Executor X>
Host<Answer> make_host(Scorer<Answer, F, X>& scorer, const X& executor, Direction direction) {
  Host<Answer> host;
  host.score = [&scorer, direction](std::span<const Mask> masks) {
    std::vector<std::optional<Answer>> answers;
    scorer.score_all(masks, [&](std::size_t) { return Threshold::none(direction); }, answers);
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
template <Goal G, class Scoring>
void run_batches(BasicSearch<G>& search, Scoring& scorer) {
  std::vector<std::optional<typename G::Answer>> answers;
  while (!search.done()) {
    try {
      scorer.score_all(search.ask(), [&](std::size_t i) { return search.threshold(i); }, answers);
    } catch (...) {
      search.tell(answers);
      search.save();
      throw;
    }
    search.tell(answers);
  }
}

// Hands out every call as soon as the search has it. At the end, or at a failure, the running calls are waited for and
// saved.
template <Goal G>
void run_overlapping(BasicSearch<G>& search, Crew& crew) {
  std::exception_ptr failure;
  while (true) {
    if (failure || search.done()) crew.cancel();
    while (const std::optional<Call> call = failure ? std::nullopt : search.next_call()) crew.post(to_bytes(*call));
    const std::optional<Crew::Reply> reply = crew.take();
    if (!reply) break;
    if (reply->failure) {
      if (!failure) failure = reply->failure;
      continue;
    }
    std::size_t id = 0;
    typename G::Answer answer{};
    from_bytes(reply->bytes, id, answer);
    search.tell(id, answer);
  }
  search.save();
  if (failure) std::rethrow_exception(failure);
}

template <Goal G, class F, class E, Executor X>
auto run_engine(Direction direction, F& fitness, Space&& space, const E& engine, RunOptions&& options,
                const X& executor) {
  using Answer = typename G::Answer;
  Scorer<Answer, F, X> scorer{fitness, executor};
  const auto task = [&](std::string_view job, std::size_t worker) -> std::string {
    if constexpr (std::invocable<F&, const Mask&>) {
      Call call;
      from_bytes(job, call);
      return to_bytes(call.id, scorer.score(call.mask, call.threshold, worker));
    }
    return {};
  };
  const auto in_flight = options.in_flight;
  const bool overlapping = in_flight > 0 && std::invocable<F&, const Mask&>;
  if constexpr (ManyProcesses<X>) {
    if (overlapping) {
      return executor.lead(task, [&](Crew& crew) {
        const Threads threads{executor.workers()};
        Scorer<Answer, F, Threads> local{fitness, threads};
        BasicSearch<G> search{std::move(space), engine, std::move(options), direction,
                              make_host(local, threads, direction)};
        run_overlapping(search, crew);
        return search.result();
      });
    }
  }
  BasicSearch<G> search{std::move(space), engine, std::move(options), direction,
                        make_host(scorer, executor, direction)};
  if (overlapping && std::same_as<X, Threads> && executor.workers() > 1) {
    run_overlapping(search, *in_flight->hire(executor.workers(), task));
  } else {
    run_batches(search, scorer);
  }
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
  } else {
    if constexpr (std::same_as<G, BestScore> && requires { engine.with_walkers(fitness, direction, executor); }) {
      // A walker's gains are exact, and it walks towards the one best mask, within a batch.
      if (!options.noisy && !options.best_by_size && options.in_flight == 0) {
        return run_engine<G>(direction, fitness, std::move(space), engine.with_walkers(fitness, direction, executor),
                             std::move(options), executor);
      }
    }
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
  using G = std::conditional_t<FitnessGiving<F, Constrained>, BestFeasible, BestScore>;
  constexpr bool is_fitness = FitnessGiving<F, double> || FitnessGiving<F, Constrained>;
  static_assert(is_fitness,
                "bitflock: a fitness must be callable as double(const bitflock::Mask&), or as "
                "std::vector<double>(std::span<const bitflock::Mask>). It may give a Constrained for a double");
  if constexpr (is_fitness && check_space_and_executor<S, X>() && Starter<E>::template check<typename G::Answer>()) {
    return run<G>(direction, fitness, to_space(space), engine, std::move(options), executor);
  } else {
    return {};
  }
}

}  // namespace bitflock::detail
