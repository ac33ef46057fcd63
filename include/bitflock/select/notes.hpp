// What a user must know before trusting a selection's figures.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "bitflock/core/text.hpp"
#include "bitflock/select/options.hpp"
#include "bitflock/select/paired_folds.hpp"
#include "bitflock/select/selection.hpp"
#include "bitflock/select/study.hpp"

namespace bitflock::detail {

inline bool clearly_behind(const HeldOut& first, const HeldOut& second) {
  constexpr double clear_gap = 0.05;
  const MeanTest test = test_gap(second, first);
  return test.difference > std::max(clear_gap, test.margin);
}

inline std::vector<std::string> selection_notes(const Selection& selection, const Study& study,
                                                const SelectOptions& options) {
  const auto percent = [](const HeldOut& result) {
    return number_text(std::round(100 * result.balanced_accuracy)) + "%";
  };
  const auto beats_chance = [&](const HeldOut& result) {
    return result.balanced_accuracy_interval.low > 1 / static_cast<double>(study.data.classes());
  };
  std::vector<std::string> notes = study.notes();
  for (const std::string& note : selection.folds.front().notes()) notes.push_back(note);

  const std::size_t size = selection.features.size();
  if (size == SelectionTask::largest_size && options.max_features > SelectionTask::largest_size) {
    notes.push_back(concatenate("a panel has at most ", SelectionTask::largest_size, " features"));
  }
  if (const auto& baselines = selection.baselines) {
    const std::size_t larger = std::min({3 * size, study.data.features(), SelectionTask::largest_size});
    if (larger > size && clearly_behind(selection.held_out, baselines->all_features)) {
      notes.push_back(concatenate("the panel (", percent(selection.held_out), ") is clearly behind all the features (",
                                  percent(baselines->all_features), "); try a larger one, such as --max-features ",
                                  larger));
    }
    if (baselines->batch && beats_chance(*baselines->batch)) {
      notes.push_back(concatenate("the classes are confounded with ", study.data.batches_from(),
                                  ", which alone scores ", percent(*baselines->batch),
                                  ", so the panel may only recognise the batch; test it with --batch ",
                                  study.data.batches_from()));
    }
  }
  if (!beats_chance(selection.held_out)) {
    notes.emplace_back(
        "the held-out interval reaches down to chance, so this data does not show that the panel predicts");
  }
  return notes;
}

}  // namespace bitflock::detail
