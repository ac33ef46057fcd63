// Problems with several objectives, and the hypervolume of a front.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <bitflock/core/mask.hpp>
#include <bitflock/core/random.hpp>

namespace bench {

namespace bf = bitflock;

template <std::size_t N>
struct ParetoProblem {
  std::string name;
  std::size_t bits = 0;
  std::function<std::array<double, N>(const bf::Mask&)> fitness;
  std::array<double, N> corner{};  // the hypervolume's reference point
};

// The area or volume between the corner and the points, by slices along the last objective.
template <std::size_t N>
double hypervolume(std::vector<std::array<double, N>> points, const std::array<double, N>& corner) {
  std::ranges::sort(points, std::greater{});
  const auto area_above = [&](double level) {
    double area = 0;
    double height = corner[1];
    for (const std::array<double, N>& point : points) {
      if ((N == 3 && point[N - 1] < level) || point[0] <= corner[0] || point[1] <= height) continue;
      area += (point[0] - corner[0]) * (point[1] - height);
      height = point[1];
    }
    return area;
  };
  if (N == 2) return area_above(0);
  std::vector<double> levels{corner[N - 1]};
  for (const std::array<double, N>& point : points) levels.push_back(std::max(point[N - 1], corner[N - 1]));
  std::ranges::sort(levels);
  double volume = 0;
  for (std::size_t i = 1; i < levels.size(); ++i) {
    if (levels[i] > levels[i - 1]) volume += (levels[i] - levels[i - 1]) * area_above(levels[i]);
  }
  return volume;
}

// Profit against weight, for 100 items of whole numbers from 1 to 100.
struct ProfitAndWeight {
  std::vector<std::size_t> profits;
  std::vector<std::size_t> weights;
  std::size_t total_weight = 0;

  explicit ProfitAndWeight(bf::Stream random) {
    for (int item = 0; item < 100; ++item) {
      profits.push_back(1 + random.below(100));
      total_weight += weights.emplace_back(1 + random.below(100));
    }
  }

  std::array<double, 2> operator()(const bf::Mask& packed) const {
    std::array<double, 2> scores{};
    for (const std::size_t item : packed.ones()) {
      scores[0] += static_cast<double>(profits[item]);
      scores[1] -= static_cast<double>(weights[item]);
    }
    return scores;
  }

  [[nodiscard]] ParetoProblem<2> problem() const {
    return {"profit and weight", profits.size(), *this, {0, -static_cast<double>(total_weight)}};
  }

  // The best profit within each weight, by dynamic programming.
  [[nodiscard]] std::vector<std::array<double, 2>> exact_front() const {
    std::vector<std::size_t> best(total_weight + 1);
    for (std::size_t item = 0; item < profits.size(); ++item) {
      for (std::size_t room = total_weight; room >= weights[item]; --room) {
        best[room] = std::max(best[room], best[room - weights[item]] + profits[item]);
      }
    }
    std::vector<std::array<double, 2>> front;
    for (std::size_t room = 0; room <= total_weight; ++room)
      front.push_back({static_cast<double>(best[room]), -static_cast<double>(room)});
    return front;
  }
};

// Independent NK landscapes on the same 100 bits, in which each bit interacts with three random others.
template <std::size_t N>
ParetoProblem<N> landscapes(bf::Stream random) {
  constexpr std::size_t bits = 100;
  std::vector<std::size_t> links(N * bits * 3);
  std::vector<double> tables(N * bits * 16);
  for (std::size_t& link : links) link = random.below(bits);
  for (double& cell : tables) cell = random.uniform();
  ParetoProblem<N> problem{std::to_string(N) + " NK landscapes", bits, [=](const bf::Mask& mask) {
                             std::array<double, N> scores{};
                             for (std::size_t term = 0; term < N * bits; ++term) {
                               std::size_t pattern = mask[term % bits] ? 1 : 0;
                               for (std::size_t k = 0; k < 3; ++k)
                                 pattern = 2 * pattern + (mask[links[3 * term + k]] ? 1 : 0);
                               scores[term / bits] += tables[16 * term + pattern];
                             }
                             return scores;
                           }};
  problem.corner.fill(0.5 * bits);  // a random mask's score
  return problem;
}

// The rows that are covered, of 300, against the cost of the columns, of 200.
inline ParetoProblem<2> cover_and_cost(bf::Stream random) {
  constexpr std::size_t rows = 300;
  std::vector<std::vector<std::size_t>> covered(200);
  std::vector<double> costs;
  for (std::vector<std::size_t>& column : covered) {
    column.resize(3 + random.below(15));
    for (std::size_t& row : column) row = random.below(rows);
    costs.push_back(static_cast<double>(1 + random.below(20)));
  }
  const auto fitness = [=](const bf::Mask& chosen) {
    bf::Mask hit(rows);
    double cost = 0;
    for (const std::size_t column : chosen.ones()) {
      cost += costs[column];
      for (const std::size_t row : covered[column]) hit.set(row);
    }
    return std::array{static_cast<double>(hit.count()), -cost};
  };
  return {"cover and cost", covered.size(), fitness, {0, -600}};
}

// Two weighted cuts of one graph of 100 nodes and 500 edges.
inline ParetoProblem<2> two_cuts(bf::Stream random) {
  struct Edge {
    std::size_t from;
    std::size_t to;
    std::array<double, 2> weights;
  };
  std::vector<Edge> edges(500);
  for (Edge& edge : edges) edge = {random.below(100), random.below(100), {random.normal(), random.normal()}};
  const auto fitness = [=](const bf::Mask& side) {
    std::array<double, 2> cuts{};
    for (const Edge& edge : edges) {
      if (side[edge.from] == side[edge.to]) continue;
      cuts[0] += edge.weights[0];
      cuts[1] += edge.weights[1];
    }
    return cuts;
  };
  return {"two cuts", 100, fitness, {0, 0}};
}

}  // namespace bench
