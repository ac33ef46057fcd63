// What each feature of a panel does, and which others could stand in for it.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/data/dataset.hpp"
#include "bitflock/learn/columns.hpp"

namespace bitflock {

// From the transformed values of the samples that chose the feature, and so on the high side.
struct FeatureEffect {
  struct Rival {
    std::size_t index = 0;
    double correlation = 0;
  };

  std::size_t highest_in = 0;   // the class with the highest mean
  double size = 0;              // how far that lies above the lowest class's, in deviations within the classes
  std::vector<Rival> rivals{};  // up to three features outside the panel that follow it closely, the closest first
};

namespace detail {

inline FeatureEffect effect_of(const Eigen::VectorXd& cells, const Dataset& data) {
  constexpr double largest = 99;  // for a feature that does not vary within the classes
  const std::vector<std::size_t> counts = data.class_counts();
  Eigen::ArrayXd means = Eigen::ArrayXd::Zero(data.classes());
  for (std::size_t i = 0; i < data.samples(); ++i)
    means[data.labels()[i]] += cells[i] / static_cast<double>(counts[data.labels()[i]]);
  double squares = 0;
  for (std::size_t i = 0; i < data.samples(); ++i) squares += std::pow(cells[i] - means[data.labels()[i]], 2);
  FeatureEffect effect;
  const double gap = means.maxCoeff(&effect.highest_in) - means.minCoeff();
  if (gap > 0)
    effect.size = std::min(gap / std::sqrt(squares / static_cast<double>(data.samples() - data.classes())), largest);
  return effect;
}

// Rivals come from the first `features` columns of `z`.
inline std::vector<FeatureEffect> effects_of(const Dataset& z, std::size_t features, std::span<const std::size_t> panel,
                                             std::span<const std::size_t> forbidden) {
  constexpr double close = 0.7;  // half of the variance is then shared
  constexpr std::size_t most_rivals = 3;
  Eigen::MatrixXd directions = columns_of(z.x(), panel);
  std::vector<FeatureEffect> effects;
  for (auto column : directions.colwise()) {
    effects.push_back(effect_of(column, z));
    column.array() -= column.mean();
    column.normalize();
  }
  std::vector<double> products(panel.size());
  for (std::size_t j = 0; j < features; ++j) {
    if (std::binary_search(panel.begin(), panel.end(), j) || std::binary_search(forbidden.begin(), forbidden.end(), j))
      continue;
    const double length = std::sqrt((z.x().col(j).array() - z.x().col(j).mean()).square().sum());
    dots({directions.data(), z.samples()}, panel.size(), column_of(z.x(), j), z.samples(), products.data());
    for (std::size_t k = 0; k < panel.size() && length > 0; ++k) {
      const double correlation = std::clamp(products[k] / length, -1.0, 1.0);
      if (std::abs(correlation) < close) continue;
      std::vector<FeatureEffect::Rival>& rivals = effects[k].rivals;
      const auto weaker = [&](const FeatureEffect::Rival& rival) {
        return std::abs(rival.correlation) < std::abs(correlation);
      };
      rivals.insert(std::find_if(rivals.begin(), rivals.end(), weaker), {j, correlation});
      if (rivals.size() > most_rivals) rivals.pop_back();
    }
  }
  return effects;
}

}  // namespace detail
}  // namespace bitflock
