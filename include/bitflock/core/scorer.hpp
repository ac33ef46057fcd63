// Scores masks with a fitness on an executor's workers.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "bitflock/core/executor.hpp"
#include "bitflock/core/fitness.hpp"

namespace bitflock::detail {

// A workspace for each worker, in its own allocation, so that two threads do not write to one cache line.
template <class F, class Workspace = WorkspaceOf<F>>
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

template <class F>
class Workspaces<F, NoWorkspace> : NoWorkspace {
 public:
  Workspaces(F& /*fitness*/, std::size_t /*workers*/) {}
  NoWorkspace& operator[](std::size_t /*worker*/) { return *this; }
};

// Fills `results` with those of the tasks. If one throws, the results of those that ended well are there.
template <Executor X, class Task, class Value>
void collect(const X& executor, Task task, std::vector<std::optional<Value>>& results) {
  if constexpr (ManyProcesses<X>) {
    executor.for_each_result(results.size(), task, [&](std::size_t i, Value value) { results[i] = std::move(value); });
  } else {
    const std::vector<Value> all = executor.map(
        results.size(), [&](std::size_t i, std::size_t worker) { return results[i].emplace(task(i, worker)); });
    std::copy(all.begin(), all.end(), results.begin());  // an executor may have run them elsewhere
  }
}

template <class Answer, class F, Executor X>
class Scorer {
 public:
  Scorer(F& fitness, const X& executor)
      : fitness_(fitness), executor_(executor), workspaces_(fitness, executor.workers()) {}

  Answer score(const Mask& mask, [[maybe_unused]] Threshold threshold, std::size_t worker) {
    if constexpr (std::same_as<Answer, Score>) {
      return evaluate(fitness_, mask, workspaces_[worker], threshold);
    } else if constexpr (std::same_as<WorkspaceOf<F>, NoWorkspace>) {
      return fitness_(mask);
    } else {
      return fitness_(mask, workspaces_[worker]);
    }
  }

  // Fills in an answer for each mask. threshold(i) gives that of masks[i].
  template <class Thresholds>
  void score_all(std::span<const Mask> masks, Thresholds threshold, std::vector<std::optional<Answer>>& answers) {
    answers.assign(masks.size(), std::nullopt);
    collect(
        executor_, [&](std::size_t i, std::size_t worker) { return score(masks[i], threshold(i), worker); }, answers);
  }

 private:
  F& fitness_;
  const X& executor_;
  Workspaces<F> workspaces_;
};

// For a fitness that takes a whole batch.
template <class Answer, class F, Executor X>
  requires(!std::invocable<F&, const Mask&>)
class Scorer<Answer, F, X> {
 public:
  Scorer(F& fitness, const X& executor) : fitness_(fitness), executor_(executor) {}

  template <class Thresholds>
  void score_all(std::span<const Mask> masks, Thresholds /*threshold*/, std::vector<std::optional<Answer>>& answers) {
    answers.assign(masks.size(), std::nullopt);
    masks_.assign(masks.begin(), masks.end());
    const std::vector<Answer> given = executor_.map(1, [&](std::size_t, std::size_t) { return call(); })[0];
    if (given.size() != masks.size()) {
      throw std::invalid_argument(concatenate("got ", given.size(), " scores for ", masks.size(), " masks"));
    }
    std::copy(given.begin(), given.end(), answers.begin());
  }

 private:
  std::vector<Answer> call() {
    auto values = fitness_(std::as_const(masks_));
    std::vector<Answer> answers;
    for (decltype(values.size()) i = 0; i < values.size(); ++i) {
      if constexpr (std::same_as<Answer, Score>) {
        answers.push_back({static_cast<double>(values[i])});
      } else {
        answers.push_back(values[i]);
      }
    }
    return answers;
  }

  F& fitness_;
  const X& executor_;
  std::vector<Mask> masks_;
};

}  // namespace bitflock::detail
