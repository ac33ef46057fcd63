#include "bitflock/swarm.hpp"
#include "support/engine_contract.hpp"

namespace bf = bitflock;

namespace {

// Two bits in three gain 1 and the others lose 1, so the optimum of 120 bits is 80.
double worth(const bf::Mask& mask) {
  double sum = 0;
  for (const std::size_t bit : mask.ones()) sum += bit % 3 != 0 ? 1 : -1;
  return sum;
}

test::AnyFitness with_noise(double deviation, bf::Stream& noise) {
  return {[deviation, &noise](const bf::Mask& mask) { return worth(mask) + deviation * noise.normal(); }};
}

}  // namespace

TEST_CASE("noise of three bits' worth hides neither the optimum nor its score") {
  double shortfall = 0;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    bf::Stream noise{100 + seed};
    const bf::Result result =
        bf::maximize(with_noise(3, noise), 120, {.seed = seed, .noisy = true, .in_flight = seed % 2 * 64});
    shortfall += (80 - worth(result.best)) / 5;
    CHECK(result.score == Approx(worth(result.best)).margin(0.5));
    CHECK(result.standard_error == Approx(3 / std::sqrt(600)).epsilon(0.15));
    CHECK(result.evaluations == 12000);
  }
  CHECK(shortfall <= 1);
}

TEST_CASE("the reported score is unbiased and its error honest, however the run ends") {
  const auto early = [](const bf::Progress& now) { return now.iterations < 30; };
  const test::Runner run = GENERATE(test::runner(bf::GeometricPso{}), test::runner(bf::MultiPso<bf::BinaryPso<>>{}));
  for (bf::RunOptions options :
       {bf::RunOptions{.stop = {.evaluations = 400}}, bf::RunOptions{.stop = {.iterations = 10}},
        bf::RunOptions{.stop = {.patience = 3}}, bf::RunOptions{.observer = early}}) {
    options.noisy = true;
    double sum = 0;
    double squares = 0;
    for (options.seed = 0; options.seed < 100; ++options.seed) {
      bf::Stream noise{1000 + options.seed};
      const bf::Result result = run({[&](const bf::Mask&) { return noise.normal(); }}, {.bits = 20}, options);
      sum += result.score / result.standard_error;
      squares += std::pow(result.score / result.standard_error, 2);
    }
    CHECK(std::abs(sum / 100) < 0.4);
    CHECK(squares / 100 == Approx(1.3).margin(0.7));  // of Student's t, with few degrees of freedom
  }
}

TEST_CASE("one lucky score does not reach a target") {
  bf::Stream noise{1};
  const bf::RunOptions options{.stop = {.evaluations = 3000, .target = 23}, .noisy = true};
  CHECK(bf::maximize(with_noise(3, noise), 30, options).stop_reason == bf::StopReason::evaluations);
  const bf::Result reached = bf::minimize(with_noise(3, noise), 30, {.stop = {.target = -6}, .noisy = true});
  CHECK((reached.stop_reason == bf::StopReason::target && worth(reached.best) <= -5));
}

TEST_CASE("a noisy run keeps the space and its budget, however small") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const bf::Space space = test::random_space_with_groups(bf::Stream{seed});
    const bf::Domain domain{space};
    std::size_t calls = 0;
    const test::AnyFitness counted{
        [&](const bf::Mask& mask) { return calls += domain.contains(mask) ? 1 : 1000, worth(mask); }};
    const std::size_t budget = 1 + seed * seed / 8;
    const bf::Result result =
        bf::maximize(counted, space, {.stop = {.evaluations = budget}, .noisy = true, .in_flight = seed % 3 * 9});
    CHECK((calls == budget && result.evaluations == budget && result.score == worth(result.best)));
  }
}

TEST_CASE("a noisy run copes with invalid and infinite scores") {
  bf::Stream noise{1};
  const bf::RunOptions options{.noisy = true};
  const test::AnyFitness flaky{[&](const bf::Mask& mask) {
    return noise.chance(0.2) ? std::nan("") : mask[1] ? bf::worst_score : worth(mask) + noise.normal();
  }};
  const bf::Result result = bf::maximize(flaky, 12, options);
  CHECK((worth(result.best) == 7 && result.score == Approx(7).margin(0.5) && result.invalid > 0));
  CHECK_ERROR("no mask has a valid score",
              bf::maximize(test::AnyFitness{[](const bf::Mask&) { return std::nan(""); }}, 12, options));
}

TEST_CASE("a finished noisy run resumes as it was, and goes on with a larger budget") {
  bf::Stream noise{1};
  const test::ScratchFolder folder;
  bf::RunOptions options{
      .stop = {.evaluations = 500}, .checkpoint = bf::checkpoint_file(folder / "run"), .noisy = true};
  const bf::Result first = bf::maximize(with_noise(1, noise), 120, options);
  CHECK(bf::maximize(with_noise(1, noise), 120, options) == first);
  options.stop.evaluations = 5000;
  const bf::Result longer = bf::maximize(with_noise(1, noise), 120, options);
  CHECK((longer.evaluations == 5000 && worth(longer.best) > worth(first.best)));
  CHECK(longer.score == Approx(worth(longer.best)).margin(0.3));
}
