// Held-out probabilities, and the curves and intervals that come from them.
#include "bitflock/select/select_features.hpp"
#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

TEST_CASE("the curves agree with counting, where probabilities are tied too") {
  bf::Stream stream{1};
  std::vector<std::pair<double, std::size_t>> predictions;
  std::vector<int> truth;
  std::vector<double> scores;
  for (int i = 0; i < 200; ++i) {
    scores.push_back(static_cast<double>(stream.below(21)) / 20);
    truth.push_back(stream.chance(scores.back()) ? 1 : 0);
    predictions.emplace_back(scores.back(), truth.back());
  }
  const bf::Curves curves = bf::detail::trace_curves(predictions);
  CHECK(curves.auc == Approx(*bf::area_under_curve(truth, scores)));
  CHECK(curves.points.size() == 21);
  for (const bf::Curves::Point& point : curves.points) {
    std::vector<int> calls(scores.size());
    std::transform(scores.begin(), scores.end(), calls.begin(), [&](double score) { return score >= point.threshold; });
    const bf::Metrics counted = bf::measure(truth, calls, 2);
    CHECK(point.sensitivity == Approx(counted.recall[1]));
    CHECK(point.false_positive_rate == Approx(1 - counted.recall[0]));
    CHECK(point.precision == Approx(counted.precision[1]));
  }
}

TEST_CASE("held-out probabilities come true") {
  const bf::Dataset data = test::simulate({.samples = 900, .features = 20, .classes = GENERATE(2U, 3U), .effect = 1});
  const bf::HeldOut result =
      bf::select_features(data, {.max_features = 4, .method = bf::Method::ftest, .repeats = 1}).held_out;
  CHECK(result.probabilities.at(0).rowwise().sum().isApproxToConstant(1));
  const bf::Curves curves = result.curves(1).value();
  for (const auto& [predicted, observed, count] : curves.calibration) {
    CHECK(observed == Approx(predicted).margin(1.5 / std::sqrt(static_cast<double>(count))));
  }
  CHECK(curves.sensitivity == Approx(result.recall[1]));
}

TEST_CASE("a fold's own labels play no part in its calibration") {
  const bf::Dataset data = test::simulate({.features = 2, .effect = 1});
  const bf::Folds folds = bf::stratified_folds(data, 4);
  std::vector<int> flipped = data.labels();
  for (const std::size_t i : folds.test(0)) flipped[i] = 1 - flipped[i];
  const auto by_cells = [](const bf::Dataset& /*train*/, const Eigen::MatrixXd& x, std::uint64_t /*seed*/) {
    return bf::FoldPrediction{bf::highest_scoring(x), x};
  };
  const Eigen::MatrixXd before = bf::hold_out(data, {folds}, by_cells).probabilities[0];
  const Eigen::MatrixXd after = bf::hold_out({data.x(), flipped}, {folds}, by_cells).probabilities[0];
  CHECK(before.row(folds.test(0)[0]) == after.row(folds.test(0)[0]));
  CHECK(before.row(folds.test(1)[0]) != after.row(folds.test(1)[0]));
}

TEST_CASE("scores that say nothing give an AUC of one half, even with a fold for each sample") {
  const bf::Dataset data = test::simulate({.samples = 20, .features = 2});
  const auto blind = [](const bf::Dataset& /*train*/, const Eigen::MatrixXd& /*x*/, std::uint64_t /*seed*/) {
    return bf::FoldPrediction{{0}, Eigen::MatrixXd::Zero(1, 2)};
  };
  const bf::HeldOut result = bf::hold_out(data, {bf::leave_one_out(data)}, blind);
  CHECK(result.auc == 0.5);
  CHECK(*result.brier == Approx(0.25));
}

TEST_CASE("on an independent cohort, the intervals hold the truth about 95 times in 100") {
  const test::Simulation shape{.features = 4, .effect = 0.8};
  const bf::Model model = bf::select_features(test::simulate(shape), {.max_features = 4, .repeats = 1}).model;
  const auto assessed = [&](std::size_t samples, std::uint64_t seed) {
    const bf::Dataset cohort = test::simulate({.samples = samples, .features = 4, .effect = 0.8, .seed = seed});
    return bf::assess(model.predict_in_full(cohort), cohort.labels(), cohort);
  };
  const bf::Assessment truth = assessed(10'000, 2);
  int auc_held = 0;
  int accuracy_held = 0;
  for (std::uint64_t seed = 3; seed < 203; ++seed) {
    const bf::Assessment result = assessed(50, seed);
    const auto holds = [](bf::Interval interval, double value) {
      return interval.low <= value && value <= interval.high ? 1 : 0;
    };
    auc_held += holds(result.curves(1)->auc_interval, *truth.auc);
    accuracy_held += holds(result.balanced_accuracy_interval, truth.balanced_accuracy);
  }
  CHECK(auc_held == Approx(190).margin(9));
  CHECK(accuracy_held == Approx(190).margin(9));
}
