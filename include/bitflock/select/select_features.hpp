// The whole job: a panel, its held-out accuracy, and a model.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/attributes.hpp"
#include "bitflock/core/executor.hpp"
#include "bitflock/select/nested.hpp"
#include "bitflock/select/options.hpp"
#include "bitflock/select/permutation.hpp"
#include "bitflock/select/selection.hpp"
#include "bitflock/select/stability.hpp"

namespace bitflock {
namespace detail {

BITFLOCK_LAZY
SelectOptions checked(SelectOptions options, const Dataset& data) {
  if (data.features() == 0) throw DataError("the data has no features");
  require_classes(data, false);
  if (data.classes() > SelectOptions::most_classes) {
    throw DataError("there are " + std::to_string(data.classes()) + " classes, and the limit is " +
                    std::to_string(SelectOptions::most_classes) + "; are the labels ids or a measurement?");
  }
  for (auto* features : {&options.required, &options.forbidden}) {
    std::sort(features->begin(), features->end());
    features->erase(std::unique(features->begin(), features->end()), features->end());
    require_option(features->empty() || features->back() < data.features(),
                   "required and forbidden must hold indices of features");
  }
  for (const std::size_t feature : options.required) {
    if (!std::binary_search(options.forbidden.begin(), options.forbidden.end(), feature)) continue;
    throw std::invalid_argument("feature " + data.feature_name(feature) + " is both required and forbidden");
  }
  require_option(options.forbidden.size() < data.features(), "forbidden holds every feature");
  require_option(options.required.size() <= SelectOptions::largest_panel, "required holds more than 1000 features");
  const std::size_t least = std::max<std::size_t>(1, options.required.size());
  require_option(options.max_features.value_or(least) >= least,
                 "max_features must be at least 1, and at least the number of required features");
  for (const std::size_t size : options.sizes) {
    require_option(size >= least, "sizes must be at least 1, and at least the number of required features");
  }
  require_option(options.evaluations.value_or(1) > 0, "evaluations must be at least 1");
  require_option(!options.svm.gamma || options.svm.kernel == PanelSvm::Kernel::rbf, "gamma needs the RBF kernel");
  require_option(!(options.prior || options.fitness) || options.method <= Method::random,
                 "prior and fitness serve only the methods auto, mpso, bpso and random");
  return options;
}

BITFLOCK_LAZY
OuterFolds outer_folds(const Dataset& data, const SelectOptions& options) {
  return {data, options.folds.empty() ? repeated_folds(data, options.fold_count, options.repeats, options.seed)
                                      : options.folds};
}

inline void require_two_classes_to_learn(const Dataset& data, const OuterFolds& outer) {
  for (std::size_t i = 0; i < outer.size(); ++i) {
    const std::vector<int> labels = gather(data.labels(), outer.train(i));
    if (std::count(labels.begin(), labels.end(), labels[0]) < std::ssize(labels)) continue;
    throw DataError("one fold leaves only class " + data.class_names()[labels[0]] +
                    " to learn from; each class needs samples in at least two folds or groups");
  }
}

BITFLOCK_LAZY
std::vector<std::string> selection_notes(const Selection& selection, const Study& study, const SelectOptions& options) {
  const Dataset& data = study.data;
  std::vector<std::string> notes = study.notes();
  notes.insert(notes.end(), selection.folds.front().notes().begin(), selection.folds.front().notes().end());
  if (selection.features.size() == SelectOptions::largest_panel &&
      options.max_features > SelectOptions::largest_panel) {
    notes.emplace_back("a panel has at most 1000 features");
  }
  if (selection.held_out.balanced_accuracy_interval.low <= 1 / static_cast<double>(data.classes())) {
    notes.emplace_back(
        "the held-out interval reaches down to chance, so this data does not show that the panel predicts");
  }
  return notes;
}

// All that the outer folds show about the panel.
BITFLOCK_LAZY
void add_findings(Selection& selection, const Study& study, const Nested& nested, std::span<const std::size_t> panel,
                  const SelectOptions& options) {
  const Dataset& given = study.given;
  selection.units = unit_count(given);
  selection.held_out = nested.held_out();
  if (options.baselines) {
    selection.baselines = {nested.held_out(&OuterFit::of_majority), nested.held_out(&OuterFit::of_all),
                           nested.held_out(&OuterFit::of_ftest)};
  }
  for (const OuterFit& fold : nested.folds) {
    selection.fold_panels.push_back(fold.panel.features);
    selection.fold_search_scores.push_back(fold.panel.search_score);
  }
  selection.frequencies = selection_frequencies(selection.fold_panels, given.features());
  selection.stability = nogueira_stability(selection.fold_panels, given.features());
  for (const std::size_t index : panel) {
    selection.features.push_back({index, given.feature_name(index), selection.frequencies[index]});
  }
  selection.notes = selection_notes(selection, study, options);
}

// `nested` ends with the outcome from all samples.
BITFLOCK_LAZY
Selection assemble(const Study& study, Nested nested, const SelectOptions& options, const Threads& threads) {
  Choice panel = std::move(nested.folds.back().panel);
  nested.folds.pop_back();
  Selection selection{
      .search_score = panel.search_score, .folds = nested.outer.repeats(), .search = std::move(panel.trace)};
  Calibration calibration;
  threads.map(3, [&](std::size_t part, std::size_t /*worker*/) {
    if (part == 0) calibration = nested.calibration();
    if (part == 1) selection.model = Model{study, panel.features, options};
    if (part == 2) add_findings(selection, study, nested, panel.features, options);
    return part;
  });
  selection.model.calibrate(std::move(calibration));
  return selection;
}

}  // namespace detail

// Runs the outer folds on an executor, such as Mpi; `threads` is then unused. The result is the same on any.
template <Executor E>
Selection select_features(const Dataset& given, const SelectOptions& given_options, const E& executor) {
  SelectOptions options = detail::checked(given_options, given);
  const detail::Study study{given, options.counts};
  const Dataset& data = study.data;
  const detail::OuterFolds folds = detail::outer_folds(data, options);
  detail::require_two_classes_to_learn(data, folds);
  detail::NestedRunner run{data, options, executor};
  Selection selection = detail::assemble(study, run(data, folds, options, true), options, run.local_threads());

  options.baselines = false;
  std::size_t as_good = 0;
  for (std::size_t k = 0; k < options.permutations; ++k) {
    const Dataset shuffled = with_shuffled_labels(data, Stream{options.seed}.fork(2, k));
    const HeldOut chance = run(shuffled, detail::outer_folds(shuffled, options), options, false).held_out();
    as_good += chance.balanced_accuracy >= selection.held_out.balanced_accuracy - 1e-12 ? 1 : 0;
    selection.p_value = static_cast<double>(as_good + 1) / static_cast<double>(k + 2);
  }
  for (const std::size_t size : options.sizes) {
    options.max_features = size;
    selection.by_size.push_back({size, run(data, folds, options, false).held_out()});
  }
  return selection;
}

BITFLOCK_LAZY
Selection select_features(const Dataset& data, const SelectOptions& options = {}) {
  return select_features(data, options, Threads{options.threads.value_or(options.prior || options.fitness ? 1 : 0)});
}

}  // namespace bitflock
