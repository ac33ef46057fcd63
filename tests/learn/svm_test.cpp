#include "bitflock/learn/svm.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "support/graded.hpp"
#include "support/vector_paths.hpp"

namespace bf = bitflock;

namespace {

double linear_objective(const bf::SvmModel& model, const Eigen::MatrixXd& x, const std::vector<int>& labels, double c) {
  const Eigen::MatrixXd decisions = model.decision_values(x);
  double objective = model.weights.squaredNorm() / 2;
  for (int i = 0; i < x.rows(); ++i) objective += c * std::max(0.0, 1 - (labels[i] == 0 ? 1 : -1) * decisions(i, 0));
  return objective;
}

double largest_difference(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) { return (a - b).cwiseAbs().maxCoeff(); }

}  // namespace

TEST_CASE("kernel matrices agree with plain loops") {
  test::on_each_vector_path([] {
    bf::detail::Gram gram;
    for (const auto& [samples, features] : {std::pair{37, 300}, {1, 1}, {16, 3}, {50, 25}}) {
      const Eigen::MatrixXd x = test::graded_data({.samples = samples, .features = features}).x();
      for (const double gamma : {0.0, 1.0 / features, 40.0}) {
        gram.compute(samples, features, gamma, [&](std::size_t j, float* out) {
          for (int i = 0; i < x.rows(); ++i) out[i] = static_cast<float>(x(i, static_cast<int>(j)));
        });
        double worst = 0;
        for (int i = 0; i < samples; ++i) {
          for (int j = 0; j < samples; ++j) {
            const double exact =
                gamma > 0 ? std::exp(-gamma * (x.row(i) - x.row(j)).squaredNorm()) : x.row(i).dot(x.row(j));
            worst = std::max(worst, std::abs(gram.row(i)[j] - exact) / gram.largest());
          }
        }
        CHECK(worst < 1e-6);
      }
    }
  });
}

TEST_CASE("the linear SVM finds the widest margin, whichever way up the table is") {
  Eigen::MatrixXd x(8, 3);
  x << 0, 5, 1, 1, 3, 1, 0, 4, 1, 1, 6, 1, 9, 4, 1, 8, 6, 1, 9, 5, 1, 8, 3, 1;
  std::vector labels{3, 3, 3, 3, 8, 8, 8, 8};
  for (int turn = 0; turn < 2; ++turn) {
    const bf::SvmModel model = bf::Svm<>{}.fit(x, labels);
    CHECK(largest_difference(model.weights, Eigen::Vector3d(-2.0 / 7, 0, 0)) < 1e-3);
    CHECK(model.bias[0] == Approx(9.0 / 7).margin(3e-3));
    CHECK(model.predict(x) == labels);
    x = x.colwise().reverse().eval();
    std::reverse(labels.begin(), labels.end());
  }
}

TEST_CASE("a large offset changes no decision value") {
  for (const auto& [samples, features] : {std::pair{60, 10}, {40, 700}, {900, 5}}) {
    const bf::Dataset data = test::graded_data({.samples = samples, .features = features, .classes = 3});
    const Eigen::MatrixXd shifted = data.x().array() + 1e8;
    const auto check = [&](const auto& svm) {
      CHECK(largest_difference(svm.fit(data.x(), data.labels()).decision_values(data.x()),
                               svm.fit(shifted, data.labels()).decision_values(shifted)) < 0.02);
    };
    check(bf::Svm<bf::Linear>{});
    check(bf::Svm<bf::Rbf>{});
  }
}

TEST_CASE("a huge feature does not drown the others") {
  // More features can only lower the optimum, so the fit without the huge one is a bound.
  for (const auto& [samples, features] : {std::pair{100, 6}, {40, 600}, {3000, 6}, {520, 530}}) {
    const bf::Dataset data = test::graded_data({.samples = samples, .features = features});
    Eigen::MatrixXd x = data.x();
    x.col(features - 1).setZero();
    const double bound = linear_objective(bf::Svm<>{}.fit(x, data.labels()), x, data.labels(), 1);
    x.col(features - 1) = 1e5 * data.x().col(features - 1);
    const bf::SvmModel model = bf::Svm<>{}.fit(x, data.labels());
    CHECK(model.step_limit_hits == 0);
    CHECK(linear_objective(model, x, data.labels(), 1) < (1.001 * bound) + 0.02);
  }
}

TEST_CASE("on separable tall data, a huge C changes nothing") {
  const bf::Dataset data = test::graded_data({.samples = 1000, .features = 4});
  Eigen::MatrixXd x = data.x();
  for (int i = 0; i < x.rows(); ++i) x(i, 0) += 9 * data.labels()[i];
  const bf::SvmModel model = bf::Svm<>{.c = 1e20}.fit(x, data.labels());
  CHECK(largest_difference(model.weights, bf::Svm<>{.c = 10}.fit(x, data.labels()).weights) < 2e-3);
}

TEST_CASE("linear decision values are x weights + bias, for few pairs and for many") {
  for (const int classes : {2, 3, 6}) {
    const bf::Dataset data = test::graded_data({.samples = 1100, .features = 140, .classes = classes});
    const bf::SvmModel model = bf::Svm<>{}.fit(data.x().topRows(60), std::span(data.labels()).first(60));
    const Eigen::MatrixXd expected = data.x().lazyProduct(model.weights).rowwise() + model.bias.transpose();
    test::on_each_vector_path([&] { CHECK(largest_difference(model.decision_values(data.x()), expected) < 1e-5); });
  }
}

TEST_CASE("the SVM takes a missing cell as its feature's mean") {
  const bf::Dataset data = test::graded_data({.samples = 60, .features = 9, .classes = 3, .missing = 0.1});
  Eigen::MatrixXd filled = data.x();
  for (auto column : filled.colwise()) {
    const auto present = column.array() == column.array();
    const double mean = present.select(column, 0).sum() / static_cast<double>(present.count());
    column = present.select(column, mean).eval();
  }
  const auto check = [&](const auto& svm) {
    CHECK(largest_difference(svm.fit(data.x(), data.labels()).decision_values(data.x()),
                             svm.fit(filled, data.labels()).decision_values(filled)) < 0.01);
  };
  check(bf::Svm<bf::Linear>{});
  check(bf::Svm<bf::Rbf>{});
}

TEST_CASE("an SVM model survives saving, and one class is predicted as it is") {
  const bf::Dataset data = test::graded_data({.samples = 30, .features = 4, .classes = 3});
  const auto check = [&](const auto& svm) {
    bf::SvmModel fitted = svm.fit(data.x(), data.labels());
    bf::SvmModel loaded;
    bf::from_bytes(bf::to_bytes(fitted), loaded);
    CHECK(loaded.decision_values(data.x()) == fitted.decision_values(data.x()));
    fitted.classes.pop_back();
    CHECK_THROWS_AS(bf::from_bytes(bf::to_bytes(fitted), loaded), bf::DataError);
    CHECK(svm.fit(data.x(), std::vector(30, 4)).predict(data.x()) == std::vector(30, 4));
  };
  check(bf::Svm<bf::Linear>{});
  check(bf::Svm<bf::Rbf>{});
}

TEST_CASE("the SVM names what is wrong with its options or input") {
  const bf::Dataset data = test::graded_data({.samples = 20, .features = 2});
  const auto fit = [&](const bf::Svm<bf::Rbf>& svm) { return svm.fit(data.x(), data.labels()); };
  CHECK_ERROR("c must", fit({.c = 0}));
  CHECK_ERROR("gamma", fit({.gamma = -1}));
  CHECK_ERROR("class_weights", fit({.class_weights = {1, NAN}}));
  CHECK_ERROR("no entry for class 1", fit({.class_weights = {1}}));
  CHECK_ERROR("2 features", fit({}).predict(Eigen::MatrixXd::Zero(1, 3)));
  CHECK_ERROR("not been fitted", bf::SvmModel{}.predict(data.x()));
  CHECK_ERROR("2 labels", bf::Svm<>{}.fit(data.x(), std::vector{0, 1}));
  CHECK_ERROR("too large", bf::Svm<>{}.fit(data.x() * 1e20, data.labels()));
  Eigen::MatrixXd x = data.x();
  x(5, 1) = HUGE_VAL;
  CHECK_ERROR("infinite", bf::Svm<>{}.fit(x, data.labels()));
  CHECK_ERROR("infinite", fit({}).predict(x));
  CHECK_ERROR("infinite", bf::Svm<>{}.fit(data.x(), data.labels()).predict(x));
}
