// Each Method, as a way from one set of training samples to a panel.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "bitflock/core/attributes.hpp"
#include "bitflock/fitness/cross_validation.hpp"
#include "bitflock/fitness/rankings.hpp"
#include "bitflock/fitness/separation.hpp"
#include "bitflock/search.hpp"
#include "bitflock/select/cfs_methods.hpp"
#include "bitflock/select/elimination.hpp"
#include "bitflock/select/options.hpp"
#include "bitflock/select/panel_size.hpp"
#include "bitflock/select/screening.hpp"
#include "bitflock/swarm.hpp"

namespace bitflock {

// How a search went. Histories hold the best search score after each iteration; a filter has none.
struct SearchTrace {
  std::size_t candidates = 0;
  std::size_t evaluations = 0;
  std::vector<double> history{};
  std::vector<std::vector<double>> clans{};
  std::vector<double> united{};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(candidates, evaluations, history, clans, united);
  }
};

namespace detail {

struct Choice {
  std::vector<std::size_t> features{};  // in rising order
  double search_score = 0;
  SearchTrace trace{};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(features, search_score, trace);
  }
};

// Any single-threaded Fitness behind one type, so that each engine is compiled once for all of them.
class PanelFitness {
 public:
  template <Fitness F>
  static PanelFitness of(F fitness) {
    auto workspace = make_workspace(fitness);
    PanelFitness erased;
    erased.call_ = [f = std::move(fitness), scratch = std::move(workspace)](
                       const Mask& mask, Threshold threshold) mutable { return evaluate(f, mask, scratch, threshold); };
    return erased;
  }

  double operator()(const Mask& mask) const { return call_(mask, {}).value; }
  Score operator()(const Mask& mask, Threshold threshold) const { return call_(mask, threshold); }

 private:
  std::function<Score(const Mask&, Threshold)> call_;
};

inline Space panel_space(const Dataset& data, const SelectOptions& options, std::size_t size) {
  return {.bits = data.features(),
          .min_size = 1,
          .max_size = size,
          .required = options.required,
          .forbidden = options.forbidden};
}

// The candidates, required features first, and the space of masks over them.
struct Candidates {
  std::vector<std::size_t> features{};
  Space space{};
};

BITFLOCK_LAZY
Candidates find_candidates(const Dataset& z, const SelectOptions& options, std::size_t size) {
  Eigen::VectorXd relevance = filled_vector(z.features(), 1);
  const bool screened = options.prior || options.method == Method::automatic;
  if (screened) relevance = options.prior ? options.prior(z) : pairwise_relevance(z, first_indices(z.samples()));
  const auto sound = [](double value) { return value >= 0 && std::isfinite(value); };
  if (relevance.size() != z.x().cols() || !std::all_of(relevance.data(), relevance.data() + relevance.size(), sound)) {
    throw std::invalid_argument("prior must give each feature a finite relevance of 0 or more");
  }
  const std::size_t count = screened ? candidate_count(size, z.classes()) : z.features();
  Candidates candidates{.features = screen(z.x(), relevance, count, options.required, options.forbidden)};
  candidates.space = {.bits = candidates.features.size(),
                      .min_size = 1,
                      .max_size = std::min(size, candidates.features.size()),
                      .required = first_indices(options.required.size())};
  if (screened && relevance[candidates.features.back()] > 0) {
    for (const std::size_t feature : candidates.features) candidates.space.prior.push_back(relevance[feature]);
  }
  return candidates;
}

BITFLOCK_LAZY
Choice run_search(const PanelFitness& fitness, const Candidates& candidates, Method method, const RunOptions& run) {
  Result result = method == Method::bpso     ? maximize(fitness, candidates.space, BinaryPso<>{}, run)
                  : method == Method::random ? maximize(fitness, candidates.space, RandomSearch{}, run)
                                             : maximize(fitness, candidates.space, MultiPso<>{}, run);
  Choice panel{gather(candidates.features, result.best.indices()),
               result.score,
               {candidates.features.size(), result.evaluations, std::move(result.history)}};
  std::sort(panel.features.begin(), panel.features.end());
  for (Clan& clan : result.clans) panel.trace.clans.push_back(std::move(clan.history));
  if (result.united) panel.trace.united = std::move(result.united->history);
  return panel;
}

BITFLOCK_LAZY
Choice search_panel(const Dataset& z, const SelectOptions& options, std::size_t size, Stream stream) {
  constexpr std::size_t usual_budget = 3000;
  Candidates candidates = find_candidates(z, options, size);
  const Dataset pool = z.columns(candidates.features);
  RunOptions run{.seed = stream.next(), .stop = {.evaluations = options.evaluations.value_or(usual_budget)}};

  if (options.fitness) return run_search(PanelFitness::of(options.fitness(pool)), candidates, options.method, run);
  if (options.method != Method::automatic) {
    const PanelFitness wrapper = with_svm(options.svm, size, [&](const auto& svm) {
      return PanelFitness::of(CrossValidation{pool,
                                              svm,
                                              stratified_folds(z, 5, stream.next()),
                                              {.metric = Metric::balanced_accuracy, .allow_single_samples = true}});
    });
    return run_search(wrapper, candidates, options.method, run);
  }

  // Separation only grows with the panel, so the search stays at the full size. Forward selection gives it a start.
  const Separation separation{pool};
  size = candidates.space.min_size = candidates.space.max_size;
  run.starting_masks.emplace_back(pool.features(), separation.forward(size, candidates.space.required));
  // An evaluation costs the cube of the size, so large panels get fewer.
  if (!options.evaluations)
    run.stop.evaluations = std::clamp<std::size_t>(100'000'000 / (size * size * size), 50, usual_budget);
  Choice panel = run_search(PanelFitness::of(separation), candidates, options.method, run);
  panel.search_score = Separation::as_fraction(panel.search_score);
  const auto as_fractions = [](std::vector<double>& scores) {
    std::transform(scores.begin(), scores.end(), scores.begin(), Separation::as_fraction);
  };
  as_fractions(panel.trace.history);
  as_fractions(panel.trace.united);
  std::for_each(panel.trace.clans.begin(), panel.trace.clans.end(), as_fractions);
  return panel;
}

inline std::vector<std::size_t> ftest_features(const Dataset& z, const SelectOptions& options, std::size_t size) {
  return screen(z.x(), f_statistics(z.x(), z.labels()), size, options.required, options.forbidden);
}

// A filter optimises nothing, so its search score is the Separation of what it chose.
BITFLOCK_LAZY
Choice filter_panel(const Dataset& z, std::vector<std::size_t> features) {
  std::sort(features.begin(), features.end());
  const double score = Separation{z.columns(features)}(Mask(features.size(), first_indices(features.size())));
  return {std::move(features), Separation::as_fraction(score)};
}

// CFS discretises the cells for itself, and ends at a size of its own.
BITFLOCK_LAZY
Choice cfs_panel(const Dataset& training, const SelectOptions& options, Stream stream) {
  const auto select = options.method == Method::cfs_pso            ? cfs_pso
                      : options.method == Method::cfs_greedy       ? cfs_greedy
                      : options.method == Method::cfs_evolutionary ? cfs_evolutionary
                                                                   : cfs_mrmr;
  const ScoredMask found = select(training, panel_space(training, options, options.max_features.value_or(unlimited)),
                                  {.seed = stream.next(), .stop = {.evaluations = options.evaluations}});
  return {found.mask.indices(), found.score};
}

// `z` holds the rows `train` of `data`, transformed.
BITFLOCK_LAZY
Choice choose_panel(const Dataset& data, std::span<const std::size_t> train, const Dataset& z,
                    const SelectOptions& options, Stream stream) {
  if (options.method >= Method::cfs_pso) return cfs_panel(data.rows(train), options, stream);
  const std::size_t size = options.max_features ? std::min(*options.max_features, SelectOptions::largest_panel)
                                                : choose_size(z, options, stream.next());
  if (options.method == Method::ftest) return filter_panel(z, ftest_features(z, options, size));
  if (options.method == Method::rfe) {
    return filter_panel(z, eliminate_features(z, Domain{panel_space(z, options, size)}, options.svm));
  }
  return search_panel(z, options, size, stream);
}

}  // namespace detail
}  // namespace bitflock
