#include "bitflock/fitness/interactions.hpp"

#include <cmath>
#include <vector>

#include "support/catch.hpp"
#include "support/nonlinear.hpp"

namespace bf = bitflock;

namespace {

double plain_chi2(const bf::Dataset& data, std::size_t a, std::size_t b) {
  const std::vector<std::size_t> counts = data.class_counts();
  Eigen::MatrixXd means = Eigen::MatrixXd::Zero(data.classes(), data.features());
  for (std::size_t i = 0; i < data.samples(); ++i) {
    means.row(data.labels()[i]) += data.x().row(i) / static_cast<double>(counts[data.labels()[i]]);
  }
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(data.classes());
  double squares = 0;
  for (std::size_t i = 0; i < data.samples(); ++i) {
    const int label = data.labels()[i];
    const auto residual = [&](std::size_t j) { return std::clamp(data.x()(i, j) - means(label, j), -2.0, 2.0); };
    sums[label] += residual(a) * residual(b);
    squares += std::pow(residual(a) * residual(b), 2);
  }
  const auto freedom = static_cast<double>(data.samples() - data.classes());
  const double mean = sums.sum() / freedom;
  double between = 0;
  for (std::size_t c = 0; c < data.classes(); ++c) {
    const auto degrees = static_cast<double>(counts[c] - 1);
    between += degrees * std::pow((sums[c] / degrees) - mean, 2);
  }
  return between / ((squares / freedom) - (mean * mean));
}

Eigen::VectorXd evidence_of(const bf::Dataset& data) {
  return bf::interaction_evidence(data, bf::detail::first_indices(data.features()));
}

}  // namespace

TEST_CASE("The test of products equals a plain loop on every vector path") {
  const bf::VectorPath usual = bf::vector_path();
  for (const std::size_t features : {1, 2, 31, 32, 33, 70}) {
    const bf::Dataset data = test::simulate({.samples = 41, .features = features, .classes = 2 + (features % 3)});
    Eigen::ArrayXd spreads(features);
    Eigen::ArrayXd ties = Eigen::ArrayXd::Zero(features);
    for (std::size_t a = 0; a < features; ++a) {
      spreads[a] = plain_chi2(data, a, a);
      for (std::size_t b = 0; b < features; ++b) ties[a] = std::max(ties[a], a == b ? 0 : plain_chi2(data, a, b));
    }
    const bf::detail::ClassIndex index{data.labels()};
    for (const bf::VectorPath path : bf::available_vector_paths()) {
      bf::set_vector_path(path);
      const bf::detail::ProductTest products{data, index, bf::detail::first_indices(features)};
      CHECK((products.spreads().cast<double>() - spreads).abs().maxCoeff() < 1e-3);
      CHECK((products.strongest_ties().cast<double>() - ties).abs().maxCoeff() < 1e-3);
    }
  }
  bf::set_vector_path(usual);
}

TEST_CASE("Interactions and spreads stand out, and class means do not") {
  for (const bf::Dataset& data : {test::simulate_parity({.samples = 300, .planted = 2}),
                                  test::simulate_spread({.samples = 300, .planted = 2, .effect = 3})}) {
    const Eigen::VectorXd evidence = evidence_of(data);
    CHECK(evidence.head(2).minCoeff() > 10);
    CHECK(evidence.tail(198).maxCoeff() < 2);
  }
  int alarms = 0;
  for (std::size_t seed = 1; seed <= 20; ++seed) {
    alarms += evidence_of(test::simulate({.samples = 100, .classes = 2 + (seed % 3), .seed = seed})).maxCoeff() > 0;
  }
  CHECK(alarms <= 8);
}

TEST_CASE("Only the given features are paired, but every spread is tested") {
  const std::vector<std::size_t> paired{0, 5, 6};
  CHECK(bf::interaction_evidence(test::simulate_parity({.samples = 300, .planted = 2}), paired)[0] < 2);
  CHECK(bf::interaction_evidence(test::simulate_spread({.samples = 300, .planted = 2, .effect = 3}), paired)[1] > 10);
}

TEST_CASE("Constant features and a class of one sample give finite evidence") {
  const Eigen::VectorXd evidence = evidence_of({test::tiny_table().x(), std::vector{0, 0, 0, 0, 1, 1, 1, 2}});
  CHECK(evidence.allFinite());
  CHECK(evidence[2] <= 0);
}
