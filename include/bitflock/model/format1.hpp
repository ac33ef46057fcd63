// Makes up for what a model file of format 1 does not hold.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bitflock/learn/transform.hpp"
#include "bitflock/model/panel_input.hpp"

namespace bitflock::detail {

// The classes of the training values are not known. Taking each to be a few neighbouring values lets any of them be
// rare or narrow.
inline TrainingValues training_values_of(const TransformFormula& feature) {
  constexpr std::size_t class_size = 6;
  constexpr double reach = 3;  // in deviations, where only the mean and the deviation are known
  const std::vector<double>& values = feature.values;
  if (values.empty()) {
    const double radius = feature.scale > 0 ? reach / feature.scale : 0;
    return TrainingValues{{{feature.mean - radius}, {feature.mean}, {feature.mean + radius}}};
  }
  std::vector<std::vector<double>> classes(std::max<std::size_t>(values.size() / class_size, 1));
  for (std::size_t k = 0; k < values.size(); ++k) classes[k * classes.size() / values.size()].push_back(values[k]);
  return TrainingValues{std::move(classes)};
}

// `panel_of_counts` is empty unless all the needed features are counts.
inline PanelInput input_of_format1(FeatureMatch needed, std::vector<std::size_t> panel_of_counts,
                                   const FittedTransform& transform) {
  const std::size_t size = needed.size();
  PanelInput input{.needed = std::move(needed), .panel = first_indices(size)};
  if (!panel_of_counts.empty()) {
    input.shares.assign(size, 1 / static_cast<double>(size));
    input.panel = std::move(panel_of_counts);
  }
  std::vector<TrainingValues> features;
  std::size_t samples = 10;  // at least, and where they are not known
  for (std::size_t j = 0; j < transform.features(); ++j) {
    const TransformFormula feature = transform.formula(j);
    features.push_back(training_values_of(feature));
    samples = std::max(samples, feature.values.size());
  }
  input.scale = {std::move(features), samples};
  return input;
}

}  // namespace bitflock::detail
