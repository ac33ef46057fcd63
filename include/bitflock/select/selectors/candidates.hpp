// What the selectors that search share: a list of candidate features, and a search over masks of them.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "bitflock/select/any_fitness.hpp"
#include "bitflock/select/screening.hpp"
#include "bitflock/select/selector.hpp"
#include "bitflock/swarm/optimize.hpp"

namespace bitflock {

// Gives each feature of the transformed training samples a relevance of 0 or more.
using Prior = std::function<Eigen::VectorXd(const Dataset& training)>;

namespace detail {

inline constexpr std::size_t usual_budget = 3000;  // evaluations

struct Candidates {
  std::vector<std::size_t> features;  // the required ones, then the most relevant
  Dataset data;
  Space space;  // of masks over them

  // Without a prior, all features are candidates.
  static Candidates of(const SelectionTask& task, const Prior& prior, std::size_t size) {
    const Dataset& z = task.training;
    const Eigen::VectorXd relevance = prior ? prior(z) : Eigen::VectorXd::Ones(z.x().cols());
    require_option(relevance.size() == z.x().cols() && (relevance.array() >= 0 && relevance.array() < HUGE_VAL).all(),
                   "prior must give each feature a finite relevance of 0 or more");
    const std::vector<std::size_t> features =
        screen(z.x(), relevance, prior ? candidate_count(size, z.classes()) : z.features(), task.limits);
    Space space{.bits = features.size(),
                .min_size = task.limits.covariates + 1,
                .max_size = std::min(size, features.size()),
                .required = first_indices(task.limits.required.size())};
    if (prior && relevance[features.back()] > 0) {
      for (const std::size_t feature : features) space.prior.push_back(relevance[feature]);
    }
    return {features, z.columns(features), std::move(space)};
  }

  template <Engine E>
  Panel search(const AnyFitness& fitness, const E& engine, RunOptions run) const {
    Space within = space;
    within.min_size = std::max(within.min_size, fitness.fewest_bits());
    Result result = bitflock::optimize(fitness, within, engine, std::move(run));
    Panel panel{gather(features, result.best.indices()),
                result.score,
                {features.size(), result.evaluations, std::move(result.history)}};
    for (Clan& clan : result.clans) panel.trace.clans.push_back(std::move(clan.history));
    if (result.united) panel.trace.united = std::move(result.united->history);
    return panel;
  }
};

}  // namespace detail
}  // namespace bitflock
