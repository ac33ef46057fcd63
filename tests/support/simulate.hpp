// Simulated expression data with known answers, for tests and benchmarks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "bitflock/core/random.hpp"
#include "bitflock/data/dataset.hpp"

namespace test {

struct Simulation {
  std::size_t samples = 60;
  std::size_t features = 200;
  std::size_t classes = 2;
  std::size_t planted = 4;  // the first features; feature j is raised by `effect` in class j % classes
  double effect = 2;
  double shared_noise = 0;  // the weight of a noise term that every tenth feature has in common
  std::uint64_t seed = 1;
};

// Sample i has class i % classes, and feature j the name gJ.
inline bitflock::Dataset simulate(const Simulation& shape) {
  bitflock::Stream stream{shape.seed};
  Eigen::MatrixXd x(shape.samples, shape.features);
  std::vector<int> labels(shape.samples);
  std::vector<double> shared(10);
  for (std::size_t i = 0; i < shape.samples; ++i) {
    labels[i] = static_cast<int>(i % shape.classes);
    for (double& term : shared) term = shape.shared_noise * stream.normal();
    for (std::size_t j = 0; j < shape.features; ++j) {
      const bool raised = j < shape.planted && j % shape.classes == i % shape.classes;
      x(i, j) = stream.normal() + shared[j % shared.size()] + (raised ? shape.effect : 0);
    }
  }
  std::vector<std::string> names(shape.features, "g");
  for (std::size_t j = 0; j < shape.features; ++j) names[j] += std::to_string(j);
  return bitflock::Dataset{std::move(x), labels}.set_feature_names(std::move(names));
}

// Each sample several times, with noise of its own. Row i measures sample i % samples.
inline bitflock::Dataset remeasured(const bitflock::Dataset& data, std::size_t times, double noise) {
  std::vector<std::size_t> rows(times * data.samples());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = i % data.samples();
  Eigen::MatrixXd x = data.rows(rows).x();
  bitflock::Stream stream{times};
  for (double& cell : x.reshaped()) cell += noise * stream.normal();
  return data.rows(rows, std::move(x));
}

// Sequencing counts. The second class's libraries are `deeper` times as large.
inline bitflock::Dataset simulate_counts(const Simulation& shape, double deeper) {
  const bitflock::Dataset logs = simulate(shape);
  bitflock::Stream stream{shape.seed + 1};
  Eigen::MatrixXd x = logs.x();
  for (auto gene : x.colwise()) {
    const double abundance = 50 * std::exp(1.5 * stream.normal());
    for (std::size_t i = 0; i < shape.samples; ++i) {
      const double mean = abundance * std::exp(0.3 * gene[i]) * (logs.labels()[i] == 1 ? deeper : 1);
      gene[i] = std::max(std::round(mean + (std::sqrt(mean) * stream.normal())), 0.0);
    }
  }
  return logs.with_values(std::move(x));
}

// g1 separates the classes, g2 has the same values in both, and g3 is constant.
inline bitflock::Dataset tiny_table() {
  const Eigen::MatrixXd x{{0, 5, 1}, {1, 3, 1}, {0, 4, 1}, {1, 6, 1}, {9, 4, 1}, {8, 6, 1}, {9, 5, 1}, {8, 3, 1}};
  return bitflock::Dataset{x, std::vector<std::string>{"A", "A", "A", "A", "B", "B", "B", "B"}}.set_feature_names(
      {"g1", "g2", "g3"});
}

}  // namespace test
