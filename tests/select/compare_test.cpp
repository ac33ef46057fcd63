#include "bitflock/select/compare.hpp"

#include <cmath>
#include <set>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "bitflock/learn/naive_bayes.hpp"
#include "support/catch.hpp"
#include "support/graded.hpp"

namespace bf = bitflock;

namespace {

// A contender that always takes one feature.
bf::Contender fixed_contender(std::size_t feature) {
  const auto search = [feature](const bf::Dataset& training, const bf::RunOptions&) {
    return bf::Result{.best = bf::Mask(training.features(), {feature}), .score = 1};
  };
  return {"g" + std::to_string(feature), search, bf::NaiveBayes{}};
}

}  // namespace

TEST_CASE("compare gives every contender the same folds, seeds and budget") {
  const bf::Dataset data = test::graded_data({.samples = 20, .features = 6});
  using Call = std::tuple<std::size_t, double, std::uint64_t, std::size_t>;  // samples, a cell, seed, budget
  std::vector<Call> calls[2];
  const auto caller = std::this_thread::get_id();
  const auto spy = [&](std::vector<Call>& log) {
    const auto search = [&](const bf::Dataset& training, const bf::RunOptions& run) {
      CHECK(std::this_thread::get_id() == caller);
      log.emplace_back(training.samples(), training.x()(0, 0), run.seed, run.stop.evaluations.value());
      return bf::Result{.best = bf::Mask(6, {0})};
    };
    return bf::Contender{"spy", search, bf::NaiveBayes{}};
  };
  bf::compare(data, {spy(calls[0]), spy(calls[1])}, {.trials = 3, .evaluations = 77, .fold_count = 4});

  CHECK(calls[0] == calls[1]);
  std::multiset<std::size_t> sizes;
  std::set<std::uint64_t> seeds;
  for (const auto& [samples, sum, seed, budget] : calls[0]) {
    sizes.insert(samples);
    seeds.insert(seed);
    CHECK(budget == 77);
  }
  CHECK(sizes.count(20) == 3);
  CHECK(sizes.count(15) == 12);
  CHECK(seeds.size() == 15);
}

TEST_CASE("compare's test of means equals the corrected t-test worked by hand") {
  const bf::Dataset data = test::graded_data({.samples = 120, .features = 12});
  const bf::Comparison result = bf::compare(data, {fixed_contender(0), fixed_contender(11)},
                                            {.trials = 4, .fold_count = 5, .metric = bf::Metric::accuracy});
  std::vector<double> gaps;
  for (std::size_t trial = 0; trial < 4; ++trial) {
    for (std::size_t fold = 0; fold < 5; ++fold) {
      gaps.push_back(result.methods[0].trials[trial].held_out.folds[fold].accuracy -
                     result.methods[1].trials[trial].held_out.folds[fold].accuracy);
    }
  }
  const bf::Summary gap = bf::summarise(gaps);
  const bf::MeanTest& test = result.pairs.at(0).held_out_mean;
  CHECK(test.degrees == 19);
  CHECK(test.t.value() == Approx(gap.mean / gap.deviation / std::sqrt(1.0 / 20 + 1.0 / 4)));
  CHECK(test.statement("g0", "g11") == "g0 scores higher than g11");
  CHECK_FALSE(result.pairs[0].search_variance.f);
}

TEST_CASE("more trials on one partition do not make a gap look surer") {
  const bf::Dataset data = test::graded_data({.samples = 31, .features = 12, .classes = 3});
  const bf::Folds folds = bf::leave_one_out(data);
  const auto run = [&](std::size_t trials) {
    return bf::compare(data, {fixed_contender(0), fixed_contender(3)}, {.trials = trials, .folds = {folds}});
  };
  const bf::Comparison few = run(2);
  const bf::MeanTest& test = few.pairs[0].held_out_mean;
  CHECK(test.p.value() == Approx(run(12).pairs[0].held_out_mean.p.value()));
  CHECK(test.difference == Approx(few.methods[0].held_out.mean - few.methods[1].held_out.mean));
  CHECK(few.methods[0].held_out.mean == Approx(few.methods[0].trials[0].held_out.balanced_accuracy));
  CHECK(few.methods[0].held_out.deviation == 0);
}

TEST_CASE("built-in methods compare alike on any number of threads", "[threads]") {
  const bf::Dataset data = test::graded_data({.samples = 24, .features = 20});
  const bf::SelectOptions panel{.max_features = 3};
  const auto run = [&](std::size_t threads) {
    return bf::compare(data, {{bf::Method::random, panel}, {bf::Method::ftest, panel}, bf::Method::cfs_greedy},
                       {.trials = 3, .evaluations = 10, .fold_count = 3, .threads = threads});
  };
  const bf::Comparison one = run(1);
  const bf::Comparison three = run(3);
  REQUIRE(one.pairs.size() == 3);
  for (std::size_t method = 0; method < 3; ++method) {
    for (std::size_t trial = 0; trial < 3; ++trial) {
      const bf::Trial& expected = one.methods[method].trials.at(trial);
      CHECK(three.methods[method].trials.at(trial).features == expected.features);
      CHECK(three.methods[method].trials.at(trial).held_out.predictions == expected.held_out.predictions);
    }
  }
  CHECK(one.methods[1].name == "ftest");
  CHECK(one.methods[1].size.mean == 3);
  CHECK(one.methods[2].trials[0].features == bf::cfs_greedy(data).mask.indices());
}

TEST_CASE("compare names a bad option") {
  const bf::Dataset data = test::graded_data({.samples = 20, .features = 6});
  CHECK_ERROR("contenders", bf::compare(data, {}));
  CHECK_ERROR("trials", bf::compare(data, {bf::Method::ftest}, {.trials = 1}));
  CHECK_ERROR("evaluations", bf::compare(data, {bf::Method::ftest}, {.evaluations = 0}));
  CHECK_ERROR("metric", bf::compare(data, {bf::Method::ftest}, {.metric = bf::Metric::hinge_loss}));
  CHECK_ERROR("4 samples", bf::compare(data, {fixed_contender(0)}, {.folds = {bf::Folds{std::vector{0, 1, 0, 1}}}}));
}
