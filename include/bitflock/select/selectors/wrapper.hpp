// The textbook wrapper: an engine searches the features, on a classifier's cross-validated score or another fitness.
#pragma once

#include <cstddef>
#include <functional>

#include "bitflock/fitness/cross_validation.hpp"
#include "bitflock/select/selectors/candidates.hpp"

namespace bitflock {

// Gives a Fitness over masks of the candidates. It is searched in the direction that it states, and else maximised.
using FitnessOf = std::function<AnyFitness(const Dataset& candidates)>;

template <Engine E>
struct Wrapper {
  E engine{};
  Prior prior{};        // without one, all features are candidates
  FitnessOf fitness{};  // without one, the balanced accuracy of `svm`
  PanelSvm svm{};
  std::size_t inner_folds = 5;

  Panel operator()(const SelectionTask& task) const {
    const std::size_t size = task.size();
    const auto candidates = detail::Candidates::of(task, prior, size);
    const auto validated = [&](const auto& classifier) -> AnyFitness {
      return CrossValidation{candidates.data,
                             classifier,
                             stratified_folds(task.training, inner_folds, task.stream.fork(1).next()),
                             {.metric = Metric::balanced_accuracy, .allow_single_samples = true}};
    };
    return candidates.search(
        fitness ? fitness(candidates.data) : svm.visit(size, validated), engine,
        {.seed = task.stream.fork(2).next(), .stop = {.evaluations = task.evaluations.value_or(detail::usual_budget)}});
  }
};

}  // namespace bitflock
