// The default selector's choice between its linear and its nonlinear route.
#include <cmath>
#include <vector>

#include "bitflock/select/select_features.hpp"
#include "support/catch.hpp"
#include "support/nonlinear.hpp"

namespace bf = bitflock;

namespace {

using Features = std::vector<std::size_t>;

bf::Panel choose(const bf::Dataset& data, bf::PanelLimits limits = {}) {
  const bf::Dataset z = data.with_values(bf::FittedTransform{data.x(), bf::Transform::blend}(data.x()));
  return bf::AnySelector{bf::Automatic{}}({z, std::move(limits)});
}

bf::Dataset xor_table(std::uint64_t seed = 1) {
  return test::simulate_parity({.samples = 300, .planted = 2, .seed = seed});
}

}  // namespace

TEST_CASE("Without a size, the default finds just the features of an XOR or of a difference in spread") {
  int xors = 0;
  int spreads = 0;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    xors += choose(xor_table(seed)).features == Features{0, 1};
    spreads += choose(test::simulate_spread({.samples = 300, .planted = 2, .effect = 3, .seed = seed})).features ==
               Features{0, 1};
  }
  CHECK(xors >= 9);
  CHECK(spreads >= 9);
}

TEST_CASE("An exact XOR of bits is found, though its class means are equal to the last digit") {
  Eigen::MatrixXd x = test::simulate({.samples = 200, .features = 40, .planted = 0}).x();
  std::vector<int> labels(200);
  for (int i = 0; i < 200; ++i) {
    x.row(i).tail(3) << i % 2, 7, (i / 2) % 2;
    labels[i] = (i + (i / 2)) % 2;
  }
  CHECK(choose({x, labels}, {.max_features = 5}).features == Features{37, 39});
}

TEST_CASE("Among few features the swarm finds a parity of three, which no pair shows") {
  CHECK(choose(test::simulate_parity({.samples = 300, .features = 8, .planted = 3})).features == Features{0, 1, 2});
}

TEST_CASE("The whole job predicts an XOR, and gives chance on its shuffled labels") {
  const bf::SelectOptions options{.fold_count = 5, .repeats = 1};
  const bf::Selection selection = bf::select_features(xor_table(), options);
  CHECK(selection.svm.kernel == bf::PanelSvm::Kernel::rbf);
  CHECK(selection.held_out.balanced_accuracy > 0.9);
  const bf::Dataset fresh = xor_table(2);
  CHECK(bf::measure(fresh.labels(), selection.model.predict_in_full(fresh).classes, 2).balanced_accuracy > 0.9);
  const bf::Dataset shuffled = bf::with_shuffled_labels(xor_table(), bf::Stream{1});
  CHECK(std::abs(bf::select_features(shuffled, options).held_out.balanced_accuracy - 0.5) < 0.08);
}

TEST_CASE("The linear route stands on linear signal, and on few independent samples") {
  int switches = 0;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const test::Simulation shape{.samples = 120, .features = seed % 2 == 0 ? 10U : 200U, .effect = 1, .seed = seed};
    switches += choose(test::simulate(shape), {.max_features = 4}).svm.has_value();
  }
  CHECK(switches <= 2);

  const bf::Dataset patients = test::simulate_parity({.samples = 60, .features = 10, .planted = 2});
  std::vector<std::size_t> patient_of(300);
  for (std::size_t i = 0; i < 300; ++i) patient_of[i] = i % 60;
  CHECK_FALSE(choose(test::remeasured(patients, 5, 0.1).set_groups(patient_of)).svm);
}

TEST_CASE("Repeated rows of noise do not win the trial for the nonlinear route") {
  std::vector<std::size_t> patient_of(300);
  for (std::size_t i = 0; i < 300; ++i) patient_of[i] = i % 100;
  int switches = 0;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const bf::Dataset patients = test::simulate({.samples = 100, .features = 12, .planted = 0, .seed = seed});
    switches += choose(test::remeasured(patients, 3, 0.1).set_groups(patient_of), {.max_features = 6}).svm.has_value();
  }
  CHECK(switches <= 5);
}

TEST_CASE("The nonlinear route keeps to the limits") {
  const bf::Panel with_required = choose(xor_table(), {.max_features = 3, .required = {150}});
  CHECK(with_required.svm);
  CHECK(with_required.features == Features{0, 1, 150});
  CHECK(choose(xor_table(), {.required = {150}}).features == Features{0, 1, 150});
  CHECK(choose(xor_table(), {.max_features = 2, .required = {0, 1}}).svm);
  CHECK(choose(xor_table(), {.max_features = 4, .forbidden = {0}}).features.front() != 0);
  CHECK(choose(xor_table(), {.max_features = 1}).features.size() == 1);
}

TEST_CASE("Large tables, and a class of one patient, take the nonlinear route too") {
  CHECK(choose(test::simulate_parity({.samples = 2500, .features = 20, .planted = 2}), {.max_features = 2}).features ==
        Features{0, 1});
  std::vector<int> labels = xor_table().labels();
  labels[0] = 2;
  CHECK(choose({xor_table().x(), labels}, {.max_features = 2}).features == Features{0, 1});
}

TEST_CASE("Cells that are missing more often in one class are not taken for a difference in spread") {
  const bf::Dataset noise = test::simulate({.samples = 200, .features = 40, .planted = 0});
  Eigen::MatrixXd x = noise.x();
  bf::Stream stream{1};
  for (std::size_t i = 0; i < noise.samples(); ++i) {
    for (double& cell : x.row(i).head(4)) cell = noise.labels()[i] == 1 && stream.chance(0.7) ? NAN : cell;
  }
  const bf::Selection selection = bf::select_features(noise.with_values(x), {.fold_count = 5, .repeats = 1});
  CHECK(selection.route == bf::Route::linear);
  CHECK(selection.held_out.balanced_accuracy < 0.62);
}

TEST_CASE("A feature is found that matters only together with a covariate") {
  const bf::Dataset data = xor_table().columns(Features{5, 6, 7, 0, 1});
  const bf::Panel panel = choose(data, {.required = {4}, .covariates = 1});
  CHECK(panel.features == Features{3, 4});
  CHECK(choose(xor_table().columns(Features{5, 0, 1}), {.required = {1, 2}, .covariates = 2}).features.size() == 3);
}

TEST_CASE("A caller's own SVM settings close the nonlinear route") {
  const bf::SelectOptions options{.max_features = 2, .fold_count = 2, .repeats = 1, .svm = {.c = 1}};
  CHECK(bf::select_features(xor_table(), options).svm.kernel == bf::PanelSvm::Kernel::linear);
}

TEST_CASE("The trial's lead is a difference in balanced accuracy, and a unit's rows count once in its error") {
  bf::Dataset once = test::simulate_parity({.samples = 200, .features = 2, .planted = 2});
  once.set_independent();
  const Features all = bf::detail::first_indices(200);
  const bf::Split split{{all.begin(), all.begin() + 100}, {all.begin() + 100, all.end()}};
  const auto lead_on = [&](const bf::Split& of) {
    bf::detail::RouteTrial trial{once};
    trial.add(of, bf::PanelSvm{}, Features{0, 1}, Features{0, 1});
    return trial.lead();
  };
  const auto accuracy_of = [&](const bf::PanelSvm& svm) {
    const bf::Dataset train = once.rows(split.train);
    const bf::Dataset held_out = once.rows(split.test);
    const bf::FittedClassifier model{svm.fit(train.x(), train.labels())};
    return bf::measure(held_out.labels(), bf::highest_scoring(model.scores(held_out.x(), 2)), 2).balanced_accuracy;
  };
  const bf::detail::Lead lead = lead_on(split);
  CHECK(std::abs(lead.gain - (accuracy_of(lead.setting.for_size(2)) - accuracy_of({}))) < 1e-12);
  CHECK(lead.standard_error > 0.02);

  bf::Split twice = split;
  twice.test.insert(twice.test.end(), split.test.begin(), split.test.end());
  CHECK(std::abs(lead_on(twice).standard_error - lead.standard_error) < 1e-12);
}
