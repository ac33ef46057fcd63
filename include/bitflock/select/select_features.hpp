// The whole job: a panel, its held-out accuracy, and a model.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/executor.hpp"
#include "bitflock/select/notes.hpp"
#include "bitflock/select/permutation.hpp"
#include "bitflock/select/pipeline_job.hpp"
#include "bitflock/select/selection.hpp"
#include "bitflock/select/stability.hpp"
#include "bitflock/select/study.hpp"

namespace bitflock {
namespace detail {

inline OuterFolds outer_folds(const Dataset& data, const SelectOptions& options) {
  return {data, options.folds.empty() ? repeated_folds(data, options.fold_count, options.repeats, options.seed)
                                      : options.folds};
}

inline std::vector<FeatureEffect> panel_effects(const PipelineJob& job, const Panel& panel) {
  constexpr std::size_t enough_rows = 2000;
  const Split split{thin_rows(job.data, first_indices(job.data.samples()), enough_rows / job.data.classes())};
  return effects_of(job.data.rows(split.train, job.transform(split).train), job.data.features() - job.limits.covariates,
                    panel.features, job.limits.forbidden);
}

// `outcomes` ends with the one from all samples.
inline Selection selection_of(const Study& study, const PipelineJob& job, const OuterFolds& outer,
                              std::span<const OuterOutcome> outcomes) {
  const Panel& panel = outcomes.back().panel;
  Selection selection{.search_score = panel.search_score,
                      .held_out = pool_predictions(outer, outcomes, by_panel),
                      .model = {study, job.pipeline, panel, HeldOutScores{outer, outcomes, by_panel}.calibration()},
                      .folds = outer.repeats(),
                      .search = panel.trace,
                      .units = unit_count(study.data),
                      .effects = panel_effects(job, panel),
                      .route = panel.svm ? Route::nonlinear : Route::linear};
  if (job.baselines) selection.baselines = baselines_of(outer, outcomes, selection.held_out);
  double agreeing = 0;
  for (const OuterOutcome& fold : outcomes.first(outer.size())) {
    selection.fold_panels.push_back(fold.panel.features);
    selection.fold_search_scores.push_back(fold.panel.search_score);
    agreeing += fold.panel.svm.has_value() == panel.svm.has_value() ? 1 : 0;
  }
  selection.route_agreement = agreeing / static_cast<double>(outer.size());
  selection.frequencies = selection_frequencies(selection.fold_panels, study.data.features());
  selection.stability = nogueira_stability(selection.fold_panels, study.data.features());
  for (const std::size_t index : panel.features) {
    selection.features.push_back({index, study.data.feature_name(index), selection.frequencies[index]});
  }
  return selection;
}

// `threads` serve the steps that every process of the loop's executor does for itself.
inline Selection run_selection(const Dataset& given, const SelectOptions& options, OuterLoop loop,
                               const Threads& threads) {
  const Study study{given, options.counts, options.folds};
  const OuterFolds outer = outer_folds(study.data, options);
  outer.require_two_classes_to_learn();
  PipelineJob job{study, options, threads};
  const std::vector<OuterOutcome> outcomes = loop(outer, job, options.seed, 1);
  Selection selection = selection_of(study, job, outer, outcomes);
  selection.svm =
      outcomes.back().panel.svm.value_or(options.svm).for_size(selection.features.size() + job.limits.covariates);
  selection.notes = selection_notes(selection, study, options);

  job.baselines = false;
  std::size_t as_good = 0;
  for (std::size_t k = 0; k < options.permutations; ++k) {
    constexpr double rounding = 1e-12;
    PipelineJob shuffled = job;
    shuffled.data = with_shuffled_labels(job.data, Stream{options.seed}.fork(2, k));
    const OuterFolds folds = outer_folds(shuffled.data, options);
    const HeldOut chance = pool_predictions(folds, loop(folds, shuffled, options.seed));
    as_good += chance.balanced_accuracy >= selection.held_out.balanced_accuracy - rounding ? 1 : 0;
    selection.p_value = static_cast<double>(as_good + 1) / static_cast<double>(k + 2);
  }
  for (const std::size_t size : options.sizes) {
    job.limit_to(size);
    selection.by_size.push_back({size, pool_predictions(outer, loop(outer, job, options.seed))});
  }
  return selection;
}

}  // namespace detail

// Runs the outer folds on an executor, such as Mpi; `threads` is then unused. The result is the same on any.
template <Executor E>
Selection select_features(const Dataset& data, const SelectOptions& options, const E& executor) {
  const std::size_t passes = 1 + options.permutations + options.sizes.size();
  return detail::run_selection(data, options, detail::OuterLoop{executor, options.progress, passes},
                               Threads{executor.workers()});
}

inline Selection select_features(const Dataset& data, const SelectOptions& options = {}) {
  return select_features(data, options, Threads{options.threads.value_or(options.holds_own_code() ? 1 : 0)});
}

}  // namespace bitflock
