#include "bitflock/fitness/neighbour_vote.hpp"

#include <cmath>
#include <vector>

#include "support/catch.hpp"
#include "support/nonlinear.hpp"

namespace bf = bitflock;

namespace {

// The formula in the header, with every sample judged.
double plain_vote(const bf::Dataset& data, const std::vector<std::size_t>& features) {
  Eigen::MatrixXd z = data.columns(features).x();
  for (auto column : z.colwise()) {
    column.array() -= column.mean();
    column /= std::sqrt(column.squaredNorm() / static_cast<double>(z.rows()));
  }
  const auto classes = static_cast<double>(data.classes());
  const double gamma = bf::NeighbourVote::sharpness / std::sqrt(static_cast<double>(features.size()));
  Eigen::ArrayXXd shares = Eigen::ArrayXXd::Zero(data.samples(), data.classes());
  Eigen::ArrayXd weights(data.samples());
  for (std::size_t i = 0; i < data.samples(); ++i) {
    Eigen::ArrayXd voters = Eigen::ArrayXd::Zero(data.classes());
    for (std::size_t j = 0; j < data.samples(); ++j) {
      if (data.units()[j] == data.units()[i]) continue;
      shares(i, data.labels()[j]) += std::exp(-gamma * (z.row(i) - z.row(j)).squaredNorm());
      ++voters[data.labels()[j]];
    }
    shares.row(i) /= voters.transpose();
    shares.row(i) /= shares.row(i).sum();
    weights[i] = 1 / (classes * static_cast<double>(data.class_counts()[data.labels()[i]]));
  }
  for (auto of_class : shares.colwise()) of_class /= (of_class * weights).sum();
  double log_score = 0;
  for (std::size_t i = 0; i < data.samples(); ++i) {
    const double doubt = bf::NeighbourVote::doubt;
    const double own = shares(i, data.labels()[i]) / shares.row(i).sum();
    log_score += weights[i] * std::log(((1 - doubt) * own) + (doubt / classes));
  }
  return std::exp(log_score);
}

double vote(const bf::Dataset& data, const std::vector<std::size_t>& features) {
  return bf::NeighbourVote{data}(bf::Mask(data.features(), features));
}

}  // namespace

TEST_CASE("NeighbourVote equals its formula on every vector path") {
  const bf::VectorPath usual = bf::vector_path();
  for (const bf::VectorPath path : bf::available_vector_paths()) {
    bf::set_vector_path(path);
    for (std::size_t seed = 1; seed <= 6; ++seed) {
      bf::Dataset data = test::simulate({.samples = 23 * seed, .features = 9, .classes = 2 + (seed % 3), .seed = seed});
      std::vector<std::size_t> units(data.samples());
      for (std::size_t i = 0; i < units.size(); ++i) units[i] = i / seed;  // units that mix the classes
      data.set_units(units);
      const bf::NeighbourVote fitness{data};
      bf::NeighbourVote::Workspace scratch;
      for (const std::vector<std::size_t>& features : {std::vector<std::size_t>{0, 1, 2, 5, 8}, {7}, {1, 3}}) {
        CHECK(std::abs(fitness(bf::Mask(9, features), scratch) - plain_vote(data, features)) < 1e-5);
      }
    }
  }
  bf::set_vector_path(usual);
}

TEST_CASE("NeighbourVote sees an XOR, and noise beside it costs") {
  const bf::Dataset data = test::simulate_parity({.samples = 1000, .features = 5, .planted = 2});
  CHECK(std::abs(vote(data, {0}) - 0.5) < 0.02);
  CHECK(vote(data, {0, 1}) > vote(data, {0, 1, 2}));
  CHECK(vote(data, {0, 1, 2}) > 0.55);
}

TEST_CASE("A patient's rows do not vote for each other") {
  const bf::Dataset patients = test::simulate({.samples = 40, .features = 10, .planted = 0});
  bf::Dataset rows = test::remeasured(patients, 3, 0.1);
  const std::vector<std::size_t> all = bf::detail::first_indices(10);
  CHECK(vote(rows.set_independent(), all) > 0.8);
  std::vector<std::size_t> patient_of(120);
  for (std::size_t i = 0; i < 120; ++i) patient_of[i] = i % 40;
  CHECK(vote(rows.set_groups(patient_of), all) < 0.55);
}

TEST_CASE("NeighbourVote takes constant features, gaps and lone samples, and refuses what it cannot score") {
  const bf::Dataset table = test::tiny_table();
  CHECK(std::abs(vote(table, {2}) - 0.5) < 1e-6);
  Eigen::MatrixXd x = table.x();
  x(0, 1) = NAN;
  CHECK(vote(table.with_values(x), {0, 1}) > 0.8);
  CHECK(vote(bf::Dataset{table.x(), std::vector{0, 0, 0, 0, 1, 1, 1, 2}}, {0}) > 0.5);
  CHECK_THROWS_AS(bf::NeighbourVote{table}(bf::Mask(4)), std::invalid_argument);
  CHECK_THROWS_AS(bf::NeighbourVote{table.rows(std::vector<std::size_t>{0, 1, 2})}, bf::DataError);
}
