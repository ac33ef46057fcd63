// The options of select_features.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <vector>

#include "bitflock/select/pipeline.hpp"
#include "bitflock/select/selectors/wrapper.hpp"

namespace bitflock {

// The names of the selectors in presets.hpp.
enum class Method : std::uint8_t {
  automatic,
  mpso,
  bpso,
  random,
  ftest,
  rfe,
  cfs_pso,
  cfs_greedy,
  cfs_evolutionary,
  cfs_mrmr,
  linear
};

struct SelectOptions {
  std::optional<std::size_t> max_features{};  // without it, the training samples decide the size
  Method method = Method::automatic;

  std::vector<Folds> folds{};  // the outer folds of each repeat; without them, `repeats` times `fold_count` are drawn
  std::size_t fold_count = 10;
  std::size_t repeats = 3;
  std::size_t permutations = 0;      // label shuffles for a p-value; each costs a whole run
  std::vector<std::size_t> sizes{};  // panel sizes for a curve of accuracy against size; each costs a whole run
  bool baselines = true;

  std::uint64_t seed = 1;
  std::optional<std::size_t> threads{};  // one for each core; one in all if these options hold the caller's code

  std::vector<std::size_t> required{};  // features that every panel holds
  std::vector<std::size_t> forbidden{};
  std::optional<std::size_t> evaluations{};  // the budget of each search

  std::optional<bool> counts{};  // whether to take log counts per million first; without it, for evident counts
  Transform transform = Transform::blend;
  PanelSvm svm{};
  Pipeline pipeline{};  // parts of the caller's own, which replace `transform`, `method` and `svm`

  // Both serve auto, linear, mpso, bpso and random, and are called in each fold with its transformed training samples.
  Prior prior{};
  FitnessOf fitness{};

  // Called on the calling thread, with the fraction of the work that is done. It may throw to stop the run.
  std::function<void(double fraction)> progress{};

  // Such code may not be thread-safe.
  bool holds_own_code() const {
    return prior || fitness || pipeline.transform || pipeline.selector || pipeline.classifier;
  }
};

namespace detail {

// Throws std::invalid_argument for options that cannot hold on this data.
inline PanelLimits limits_of(const SelectOptions& options, const Dataset& data) {
  PanelLimits limits{options.max_features, options.required, options.forbidden};
  for (auto* features : {&limits.required, &limits.forbidden}) {
    std::sort(features->begin(), features->end());
    features->erase(std::unique(features->begin(), features->end()), features->end());
    require_option(features->empty() || features->back() < data.features(),
                   "required and forbidden must hold indices of features");
  }
  for (const std::size_t feature : limits.required) {
    if (!std::binary_search(limits.forbidden.begin(), limits.forbidden.end(), feature)) continue;
    throw std::invalid_argument("feature " + data.feature_name(feature) + " is both required and forbidden");
  }
  require_option(limits.forbidden.size() < data.features(), "forbidden holds every feature");
  require_option(limits.required.size() <= SelectionTask::largest_size, "required holds more than 1000 features");
  const std::size_t least = std::max<std::size_t>(1, limits.required.size());
  require_option(options.max_features.value_or(least) >= least,
                 "max_features must be at least 1, and at least the number of required features");
  for (const std::size_t size : options.sizes) {
    require_option(size >= least, "sizes must be at least 1, and at least the number of required features");
  }
  require_option(options.evaluations.value_or(1) > 0, "evaluations must be at least 1");
  return limits;
}

}  // namespace detail

}  // namespace bitflock
