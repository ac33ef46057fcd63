// Scores masks with a fitness on an executor's workers.
#pragma once

#include <algorithm>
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

template <class F, Executor X>
class Scorer {
 public:
  Scorer(F& fitness, const X& executor)
      : fitness_(fitness), executor_(executor), workspaces_(fitness, executor.workers()) {}

  // Fills in an answer for each mask. threshold(i) gives that of masks[i].
  template <class Thresholds>
  void score(std::span<const Mask> masks, Thresholds threshold, std::vector<std::optional<Score>>& answers) {
    answers.assign(masks.size(), std::nullopt);
    const auto task = [&](std::size_t i, std::size_t worker) {
      return evaluate(fitness_, masks[i], workspaces_[worker], threshold(i));
    };
    collect(executor_, task, answers);
  }

 private:
  F& fitness_;
  const X& executor_;
  Workspaces<F> workspaces_;
};

template <BatchFitness F, Executor X>
class Scorer<F, X> {
 public:
  Scorer(F& fitness, const X& executor) : fitness_(fitness), executor_(executor) {}

  template <class Thresholds>
  void score(std::span<const Mask> masks, Thresholds /*threshold*/, std::vector<std::optional<Score>>& answers) {
    answers.assign(masks.size(), std::nullopt);
    masks_.assign(masks.begin(), masks.end());
    const std::vector<Score> scores = executor_.map(1, [&](std::size_t, std::size_t) { return score_all(); })[0];
    if (scores.size() != masks.size()) {
      throw std::invalid_argument(concatenate("got ", scores.size(), " scores for ", masks.size(), " masks"));
    }
    std::copy(scores.begin(), scores.end(), answers.begin());
  }

 private:
  std::vector<Score> score_all() {
    auto values = fitness_(std::as_const(masks_));
    std::vector<Score> scores;
    for (decltype(values.size()) i = 0; i < values.size(); ++i) scores.push_back({static_cast<double>(values[i])});
    return scores;
  }

  F& fitness_;
  const X& executor_;
  std::vector<Mask> masks_;
};

}  // namespace bitflock::detail
