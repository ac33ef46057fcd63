// Each of the SVM's solvers by itself, against the conditions that define the optimum.
#include <algorithm>
#include <cmath>
#include <vector>

#include "bitflock/learn/svm/solvers.hpp"
#include "support/catch.hpp"
#include "support/simulate.hpp"
#include "support/vector_paths.hpp"

namespace {

namespace detail = bitflock::detail;

struct TwoClasses {
  Eigen::MatrixXd x;
  double gamma;
  std::vector<double> bounds{};
  std::size_t stride = detail::simd::column_stride(x.rows());
  detail::simd::Buffer<float> floats = detail::simd::Buffer<float>(stride * x.cols());

  TwoClasses(std::size_t samples, std::size_t features, double rbf_gamma)
      : x(test::simulate({.samples = samples, .features = features, .planted = 2}).x()), gamma(rbf_gamma) {
    for (std::size_t i = 0; i < samples; ++i) {
      bounds.push_back(i % 2 == 0 ? 1 : -2.5);
      for (std::size_t j = 0; j < features; ++j) floats[(j * stride) + i] = static_cast<float>(x(i, j));
    }
  }

  // Beta is feasible, a sample inside the margin has it at its bound, and one outside has it at zero.
  void check_optimal(const std::vector<double>& beta, double bias) const {
    double sum = 0;
    double worst = 0;
    for (Eigen::Index i = 0; i < x.rows(); ++i) {
      double decision = bias;
      for (Eigen::Index k = 0; k < x.rows(); ++k) {
        if (beta[k] == 0) continue;
        decision +=
            beta[k] * (gamma > 0 ? std::exp(-gamma * (x.row(i) - x.row(k)).squaredNorm()) : x.row(i).dot(x.row(k)));
      }
      const double margin = bounds[i] > 0 ? decision : -decision;
      const double share = beta[i] / bounds[i];
      worst = std::max({worst, -share, share - 1, share < 1 - 1e-5 ? 1 - margin : 0, share > 1e-5 ? margin - 1 : 0});
      sum += beta[i];
    }
    CHECK(worst < 2 * detail::svm_tolerance);
    CHECK(std::abs(sum) < 1e-4);
  }
};

}  // namespace

TEST_CASE("the dual solver meets the optimality conditions, at full and at low rank") {
  const TwoClasses problem{150, GENERATE(std::size_t{3}, std::size_t{200}), GENERATE(0.0, 0.1)};
  test::on_each_vector_path([&] {
    detail::Gram gram;
    gram.compute(150, problem.x.cols(), problem.gamma,
                 [&](std::size_t j, float* out) { std::copy_n(&problem.floats[j * problem.stride], 150, out); });
    detail::DualSolver solver;
    solver.reset(gram);
    for (std::size_t i = 0; i < 150; ++i) solver.include(i, problem.bounds[i]);
    REQUIRE(solver.solve(detail::svm_tolerance));
    std::vector<double> beta(150);
    for (std::size_t i = 0; i < 150; ++i) beta[i] = solver.beta(i);
    problem.check_optimal(beta, solver.bias());
  });
}

TEST_CASE("the primal solver meets the optimality conditions") {
  const std::size_t samples = GENERATE(30, 700);
  const TwoClasses problem{samples, 5, 0};
  Eigen::MatrixXd columns = Eigen::MatrixXd::Ones(problem.x.rows(), 6);
  columns.leftCols(5) = problem.x;
  test::on_each_vector_path([&] {
    detail::PrimalSolver solver({columns.data(), samples}, 5, problem.bounds);
    REQUIRE(solver.solve(5));
    problem.check_optimal(solver.beta(), solver.bias());
  });
}

TEST_CASE("the decomposition solver meets the optimality conditions on more samples than a working set") {
  constexpr std::size_t samples = detail::Gram::most_samples + 300;
  const TwoClasses problem{samples, 3, GENERATE(0.0, 0.3)};
  detail::DecompositionSolver solver({problem.floats.data(), samples, problem.stride}, 3, problem.gamma,
                                     problem.bounds);
  REQUIRE(solver.solve());
  problem.check_optimal(solver.beta(), solver.bias());
}
