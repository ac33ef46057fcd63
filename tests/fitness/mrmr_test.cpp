#include "bitflock/fitness/mrmr.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "support/catch.hpp"
#include "support/graded.hpp"

namespace bf = bitflock;

namespace {

// The definition: every candidate against every ranked feature, at every step.
template <class Score, class Redundancy>
std::vector<std::size_t> exhaustive_mrmr(std::vector<std::size_t> left, Score score, Redundancy redundancy) {
  std::vector<std::size_t> ranking;
  const auto value = [&](std::size_t feature) {
    double mean = 0;
    for (const std::size_t other : ranking) mean += redundancy(feature, other) / static_cast<double>(ranking.size());
    return score(feature, mean);
  };
  while (!left.empty()) {
    const auto best = std::max_element(left.begin(), left.end(), [&](auto a, auto b) { return value(a) < value(b); });
    ranking.push_back(*best);
    left.erase(best);
  }
  return ranking;
}

}  // namespace

TEST_CASE("mRMR by F statistic and correlation equals its definition") {
  const int features = GENERATE(30, 90);
  const bf::Dataset source = test::graded_data({.samples = 301, .features = features, .classes = 3});
  // Some features have a large offset, and some a missing cell, which counts as the mean of the others.
  Eigen::MatrixXd x = source.x();
  Eigen::MatrixXd filled = x;
  for (Eigen::Index j = 0; j < x.cols(); j += 3) {
    x.col(j).array() += 1e6;
    filled(0, j + 1) = x.col(j + 1).tail(300).mean();
    x(0, j + 1) = std::numeric_limits<double>::quiet_NaN();
  }
  const bf::Dataset data = source.with_values(x);
  const Eigen::VectorXd f = bf::f_statistics(x, data.labels());
  const Eigen::MatrixXd unit = (filled.rowwise() - filled.colwise().mean()).colwise().normalized();
  const auto expected = exhaustive_mrmr(
      bf::top_indices(f, features), [&](std::size_t feature, double mean) { return f[feature] / std::max(mean, 1e-3); },
      [&](std::size_t a, std::size_t b) { return std::abs(unit.col(a).dot(unit.col(b))); });
  CHECK(bf::mrmr_ranking(data, features) == expected);
  CHECK(expected != bf::top_indices(f, features));
}

TEST_CASE("mRMR by mutual information equals its definition") {
  const bf::Dataset data = test::graded_data({.samples = 200, .features = 30, .classes = 3});
  const bf::detail::DiscreteFeatures bins(data);
  bf::detail::DiscreteFeatures::Table table;
  const auto expected = exhaustive_mrmr(
      bins.informative(),
      [&](std::size_t feature, double mean) { return bins.with_class(bins.slot(feature)).mutual - mean; },
      [&](std::size_t a, std::size_t b) { return bins.between(bins.slot(a), bins.slot(b), table).mutual; });
  CHECK(expected.size() > 12);
  CHECK(bf::mrmr_ranking(data, expected.size(), bf::MrmrForm::mutual_information) == expected);
}

TEST_CASE("mRMR puts fresh evidence before a copy, and no evidence last") {
  Eigen::MatrixXd x(400, 5);
  const bf::Dataset source = test::graded_data({.samples = 400, .features = 100, .missing = 0.02});
  x.col(0).fill(7);
  x.col(1) = source.x().col(0);
  x.col(2) = source.x().col(0);
  x.col(3) = source.x().col(6) * 1e6;
  x.col(4).fill(std::numeric_limits<double>::quiet_NaN());
  for (const auto form : {bf::MrmrForm::f_correlation, bf::MrmrForm::mutual_information}) {
    const std::vector<std::size_t> ranking = bf::mrmr_ranking({x, source.labels()}, 99, form);
    REQUIRE(ranking.size() == 5);
    CHECK(std::vector(ranking.begin() + 2, ranking.end()) == std::vector<std::size_t>{2, 0, 4});
  }
  CHECK_ERROR("class labels", bf::mrmr_ranking(bf::Dataset{x}, 2));
}
