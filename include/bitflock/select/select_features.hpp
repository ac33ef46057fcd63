// The whole job: a panel, its held-out accuracy, and a model.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/executor.hpp"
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

// Fitted to held-out scores, which show the optimism that selection adds; training scores would not.
inline Calibration calibration_of(const OuterFolds& outer, std::span<const OuterOutcome> outcomes) {
  const Dataset& data = outer.data();
  Eigen::MatrixXd scores(data.samples() * outer.repeats().size(), data.classes());
  std::vector<int> truth;
  for (std::size_t i = 0; i < outer.size(); ++i) {
    const Eigen::MatrixXd& of_fold = outcomes[i].predictions[by_panel].scores;
    if (!of_fold.allFinite()) continue;  // it lacked a class to learn
    scores.middleRows(std::ssize(truth), of_fold.rows()) = of_fold;
    for (const std::size_t sample : outer.test(i)) truth.push_back(data.labels()[sample]);
  }
  return {scores.topRows(std::ssize(truth)), truth, outer.repeats().size()};
}

// It names the largest class of all samples. A fold's own largest is the one that its test samples lack.
inline HeldOut majority_baseline(const OuterFolds& outer) {
  const std::vector<std::size_t> counts = outer.data().class_counts();
  const auto largest = static_cast<int>(std::max_element(counts.begin(), counts.end()) - counts.begin());
  std::vector<OuterOutcome> outcomes(outer.size());
  for (std::size_t i = 0; i < outer.size(); ++i)
    outcomes[i].predictions = {{std::vector(outer.test(i).size(), largest)}};
  return pool_predictions(outer, outcomes);
}

inline std::vector<std::string> selection_notes(const Selection& selection, const Study& study,
                                                const SelectOptions& options) {
  std::vector<std::string> notes = study.notes();
  for (const std::string& note : selection.folds.front().notes()) notes.push_back(note);
  if (selection.features.size() == SelectionTask::largest_size && options.max_features > SelectionTask::largest_size) {
    notes.push_back(concatenate("a panel has at most ", SelectionTask::largest_size, " features"));
  }
  if (selection.held_out.balanced_accuracy_interval.low <= 1 / static_cast<double>(study.data.classes())) {
    notes.emplace_back(
        "the held-out interval reaches down to chance, so this data does not show that the panel predicts");
  }
  return notes;
}

// `outcomes` ends with the one from all samples.
inline Selection selection_of(const Study& study, const PipelineJob& job, const OuterFolds& outer,
                              std::span<const OuterOutcome> outcomes) {
  const Panel& panel = outcomes.back().panel;
  Selection selection{.search_score = panel.search_score,
                      .held_out = pool_predictions(outer, outcomes, by_panel),
                      .model = {study, job.pipeline, panel, calibration_of(outer, outcomes)},
                      .folds = outer.repeats(),
                      .search = panel.trace,
                      .units = unit_count(study.data)};
  if (job.baselines) {
    selection.baselines = {majority_baseline(outer), pool_predictions(outer, outcomes, by_all_features),
                           pool_predictions(outer, outcomes, by_ftest)};
  }
  for (const OuterOutcome& fold : outcomes.first(outer.size())) {
    selection.fold_panels.push_back(fold.panel.features);
    selection.fold_search_scores.push_back(fold.panel.search_score);
  }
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
  const Study study{given, options.counts};
  const OuterFolds outer = outer_folds(study.data, options);
  outer.require_two_classes_to_learn();
  PipelineJob job{study.data, options, threads};
  const std::vector<OuterOutcome> outcomes = loop(outer, job, options.seed, 1);
  Selection selection = selection_of(study, job, outer, outcomes);
  selection.svm = outcomes.back().panel.svm.value_or(options.svm).for_size(selection.features.size());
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
    job.limits.max_features = size;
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
