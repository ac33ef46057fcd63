#include "bitflock/learn/metrics.hpp"

#include "bitflock/core/random.hpp"
#include "bitflock/learn/calibration.hpp"
#include "support/catch.hpp"

namespace bf = bitflock;

TEST_CASE("metrics equal a count by definition") {
  const bf::Metrics m = bf::measure(std::vector{0, 0, 0, 0, 1, 1, 2}, std::vector{0, 0, 0, 1, 1, 0, 0}, 4);
  CHECK(m.accuracy == Approx(4.0 / 7));
  CHECK(m.recall == std::vector{0.75, 0.5, 0.0, 0.0});
  CHECK(m.precision == std::vector{0.6, 0.5, 0.0, 0.0});
  CHECK(m.balanced_accuracy == Approx(1.25 / 3));
  CHECK(m.macro_f1 == Approx((2.0 / 3 + 0.5) / 3));
  CHECK(m.confusion(2, 0) == 1);
  CHECK_ERROR("not a class code", bf::measure(std::vector{0}, std::vector{2}, 2));
}

TEST_CASE("the AUC equals the share of pairs in the right order") {
  bf::Stream stream{5};
  std::vector<int> truth(50);
  std::vector<double> scores(50);
  for (std::size_t i = 0; i < 50; ++i) {
    truth[i] = static_cast<int>(i % 3 == 0);
    scores[i] = static_cast<double>(stream.below(6)) + truth[i];
  }
  double wins = 0;
  for (std::size_t i = 0; i < 50; i += 3) {
    for (std::size_t j = 0; j < 50; ++j) {
      if (truth[j] == 0) wins += scores[i] == scores[j] ? 0.5 : static_cast<double>(scores[i] > scores[j]);
    }
  }
  CHECK(*bf::area_under_curve(truth, scores) == Approx(wins / 17 / 33));
  CHECK_FALSE(bf::area_under_curve(std::vector{1, 1}, std::vector{0.0, 1.0}));
}

TEST_CASE("Wilson's interval equals SciPy's") {
  const bf::Interval interval = bf::wilson_interval(0.9, 50);  // binomtest(45, 50).proportion_ci(method="wilson")
  CHECK(interval.low == Approx(0.786398).margin(1e-6));
  CHECK(interval.high == Approx(0.956524).margin(1e-6));
}

TEST_CASE("calibration recovers the odds that made the data, and falls back on the class mix for noise") {
  const double slope = GENERATE(0.0, 1.5);
  bf::Stream stream{3};
  Eigen::MatrixXd scores(8000, 2);
  std::vector<int> truth(8000);
  const auto chance = [&](double score) { return 1 / (1 + std::exp(1 - (2 * slope * score))); };
  for (Eigen::Index i = 0; i < scores.rows(); ++i) {
    scores(i, 1) = stream.normal();
    scores(i, 0) = -scores(i, 1);
    truth[i] = static_cast<int>(stream.chance(chance(scores(i, 1))));
  }
  const bf::detail::Calibration calibration{scores, truth, 1};
  for (const double score : {-1.0, 0.0, 0.5}) {
    const Eigen::MatrixXd p = calibration(Eigen::MatrixXd{{-score, score}});
    CHECK(p(0, 1) == Approx(chance(score)).margin(0.025));
    CHECK(p.sum() == Approx(1));
  }
}

TEST_CASE("calibration ignores misleading scores, and claims no certainty from perfect ones") {
  Eigen::MatrixXd scores = Eigen::MatrixXd::Constant(30, 3, -50);
  std::vector<int> truth(30);
  for (int i = 0; i < 30; ++i) scores(i, truth[i] = i % 3) = 50;
  CHECK(bf::detail::Calibration{scores, truth, 1}(scores)(0, 0) == Approx(11.0 / 12));
  CHECK(bf::detail::Calibration{-scores, truth, 1}(scores)(0, 0) == Approx(1.0 / 3));
}
