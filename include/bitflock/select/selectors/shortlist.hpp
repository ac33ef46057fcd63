// The few features among which the nonlinear route searches, and the prior that picks them.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/fitness/interactions.hpp"
#include "bitflock/select/selectors/candidates.hpp"
#include "bitflock/select/selectors/separation_search.hpp"

namespace bitflock {

// A flexible fitness finds more in noise than a linear one does, so the list is short: about twice the panel.
struct Shortlist {
  static constexpr std::size_t spare = 16;           // places beyond twice the panel's size
  static constexpr std::size_t paired_a_sample = 6;  // few samples cannot tell one pair from millions
  static constexpr std::size_t most_paired = 2000;   // the time grows with the square

  // The required features, then those that interact, those of the linear panel, and those whose class means differ.
  detail::Candidates candidates;
  Mask linear;                  // the linear panel, among them
  std::size_t interacting = 0;  // how many of them show a sign of interaction

  // For panels of at most `size` features, which is no less than the linear panel's.
  static Shortlist of(const SelectionTask& task, std::span<const std::size_t> linear_panel, std::size_t size) {
    const Dataset& z = task.training;
    const std::size_t length = (2 * size) + spare;
    const std::size_t paired = std::max(std::min(paired_a_sample * z.samples(), most_paired), length);
    const std::vector<std::size_t> relevant = detail::screen(z.x(), relevance_of(z), paired, task.limits);
    const Eigen::VectorXd evidence = interaction_evidence(z, relevant);

    std::vector<std::size_t> features = task.limits.required;
    const auto add = [&](std::size_t feature) {
      const bool listed = std::find(features.begin(), features.end(), feature) != features.end();
      if (!listed && features.size() < length) features.push_back(feature);
    };
    for (const std::size_t feature : detail::screen(z.x(), evidence, length / 2, task.limits)) {
      if (evidence[feature] > 0) add(feature);
    }
    std::for_each(linear_panel.begin(), linear_panel.end(), add);
    std::for_each(relevant.begin(), relevant.end(), add);

    Shortlist list{{features,
                    z.columns(features),
                    {.bits = features.size(),
                     .min_size = task.limits.covariates + 1,
                     .max_size = std::min(size, features.size()),
                     .required = detail::first_indices(task.limits.required.size())}},
                   Mask(features.size())};
    for (std::size_t k = 0; k < features.size(); ++k) {
      if (std::find(linear_panel.begin(), linear_panel.end(), features[k]) != linear_panel.end()) list.linear.set(k);
      if (evidence[features[k]] > 0) ++list.interacting;
    }
    return list;
  }

  // The required features and the next `count`, as far as a panel has room.
  Mask top(std::size_t count) const {
    const Space& space = candidates.space;
    return {space.bits, detail::first_indices(std::min(space.required.size() + count, space.max_size))};
  }

 private:
  // Only constant features get no relevance. Those of an exact XOR have equal class means too, but must be paired.
  static Eigen::VectorXd relevance_of(const Dataset& z) {
    Eigen::VectorXd relevance = pairwise_prior(z);
    for (Eigen::Index j = 0; j < relevance.size(); ++j) {
      if (relevance[j] > 0 || (z.x().col(j).array() != z.x()(0, j)).any()) relevance[j] += 1;
    }
    return relevance;
  }
};

}  // namespace bitflock
