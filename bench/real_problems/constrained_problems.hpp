// Problems with constraints, as a user would write them: a value, and by how much the constraints are broken.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <bitflock/core/constrained.hpp>

namespace bench {

namespace bf = bitflock;

struct Knapsacks {
  std::vector<double> profits;
  std::vector<std::vector<double>> weights;  // by item, then by constraint
  std::vector<double> capacities;
  double best_known = 0;  // 0 if the file gives none

  bf::Constrained operator()(const bf::Mask& packed) const {
    bf::Constrained answer;
    std::vector<double> room = capacities;
    for (const std::size_t item : packed.ones()) {
      answer.value += profits[item];
      for (std::size_t k = 0; k < room.size(); ++k) room[k] -= weights[item][k];
    }
    for (const double left : room) answer.violation += std::max(-left, 0.0);
    return answer;
  }
};

// It is maximised, so its value is minus the cost.
struct SetCover {
  std::size_t rows = 0;
  std::vector<double> costs;
  std::vector<std::vector<std::size_t>> covered;  // by column

  bf::Constrained operator()(const bf::Mask& chosen) const {
    double cost = 0;
    std::vector<char> hit(rows);
    for (const std::size_t column : chosen.ones()) {
      cost += costs[column];
      for (const std::size_t row : covered[column]) hit[row] = 1;
    }
    return {-cost, static_cast<double>(std::ranges::count(hit, 0))};
  }
};

inline std::vector<Knapsacks> read_knapsacks(const std::filesystem::path& path) {
  std::ifstream file{path};
  std::size_t instances = 0;
  file >> instances;
  std::vector<Knapsacks> problems(instances);
  for (Knapsacks& problem : problems) {
    std::size_t items = 0;
    std::size_t constraints = 0;
    file >> items >> constraints >> problem.best_known;
    problem.profits.resize(items);
    problem.weights.assign(items, std::vector<double>(constraints));
    problem.capacities.resize(constraints);
    for (double& profit : problem.profits) file >> profit;
    for (std::size_t k = 0; k < constraints; ++k) {
      for (std::vector<double>& item : problem.weights) file >> item[k];
    }
    for (double& capacity : problem.capacities) file >> capacity;
  }
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return problems;
}

inline SetCover read_set_cover(const std::filesystem::path& path) {
  std::ifstream file{path};
  SetCover problem;
  std::size_t columns = 0;
  file >> problem.rows >> columns;
  problem.costs.resize(columns);
  problem.covered.resize(columns);
  for (double& cost : problem.costs) file >> cost;
  for (std::size_t row = 0; row < problem.rows; ++row) {
    std::size_t count = 0;
    file >> count;
    for (std::size_t column = 0; count > 0 && file >> column; --count) problem.covered.at(column - 1).push_back(row);
  }
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return problem;
}

}  // namespace bench
