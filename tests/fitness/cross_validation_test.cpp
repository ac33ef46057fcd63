#include "bitflock/fitness/cross_validation.hpp"

#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "bitflock/learn/naive_bayes.hpp"
#include "bitflock/swarm/optimize.hpp"
#include "support/catch.hpp"
#include "support/graded.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

namespace {

// Feature 0 separates the classes, feature 1 has the same values in both, and feature 2 is constant.
bf::Dataset three_genes(double scale = 1) {
  Eigen::MatrixXd x(8, 3);
  x << 0, 5, 1, 1, 3, 1, 0, 4, 1, 1, 6, 1, 9, 4, 1, 8, 6, 1, 9, 5, 1, 8, 3, 1;
  return {x * scale, std::vector<std::string>{"A", "A", "A", "A", "B", "B", "B", "B"}};
}

std::vector<bf::Mask> masks_of_many_sizes(std::size_t features, int count) {
  bf::Stream stream{3};
  std::vector<bf::Mask> masks(count, bf::Mask(features));
  for (bf::Mask& mask : masks) {
    for (std::size_t left = 1 + stream.below(1 + stream.below(features)); left > 0; --left)
      mask.set(stream.below(features));
  }
  return masks;
}

// Hides a classifier's type, so that it is fitted fold by fold.
template <class C>
struct Opaque {
  C classifier;
  auto fit(const Eigen::MatrixXd& x, std::span<const int> labels) const { return classifier.fit(x, labels); }
};

// Predicts class 1 where the first feature exceeds 5.
struct AboveFive {
  struct Model {
    std::vector<int> predict(const Eigen::MatrixXd& x) const {
      std::vector<int> labels(x.rows());
      for (int i = 0; i < x.rows(); ++i) labels[i] = x(i, 0) > 5 ? 1 : 0;
      return labels;
    }
  };
  Model fit(const Eigen::MatrixXd& x, std::span<const int> /*labels*/) const {
    REQUIRE(x.cols() > 0);
    REQUIRE(x.allFinite());
    return {};
  }
};

}  // namespace

TEST_CASE("cross-validation tells a separating feature from a useless one, at any scale") {
  const bf::Folds folds = bf::stratified_folds(three_genes(), 10, 1);
  const auto check = [&](const auto& classifier) {
    const bf::CrossValidation fitness{three_genes(), classifier, folds};
    const bf::CrossValidation scaled{three_genes(1000), classifier, folds};
    const double useless = fitness(bf::Mask(3, {1}));
    CHECK(fitness(bf::Mask(3, {0})) == 1);
    CHECK(fitness(bf::Mask(3, {1})) == useless);
    CHECK(useless <= 0.5);
    CHECK(fitness(bf::Mask(3, {2})) == 0.5);
    CHECK(fitness(bf::Mask(3)) == 0.5);
    CHECK(scaled(bf::Mask(3, {0, 1, 2})) == fitness(bf::Mask(3, {0, 1, 2})));
  };
  check(bf::Svm<bf::Linear>{});
  check(bf::Svm<bf::Rbf>{.c = 10});
  check(bf::NaiveBayes{});
}

TEST_CASE("identical rows with opposite labels score one half") {
  Eigen::MatrixXd x(12, 1);
  x << 1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6;
  const bf::Dataset data{x, {0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1}};
  const bf::Folds folds = bf::stratified_folds(data, 3);
  CHECK(bf::CrossValidation{data, bf::Svm<bf::Linear>{}, folds}(bf::Mask(1, {0})) == 0.5);
  CHECK(bf::CrossValidation{data, bf::Svm<bf::Rbf>{.c = 1e4}, folds}(bf::Mask(1, {0})) == 0.5);
}

TEST_CASE("a hopelessly scaled problem ends, and counts the fits that stopped short") {
  const bf::Dataset data{Eigen::VectorXd::LinSpaced(6, 1e6, 6e6), {0, 1, 0, 1, 0, 1}};
  const bf::CrossValidation fitness{data, bf::Svm<>{.c = 1000}, bf::stratified_folds(data, 3), {.standardize = false}};
  CHECK(std::isfinite(fitness(bf::Mask(1, {0}))));
  const Eigen::MatrixXd decisions = bf::Svm<>{.c = 1000}.fit(data.x(), data.labels()).decision_values(data.x());
  for (int i = 0; i < 6; ++i) CHECK(decisions(i, 0) == Approx(1 - (0.4 * i)).margin(0.01));

  const bf::Dataset overlapping = test::graded_data({.samples = 100, .features = 1});
  const bf::CrossValidation hard{overlapping, bf::Svm<bf::Rbf>{.c = 1e12}, bf::stratified_folds(overlapping, 3)};
  const bf::CrossValidationReport report = hard.report(bf::Mask(1, {0}));
  CHECK(std::isfinite(report.score));
  CHECK(report.step_limit_hits > 0);
  CHECK(hard.step_limit_hits() == report.step_limit_hits);
}

TEST_CASE("the report shows when accuracy only reflects the majority") {
  std::vector<int> labels(20);
  labels[3] = labels[11] = 1;
  const bf::Dataset data{Eigen::MatrixXd::Ones(20, 1), labels};
  const bf::CrossValidation fitness{data, bf::Svm<>{}, bf::stratified_folds(data, 5)};
  for (const bf::Mask& mask : {bf::Mask(1, {0}), bf::Mask(1)}) {
    const bf::CrossValidationReport report = fitness.report(mask);
    CHECK(report.accuracy == Approx(0.9));
    CHECK(report.balanced_accuracy == 0.5);
    CHECK(report.majority_baseline == 0.9);
    CHECK(report.predictions == std::vector<int>(20));
  }
}

TEST_CASE("accuracy is a mean over folds, and balanced accuracy is pooled") {
  Eigen::MatrixXd x(6, 1);
  x << 0, 9, NAN, 9, 9, 0;  // the missing cell counts as 5.4
  const bf::Dataset data{x, {0, 0, 1, 1, 1, 0}};
  const bf::Folds folds{std::vector{0, 0, 1, 1, 1, 1}};
  const auto score = [&](bf::Metric metric) {
    return bf::CrossValidation{bf::Dataset{x, data.labels()},
                               AboveFive{},
                               bf::Folds{std::vector{0, 1, 0, 1, 1, 1}},
                               {.metric = metric, .standardize = false}}(bf::Mask(1, {0}));
  };
  CHECK(score(bf::Metric::accuracy) == Approx((1 + 0.75) / 2));
  CHECK(score(bf::Metric::balanced_accuracy) == Approx(((2.0 / 3) + 1) / 2));
  CHECK_ERROR("decision_values", score(bf::Metric::hinge_loss));
  // Fold 1 is predicted from class 0 alone.
  CHECK(bf::CrossValidation{data, bf::Svm<>{}, folds}.report(bf::Mask(1, {0})).predictions[3] == 0);
}

TEST_CASE("the SVM's shortcuts give what fitting each fold gives") {
  for (const int classes : {2, 4}) {
    const bf::Dataset data = test::graded_data({.samples = 53, .features = 40, .classes = classes, .missing = 0.02});
    std::vector<std::size_t> lacking = bf::stratified_folds(data, 4).fold_of_each_sample();
    for (std::size_t i = 0; i < 53; ++i) lacking[i] = data.labels()[i] == 1 ? 0 : lacking[i];  // untrained in fold 0
    int differences = 0;
    const auto check = [&](const auto& svm, const bf::Folds& folds) {
      const bf::CrossValidation fast{data, svm, folds};
      const bf::CrossValidation hinge{data, svm, folds, {.metric = bf::Metric::hinge_loss}};
      const bf::CrossValidation plain{
          data, Opaque<std::decay_t<decltype(svm)>>{svm}, folds, {.metric = bf::Metric::hinge_loss}};
      for (const bf::Mask& mask : masks_of_many_sizes(40, 6)) {
        const bf::CrossValidationReport expected = plain.report(mask);
        CHECK(hinge(mask) == Approx(expected.score).margin(2e-3));
        const std::vector<int> found = fast.report(mask).predictions;
        for (std::size_t i = 0; i < 53; ++i) differences += found[i] != expected.predictions[i] ? 1 : 0;
      }
    };
    for (const bf::Folds& folds : {bf::stratified_folds(data, 7), bf::leave_one_out(data), bf::Folds{lacking}}) {
      check(bf::Svm<bf::Linear>{}, folds);
      check(bf::Svm<bf::Linear>{.c = 0.05, .balanced = true}, folds);
      check(bf::Svm<bf::Rbf>{.c = 5, .class_weights = {1, 3, 0.5, 1}, .balanced = true}, folds);
    }
    CHECK(differences <= 2);
  }
}

TEST_CASE("a cut-off score is a bound beyond the threshold, and any other is exact") {
  const bf::Dataset data = test::graded_data({.samples = 60, .features = 30});
  for (const bf::Metric metric : {bf::Metric::accuracy, bf::Metric::balanced_accuracy, bf::Metric::hinge_loss}) {
    const bf::CrossValidation fitness{data, bf::Svm<>{}, bf::stratified_folds(data, 10), {.metric = metric}};
    const bool loss = metric == bf::Metric::hinge_loss;
    int cut = 0;
    for (const bf::Mask& mask : masks_of_many_sizes(30, 40)) {
      const double exact = fitness(mask);
      const bf::Score tied = fitness(mask, bf::Threshold{exact, fitness.direction()});
      CHECK((tied.exact && tied.value == exact));
      CHECK(fitness(mask, bf::Threshold{0.5, loss ? bf::Direction::maximize : bf::Direction::minimize}).exact);
      const bf::Threshold hard{loss ? 0.05 : 0.97, fitness.direction()};
      const bf::Score score = fitness(mask, hard);
      cut += score.exact ? 0 : 1;
      CHECK((score.exact ? score.value == exact : hard.excludes(score.value)));
      CHECK_FALSE(bf::Threshold{exact, fitness.direction()}.excludes(score.value));
    }
    CHECK(cut > 0);
  }
}

TEST_CASE("each metric is searched in its own direction only") {
  const bf::Folds folds = bf::stratified_folds(three_genes(), 4);
  const bf::CrossValidation accuracy{three_genes(), bf::Svm<>{}, folds};
  const bf::CrossValidation loss{three_genes(), bf::Svm<>{}, folds, {.metric = bf::Metric::hinge_loss}};
  CHECK(bf::maximize(accuracy, 3).best[0]);
  CHECK(bf::minimize(loss, 3).best[0]);
  CHECK_THROWS_AS(bf::minimize(accuracy, 3), std::invalid_argument);
  CHECK_THROWS_AS(bf::maximize(loss, 3), std::invalid_argument);
}

TEST_CASE("a score is a pure function of the mask, on any thread", "[threads]") {
  const bf::Dataset data = test::graded_data({.samples = 50, .features = 60, .classes = 3});
  const bf::CrossValidation fitness{
      data, bf::Svm<>{}, bf::stratified_folds(data, 5), {.metric = bf::Metric::hinge_loss}};
  const std::vector<bf::Mask> masks = masks_of_many_sizes(60, 30);
  std::vector<double> expected;
  for (const bf::Mask& mask : masks) {
    auto fresh = fitness.workspace();
    expected.push_back(fitness(mask, fresh));
  }
  std::vector<std::vector<double>> found(3, std::vector<double>(30));
  std::vector<std::thread> threads(3);
  for (std::size_t t = 0; t < 3; ++t) {
    threads[t] = std::thread([&, t] {
      for (std::size_t k = 0; k < 30; ++k) found[t][((7 * k) + t) % 30] = fitness(masks[((7 * k) + t) % 30]);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const std::vector<double>& scores : found) CHECK(scores == expected);
}

TEST_CASE("cross-validation has no limit on samples") {
  const bf::Dataset data = test::graded_data({.samples = 2400, .features = 3});
  const bf::Folds folds = bf::stratified_folds(data, 10);
  const double best = 0.8944;  // the normal distribution at 1.25
  CHECK(bf::CrossValidation{data, bf::Svm<>{}, folds}(bf::Mask(3, {0})) == Approx(best).margin(0.02));
  CHECK(bf::CrossValidation{data, bf::NaiveBayes{}, folds}(bf::Mask(3, {0})) == Approx(best).margin(0.02));
}

TEST_CASE("cross-validation refuses what it cannot score") {
  const Eigen::MatrixXd x = three_genes().x();
  const bf::Folds folds{std::vector{0, 1, 0, 1, 0, 1, 0, 1}};
  const auto make = [&](const std::vector<int>& labels, bf::CrossValidationOptions options = {}) {
    return bf::CrossValidation{bf::Dataset{x, labels}, bf::Svm<>{}, folds, options};
  };
  CHECK_ERROR("class 7 has only one sample", make({0, 0, 0, 7, 1, 1, 1, 1}));
  CHECK(make({0, 0, 0, 7, 1, 1, 1, 1}, {.allow_single_samples = true})(bf::Mask(3, {0})) > 0.5);
  CHECK_ERROR("id column", make({1, 2, 3, 4, 5, 6, 7, 8}));
  CHECK_ERROR("two classes", make(std::vector<int>(8)));
  CHECK_ERROR("4 bits", make(three_genes().labels())(bf::Mask(4)));
  CHECK_ERROR("labels", bf::CrossValidation(bf::Dataset{x}, bf::Svm<>{}, folds));
  CHECK_ERROR("cover 2 samples", bf::CrossValidation(three_genes(), bf::Svm<>{}, bf::Folds{std::vector{0, 1}}));
  const std::vector<std::string> patients{"Ann", "Ann", "b", "c", "d", "e", "f", "g"};
  CHECK_ERROR("Ann", bf::CrossValidation(three_genes().set_groups(patients), bf::Svm<>{}, folds));
  CHECK_ERROR("c must", bf::CrossValidation(three_genes(), bf::Svm<>{.c = -1}, folds));
}

TEST_CASE("a table too large to copy scores as its chosen columns do alone", "[slow]") {
  const bf::Dataset data = test::simulate({.samples = 50, .features = 66'000, .effect = 1});
  const bf::Folds folds = bf::stratified_folds(data, 5);
  const std::vector<std::size_t> columns{0, 3, 40'000, 65'999};
  const bf::CrossValidationOptions hinge{.metric = bf::Metric::hinge_loss};
  CHECK(bf::CrossValidation{data, bf::Svm<bf::Rbf>{}, folds, hinge}(bf::Mask(data.features(), columns)) ==
        bf::CrossValidation{data.columns(columns), bf::Svm<bf::Rbf>{}, folds, hinge}(bf::Mask(4, {0, 1, 2, 3})));
}
