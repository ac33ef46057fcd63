// Brings the parts of a format 1 model file to today's form.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/model/panel_input.hpp"

namespace bitflock::detail {

// One feature of the transform. It is all that format 1 holds of the training values.
struct Format1Column {
  std::vector<double> values{};  // the distinct ones in rising order, then infinity; none for z-scores
  std::vector<double> below{};   // the fraction of the training values below each
  double mean = 0;
  double inverse_deviation = 0;

  void serialize(Archive& archive) {
    double unused = 0;
    archive(values, below, unused, mean, inverse_deviation, unused, unused, unused);
    Archive::require(values.empty() || below.size() == values.size() + 1);
  }

  // The classes are not known. Taking each to be a few neighbouring values lets any of them be rare or narrow.
  TrainingValues training_values() const {
    constexpr std::size_t class_size = 6;
    constexpr double reach = 3;  // in deviations, where only the mean and the deviation are known
    if (values.empty()) {
      const double radius = inverse_deviation > 0 ? reach / inverse_deviation : 0;
      return TrainingValues{{{mean - radius}, {mean}, {mean + radius}}};
    }
    const std::size_t count = values.size() - 1;
    std::vector<std::vector<double>> classes(std::max<std::size_t>(count / class_size, 1));
    for (std::size_t k = 0; k < count; ++k) classes[k * classes.size() / count].push_back(values[k]);
    return TrainingValues{std::move(classes)};
  }
};

// Reads the features that the model needs. The transform follows them, and is left unread.
inline PanelInput read_format1_input(Archive& archive) {
  PanelInput input{.repeats_by_order = true};
  archive(input.needed, input.panel);  // it has a panel of its own only if all features are needed, as counts
  input.counts = input.panel.empty() ? 0 : input.needed.size();
  if (input.panel.empty()) input.panel = first_indices(input.needed.size());

  std::vector<Format1Column> columns;
  Archive ahead = archive;
  ahead(columns);
  std::vector<TrainingValues> features;
  std::size_t samples = 0;
  for (const Format1Column& column : columns) {
    features.push_back(column.training_values());
    samples = std::max(samples, column.values.size());
  }
  constexpr std::size_t samples_if_unknown = 10;
  input.scale = {std::move(features), std::max(samples, samples_if_unknown)};
  Archive::require(input.consistent());
  return input;
}

}  // namespace bitflock::detail
