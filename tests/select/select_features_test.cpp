#include "bitflock/select/select_features.hpp"

#include "bitflock/io/read_dataset.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

namespace {

using Indices = std::vector<std::size_t>;

Indices panel_of(const bf::Selection& selection) { return {selection.features.begin(), selection.features.end()}; }

// Few folds and a small budget, for tests that are not about quality.
bf::SelectOptions quick(bf::SelectOptions options) {
  options.fold_count = 4;
  options.repeats = 1;
  options.evaluations = 200;
  return options;
}

}  // namespace

TEST_CASE("with no options at all, the tiny table gives its one telling feature") {
  const bf::Selection selection = bf::select_features(test::tiny_table());
  REQUIRE(selection.features.size() == 1);
  CHECK(selection.features[0] == bf::SelectedFeature{0, "g1", 1});
  CHECK(selection.held_out.balanced_accuracy == 1);
  CHECK(selection.held_out.auc == 1);
  CHECK(selection.stability == 1);
  CHECK(selection.baselines->majority.balanced_accuracy == 0.5);
}

TEST_CASE("a copy of a feature shares its frequency, and never takes a second place in the panel") {
  const bf::Dataset data = test::tiny_table().columns(Indices{0, 1, 2, 0});
  const bf::Selection selection = bf::select_features(data, {.max_features = 1});
  CHECK(selection.features.size() == 1);
  CHECK(selection.frequencies[0] + selection.frequencies[3] == 1);
  CHECK(panel_of(bf::select_features(data, {.max_features = 100})) == Indices{0});
}

TEST_CASE("the order of the samples changes neither the positive class nor a weight's sign") {
  const bf::Model upright = bf::select_features(test::tiny_table()).model;
  const bf::Model reversed = bf::select_features(test::tiny_table().rows(Indices{7, 6, 5, 4, 3, 2, 1, 0})).model;
  CHECK(upright.class_names() == reversed.class_names());
  CHECK(upright.svm().weights.isApprox(reversed.svm().weights, 1e-3));
}

TEST_CASE("planted features are found, for two classes and for several") {
  const auto classes = GENERATE(2U, 4U);
  const bf::Dataset data = test::simulate({.samples = 80, .features = 300, .classes = classes, .effect = 2.5});
  const bf::Selection selection = bf::select_features(data, quick({.max_features = 4}));
  CHECK(panel_of(selection) == Indices{0, 1, 2, 3});
  CHECK(selection.held_out.balanced_accuracy > 0.8);
  CHECK(selection.held_out.auc.has_value() == (classes == 2));
  CHECK(selection.search.clans.size() >= 2);
  CHECK(selection.search.history.back() == selection.search_score);
  CHECK(bf::select_features(data, quick({})).features.size() <= 8);
}

TEST_CASE("on pure noise the held-out accuracy is chance, however high the search score", "[slow]") {
  double held_out = 0;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const bf::Dataset noise = test::simulate({.samples = 40, .features = 2000, .planted = 0, .seed = seed});
    const bf::Selection selection = bf::select_features(noise, {.max_features = 10, .repeats = 1, .baselines = false});
    CHECK(selection.search_score > 0.75);
    held_out += selection.held_out.accuracy / 10;
  }
  CHECK(held_out == Approx(0.5).margin(0.08));
}

TEST_CASE("a test sample's values and label never reach its own fold's panel") {
  const bf::Dataset data = test::simulate({.effect = 0.7});
  const bf::Folds folds = bf::stratified_folds(data, 3);
  Eigen::MatrixXd x = data.x();
  std::vector<int> labels = data.labels();
  for (const std::size_t i : folds.test(0)) {
    x.row(i) *= -50;
    labels[i] = 1 - labels[i];
  }
  const bf::SelectOptions options = quick({.folds = {folds}});
  const bf::Selection before = bf::select_features(data, options);
  const bf::Selection after = bf::select_features({x, labels}, options);
  CHECK(before.fold_panels[0] == after.fold_panels[0]);
  CHECK(before.fold_search_scores[0] == after.fold_search_scores[0]);
  CHECK(before.fold_panels[1] != after.fold_panels[1]);
}

TEST_CASE("any number of threads gives the same selection", "[threads]") {
  const bf::Dataset data = test::simulate({.features = 60, .classes = 3, .effect = 1});
  std::vector<double> fractions;
  const bf::Selection one = bf::select_features(data, quick({.threads = 1}));
  const bf::Selection many =
      bf::select_features(data, quick({.threads = 3, .progress = [&](double done) { fractions.push_back(done); }}));
  CHECK(one.features == many.features);
  CHECK(one.held_out.predictions == many.held_out.predictions);
  CHECK(one.model.to_bytes() == many.model.to_bytes());
  CHECK(std::is_sorted(fractions.begin(), fractions.end()));
  CHECK(fractions.back() == 1);
}

TEST_CASE("every method keeps to the limits, and copes with missing cells") {
  const bf::Dataset whole = test::simulate({.features = 30, .effect = 3});
  Eigen::MatrixXd x = whole.x();
  x.col(29).setConstant(NAN);
  for (Eigen::Index i = 0; i < 30; ++i) x(2 * i, i) = NAN;
  for (const std::string_view name : bf::method_names) {
    INFO(name);
    const bf::Selection selection = bf::select_features(
        whole.with_values(x),
        quick({.max_features = 3, .method = bf::method_named(name), .required = {20}, .forbidden = {1}}));
    CHECK(selection.frequencies[20] == 1);
    CHECK(selection.frequencies[1] == 0);
    for (const Indices& panel : selection.fold_panels) CHECK(panel.size() <= 3);
    CHECK(selection.held_out.accuracy > 0.8);
  }
}

TEST_CASE("a constant feature and a rare class give a balanced accuracy of one half") {
  std::vector<int> labels(20);
  labels[3] = labels[11] = 1;
  const bf::Selection selection = bf::select_features({Eigen::MatrixXd::Ones(20, 1), labels});
  CHECK(selection.held_out.balanced_accuracy == Approx(0.5).margin(0.1));
  CHECK(selection.baselines->majority.accuracy == 0.9);
  CHECK(selection.notes.back().find("chance") != std::string::npos);
}

TEST_CASE("the prior, the fitness and the classifier can be replaced") {
  const bf::Dataset data = test::simulate({.features = 40});
  const auto last_five = [](const bf::Dataset& training) {
    Eigen::VectorXd relevance = Eigen::VectorXd::Zero(training.x().cols());
    relevance.tail(5).setOnes();
    return relevance;
  };
  CHECK(panel_of(bf::select_features(data, quick({.max_features = 9, .prior = last_five}))) ==
        Indices{35, 36, 37, 38, 39});

  const auto only_g7 = [](const bf::Dataset& candidates) {
    return [names = candidates.feature_names()](const bf::Mask& mask) {
      return static_cast<double>(mask[std::find(names.begin(), names.end(), "g7") - names.begin()]);
    };
  };
  CHECK(bf::select_features(data, quick({.max_features = 2, .fitness = only_g7})).frequencies[7] == 1);

  Eigen::MatrixXd x = test::simulate({.samples = 120, .features = 6, .planted = 0}).x();
  std::vector<int> sides;
  for (const auto& row : x.rowwise()) sides.push_back(static_cast<int>(row[2] * row[4] > 0));
  const bf::SelectOptions rbf{.max_features = 2, .method = bf::Method::mpso, .svm = {bf::PanelSvm::Kernel::rbf, 10}};
  CHECK(panel_of(bf::select_features({x, sides}, quick(rbf))) == Indices{2, 4});
}

TEST_CASE("the permutation test and the size curve tell signal from noise") {
  const bf::SelectOptions options = quick({.max_features = 4, .permutations = 19, .sizes = {1, 4}});
  const bf::Selection signal = bf::select_features(test::simulate({.features = 20}), options);
  CHECK(signal.p_value == 0.05);
  REQUIRE(signal.by_size.size() == 2);
  CHECK(signal.by_size[0].held_out.accuracy < signal.by_size[1].held_out.accuracy);
  CHECK(signal.by_size[1].held_out.predictions == signal.held_out.predictions);
  CHECK(bf::select_features(test::simulate({.features = 20, .planted = 0}), options).p_value > 0.05);
}

TEST_CASE("a shuffle that puts a whole class in one of the given folds does not end the run") {
  const bf::Dataset data{test::tiny_table().x().topRows(6), {0, 0, 0, 0, 1, 1}};
  const bf::Folds folds{std::vector{0, 1, 0, 1, 0, 1}};
  CHECK(bf::select_features(data, {.max_features = 1, .folds = {folds}, .permutations = 20}).p_value < 0.5);
}

TEST_CASE("bad data and bad options are refused by name") {
  const bf::Dataset data = test::tiny_table();
  CHECK_ERROR("max_features", bf::select_features(data, {.max_features = 0}));
  CHECK_ERROR("g2 is both", bf::select_features(data, {.required = {1}, .forbidden = {1}}));
  CHECK_ERROR("indices of features", bf::select_features(data, {.required = {3}}));
  CHECK_ERROR("folds are for 2 samples", bf::select_features(data, {.folds = {bf::Folds{std::vector{0, 1}}}}));
  CHECK_ERROR("only class B", bf::select_features(data, {.folds = {bf::Folds{data.labels()}}}));
  CHECK_ERROR("label", bf::select_features(bf::Dataset{data.x()}));
  CHECK_ERROR("class 7", bf::select_features({data.x(), {0, 0, 0, 0, 1, 1, 1, 7}}));
  CHECK_ERROR("limit is 100", bf::select_features(test::simulate({.samples = 202, .features = 2, .classes = 101})));
  CHECK_ERROR("cfs-greedy", bf::method_named("greedy"));
}

TEST_CASE("ten genes of the leukemia data hold on new samples", "[slow]") {
  const auto path = test::shared_data("microarray/golub.csv");
  if (!path) return;
  const bf::Selection selection = bf::select_features(bf::read_dataset(*path), {.max_features = 10});
  CHECK(selection.features.size() == 10);
  CHECK(selection.held_out.balanced_accuracy > 0.92);
  CHECK(selection.stability > 0.55);
}
