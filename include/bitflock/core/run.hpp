// The run loop, which joins an engine, a fitness and an executor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "bitflock/core/executor.hpp"
#include "bitflock/core/fitness.hpp"
#include "bitflock/core/search.hpp"

namespace bitflock::detail {

// Stands for Threads{options.threads}.
struct OwnThreads {};

// A workspace for each worker, in its own allocation, so that two threads do not write to one cache line.
template <Fitness F, class Workspace = WorkspaceOf<F>>
class Workspaces {
 public:
  Workspaces(F& fitness, std::size_t workers) : slots_(workers) {
    for (std::unique_ptr<Slot>& slot : slots_) slot.reset(new Slot{make_workspace(fitness)});
  }
  Workspace& operator[](std::size_t worker) { return slots_[worker]->workspace; }

 private:
  struct alignas(64) Slot {
    Workspace workspace;
  };
  std::vector<std::unique_ptr<Slot>> slots_;
};

template <Fitness F>
class Workspaces<F, NoWorkspace> : NoWorkspace {
 public:
  Workspaces(F& /*fitness*/, std::size_t /*workers*/) {}
  NoWorkspace& operator[](std::size_t /*worker*/) { return *this; }
};

template <Fitness F, Executor X>
void run_to_end(Search& search, F& fitness, const X& executor) {
  Workspaces<F> workspaces(fitness, executor.workers());
  while (!search.done()) {
    const std::span<const Mask> masks = search.ask();
    search.tell(executor.map(masks.size(), [&](std::size_t index, std::size_t worker) {
      return evaluate(fitness, masks[index], workspaces[worker], search.threshold(index));
    }));
  }
}

template <BatchFitness F>
std::vector<double> score_all(F& fitness, const std::vector<Mask>& masks) {
  auto scores = fitness(masks);
  std::vector<double> values(static_cast<std::size_t>(scores.size()));
  for (decltype(scores.size()) i = 0; i < scores.size(); ++i) values[i] = static_cast<double>(scores[i]);
  return values;
}

template <BatchFitness F, Executor X>
void run_to_end(Search& search, F& fitness, const X& executor) {
  std::vector<Mask> masks;
  while (!search.done()) {
    masks.assign(search.ask().begin(), search.ask().end());
    search.tell(executor.map(1, [&](std::size_t, std::size_t) { return score_all(fitness, masks); })[0]);
  }
}

template <Executor X>
class SharingBy final : public Sharing {
 public:
  explicit SharingBy(const X& executor) : executor_(executor) {}

  double number(Search& search, double (*task)(Search&)) const override {
    return executor_.map(1, [&](std::size_t, std::size_t) { return task(search); })[0];
  }
  std::string bytes(const std::function<std::string()>& task) const override {
    return executor_.map(1, [&](std::size_t, std::size_t) { return task(); })[0];
  }

 private:
  const X& executor_;
};

template <class F, Engine E, Executor X>
Result run(Direction direction, F& fitness, Space&& space, const E& engine, RunOptions&& options, const X& executor,
           const Sharing* sharing = nullptr) {
  require_option(space.max_size >= min_size_of<F>, "max_size is below the fewest bits that the fitness can score");
  space.min_size = std::max(space.min_size, min_size_of<F>);
  F* address = std::addressof(fitness);  // which may be const, or a function's
  const auto score = [](void* erased, const Mask& mask) {
    F& own = **static_cast<F**>(erased);
    if constexpr (Fitness<F>) {
      return static_cast<double>(own(mask));
    } else {
      return score_all(own, {mask}).at(0);
    }
  };
  Search search{
      std::move(space), engine, std::move(options), direction, {static_cast<void*>(&address), score, sharing}};
  run_to_end(search, fitness, executor);
  return search.result();
}

inline Space to_space(const Space& space) { return space; }
template <std::integral Bits>
Space to_space(Bits bits) {
  return {.bits = static_cast<std::size_t>(bits)};
}

// Checks the arguments' types in plain words, before any template can fail on them at length.
template <class F, class S, class E, class X>
Result optimize(Direction direction, F& fitness, const S& space, const E& engine, RunOptions&& options,
                const X& executor) {
  if constexpr (!Fitness<F> && !BatchFitness<F>) {
    static_assert(Fitness<F>,
                  "bitflock: a fitness must be callable as double(const bitflock::Mask&), or as "
                  "std::vector<double>(std::span<const bitflock::Mask>)");
    return {};
  } else if constexpr (!Engine<E>) {
    static_assert(Engine<E>, "bitflock: the argument after the space must be an engine; {} is the default one");
    return {};
  } else if constexpr (std::same_as<X, OwnThreads>) {
    const Threads threads{options.threads};
    return run(direction, fitness, to_space(space), engine, std::move(options), threads);
  } else if constexpr (std::same_as<X, Threads>) {
    return run(direction, fitness, to_space(space), engine, std::move(options), executor);
  } else {
    const SharingBy<X> sharing{executor};
    return run(direction, fitness, to_space(space), engine, std::move(options), executor, &sharing);
  }
}

}  // namespace bitflock::detail
