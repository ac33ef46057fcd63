// Log counts per million.
#include "bitflock/data/counts.hpp"

#include <cmath>
#include <limits>

#include "support/catch.hpp"
#include "support/simulate.hpp"

TEST_CASE("log counts per million follow their formula, whatever the depth") {
  const double gap = std::numeric_limits<double>::quiet_NaN();
  const bitflock::Dataset counts{Eigen::MatrixXd{{0, 1, 3}, {0, 10, 30}, {gap, 5, 5}}, std::vector{0, 0, 1}};
  const bitflock::Dataset logged = bitflock::log_counts_per_million(counts);
  CHECK(logged.x()(0, 0) == 0);
  CHECK(logged.x()(0, 1) == Approx(std::log2(250'001)));
  CHECK(logged.x().row(0) == logged.x().row(1));
  CHECK(std::isnan(logged.x()(2, 0)));
  CHECK(logged.x()(2, 2) == Approx(std::log2(500'001)));
  CHECK(logged.labels() == counts.labels());
}

TEST_CASE("negative counts and empty libraries are refused by name") {
  const auto normalise = [](const Eigen::MatrixXd& x) {
    return bitflock::log_counts_per_million(
        bitflock::Dataset{x}.set_feature_names({"g1", "g2"}).set_sample_names({"a", "b"}));
  };
  CHECK_ERROR("g2 is negative in sample a", normalise(Eigen::MatrixXd{{1, -2}, {3, 4}}));
  CHECK_ERROR("sample b has an empty library", normalise(Eigen::MatrixXd{{1, 2}, {0, 0}}));
}

TEST_CASE("counts are told from other whole numbers") {
  using bitflock::CountEvidence;
  const auto evidence = [](const bitflock::Dataset& data) { return count_evidence(data, count_columns(data)); };
  const bitflock::Dataset counts = test::simulate_counts({}, 3);
  const auto changed = [&](const Eigen::ArrayXXd& cells) { return evidence(counts.with_values(cells.matrix())); };
  const Eigen::ArrayXXd x = counts.x().array();
  const Eigen::ArrayXXd noise = test::simulate({}).x().array();

  CHECK(evidence(counts) == CountEvidence::evident);
  CHECK(evidence(test::simulate_counts({.features = 12}, 3)) == CountEvidence::doubtful);
  CHECK(changed((noise > 0).select(x, x * 1.01)) == CountEvidence::doubtful);  // estimated counts
  CHECK(changed((x + 1).log()) == CountEvidence::none);
  CHECK(changed(x - 20) == CountEvidence::none);                             // intensities less a background
  CHECK(changed(x.min(255)) == CountEvidence::none);                         // a sensor that saturates
  CHECK(changed((noise + 1).round().max(0).min(2)) == CountEvidence::none);  // genotypes
  CHECK(changed(((noise * 3) + 120).round()) == CountEvidence::none);        // measurements in whole units
}

TEST_CASE("only the counts are normalised") {
  bitflock::Dataset data = test::simulate_counts({.features = 50}, 3);
  std::vector<std::string> names(50, "ENSG");
  for (std::size_t j = 0; j < names.size(); ++j) names[j] += std::to_string(j);
  names[0] = "Age (years)";
  names[1] = "psa";
  Eigen::MatrixXd x = data.x();
  x.col(2).array() += 0.5;
  const Eigen::MatrixXd logged = bitflock::log_counts_per_million(data.with_values(x).set_feature_names(names)).x();
  CHECK(logged.leftCols(3) == x.leftCols(3));
  CHECK(logged.rightCols(47) == bitflock::log_counts_per_million(bitflock::Dataset{x.rightCols(47)}).x());
}
