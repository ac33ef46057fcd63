// Several objectives: what each further gene adds to a panel's cross-validated accuracy.
#include <array>
#include <iostream>
#include <vector>

#include <bitflock/fitness/cross_validation.hpp>
#include <bitflock/learn/naive_bayes.hpp>
#include <bitflock/swarm.hpp>

namespace bf = bitflock;

int main() {
  // Each of the first five genes, of 50, tells a little about the class.
  bf::Stream random{1};
  Eigen::MatrixXd x = Eigen::MatrixXd::NullaryExpr(200, 50, [&] { return random.normal(); });
  x.topLeftCorner(100, 5).array() += 1.2;
  std::vector<int> labels(100, 0);
  labels.resize(200, 1);

  const bf::Dataset data{x, labels};
  const bf::CrossValidation accuracy{data, bf::NaiveBayes{}, bf::stratified_folds(data, 5)};
  // Both are maximised, so the size counts against a panel.
  const auto fitness = [&](const bf::Mask& genes) {
    return std::array{accuracy(genes), -static_cast<double>(genes.count())};
  };

  for (const auto& [genes, scores] : bf::pareto(fitness, {.bits = 50, .min_size = 1, .max_size = 8}).points) {
    std::cout << "search score " << scores[0] << " with " << to_string(genes) << '\n';
  }
}
