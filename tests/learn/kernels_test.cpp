// The numerical kernels, against plain loops and Eigen's expressions.
#include <Eigen/Core>
#include <cmath>

#include "bitflock/learn/class_moments.hpp"
#include "bitflock/learn/ranks.hpp"
#include "bitflock/learn/symmetric.hpp"
#include "support/catch.hpp"
#include "support/simulate.hpp"
#include "support/vector_paths.hpp"

namespace bf = bitflock;

TEST_CASE("cross products and Cholesky's method agree with Eigen at every size") {
  const std::size_t size = GENERATE(1, 3, 4, 7, 8, 9, 17, 38);
  const std::size_t rows = 8 * (33 + size);
  const Eigen::MatrixXd x = test::simulate({.samples = rows, .features = size}).x();
  const Eigen::MatrixXd products = x.transpose().lazyProduct(x);
  test::on_each_vector_path([&] {
    bf::detail::Symmetric a;
    a.reset(size);
    a.add_products({x.data(), rows}, {x.data(), rows}, rows);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = i; j < size; ++j) REQUIRE(a(i, j) == Approx(products(i, j)).margin(1e-10));
    }
    // The products with the first column, less its last three rows, are the matrix times the first unit vector.
    std::vector<double> solution(size);
    bf::detail::dots({x.data(), rows}, size, x.data(), rows - 3, solution.data());
    for (std::size_t j = 0; j < size; ++j) solution[j] += x.col(j).tail(3).dot(x.col(0).tail(3));
    a.factorize();
    a.solve(solution.data());
    for (std::size_t j = 0; j < size; ++j) REQUIRE(solution[j] == Approx(j == 0 ? 1 : 0).margin(1e-12));
  });
}

TEST_CASE("class moments equal those of each class's cells alone") {
  const bf::Dataset data = test::simulate({.samples = 47, .features = 19, .classes = 3});
  Eigen::MatrixXd x = data.x();
  x(0, 2) = x(10, 18) = std::nan("");
  x.col(5).array() += 1e9;
  x.col(9).fill(0.1);
  const bf::detail::ClassIndex index{data.labels()};
  bf::detail::ClassMoments moments_of{x, index};
  for (std::size_t j = 0; j < data.features(); ++j) {
    for (std::size_t c = 0; c < 3; ++c) {
      std::vector<long double> cells;
      for (const std::size_t i : index.members[c]) {
        if (!std::isnan(x(i, j))) cells.push_back(x(i, j) - (j == 5 ? 1e9 : 0));
      }
      long double mean = 0;
      long double variance = 0;
      for (const long double cell : cells) mean += cell / cells.size();
      for (const long double cell : cells) variance += (cell - mean) * (cell - mean) / cells.size();
      const bf::detail::Moments found = moments_of(j)[c];
      REQUIRE(found.count == cells.size());
      REQUIRE(found.mean - (j == 5 ? 1e9 : 0) == Approx(static_cast<double>(mean)).margin(1e-6));
      REQUIRE(found.variance == Approx(static_cast<double>(variance)).margin(1e-25));
    }
  }
}

TEST_CASE("a rank table counts the values below, however they are spread") {
  const std::size_t count = GENERATE(1, 2, 5, 300);
  const double spread = GENERATE(0.0, 1.0, 100.0);
  bf::Stream stream{count};
  const auto draw = [&] { return std::round(8 * stream.normal()) * std::exp(spread * std::round(stream.normal())); };
  std::vector<double> training(count);
  for (double& value : training) value = draw();
  std::vector<double> sought = training;
  for (int k = 0; k < 200; ++k) sought.push_back(draw());
  sought.insert(sought.end(), {-1.7e308, 1.7e308});

  const bf::detail::RankTable rank_of{training};
  for (std::size_t k = 0; k < sought.size(); ++k) {
    double below = 0;
    for (const double value : training) below += value < sought[k] ? 1 : value == sought[k] ? 0.5 : 0;
    REQUIRE(rank_of(sought[k]) == Approx(below / static_cast<double>(count)));
  }
}
