#include <numeric>
#include <set>

#include "bitflock/swarm.hpp"
#include "support/engine_contract.hpp"

namespace bf = bitflock;

namespace {

std::vector<std::pair<const char*, test::Runner>> swarm_engines() {
  return {{"GeometricPso", test::runner(bf::GeometricPso{})},
          {"BinaryPso", test::runner(bf::BinaryPso<>{})},
          {"V-shaped ring", test::runner(bf::BinaryPso<bf::Tanh>{.topology = bf::Topology::ring})},
          {"IndexPso", test::runner(bf::IndexPso{})},
          {"WekaPso", test::runner(bf::WekaPso{})},
          {"MultiPso", test::runner(bf::MultiPso<>{})},
          {"MultiPso of IndexPso", test::runner(bf::MultiPso<bf::IndexPso>{.clans = 3})}};
}

double matches(const bf::Mask& mask, const bf::Mask& target) {
  std::vector<std::size_t> wrong;
  mask.differences(target, wrong);
  return static_cast<double>(mask.size() - wrong.size());
}

bf::Mask random_target(std::size_t bits, std::size_t ones) {
  bf::Stream random{1234};
  return bf::Domain{{.bits = bits}}.random_mask(ones, random);
}

}  // namespace

TEST_CASE("every swarm engine keeps the engine contract") {
  for (const auto& [name, run] : swarm_engines()) {
    DYNAMIC_SECTION(name) { test::check_contract(run); }
  }
}

TEST_CASE("every swarm engine gives one result on any number of threads", "[threads]") {
  for (const auto& [name, run] : swarm_engines()) {
    DYNAMIC_SECTION(name) { test::check_threads(run); }
  }
}

TEST_CASE("every swarm engine keeps one_of, or refuses it") {
  for (const auto& [name, run] : swarm_engines()) {
    if (std::string_view{name}.ends_with("IndexPso")) {
      CHECK_ERROR("one_of", run({}, {.bits = 9, .one_of = {{0, 1}}}, {}));
    } else {
      DYNAMIC_SECTION(name) { test::check_groups(run); }
    }
  }
}

TEST_CASE("the default engine finds the best of twenty choices of ten, and a capped subset beside them") {
  const auto worth = [](std::size_t bit) { return static_cast<double>(bf::Stream{bit}.below(100000)); };
  const std::size_t free_bits = GENERATE(0, 300);
  bf::Space space{.bits = 200 + free_bits, .max_size = 1};
  std::vector<std::size_t> all(space.bits);
  std::iota(all.begin(), all.end(), 0);
  bf::Mask optimum(space.bits);
  for (auto first = all.begin(); first != all.begin() + 200; first += 10) {
    optimum.set(std::ranges::max(space.one_of.emplace_back(first, first + 10), {}, worth));
  }
  if (free_bits > 0) optimum.set(std::ranges::max(std::span{all}.subspan(200), {}, worth));
  const test::AnyFitness linear{[&](const bf::Mask& mask) {
    return std::transform_reduce(mask.ones().begin(), mask.ones().end(), 0.0, std::plus{}, worth);
  }};
  CHECK(bf::maximize(linear, space, {.stop = {.evaluations = free_bits == 0 ? 1000 : 15000}}).best == optimum);
}

TEST_CASE("200 starting masks are all scored, and the best 8 are the particles") {
  bf::RunOptions options{.stop = {.iterations = 20}, .cache_size = 0};
  for (std::size_t bit = 0; bit < 200; ++bit) options.starting_masks.push_back(bf::Mask(200, {bit}));
  const auto batches = [&](const auto& engine) {
    std::vector<std::vector<bf::Mask>> asked;
    for (bf::Search search{{.bits = 200}, engine, options}; !search.done();) {
      std::vector<double> scores;
      for (const bf::Mask& mask : asked.emplace_back(search.ask().begin(), search.ask().end())) {
        scores.push_back(mask.count() == 1 ? static_cast<double>(mask.nth_one(0)) : -1);
      }
      search.tell(scores);
    }
    return asked;
  };
  const auto still = batches(bf::WekaPso{.particles = 8, .social = 0, .cognitive = 0, .mutation = 0});
  CHECK(std::ranges::equal(still[1], std::span{options.starting_masks}.last(8)));
  for (const auto& asked : {still, batches(bf::GeometricPso{.particles = 8}), batches(bf::BinaryPso<>{.particles = 8}),
                            batches(bf::IndexPso{.particles = 8})}) {
    CHECK(asked[0] == options.starting_masks);
    for (std::size_t i = 1; i < asked.size(); ++i) CHECK(asked[i].size() == 8);
  }
  const auto clans = batches(bf::MultiPso<>{.engine = {.particles = 8}, .newcomers = 6});
  CHECK((clans[9].size() == 2 * 8 && clans[19].size() == 2 + 6));
}

TEST_CASE("bad engine options are refused by name") {
  const auto start = [](const auto& engine) { return engine.start(bf::Domain{{.bits = 9}}, bf::Stream{}, {}); };
  CHECK_ERROR("particles", start(bf::GeometricPso{.particles = 1 << 30}));
  CHECK_ERROR("particles", start(bf::BinaryPso<>{.particles = 0}));
  CHECK_ERROR("inertia", start(bf::BinaryPso<>{.inertia = -1}));
  CHECK_ERROR("max_velocity", start(bf::BinaryPso<>{.max_velocity = -1}));
  CHECK_ERROR("social", start(bf::IndexPso{.social = std::nan("")}));
  CHECK_ERROR("mutation", start(bf::WekaPso{.mutation = 2}));
  CHECK_ERROR("clans", start(bf::MultiPso<>{.clans = 0}));
  CHECK_ERROR("clan_share", start(bf::MultiPso<>{.clan_share = 1}));
}

TEST_CASE("the default engine finds a target of any density in three evaluations a bit") {
  const bf::Mask target = random_target(3000, GENERATE(0, 20, 1500, 2990));
  const auto fitness = [&](const bf::Mask& mask) { return matches(mask, target); };
  CHECK(bf::maximize(fitness, 3000, {}, {.stop = {.evaluations = 9000, .target = 3000}}).best == target);
}

TEST_CASE("the default engine matches brute force on rugged problems") {
  for (const bf::Space& space : {bf::Space{.bits = 14}, bf::Space{.bits = 14, .min_size = 5, .max_size = 5}}) {
    const bf::Domain domain{space};
    bf::Mask mask(14);
    double optimum = bf::worst_score;
    for (std::uint64_t word = 0; word < 1 << 14; ++word) {
      mask.assign_words({&word, 1});
      if (domain.contains(mask)) optimum = std::max(optimum, test::rugged(mask));
    }
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      CHECK(bf::maximize(test::rugged, space, {}, {.seed = seed, .stop = {.evaluations = 1000}}).score == optimum);
    }
  }
}

TEST_CASE("the default engine finds a needle in a small space, and sheds idle bits") {
  const bf::Mask needle = random_target(10, 6);
  CHECK(bf::maximize([&](const bf::Mask& mask) { return mask == needle; }, 10).best == needle);
  CHECK(bf::maximize([](const bf::Mask& mask) { return mask[3] + mask[70]; }, 200).best == bf::Mask(200, {3, 70}));
}

TEST_CASE("the default engine does not depend on the fitness's units") {
  const bf::RunOptions options{.stop = {.evaluations = 3000}};
  const auto scaled = [](const bf::Mask& mask) { return std::ldexp(test::rugged(mask), -200); };
  CHECK(bf::maximize(scaled, 90, {}, options).history.size() ==
        bf::maximize(test::rugged, 90, {}, options).history.size());
}

TEST_CASE("swaps find the best subset of an exact size, sooner with a good prior") {
  const bf::Mask target = random_target(300, 20);
  const auto fitness = [&](const bf::Mask& mask) { return matches(mask, target); };
  const bf::RunOptions options{.stop = {.evaluations = 3000, .target = 300}};
  bf::Space space{.bits = 300, .min_size = 20, .max_size = 20};
  const bf::Result blind = bf::maximize(fitness, space, {}, options);
  for (std::size_t bit = 0; bit < 300; ++bit) space.prior.push_back(target[bit] || bit % 20 == 0 ? 50 : 1);
  const bf::Result guided = bf::maximize(fitness, space, {}, options);
  CHECK((blind.best == target && guided.best == target));
  CHECK(guided.evaluations < blind.evaluations);
}

TEST_CASE("a lopsided prior does not keep the default engine from exhausting a small space") {
  bf::Space space{.bits = 40, .min_size = 2, .max_size = 2, .prior = std::vector(40, 1.0)};
  space.prior[0] = space.prior[1] = 1000;
  const bf::Result result = bf::maximize(test::rugged, space, {.stop = {.evaluations = 3000}});
  CHECK((result.evaluations == 40 * 39 / 2 && result.iterations < 8000));
}

TEST_CASE("binary PSO works with no cap and with 5 bits in 7,129") {
  const bf::Mask target = random_target(100, 50);
  const auto worth = [](const bf::Mask& mask) {
    double sum = 0;
    for (const std::size_t bit : mask.ones()) sum += bf::Stream{bit}.uniform();
    return sum;
  };
  for (const auto& run : {test::runner(bf::BinaryPso<>{}), test::runner(bf::BinaryPso<bf::Tanh>{})}) {
    const bf::RunOptions options{.stop = {.evaluations = 5000}};
    CHECK(run({[&](const bf::Mask& mask) { return matches(mask, target); }}, {.bits = 100}, options).score >= 98);
    CHECK(run({worth}, {.bits = 7129, .max_size = 5}, options).score > 4.95);  // random search reaches about 4.5
  }
}

TEST_CASE("particles differ from one another when all velocities are zero") {
  const auto check = [](const auto& engine) {
    auto state = engine.start(bf::Domain{{.bits = 64}}, bf::Stream{}, {});
    state.ask({});
    state.tell(std::vector<bf::Score>(30));
    std::set<std::vector<std::size_t>> distinct;
    for (const bf::Mask& mask : state.ask({}).masks) distinct.insert(mask.indices());
    CHECK(distinct.size() == 30);
  };
  check(bf::BinaryPso<>{.inertia = 0, .cognitive = 0, .social = 0});
  check(bf::BinaryPso<bf::Tanh>{.inertia = 0, .cognitive = 0, .social = 0});
}

TEST_CASE("transfer functions have their textbook values") {
  CHECK(bf::Sigmoid{.slope = 2}(1) == Approx(0.880797));
  CHECK(bf::Erf{}(-1) == Approx(0.789909));
  CHECK(bf::Tanh{}(-1) == Approx(0.761594));
  CHECK(bf::Algebraic{}(-1) == Approx(0.707107));
  CHECK(bf::Arctan{}(-1) == Approx(0.639093));
}

TEST_CASE("the velocity kernel follows the equations, alike on every vector path") {
  using Rule = bf::detail::VelocityRule;
  constexpr std::size_t words = 1000;
  const Rule rule{bf::Sigmoid{}, 0.5, 1, 2, 4};
  const std::vector<std::uint64_t> personal_best(words, 0xaaaaaaaaaaaaaaaa);
  const std::vector<std::uint64_t> leader(words, 0xcccccccccccccccc);
  const auto move = [&] {
    std::pair state{std::vector<std::int32_t>(64 * words, Rule::limit / 4),
                    std::vector<std::uint64_t>(words, 0xf0f0f0f0f0f0f0f0)};
    bf::detail::simd::dispatch<bf::detail::MoveParticle>(rule, 1U, words, state.first.data(), state.second.data(),
                                                         personal_best.data(), leader.data());
    return state;
  };
  const auto [velocity, position] = move();
  // Bit i has the combination i % 8 of position, leader and personal best.
  for (std::size_t kind = 0; kind < 8; ++kind) {
    double mean = 0;
    double excess = 0;
    for (std::size_t i = kind; i < velocity.size(); i += 8) {
      const double v = 4.0 * velocity[i] / Rule::limit;
      mean += v / (8 * words);
      excess += (static_cast<double>(position[i / 64] >> i % 64 & 1) - bf::Sigmoid{}(v)) / (8 * words);
    }
    const auto bit = [&](int place) { return static_cast<double>(kind >> place & 1); };
    CHECK(mean == Approx(0.5 + 0.5 * (bit(0) - bit(2)) + (bit(1) - bit(2))).margin(0.03));
    CHECK(excess == Approx(0).margin(0.02));
  }
  for (const bf::VectorPath path : bf::available_vector_paths()) {
    bf::set_vector_path(path);
    CHECK((move() == std::pair{velocity, position}));
  }
}
