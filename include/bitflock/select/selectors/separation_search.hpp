// The selector for differences between class means: the multi-population swarm on their Separation.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bitflock/fitness/separation.hpp"
#include "bitflock/select/selectors/candidates.hpp"
#include "bitflock/swarm/multi_pso.hpp"

namespace bitflock {

// The default Prior: how well each feature tells some pair of classes apart.
inline Eigen::VectorXd pairwise_prior(const Dataset& training) {
  return detail::pairwise_relevance(training, detail::first_indices(training.samples()));
}

struct SeparationSearch {
  Prior prior = pairwise_prior;

  Panel operator()(const SelectionTask& task) const {
    auto candidates = detail::Candidates::of(task, prior, task.size());
    const Separation separation{candidates.data};
    // Separation only grows with the panel, so the search stays at the full size. Forward selection gives it a start.
    const std::size_t size = candidates.space.min_size = candidates.space.max_size;
    const Mask start(candidates.space.bits, separation.forward(size, candidates.space.required));
    Panel panel = candidates.search(separation, MultiPso<>{},
                                    {.seed = task.stream.fork(2).next(),
                                     .stop = {.evaluations = task.evaluations.value_or(budget(size))},
                                     .starting_masks = {start}});

    const auto as_fractions = [](std::vector<double>& scores) {
      std::transform(scores.begin(), scores.end(), scores.begin(), Separation::as_fraction);
    };
    panel.search_score = Separation::as_fraction(panel.search_score);
    as_fractions(panel.trace.history);
    as_fractions(panel.trace.united);
    std::for_each(panel.trace.clans.begin(), panel.trace.clans.end(), as_fractions);
    return panel;
  }

  // An evaluation costs the cube of the size, so panels of over 32 features get fewer.
  static std::size_t budget(std::size_t size) {
    constexpr std::size_t work = 100'000'000;
    constexpr std::size_t fewest = 50;
    return std::clamp(work / (size * size * size), fewest, detail::usual_budget);
  }
};

}  // namespace bitflock
