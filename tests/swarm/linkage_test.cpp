#include <cmath>
#include <functional>
#include <set>

#include "bitflock/swarm.hpp"
#include "support/engine_contract.hpp"

namespace bf = bitflock;

namespace {

using Function = std::function<double(const bf::Mask&)>;

// Surveys one bit from a base mask, and gives the number of evaluations.
std::size_t survey(std::size_t bit, const bf::Mask& base, const Function& score, const bf::Domain& domain,
                   bf::detail::Linkage& linkage, bf::Stream& random) {
  bf::detail::Survey survey;
  std::size_t evaluations = 0;
  bf::Mask mask;
  for (survey.begin({bit}, base, linkage, domain, random); survey.active(); ++evaluations) {
    survey.ask(mask);
    REQUIRE(domain.contains(mask));
    survey.tell(score(mask), linkage, true);
  }
  return evaluations;
}

// Twenty blocks of five scattered bits, each with a random table of scores. The optimum is found by trying all 32.
struct Blocks {
  static constexpr std::size_t count = 20;
  static constexpr std::size_t bits = 5 * count;

  static double value(std::size_t block, std::size_t pattern) {
    return std::floor(1000 * bf::Stream{block}.fork(pattern).uniform());
  }
  static double sum(const bf::Mask& mask) {
    double total = 0;
    for (std::size_t block = 0; block < count; ++block) {
      std::size_t pattern = 0;
      for (std::size_t k = 0; k < 5; ++k) pattern = 2 * pattern + (mask[block + k * count] ? 1 : 0);
      total += value(block, pattern);
    }
    return total;
  }
  static double optimum() {
    double total = 0;
    for (std::size_t block = 0; block < count; ++block) {
      double best = 0;
      for (std::size_t pattern = 0; pattern < 32; ++pattern) best = std::max(best, value(block, pattern));
      total += best;
    }
    return total;
  }
};

// Pairs of bits, pairs of pairs and so on each score their length if all their bits agree. The best score is 384.
double hierarchy(const bf::Mask& mask) {
  double score = 0;
  for (std::size_t width = 2; width <= 64; width *= 2) {
    for (std::size_t first = 0; first < 64; first += width) {
      std::size_t ones = 0;
      for (std::size_t bit = first; bit < first + width; ++bit) ones += mask[bit] != (bit % 3 == 0) ? 1 : 0;
      score += ones % width == 0 ? static_cast<double>(width) : 0;
    }
  }
  return score;
}

}  // namespace

TEST_CASE("surveys find exactly the edges of a sum over a graph, in far fewer calls than all pairs") {
  constexpr std::size_t bits = 500;
  bf::Stream random{GENERATE(1U, 2U, 3U)};
  std::vector<std::set<std::size_t>> neighbours(bits);
  for (std::size_t bit = 0; bit < bits; ++bit) {
    const std::size_t other = (bit + 1 + random.below(bits - 1)) % bits;
    neighbours[bit].insert(other);
    neighbours[other].insert(bit);
  }
  const Function score = [&](const bf::Mask& mask) {
    double sum = 0;
    for (const std::size_t a : mask.ones()) {
      for (const std::size_t b : neighbours[a]) sum += mask[b] ? bf::Stream{a * bits + b}.uniform() : 0;
    }
    return sum;
  };
  const bf::Domain domain{{.bits = bits}};
  bf::detail::Linkage linkage;
  linkage.prepare(bits);
  std::size_t evaluations = 0;
  for (std::size_t bit = 0; bit < bits; ++bit)
    evaluations += survey(bit, bf::Mask(bits), score, domain, linkage, random);
  for (std::size_t bit = 0; bit < bits; ++bit) {
    CHECK(std::set<std::size_t>(linkage[bit].links.begin(), linkage[bit].links.end()) == neighbours[bit]);
  }
  CHECK(evaluations < 25 * bits);
}

TEST_CASE("surveys of a rising function of a sum find links inside its parts only, and keep the size limits") {
  const bf::Domain domain{{.bits = Blocks::bits, .min_size = 35, .max_size = 65}};
  const Function score = [](const bf::Mask& mask) { return std::exp(Blocks::sum(mask) / 1000); };
  bf::Stream random{1};
  bf::detail::Linkage linkage;
  linkage.prepare(Blocks::bits);
  std::size_t links = 0;
  for (std::size_t bit = 0; bit < Blocks::bits; ++bit) {
    survey(bit, domain.random_mask(GENERATE(36, 64), random), score, domain, linkage, random);
    for (const std::size_t other : linkage[bit].links) CHECK(other % Blocks::count == bit % Blocks::count);
    links += linkage[bit].links.size();
  }
  CHECK((links > Blocks::bits / 2 && !linkage.seems_a_sum()));
}

TEST_CASE("the default engine solves independent blocks") {
  const bf::RunOptions options{.seed = GENERATE(0U, 1U, 2U), .stop = {.evaluations = 40000}};
  CHECK(bf::maximize(test::AnyFitness{Blocks::sum}, Blocks::bits, options).score == Blocks::optimum());
}

TEST_CASE("the default engine flips clans of clans, also under a rising function of the score") {
  const bf::RunOptions options{.seed = GENERATE(0U, 1U, 2U), .stop = {.evaluations = 20000, .target = 384}};
  const bf::GeometricPso engine{.particles = GENERATE(0U, 1U)};
  CHECK(bf::maximize(test::AnyFitness{hierarchy}, 64, engine, options).score == 384);
  const test::AnyFitness squashed{[](const bf::Mask& mask) { return std::log1p(hierarchy(mask)); }};
  CHECK(hierarchy(bf::maximize(squashed, 64, engine, options).best) == 384);
}

TEST_CASE("clans keep the limits of random spaces") {
  const test::Runner run = test::runner(bf::GeometricPso{});
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    bf::Space space = test::random_space_with_groups(bf::Stream{seed});
    space.min_size /= 2;
    space.max_size = std::max(space.max_size, space.bits / 2);
    test::check_logged_run(run, space, {.seed = seed, .stop = {.evaluations = 3000}});
  }
}

TEST_CASE("busy clans are changed by neither a checkpoint nor a cut-off") {
  const test::AnyFitness blocks{Blocks::sum};
  bf::RunOptions options{.stop = {.iterations = 600}, .cache_size = 0};
  const bf::Result unbroken = bf::maximize(blocks, Blocks::bits, options);
  CHECK(bf::maximize(test::AnyFitness{Blocks::sum, true}, Blocks::bits, options) == unbroken);

  const test::ScratchFolder folder;
  options.checkpoint = bf::checkpoint_file(folder / "run");
  options.observer = [](const bf::Progress& now) { return now.iterations % 23 != 0; };
  bf::Result resumed = bf::maximize(blocks, Blocks::bits, options);
  while (resumed.stop_reason == bf::StopReason::observer) resumed = bf::maximize(blocks, Blocks::bits, options);
  CHECK(resumed == unbroken);
}
