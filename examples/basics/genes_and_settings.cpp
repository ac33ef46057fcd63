// Choices: pick up to three genes together with the SVM's C and gamma, each from a grid.
#include <array>
#include <cmath>
#include <iostream>
#include <span>
#include <vector>

#include <bitflock/fitness/cross_validation.hpp>
#include <bitflock/learn/svm.hpp>
#include <bitflock/swarm.hpp>

namespace bf = bitflock;

int main() {
  // The class is whether a sample lies within a circle in genes 2 and 7.
  constexpr std::size_t genes = 30;
  bf::Stream random{1};
  const Eigen::MatrixXd x = Eigen::MatrixXd::NullaryExpr(120, genes, [&] { return random.normal(); });
  std::vector<int> labels(120);
  for (int row = 0; row < 120; ++row) labels[row] = std::hypot(x(row, 2), x(row, 7)) < 1.2 ? 1 : 0;
  const bf::Dataset data{x, labels};

  // After the genes come three bits for C, and four for gamma.
  const std::array costs{0.1, 3.0, 100.0};
  const std::array gammas{0.001, 0.03, 1.0, 30.0};
  const bf::Space space{.bits = genes + 7, .min_size = 1, .max_size = 3, .one_of = {{30, 31, 32}, {33, 34, 35, 36}}};

  std::vector<bf::CrossValidation<bf::Svm<bf::Rbf>>> grid;
  for (const double c : costs) {
    for (const double gamma : gammas)
      grid.emplace_back(data, bf::Svm<bf::Rbf>{c, gamma}, bf::stratified_folds(data, 5));
  }

  struct Choice {
    bf::Mask panel;
    std::size_t cost;
    std::size_t gamma;
  };
  const auto decode = [&](const bf::Mask& mask) {
    const std::vector<std::size_t> ones = mask.indices();  // rising, so the two choices are last
    return Choice{{genes, std::span{ones}.first(ones.size() - 2)}, ones.end()[-2] - 30, ones.back() - 33};
  };
  const auto fitness = [&](const bf::Mask& mask) {
    const Choice choice = decode(mask);
    return grid[choice.cost * gammas.size() + choice.gamma](choice.panel);
  };

  const bf::Result result = bf::maximize(fitness, space);
  const Choice best = decode(result.best);
  std::cout << "genes " << to_string(best.panel) << " with C = " << costs[best.cost]
            << " and gamma = " << gammas[best.gamma] << ", search score " << result.score << '\n';
}
