// Batches, covariates, and what each feature of a panel does.
#include "bitflock/select/select_features.hpp"
#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

namespace {

bf::SelectOptions small_job() { return {.max_features = 3, .fold_count = 5, .repeats = 2, .evaluations = 30}; }

// Six batches, each of which shifts every feature in a way of its own. Sample i is in batch i % 6, or i / 20 if
// `mixed`.
bf::Dataset in_batches(const test::Simulation& shape, bool mixed) {
  bf::Dataset data = test::simulate(shape);
  const Eigen::MatrixXd shifts =
      test::simulate({.samples = 6, .features = shape.features, .planted = 0, .seed = shape.seed + 99}).x();
  Eigen::MatrixXd x = data.x();
  std::vector<int> batches(data.samples());
  for (int i = 0; i < x.rows(); ++i) x.row(i) += (mixed ? 0.3 : 2) * shifts.row(batches[i] = mixed ? i / 20 : i % 6);
  return data.with_values(x).set_batches(batches, "site");
}

// Age follows the class, and so do the planted features if there are any. Sex is noise.
bf::Dataset with_age(const test::Simulation& shape) {
  bf::Dataset data = test::simulate(shape);
  bf::Stream stream{shape.seed + 50};
  bf::Covariate age{"age"};
  bf::Covariate sex{"sex"};
  for (const int label : data.labels()) {
    age.numbers.push_back(50 + (15 * label) + (10 * stream.normal()));
    sex.categories.emplace_back(stream.chance(0.5) ? "F" : "M");
  }
  return data.set_covariates({age, sex});
}

}  // namespace

TEST_CASE("a class that is decided by batch shows in the batch baseline, and vanishes when batches are held out") {
  double held_out = 0;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const bf::Dataset data = in_batches({.samples = 120, .planted = 0, .seed = seed}, false);
    bf::SelectOptions options = small_job();
    const bf::Selection fooled = bf::select_features(data, options);
    CHECK(fooled.held_out.balanced_accuracy > 0.8);
    CHECK(fooled.baselines->batch->balanced_accuracy == 1);
    CHECK(std::any_of(fooled.notes.begin(), fooled.notes.end(),
                      [](const auto& note) { return note.ends_with("--batch site"); }));

    options.folds = {bf::batch_folds(data)};
    const bf::Selection tested = bf::select_features(data, options);
    CHECK(tested.units == 6);
    CHECK(tested.held_out.balanced_accuracy_interval.low < 0.5);
    CHECK_FALSE(tested.baselines->batch);
    held_out += tested.held_out.balanced_accuracy / 6;
  }
  CHECK(held_out < 0.55);
}

TEST_CASE("a real signal holds across batches, even if a patient is in two of them") {
  bf::Dataset data = in_batches({.samples = 120}, true);
  std::vector<std::size_t> patients = bf::detail::first_indices(120);
  patients[119] = 1;
  bf::SelectOptions options = small_job();
  options.folds = {bf::batch_folds(data.set_groups(patients))};
  const bf::Selection selection = bf::select_features(data, options);
  CHECK(selection.held_out.folds.size() == 6);
  CHECK(selection.held_out.balanced_accuracy_interval.low > 0.75);

  data.set_batches(data.labels());
  CHECK_ERROR("class and batch", bf::select_features(data, {.folds = {bf::batch_folds(data)}}));
}

TEST_CASE("covariates reach every model, and do not count towards the panel") {
  const bf::Dataset data = with_age({.samples = 150, .features = 30, .planted = 0});
  for (const std::string_view name : bf::method_names) {
    INFO(name);
    bf::SelectOptions options = small_job();
    options.method = bf::method_named(name);
    const bf::Selection selection = bf::select_features(data, options);
    for (const auto& panel : selection.fold_panels) CHECK((!panel.empty() && panel.size() <= 3 && panel.back() < 30));
    CHECK(selection.held_out.balanced_accuracy > 0.62);
    CHECK(selection.baselines->covariates->balanced_accuracy > 0.7);
    CHECK(selection.baselines->gain->difference < selection.baselines->gain->margin);
  }
  const bf::MeanTest gain = *bf::select_features(with_age({.samples = 150, .features = 30})).baselines->gain;
  CHECK((gain.significant() && gain.difference > 0.1));
}

TEST_CASE("a model keeps its covariates, and checks those of new samples") {
  const test::Simulation shape{.samples = 150, .features = 30, .planted = 0};
  const bf::Model model = bf::Model::from_bytes(bf::select_features(with_age(shape), small_job()).model.to_bytes());
  CHECK(model.inputs().back().name == "sex=M");
  bf::Dataset fresh = with_age({.samples = 400, .features = 30, .planted = 0, .seed = 2});
  CHECK(bf::assess(model.predict_in_full(fresh), fresh.labels(), fresh).accuracy > 0.65);

  std::vector<bf::Covariate> changed = fresh.covariates();
  changed[1].categories[0] = "other";
  CHECK_ERROR("'other'", model.predict(fresh.set_covariates(changed)));
  for (double& age : changed[0].numbers) age *= 365;
  CHECK_ERROR("other units", model.predict(fresh.set_covariates(changed)));
  CHECK_ERROR("lacks the covariate age", model.predict(fresh.set_covariates({})));
}

TEST_CASE("a feature's effect and its close rivals are those that were planted") {
  const bf::Dataset plain = test::simulate({.samples = 600, .features = 20, .planted = 2, .effect = 1.5});
  Eigen::MatrixXd x = plain.x();
  x.col(7) = (0.5 * x.col(7)) - x.col(1);
  const bf::Selection selection =
      bf::select_features(plain.with_values(x), {.max_features = 2, .repeats = 1, .required = {0, 1}});
  CHECK(selection.effects[0].highest_in == 0);
  CHECK(selection.effects[0].size == Approx(1.5).margin(0.2));
  CHECK(selection.effects[0].rivals.empty());
  REQUIRE(selection.effects[1].rivals.size() == 1);
  CHECK(selection.effects[1].rivals[0].index == 7);
  CHECK(selection.effects[1].rivals[0].correlation == Approx(-1.25 / std::hypot(1.25, 0.5)).margin(0.03));
}

TEST_CASE("a panel that is clearly too small is said to be") {
  const bf::Dataset data = test::simulate({.samples = 100, .features = 30, .classes = 10, .planted = 30, .effect = 3});
  CHECK(bf::select_features(data, small_job()).notes.back().ends_with("--max-features 9"));
}
