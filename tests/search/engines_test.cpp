#include "bitflock/search.hpp"
#include "bitflock/swarm/multi_pso.hpp"
#include "support/engine_contract.hpp"

namespace bf = bitflock;

namespace {

std::vector<std::pair<const char*, test::Runner>> search_engines() {
  return {{"Greedy", test::runner(bf::Greedy{})},
          {"Evolutionary", test::runner(bf::Evolutionary{})},
          {"RandomSearch", test::runner(bf::RandomSearch{})}};
}

auto weighted(const std::vector<double>& weights) {
  return test::AnyFitness{[weights](const bf::Mask& mask) {
    double sum = 0;
    for (const std::size_t bit : mask.ones()) sum += weights[bit];
    return sum;
  }};
}

}  // namespace

TEST_CASE("every search engine keeps the engine contract") {
  for (const auto& [name, run] : search_engines()) {
    DYNAMIC_SECTION(name) { test::check_contract(run); }
  }
  for (const auto& run : {test::runner(bf::Greedy{.backward = true}), test::runner(bf::MultiPso<bf::Greedy>{})}) {
    test::check_limits(run);
    test::check_repeatable(run);
    test::check_resume(run);
  }
}

TEST_CASE("every search engine gives one result on any number of threads", "[threads]") {
  for (const auto& [name, run] : search_engines()) {
    DYNAMIC_SECTION(name) { test::check_threads(run); }
  }
}

TEST_CASE("a search engine keeps one_of, or refuses it") {
  test::check_groups(test::runner(bf::Evolutionary{}));
  test::check_groups(test::runner(bf::RandomSearch{}));
  CHECK_ERROR("one_of", bf::maximize(test::rugged, {.bits = 4, .one_of = {{0, 1}}}, bf::Greedy{}));
}

TEST_CASE("forward search needs a strict gain and gives ties to the lowest index") {
  const bf::Result result = bf::maximize(weighted({1, 0, 2, -1, 2}), 5, bf::Greedy{});
  CHECK((result.best == bf::Mask(5, {0, 2, 4}) && result.stop_reason == bf::StopReason::finished));
  CHECK(result.evaluations == 1 + 5 + 4 + 3 + 2);
  CHECK(bf::maximize(weighted({1, 0, 2, -1, 2}), {.bits = 5, .max_size = 1}, bf::Greedy{}).best == bf::Mask(5, {2}));
}

TEST_CASE("backward search drops what loses nothing, the highest index first") {
  const bf::Greedy backward{.backward = true};
  CHECK(bf::maximize(weighted({1, 0, 2, -1, 2}), 5, backward).best == bf::Mask(5, {0, 2, 4}));
  const test::AnyFitness any_two{[](const bf::Mask& mask) { return mask.count() >= 2 ? 1.0 : 0.0; }};
  CHECK(bf::maximize(any_two, 5, backward).best == bf::Mask(5, {0, 1}));
}

TEST_CASE("greedy search finds the best of a sum under an exact size, over several batches a step") {
  std::vector<double> weights(600);
  for (std::size_t bit = 0; bit < 600; ++bit) weights[bit] = -std::abs(static_cast<double>(bit) - 400);
  for (const bool backward : {false, true}) {
    const bf::Result result =
        bf::maximize(weighted(weights), {.bits = 600, .min_size = 3, .max_size = 3}, bf::Greedy{backward});
    CHECK(result.best == bf::Mask(600, {399, 400, 401}));
  }
}

TEST_CASE("evolution runs 20 generations by default, and beats random search") {
  const bf::Result evolved = bf::maximize(test::AnyFitness{}, 200, bf::Evolutionary{});
  CHECK(evolved.iterations == 21);
  const bf::RunOptions same_budget{.stop = {.evaluations = evolved.evaluations}};
  CHECK(evolved.score > bf::maximize(test::AnyFitness{}, 200, bf::RandomSearch{}, same_budget).score);
  CHECK_ERROR("population", bf::maximize(test::AnyFitness{}, 9, bf::Evolutionary{.population = 1}));
}
