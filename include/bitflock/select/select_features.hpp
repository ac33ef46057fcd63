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
#include "bitflock/data/counts.hpp"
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
  const std::vector<std::size_t> counts = data.class_counts();
  for (std::size_t i = 0; i < outer.size(); ++i) {
    std::vector<std::size_t> left = counts;
    for (const std::size_t sample : outer.test(i)) --left[data.labels()[sample]];
    const auto largest = std::max_element(left.begin(), left.end());
    if (*largest < data.samples() - outer.test(i).size()) continue;
    throw DataError("one fold leaves only class " + data.class_names()[largest - left.begin()] +
                    " to learn from; each class needs samples in at least two folds or groups");
  }
}

BITFLOCK_LAZY
std::vector<std::string> selection_notes(const Selection& selection, const Dataset& data,
                                         const SelectOptions& options) {
  std::vector<std::string> notes = selection.folds.front().notes();
  std::size_t missing = 0;
  for (const double cell : cells_of(data.x())) missing += std::isnan(cell) ? 1 : 0;
  if (missing > 0) {
    notes.push_back(std::to_string(missing) + (missing == 1 ? " cell is" : " cells are") +
                    " missing; each counts as the average of its feature's training samples");
  }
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
void add_findings(Selection& selection, const Dataset& given, const Nested& nested, std::span<const std::size_t> panel,
                  const SelectOptions& options) {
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
  selection.notes = selection_notes(selection, given, options);
}

// `nested` ends with the outcome from all samples.
BITFLOCK_LAZY
Selection assemble(const Dataset& given, Nested nested, const SelectOptions& options, const Threads& threads) {
  Choice panel = std::move(nested.folds.back().panel);
  nested.folds.pop_back();
  Selection selection{
      .search_score = panel.search_score, .folds = nested.outer.repeats(), .search = std::move(panel.trace)};
  Calibration calibration;
  threads.map(3, [&](std::size_t part, std::size_t /*worker*/) {
    if (part == 0) calibration = nested.calibration();
    if (part == 1) selection.model = Model{given, panel.features, options};
    if (part == 2) add_findings(selection, given, nested, panel.features, options);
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
  // Library size belongs to one sample, so this step leaks nothing between folds.
  const Dataset data = options.counts ? log_counts_per_million(given) : given;
  const detail::OuterFolds folds = detail::outer_folds(data, options);
  detail::require_two_classes_to_learn(data, folds);
  detail::NestedRunner run{data, options, executor};
  Selection selection = detail::assemble(given, run(data, folds, options, true), options, run.local_threads());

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
