#include <set>

#include "bitflock/swarm.hpp"
#include "support/engine_contract.hpp"

namespace bf = bitflock;

namespace {

template <std::size_t N>
using Objectives = std::function<std::array<double, N>(const bf::Mask&)>;

// Whole numbers, so that there are ties.
template <std::size_t N>
std::array<double, N> sums(const bf::Mask& mask) {
  std::array<double, N> scores{};
  for (const std::size_t bit : mask.ones()) {
    for (std::size_t k = 0; k < N; ++k) scores[k] += static_cast<double>(bf::Stream{k}.fork(bit).below(9)) - 4;
  }
  return scores;
}

template <std::size_t N>
std::vector<std::array<double, N>> non_dominated(const std::set<std::array<double, N>, std::greater<>>& all) {
  std::vector<std::array<double, N>> front;
  for (const std::array<double, N>& point : all) {
    const auto dominates = [&](const auto& other) {
      return other != point && std::ranges::equal(other, point, std::greater_equal{});
    };
    if (std::ranges::none_of(all, dominates)) front.push_back(point);
  }
  return front;
}

template <std::size_t N>
void check_front_of_logged_calls(const bf::Space& space, const bf::RunOptions& options) {
  const bf::Domain domain{space};
  std::set<std::array<double, N>, std::greater<>> logged;
  std::size_t calls = 0;
  const Objectives<N> fitness = [&](const bf::Mask& mask) {
    calls += domain.contains(mask) ? 1 : 1000;
    return *logged.insert(sums<N>(mask)).first;
  };
  const bf::ParetoResult<N> result = bf::pareto(fitness, space, options);
  std::vector<std::array<double, N>> reported;
  for (const auto& [mask, scores] : result.points) {
    REQUIRE(sums<N>(mask) == scores);
    reported.push_back(scores);
  }
  REQUIRE((reported == non_dominated(logged) && result.evaluations == calls));
}

}  // namespace

TEST_CASE("the front is that of all the calls, and every call is within the space") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    const bf::Space space =
        seed % 2 == 0 ? test::random_space(bf::Stream{seed}) : test::random_space_with_groups(bf::Stream{seed});
    const bf::RunOptions options{
        .seed = seed, .stop = {.iterations = 60, .evaluations = 301}, .in_flight = seed % 3 * 20};
    check_front_of_logged_calls<2>(space, options);
    check_front_of_logged_calls<3>(space, options);
  }
}

TEST_CASE("an eighth of a small space's masks give its exact front") {
  std::set<std::array<double, 2>, std::greater<>> all;
  bf::Mask mask(14);
  for (std::uint64_t word = 0; word < 1U << 14; ++word) {
    mask.assign_words({&word, 1});
    all.insert(sums<2>(mask));
  }
  std::vector<std::array<double, 2>> found;
  for (const auto& point : bf::pareto(Objectives<2>{sums<2>}, 14).points) found.push_back(point.scores);
  CHECK(found == non_dominated(all));
}

TEST_CASE("pareto stops by the usual rules, and counts NaN as invalid") {
  const Objectives<2> fitness = sums<2>;
  CHECK(bf::pareto(fitness, 50, {.stop = {.patience = 5}}).stop_reason == bf::StopReason::stalled);
  CHECK(bf::pareto(fitness, 50, {.stop = {.target = 20}}).points.front().scores[0] >= 20);
  const Objectives<2> partial = [](const bf::Mask& mask) { return std::array{1.0, mask[0] ? std::nan("") : 2.0}; };
  const bf::ParetoResult<2> result = bf::pareto(partial, 4);
  CHECK((result.stop_reason == bf::StopReason::exhausted && result.evaluations == 16 && result.invalid == 8));
  CHECK(result.points == std::vector<bf::ParetoPoint<2>>{{bf::Mask(4), {1, 2}}});
  CHECK_ERROR("no mask has a valid score", bf::pareto(partial, {.bits = 4, .required = {0}}));
  CHECK_ERROR("one objective", bf::pareto(fitness, 4, {.noisy = true}));
}

TEST_CASE("pareto gives one result on threads, by ask and tell, and from a checkpoint", "[threads]") {
  const Objectives<3> fitness = sums<3>;
  bf::RunOptions options{.seed = 1, .stop = {.evaluations = 600}, .in_flight = GENERATE(0U, 24U)};
  const bf::ParetoResult<3> plain = bf::pareto(fitness, 40, options);
  CHECK(bf::pareto(fitness, 40, options, bf::Threads{3}) == plain);

  bf::ParetoSearch<3> search{{.bits = 40}, bf::GeometricPso{}, options};
  while (const std::optional<bf::Call> call = search.next_call()) search.tell(call->id, fitness(call->mask));
  CHECK(search.result() == plain);

  const test::ScratchFolder folder;
  options.checkpoint = bf::checkpoint_file(folder / "run");
  options.observer = [](const bf::Progress& now) { return now.iterations != 30; };
  CHECK(bf::pareto(fitness, 40, options).iterations == 30);
  CHECK_ERROR("the fitness has changed",
              bf::pareto(Objectives<3>{[](const bf::Mask&) { return std::array{0.5, 0.5, 0.5}; }}, 40, options));
  CHECK_ERROR("the kind of fitness differs", bf::pareto(Objectives<2>{sums<2>}, 40, options));
  CHECK(bf::pareto(fitness, 40, options) == plain);
}

TEST_CASE("best_by_size gives the optimum of every size of a linear fitness") {
  std::vector<double> weights(200);
  bf::Stream random{GENERATE(1U, 2U, 3U)};
  for (double& weight : weights) weight = static_cast<double>(random.below(2000)) - 1000;
  const test::AnyFitness cost{[&](const bf::Mask& mask) {
    double sum = 0;
    for (const std::size_t bit : mask.ones()) sum += weights[bit];
    return sum;
  }};
  const bf::Result result = bf::minimize(cost, {.bits = 200, .min_size = 1, .max_size = 20},
                                         {.stop = {.evaluations = 6000}, .best_by_size = true});
  REQUIRE(result.best_by_size.size() == 20);
  std::ranges::sort(weights);
  double optimum = 0;
  for (std::size_t i = 0; i < 20; ++i) CHECK(result.best_by_size[i].score == (optimum += weights[i]));
}

TEST_CASE("a search for every size keeps the engine contract") {
  const test::Runner run = [in_flight = GENERATE(0U, 16U)](const test::AnyFitness& fitness, const bf::Space& space,
                                                           bf::RunOptions options) {
    options.best_by_size = true;
    options.in_flight = in_flight;
    return bf::maximize(fitness, space, options);
  };
  test::check_contract(run);
}
