// The selector for correlation-based feature selection, which discretises the cells and ends at a size of its own.
#pragma once

#include <optional>

#include "bitflock/select/cfs_methods.hpp"
#include "bitflock/select/selector.hpp"

namespace bitflock {

struct CfsSelector {
  ScoredMask (*search)(const Dataset&, const Space&, const CfsOptions&) = cfs_greedy;
  bool budgeted = false;  // whether the task's budget replaces the search's own end

  Panel operator()(const SelectionTask& task) const {
    const ScoredMask found = search(
        task.untransformed ? task.untransformed() : task.training,
        task.space(task.limits.max_features.value_or(unlimited)),
        {.seed = Stream{task.stream}.next(), .stop = {.evaluations = budgeted ? task.evaluations : std::nullopt}});
    return {found.mask.indices(), found.score};
  }
};

}  // namespace bitflock
