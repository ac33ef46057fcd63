// Designs that invite a confident wrong figure.
#include "bitflock/select/select_features.hpp"
#include "support/catch.hpp"
#include "support/coverage.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

namespace {

using Rows = std::vector<std::size_t>;

const bf::SelectOptions brief{.max_features = 10, .fold_count = 5, .repeats = 1, .evaluations = 20};

bf::Dataset noise_thrice(std::uint64_t seed, double noise) {
  return test::remeasured(test::simulate({.samples = 20, .planted = 0, .seed = seed}), 3, noise);
}

Rows numbered(std::size_t (*of_row)(std::size_t)) {
  Rows numbers(60);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = of_row(i);
  return numbers;
}

}  // namespace

TEST_CASE("noise that was measured three times scores chance, unless the rows are said to be independent") {
  const double noise = GENERATE(0.0, 0.3);
  double held_out = 0;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const bf::Selection selection = bf::select_features(noise_thrice(seed, noise), brief);
    CHECK(selection.units == 20);
    CHECK(selection.notes.front().find("near copies") != std::string::npos);
    held_out += selection.held_out.balanced_accuracy / 8;
  }
  CHECK(held_out == Approx(0.5).margin(0.1));
  CHECK(bf::select_features(noise_thrice(1, noise).set_independent(), brief).held_out.balanced_accuracy > 0.8);
}

TEST_CASE("inner folds keep the units whole too") {
  bf::SelectOptions options = brief;
  std::size_t split = 0;
  options.fitness = [&](const bf::Dataset& candidates) {
    const bf::Folds inner = bf::stratified_folds(candidates.columns(Rows{0}), 4);
    const Rows& fold_of = inner.fold_of_each_sample();
    for (std::size_t i = 0; i < fold_of.size(); ++i) split += fold_of[i] != fold_of[i % (fold_of.size() / 3)] ? 1 : 0;
    return bf::Separation{candidates};
  };
  bf::select_features(noise_thrice(1, 0.5), options);
  CHECK(split == 0);
}

TEST_CASE("given folds may not split a group, and a sample's copies never teach its model") {
  const Rows patients = numbered([](std::size_t i) { return i % 20; });
  bf::SelectOptions options = brief;
  options.folds = {bf::Folds{numbered([](std::size_t i) { return i / 20; })}};
  CHECK_ERROR("split group 0 of patient",
              bf::select_features(noise_thrice(1, 3).set_groups(patients, "patient"), options));
  CHECK_ERROR("test copies", bf::select_features(noise_thrice(1, 0.1), options));

  const bf::Folds scattered{numbered([](std::size_t i) { return i % 7; })};
  const auto learnt_from = [](const bf::Dataset& train, const Eigen::MatrixXd& x, std::uint64_t /*seed*/) {
    for (const double cell : x.col(0)) CHECK_FALSE((train.x().col(0).array() == cell).any());
    return std::vector<int>(x.rows());
  };
  CHECK(bf::hold_out(noise_thrice(1, 0), {scattered}, learnt_from).folds.size() == 7);
}

TEST_CASE("the majority baseline is at chance, whatever the folds") {
  std::vector<int> patients(45);
  for (int i = 0; i < 45; ++i) patients[i] = i % 15;
  const bf::Dataset data = test::remeasured(test::simulate({.samples = 15}), 3, 3).set_groups(patients);
  CHECK(bf::select_features(data, {.max_features = 2, .evaluations = 1}).baselines->majority.balanced_accuracy == 0.5);
}

TEST_CASE("classes that differ only in depth score chance, or the user is asked") {
  const bf::Dataset counts = test::simulate_counts({.samples = 120, .planted = 0}, 3);
  const bf::Selection selection = bf::select_features(counts, brief);
  CHECK(selection.model.counts());
  CHECK(selection.held_out.balanced_accuracy < 0.7);

  bf::SelectOptions raw = brief;
  raw.counts = false;
  CHECK(bf::select_features(counts, raw).held_out.balanced_accuracy > 0.95);
  CHECK_ERROR("--counts", bf::select_features(test::simulate_counts({.features = 12, .planted = 0}, 3), brief));
  CHECK_FALSE(bf::select_features(test::simulate_counts({.features = 12, .planted = 0}, 1), brief).model.counts());
}

TEST_CASE("the interval holds the delivered model's accuracy, and is not much wider than the usual one", "[slow]") {
  const auto [sizes, effect] =
      GENERATE(table<Rows, double>({{{15, 15}, 0}, {{10, 10}, 1.2}, {{38, 2}, 2.5}, {{8, 8, 8}, 2}}));
  const test::Coverage coverage =
      test::interval_coverage(sizes, {.features = 40, .effect = effect}, 100, {.threads = 1, .evaluations = 1});
  CHECK(coverage.held >= 0.92);
  CHECK(coverage.width <= 1.45 * coverage.usual_width);
}
