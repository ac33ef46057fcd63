// Pipelines with parts of the caller's own.
#include <memory>

#include "bitflock/select/compare.hpp"
#include "bitflock/select/select_features.hpp"
#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

namespace {

using Features = std::vector<std::size_t>;

Features top_f(const bf::Dataset& data, std::size_t size) {
  return bf::top_indices(bf::f_statistics(data.x(), data.labels()), size);
}
Features own_ftest(const bf::SelectionTask& task) { return top_f(task.training, task.size()); }

bf::Selection with_pipeline(const bf::Dataset& data, bf::Pipeline pipeline) {
  return bf::select_features(
      data, {.max_features = 4, .fold_count = 4, .repeats = 1, .evaluations = 50, .pipeline = std::move(pipeline)});
}

// Calls a sample by the sign of its first feature.
struct BySign {
  struct Model {
    static std::vector<int> predict(const Eigen::MatrixXd& x) {
      const Eigen::VectorXi calls = (x.col(0).array() < 0).cast<int>();
      return {calls.begin(), calls.end()};
    }
  };
  static Model fit(const Eigen::MatrixXd& /*x*/, std::span<const int> /*labels*/) { return {}; }
};

// A loss that is least for the first two candidates, and that counts the ways in which it is called.
struct RichLoss {
  struct Calls {
    int workspaces = 0;
    int cut_off = 0;
  };
  static constexpr std::size_t min_size = 2;
  Calls* calls;

  static bf::Direction direction() { return bf::Direction::minimize; }
  std::unique_ptr<int> workspace() const { return std::make_unique<int>(++calls->workspaces); }
  double operator()(const bf::Mask& mask) const {
    REQUIRE(mask.count() >= min_size);
    return static_cast<double>(mask.count()) - (2.0 * (mask[0] + mask[1]));
  }
  bf::Score operator()(const bf::Mask& mask, std::unique_ptr<int>& /*workspace*/, bf::Threshold threshold) const {
    const double loss = (*this)(mask);
    calls->cut_off += threshold.excludes(loss) ? 1 : 0;
    return {loss, !threshold.excludes(loss)};
  }
};

}  // namespace

TEST_CASE("a copy of the F-test scores exactly what the built-in one does") {
  const bf::Dataset normal = test::simulate({.features = 50, .classes = GENERATE(2U, 4U), .effect = 1});
  const bf::Dataset data = normal.with_values(normal.x().array().exp());
  const auto search = [](const bf::Dataset& training, const bf::RunOptions& /*run*/) {
    return bf::Result{.best = bf::Mask(training.features(), top_f(training, 5))};
  };
  const bf::Comparison result = bf::compare(data,
                                            {{bf::Method::ftest, {.max_features = 5}},
                                             {"selector", own_ftest, {.max_features = 5}},
                                             {"search", search, bf::Svm<bf::Linear>{.c = 0.1, .balanced = true}},
                                             bf::Method::ftest,
                                             {"of a chosen size", own_ftest}},
                                            {.trials = 2, .fold_count = 4});
  const auto calls = [&](std::size_t method) { return result.methods[method].trials[1].held_out.predictions; };
  CHECK(calls(1) == calls(0));
  CHECK(calls(2) == calls(0));
  CHECK(calls(4) == calls(3));
  CHECK(result.methods[1].search_score.mean == result.methods[0].search_score.mean);
}

TEST_CASE("an own selector gets baselines, stability and a model that can be saved") {
  const bf::Dataset data = test::simulate({.features = 30});
  const bf::Selection selection = with_pipeline(data, {.selector = own_ftest});
  CHECK(selection.held_out.predictions == selection.baselines->ftest.predictions);
  CHECK(selection.stability == 1);
  CHECK(selection.model.to_bytes() == with_pipeline(data, {.selector = bf::FTest{}}).model.to_bytes());
}

TEST_CASE("a selector's panel must keep to the limits") {
  const auto giving = [](const Features& features) {
    return with_pipeline(test::simulate({.features = 9}),
                         {.selector = [&](const bf::SelectionTask&) { return features; }});
  };
  CHECK_ERROR("one or more", giving({}));
  CHECK_ERROR("each once", giving({1, 1}));
  CHECK_ERROR("indices", giving({9}));
  CHECK_ERROR("max_features", giving({0, 1, 2, 3, 4}));
}

TEST_CASE("the model stores any built-in classifier, and predicts with any other") {
  const bf::Dataset data = test::simulate({.features = 10, .classes = 3, .effect = 3});
  for (const bf::AnyClassifier& classifier : std::vector<bf::AnyClassifier>{bf::NaiveBayes{}, bf::Svm<bf::Rbf>{}}) {
    const bf::Selection selection = with_pipeline(data, {.classifier = classifier});
    CHECK(selection.held_out.accuracy > 0.85);
    CHECK(bf::Model::from_bytes(selection.model.to_bytes()).predict_in_full(data).probabilities ==
          selection.model.predict_in_full(data).probabilities);
  }
  const bf::Dataset two = test::simulate({.features = 10, .effect = 6});
  const bf::Model own = with_pipeline(two, {.classifier = BySign{}}).model;
  CHECK(own.predict_in_full(two).classes == two.labels());
  CHECK_ERROR("built-in classifier", own.to_bytes());
}

TEST_CASE("an own transform is learnt from each fold's training samples alone") {
  std::vector<Eigen::Index> learnt_from;
  const auto distance_from_mean = [&](const Eigen::MatrixXd& training) {
    learnt_from.push_back(training.rows());
    return [means = training.colwise().mean().eval()](const Eigen::MatrixXd& x) -> Eigen::MatrixXd {
      return (x.rowwise() - means).cwiseAbs();
    };
  };
  // The classes differ in spread alone.
  const bf::Dataset plain = test::simulate({.features = 8, .planted = 0});
  Eigen::MatrixXd x = plain.x();
  for (Eigen::Index i = 0; i < x.rows(); i += 2) x.row(i).head(4) *= 10;
  const bf::Selection selection =
      with_pipeline(plain.with_values(x), {.transform = distance_from_mean, .selector = bf::FTest{}});
  CHECK(selection.held_out.accuracy > 0.9);
  CHECK(learnt_from == std::vector<Eigen::Index>{45, 45, 45, 45, 60, 60, 60});
  CHECK(selection.model.predict(x).front() == "0");
  CHECK_ERROR("built-in transform", selection.model.to_bytes());
}

TEST_CASE("a fitness keeps its direction, workspace, cut-off and least size") {
  const bf::Dataset data = test::simulate({.features = 12});
  RichLoss::Calls calls;
  bf::SelectOptions options{
      .max_features = 4, .method = bf::Method::mpso, .fold_count = 2, .repeats = 1, .evaluations = 500};
  options.fitness = [&](const bf::Dataset&) { return RichLoss{&calls}; };
  const bf::Selection selection = bf::select_features(data, options);
  CHECK(selection.search_score == -2);
  CHECK(calls.workspaces == 3);
  CHECK(calls.cut_off > 0);

  options.fitness = [](const bf::Dataset& candidates) {
    return bf::CrossValidation{
        candidates, bf::Svm<bf::Linear>{}, bf::stratified_folds(candidates, 3), {.metric = bf::Metric::hinge_loss}};
  };
  CHECK(bf::select_features(data, options).held_out.accuracy > 0.85);
}
