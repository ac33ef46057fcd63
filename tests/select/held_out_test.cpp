#include "bitflock/select/held_out.hpp"

#include "bitflock/select/permutation.hpp"
#include "bitflock/select/stability.hpp"
#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

namespace {

std::vector<int> by_first_feature(const bf::Dataset& /*train*/, const Eigen::MatrixXd& x, std::uint64_t /*seed*/) {
  std::vector<int> classes;
  for (const double cell : x.col(0)) classes.push_back(cell > 1 ? 0 : 1);
  return classes;
}

double width_of(bf::Interval interval) { return interval.high - interval.low; }

std::vector<int> groups_of(std::size_t samples, int (*group)(int)) {
  std::vector<int> groups(samples);
  for (std::size_t i = 0; i < samples; ++i) groups[i] = group(static_cast<int>(i));
  return groups;
}

}  // namespace

TEST_CASE("hold_out predicts each sample once a repeat, from the others") {
  const bf::Dataset data = test::simulate({.features = 2});
  const bf::HeldOut result = bf::hold_out(data, bf::repeated_folds(data, 5, 2),
                                          [](const bf::Dataset& train, const Eigen::MatrixXd& x, std::uint64_t seed) {
                                            CHECK(train.samples() + x.rows() == 60);
                                            for (const double cell : x.col(1))
                                              CHECK_FALSE((train.x().col(1).array() == cell).any());
                                            return by_first_feature(train, x, seed);
                                          });
  const std::vector<int> expected = by_first_feature(data, data.x(), 0);
  CHECK(result.predictions == std::vector{expected, expected});
  CHECK(result.accuracy == bf::measure(data.labels(), expected, 2).accuracy);
  CHECK(result.folds.size() == 10);
}

TEST_CASE("repeats never narrow the interval, and groups widen it") {
  bf::Dataset data = test::simulate({.features = 2});
  const auto run = [&](std::size_t repeats) {
    return bf::hold_out(data, bf::repeated_folds(data, 5, repeats), by_first_feature);
  };
  const bf::HeldOut once = run(1);
  const auto widening = [&](const bf::HeldOut& result, double units) {
    return width_of(result.accuracy_interval) / width_of(bf::wilson_interval(result.accuracy, units));
  };
  CHECK(widening(once, 60) == Approx(1.35).margin(0.1));
  CHECK(width_of(run(5).balanced_accuracy_interval) == Approx(width_of(once.balanced_accuracy_interval)));
  data.set_groups(groups_of(60, [](int i) { return i % 20; }));
  CHECK(widening(run(1), 20) == Approx(1.35).margin(0.1));
}

TEST_CASE("stability is 1 for equal subsets, 0 for random ones, and follows its formula between") {
  using Subsets = std::vector<std::vector<std::size_t>>;
  CHECK(bf::nogueira_stability(Subsets{{1, 2}, {1, 2}}, 10) == 1);
  // For two subsets of one size it is Kuncheva's index, (overlap - k^2 / p) / (k - k^2 / p).
  CHECK(bf::nogueira_stability(Subsets{{1, 2}, {1, 3}}, 10) == Approx(0.6 / 1.6));
  bf::Stream stream{1};
  Subsets random(300);
  for (auto& subset : random) subset = {stream.below(20)};
  CHECK(bf::nogueira_stability(random, 20) == Approx(0).margin(0.01));
}

TEST_CASE("shuffled labels keep the design") {
  bf::Dataset data = test::simulate({.features = 1});
  SECTION("a patient keeps one label") {
    const bf::Dataset shuffled =
        bf::with_shuffled_labels(data.set_groups(groups_of(60, [](int i) { return i % 20; })), {});
    CHECK(shuffled.labels() != data.labels());
    CHECK(shuffled.class_counts() == data.class_counts());
    for (std::size_t i = 20; i < 60; ++i) CHECK(shuffled.labels()[i] == shuffled.labels()[i - 20]);
  }
  SECTION("a matched pair keeps both") {
    const bf::Dataset shuffled =
        bf::with_shuffled_labels(data.set_groups(groups_of(60, [](int i) { return i / 2; })), {});
    CHECK(shuffled.labels() != data.labels());
    for (std::size_t i = 0; i < 60; i += 2) CHECK(shuffled.labels()[i] != shuffled.labels()[i + 1]);
  }
}
