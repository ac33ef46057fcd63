#include "bitflock/learn/transform.hpp"

#include <limits>

#include "bitflock/learn/split_transform.hpp"
#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

TEST_CASE("the rank transform standardises mid-ranks, and places new values among them") {
  const bf::FittedTransform rank{Eigen::MatrixXd{{1}, {1000}, {2}, {2}}, bf::Transform::rank};
  // The mid-ranks 0.5, 3.5, 2 and 2 have mean 2 and variance 9 / 8.
  const Eigen::MatrixXd z = rank(Eigen::MatrixXd{{1}, {2}, {500}, {1e300}, {-1}});
  CHECK(z.isApprox(Eigen::MatrixXd{{-1.5}, {0}, {1}, {2}, {-2}} / std::sqrt(9.0 / 8)));
}

TEST_CASE("a missing cell gets the training mean, and a constant or empty feature is zero") {
  const double gap = std::numeric_limits<double>::quiet_NaN();
  const Eigen::MatrixXd x{{1, 7, gap}, {gap, 7, gap}, {3, 7, gap}};
  for (const bf::Transform transform : {bf::Transform::blend, bf::Transform::rank, bf::Transform::z_score}) {
    const bf::FittedTransform fitted{x, transform};
    CHECK(fitted(x).isApprox(Eigen::MatrixXd{{-1, 0, 0}, {0, 0, 0}, {1, 0, 0}}));
    CHECK(fitted(Eigen::MatrixXd{{gap, 9, 9}}).isZero());
  }
}

TEST_CASE("the blend bounds an outlier's pull") {
  const bf::FittedTransform blend{test::simulate({.features = 1}).x(), bf::Transform::blend};
  CHECK(blend(Eigen::MatrixXd{{1e12}})(0, 0) < 2.5);
}

TEST_CASE("transforming a split in one sweep equals fitting to its training rows alone") {
  const auto seed = GENERATE(1U, 2U, 3U);
  bf::Stream stream{seed};
  Eigen::MatrixXd x = (test::simulate({.samples = 37, .features = 9, .seed = seed}).x() * 2).array().round().exp();
  for (int gaps = 0; gaps < 30; ++gaps) x(stream.below(37), stream.below(9)) = std::numeric_limits<double>::quiet_NaN();
  std::vector<std::size_t> train;
  std::vector<std::size_t> rest;
  for (std::size_t i = 0; i < 37; ++i) (stream.chance(0.7) ? train : rest).push_back(i);
  const bf::Dataset data{x};
  for (const bf::Transform transform : {bf::Transform::blend, bf::Transform::rank, bf::Transform::z_score}) {
    const auto parts = bf::detail::SplitTransform{x, transform}(train, rest);
    const bf::FittedTransform fitted{data.rows(train).x(), transform};
    CHECK(parts.train.isApprox(fitted(data.rows(train).x())));
    CHECK(parts.test.isApprox(fitted(data.rows(rest).x())));
    CHECK(parts.train.colwise().sum().isZero(1e-9));
  }
}
