#include "bitflock/data/units.hpp"

#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

namespace {

std::size_t units_of(const bf::Dataset& data) { return bf::unit_count(bf::with_units(data)); }

// Independent rows of whole numbers below `levels`.
bf::Dataset discrete(std::size_t samples, std::size_t features, std::size_t levels) {
  const bf::Dataset shape = test::simulate({.samples = samples, .features = features});
  bf::Stream stream{levels};
  Eigen::MatrixXd x = shape.x();
  for (double& cell : x.reshaped()) cell = static_cast<double>(stream.below(levels));
  return shape.with_values(x);
}

}  // namespace

TEST_CASE("the measurements of one specimen are one unit, and no others are") {
  const auto [features, times, noise] = GENERATE(table<std::size_t, std::size_t, double>({{1, 2, 0},
                                                                                          {3, 3, 0},
                                                                                          {200, 3, 0},
                                                                                          {200, 3, 0.001},
                                                                                          {200, 3, 0.6},
                                                                                          {2000, 2, 0.3},
                                                                                          {10, 3, 0.05},
                                                                                          {50, 12, 0.2}}));
  const bf::Dataset data = test::remeasured(test::simulate({.samples = 20, .features = features}), times, noise);
  const std::vector<std::size_t> units = bf::with_units(data).units();
  for (std::size_t i = 0; i < data.samples(); ++i) REQUIRE(units[i] == i % 20);

  const bf::Dataset skewed = data.with_values((data.x().array() / 2).exp() * 1000);
  CHECK(bf::with_units(skewed).units() == units);
}

TEST_CASE("one repeated row is found among many") {
  const auto samples = GENERATE(std::size_t{30}, std::size_t{2500});
  std::vector<std::size_t> rows = bf::detail::first_indices(samples);
  rows.push_back(7);
  const bf::Dataset data = bf::with_units(test::simulate({.samples = samples, .features = 12}).rows(rows));
  CHECK(bf::unit_count(data) == samples);
  CHECK(data.units().back() == data.units()[7]);
}

TEST_CASE("rows that coincide by chance are not copies") {
  CHECK(units_of(discrete(400, 4, 2)) == 400);
  CHECK(units_of(discrete(400, 10, 2)) == 400);
  CHECK(units_of(discrete(300, 2, 12)) == 300);
  CHECK(units_of(test::remeasured(discrete(20, 100, 3), 3, 0)) == 20);

  int false_alarms = 0;
  for (std::uint64_t seed = 1; seed <= 200; ++seed) {
    false_alarms += units_of(test::simulate({.samples = 30, .features = 1 + (seed % 5), .seed = seed})) < 30 ? 1 : 0;
  }
  CHECK(false_alarms <= 4);
}

TEST_CASE("a tight class is not one specimen") {
  CHECK(units_of(test::simulate({.samples = 30, .features = 60, .classes = 6, .planted = 60, .effect = 50})) == 30);
}

TEST_CASE("nor is a batch, where it is named or holds a mix of classes") {
  const bf::Dataset batches = test::remeasured(test::simulate({.samples = 6, .planted = 0}), 10, 0.5);
  std::vector<std::size_t> numbers = bf::detail::first_indices(60);
  CHECK(units_of(batches) == 6);
  CHECK(units_of(bf::Dataset{batches}.set_batches(bf::with_units(batches).units())) == 60);
  for (std::size_t& number : numbers) number /= 30;
  CHECK(units_of(bf::Dataset{batches}.set_labels(numbers)) == 60);
}

TEST_CASE("groups come before repeated ids, and either can be overruled") {
  bf::Dataset data = test::tiny_table();
  data.set_sample_names({"a", "a", "b", "c", "d", "d", "", ""});
  CHECK(bf::with_units(data).units() == std::vector<std::size_t>{0, 0, 1, 2, 3, 3, 4, 5});
  CHECK(bf::unit_notes(bf::with_units(data)).at(0).find("6 groups by sample id") != std::string::npos);
  CHECK(units_of(data.set_groups({0, 1, 2, 3, 0, 1, 2, 3})) == 4);
  CHECK(units_of(data.set_independent()) == 8);
  CHECK(units_of(test::tiny_table().set_sample_names({"A", "A", "A", "A", "B", "B", "B", "B"})) == 8);
}

TEST_CASE("parts of the data keep its units") {
  const bf::Dataset data = bf::with_units(test::remeasured(test::simulate({.samples = 20}), 3, 0.3));
  const std::vector<std::size_t> first{0};
  CHECK(units_of(data.columns(first)) == 20);
  CHECK(units_of(data.rows(std::vector<std::size_t>{0, 20, 1})) == 2);
}
