#include "bitflock/search.hpp"
#include "bitflock/swarm.hpp"
#include "support/engine_contract.hpp"

namespace bf = bitflock;

namespace {

using Problem = std::function<bf::Constrained(const bf::Mask&)>;

// Items of random worth and weight, of which about a third fit.
Problem knapsack(std::size_t items, bf::Stream random) {
  std::vector<double> values;
  std::vector<double> weights;
  for (std::size_t item = 0; item < items; ++item) {
    weights.push_back(static_cast<double>(1 + random.below(50)));
    values.push_back(weights.back() + static_cast<double>(random.below(30)));
  }
  return [=](const bf::Mask& packed) {
    double value = 0;
    double weight = 0;
    for (const std::size_t item : packed.ones()) {
      value += values[item];
      weight += weights[item];
    }
    return bf::Constrained{value, std::max(0.0, weight - 8.0 * static_cast<double>(items))};
  };
}

// By dynamic programming, from what the problem says of single items.
double best_packing(const Problem& problem, std::size_t items) {
  bf::Mask all(items, std::vector<bool>(items, true));
  const double excess = problem(all).violation;
  std::vector<double> best(8 * items + 1);
  for (std::size_t item = 0; item < items; ++item) {
    all.flip(item);
    const auto weight = static_cast<std::size_t>(excess - problem(all).violation);
    all.flip(item);
    const double value = problem(bf::Mask(items, {item})).value;
    for (std::size_t room = 8 * items; room >= weight; --room)
      best[room] = std::max(best[room], best[room - weight] + value);
  }
  return best.back();
}

}  // namespace

TEST_CASE("the result is the best feasible mask that was scored, and near the optimum") {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const Problem problem = knapsack(60, bf::Stream{seed});
    double best_logged = 0;
    std::size_t infeasible = 0;
    const Problem logged = [&](const bf::Mask& mask) {
      bf::Constrained answer = problem(mask);
      infeasible += answer.violation > 0 ? 1 : 0;
      if (answer.violation == 0) best_logged = std::max(best_logged, answer.value);
      return answer;
    };
    const bf::Result result = bf::maximize(logged, 60, {.seed = seed});
    CHECK((result.score == best_logged && problem(result.best).value == result.score));
    CHECK((problem(result.best).violation == 0 && infeasible > 0));
    CHECK(result.score >= 0.985 * best_packing(problem, 60));
  }
}

TEST_CASE("minimize mirrors maximize, and the violation's units do not matter") {
  const Problem problem = knapsack(40, bf::Stream{1});
  const Problem costs = [&](const bf::Mask& mask) {
    return bf::Constrained{-problem(mask).value, 0x1p40 * problem(mask).violation};
  };
  const bf::RunOptions options{.stop = {.evaluations = 1000}};
  const bf::Result up = bf::maximize(problem, 40, options);
  const bf::Result down = bf::minimize(costs, 40, options);
  CHECK((down.best == up.best && down.score == -up.score));
}

TEST_CASE("a search finds the few masks that meet an equality, even with nothing to gain") {
  const Problem exactly = [](const bf::Mask& mask) {
    double sum = 0;
    for (const std::size_t bit : mask.ones()) sum += static_cast<double>(100 + bf::Stream{bit}.below(900));
    return bf::Constrained{0, std::abs(sum - 7777)};
  };
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    CHECK(bf::maximize(exactly, 60, {.seed = seed, .stop = {.evaluations = 30000, .target = 0}}).stop_reason ==
          bf::StopReason::target);
  }
}

TEST_CASE("a search that sees no feasible mask throws, and gives the nearest") {
  const Problem impossible = [](const bf::Mask& mask) {
    return bf::Constrained{mask[0] ? 5.0 : 7.0, 1 + std::abs(static_cast<double>(mask.count()) - 3)};
  };
  try {
    bf::minimize(impossible, 10, {.stop = {.target = 100}});
    FAIL("it returned");
  } catch (const bf::NoFeasibleMask& error) {
    CHECK((error.nearest.count() == 3 && error.nearest[0] && error.value == 5 && error.violation == 1));
  }
}

TEST_CASE("a repaired mask is what is reported") {
  const Problem problem = knapsack(40, bf::Stream{2});
  const Problem repairing = [&](bf::Mask mask) {
    while (problem(mask).violation > 0) mask.reset(mask.nth_one(0));
    return bf::Constrained{problem(mask).value, 0, mask};
  };
  double mean = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const bf::Result result = bf::maximize(repairing, 40, {.seed = seed});
    CHECK((problem(result.best).violation == 0 && problem(result.best).value == result.score));
    mean += result.score / 10;
  }
  CHECK(mean >= 0.97 * best_packing(problem, 40));
  CHECK_ERROR("repaired mask outside", bf::maximize(repairing, {.bits = 40, .required = {0}}));
}

TEST_CASE("malformed answers are refused or counted as invalid") {
  CHECK_ERROR("negative violation", bf::maximize(Problem{[](const bf::Mask&) { return bf::Constrained{1, -1}; }}, 9));
  const Problem partial = [](const bf::Mask& mask) {
    return bf::Constrained{mask[0] ? std::nan("") : static_cast<double>(mask.count()), mask[1] ? std::nan("") : 0};
  };
  const bf::Result result = bf::maximize(partial, 4);
  CHECK((result.best == bf::Mask(4, {2, 3}) && result.invalid == 12));
  CHECK_ERROR("noisy", bf::maximize(partial, 4, {.noisy = true}));
}

TEST_CASE("other engines put feasible masks first") {
  const Problem problem = knapsack(40, bf::Stream{3});
  const bf::Result result = bf::maximize(problem, 40, bf::BinaryPso<>{});
  CHECK((problem(result.best).violation == 0 && result.score >= 0.9 * best_packing(problem, 40)));
}

TEST_CASE("a batch fitness, and ask and tell, give the plain call's result") {
  const Problem problem = knapsack(40, bf::Stream{4});
  const auto batch = [&](std::span<const bf::Mask> masks) {
    std::vector<bf::Constrained> answers;
    for (const bf::Mask& mask : masks) answers.push_back(problem(mask));
    return answers;
  };
  const bf::RunOptions options{.stop = {.evaluations = 500}};
  const bf::Result plain = bf::maximize(problem, 40, options);
  CHECK(bf::maximize(batch, 40, options) == plain);
  bf::ConstrainedSearch search{{.bits = 40}, bf::GeometricPso{}, options};
  while (!search.done()) search.tell(batch(search.ask()));
  CHECK(search.result() == plain);
}

TEST_CASE("a search with constraints keeps the limits, resumes, and gives one result on any threads", "[threads]") {
  const auto with_violation = [](double violation) -> test::Runner {
    return [=](const test::AnyFitness& fitness, const bf::Space& space, const bf::RunOptions& options) {
      const Problem problem = [&](const bf::Mask& mask) {
        const bool broken = violation > 0 && (mask[2] || mask.count() % 3 == 1);
        return bf::Constrained{fitness(mask), broken ? violation : 0};
      };
      return bf::maximize(problem, space, options);
    };
  };
  test::check_limits(with_violation(0));
  test::check_groups(with_violation(0));
  test::check_small_cases(with_violation(0));
  test::check_resume(with_violation(1));
  test::check_threads(with_violation(1));
}
