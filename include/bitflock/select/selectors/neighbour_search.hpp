// The search of the nonlinear route: the multi-population swarm on the NeighbourVote of a shortlist.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bitflock/fitness/neighbour_vote.hpp"
#include "bitflock/select/selectors/shortlist.hpp"
#include "bitflock/swarm/multi_pso.hpp"

namespace bitflock {

struct NeighbourSearch {
  static constexpr double feature_cost = 0.002;  // what a feature must add to the score, if the user gave no size

  Panel operator()(const SelectionTask& task, const Shortlist& list) const {
    // The linear panel is a start where the signal is partly linear, and the top of the list where it is not.
    const std::size_t size = list.candidates.space.max_size;
    std::vector<Mask> starts{list.linear, list.top(size)};
    if (list.interacting > 0) starts.push_back(list.top(list.interacting));
    for (std::size_t count = 2; count < size; count *= 2) starts.push_back(list.top(count));

    const NeighbourVote vote{list.candidates.data};
    const double cost = task.limits.max_features ? 0 : feature_cost;
    NeighbourVote::Workspace scratch;
    const auto fitness = [&](const Mask& mask) {
      return vote(mask, scratch) - (cost * static_cast<double>(mask.count()));
    };
    return list.candidates.search(fitness, MultiPso<>{},
                                  {.seed = task.stream.fork(3).next(),
                                   .stop = {.evaluations = task.evaluations.value_or(budget(size))},
                                   .starting_masks = starts});
  }

  // More evaluations raise the search score but not the accuracy. Their cost grows with the size, so panels of over 25
  // features get fewer.
  static std::size_t budget(std::size_t size) {
    constexpr std::size_t work = 10'000;
    constexpr std::size_t fewest = 20;
    constexpr std::size_t most = 400;
    return std::clamp(work / size, fewest, most);
  }
};

}  // namespace bitflock
