#include <sstream>

#include "bitflock/swarm.hpp"
#include "support/engine_contract.hpp"

namespace bf = bitflock;

namespace {

// Knows which workspace each thread was given, and refuses an empty mask.
struct NeedsWorkspace {
  static constexpr std::size_t min_size = 1;
  struct Workspace {
    std::thread::id user{};
  };

  static Workspace workspace() { return {}; }
  double operator()(const bf::Mask& /*mask*/) const { throw std::logic_error("called without its workspace"); }
  double operator()(const bf::Mask& mask, Workspace& own) const {
    if (own.user == std::thread::id{}) own.user = std::this_thread::get_id();
    if (own.user != std::this_thread::get_id()) throw std::logic_error("two threads share a workspace");
    return static_cast<double>(mask.count());
  }
};

// Proposes one mask again and again.
struct OneMask {
  bf::Mask mask;
  std::size_t own_evaluations = 0;

  OneMask start(const bf::Domain& /*domain*/, bf::Stream /*stream*/, std::span<const bf::Mask> /*masks*/) const {
    return *this;
  }
  bf::Batch ask(const bf::Budget& /*budget*/) const { return {.masks = {&mask, 1}, .evaluations = own_evaluations}; }
  void tell(std::span<const bf::Score> /*scores*/) {}
};

bf::Result rugged_run(const bf::RunOptions& options) { return bf::maximize(test::rugged, 100, {}, options); }

}  // namespace

TEST_CASE("each stop rule ends the run and is named") {
  const auto flat = [](const bf::Mask&) { return 1; };
  const bf::Result stalled = bf::maximize(flat, 100, {}, {.stop = {.iterations = 100, .patience = 10}});
  CHECK((stalled.stop_reason == bf::StopReason::stalled && stalled.iterations == 11));
  const bf::Result counted = rugged_run({.stop = {.iterations = 7}});
  CHECK((counted.stop_reason == bf::StopReason::iterations && counted.history.size() == 7));
  const bf::Result spent = rugged_run({.stop = {.evaluations = 77}});
  CHECK((spent.stop_reason == bf::StopReason::evaluations && spent.evaluations == 77));
  const bf::Result reached = bf::minimize(test::rugged, 100, {}, {.stop = {.target = -30}});
  CHECK((reached.stop_reason == bf::StopReason::target && reached.score <= -30));
  CHECK(rugged_run({.stop = {.seconds = 0.001}}).stop_reason == bf::StopReason::time);
  const bf::Result watched = rugged_run({.observer = [](const bf::Progress& now) { return now.iterations < 3; }});
  CHECK((to_string(watched.stop_reason) == "observer" && watched.iterations == 3));
  CHECK(rugged_run({}).evaluations == 10000);
}

TEST_CASE("bad run options are refused by name") {
  CHECK_ERROR("bits", bf::maximize(test::rugged, -1));
  CHECK_ERROR("stop.iterations", rugged_run({.stop = {.iterations = 0}}));
  CHECK_ERROR("stop.evaluations", rugged_run({.stop = {.evaluations = 0}}));
  CHECK_ERROR("stop.patience", rugged_run({.stop = {.patience = 0}}));
  CHECK_ERROR("stop.seconds", rugged_run({.stop = {.seconds = -1}}));
  CHECK_ERROR("starting_masks[0]", rugged_run({.starting_masks = {bf::Mask(99)}}));
}

TEST_CASE("the default engine may be left out") {
  const bf::RunOptions options{.seed = 1};
  const bf::Result result = rugged_run(options);
  CHECK(bf::maximize(test::rugged, 100, {.seed = 1}) == result);
  CHECK(bf::maximize(test::rugged, {.bits = 100}, options) == result);
  CHECK(bf::maximize(test::rugged, 100, {}) == rugged_run({}));
  CHECK(bf::minimize(test::rugged, 100, {.particles = 3}) == bf::minimize(test::rugged, 100, bf::GeometricPso{3}));
}

TEST_CASE("a fitness that states its direction is searched in it, or refused") {
  struct Loss {
    double operator()(const bf::Mask& mask) const { return static_cast<double>(mask.count()); }
    static bf::Direction direction() { return bf::Direction::minimize; }
  } loss;
  CHECK(bf::optimize(loss, 20).score == 0);
  CHECK(bf::minimize(loss, 20).score == 0);
  CHECK_ERROR("call minimize", bf::maximize(loss, 20));
  CHECK_ERROR("call minimize", bf::maximize(std::cref(loss), 20));
  CHECK_FALSE(bf::direction_of(test::rugged));
  CHECK(bf::optimize(test::rugged, 100) == rugged_run({}));
}

TEST_CASE("an engine that leaves the space is stopped before the fitness sees its mask") {
  const bf::Space space{.bits = 8, .min_size = 2, .max_size = 3, .required = {1}, .forbidden = {7}};
  const test::AnyFitness never{[](const bf::Mask&) -> double { throw std::runtime_error("evaluated"); }};
  for (const bf::Mask& mask :
       {bf::Mask(9, {1, 2}), bf::Mask(8, {1}), bf::Mask(8, {0, 1, 2, 3}), bf::Mask(8, {2, 3}), bf::Mask(8, {1, 7})}) {
    CHECK_ERROR("outside the space", bf::maximize(never, space, OneMask{mask}));
  }
}

TEST_CASE("what an engine spends itself counts against the budget") {
  const bf::Result result = bf::maximize(test::rugged, 8, OneMask{bf::Mask(8), 9}, {.stop = {.evaluations = 100}});
  CHECK((result.evaluations == 100 && result.iterations == 11));
}

TEST_CASE("seeds give different runs") {
  CHECK(rugged_run({.seed = 1, .stop = {.iterations = 5}}).best !=
        rugged_run({.seed = 2, .stop = {.iterations = 5}}).best);
}

TEST_CASE("minimize mirrors maximize, cut-offs included") {
  const bf::RunOptions options{.stop = {.evaluations = 900}};
  const test::AnyFitness negated{[](const bf::Mask& mask) { return -test::rugged(mask); }, true};
  const bf::Result up = bf::maximize(test::AnyFitness{.cuts = true}, 100, {}, options);
  const bf::Result down = bf::minimize(negated, 100, {}, options);
  CHECK((down.best == up.best && down.score == -up.score && down.history.front() == -up.history.front()));
}

TEST_CASE("the cache scores no mask twice, unless it is off") {
  std::size_t calls = 0;
  const auto fitness = [&](const bf::Mask&) { return static_cast<double>(++calls); };
  CHECK(bf::maximize(fitness, 4, {}, {.stop = {.evaluations = 1000}}).evaluations == 16);
  CHECK(bf::maximize(fitness, 4, {}, {.stop = {.evaluations = 1000}, .cache_size = 0}).evaluations == 1000);
  CHECK(calls == 1016);
}

TEST_CASE("each thread has its own workspace, and exceptions reach the caller", "[threads]") {
  CHECK(bf::minimize(NeedsWorkspace{}, 30, {}, {.threads = 4}).score == 1);
  const auto failing = [](const bf::Mask&) -> double { throw std::domain_error("mine"); };
  CHECK_THROWS_AS(bf::maximize(failing, 30, {}, {.threads = 4}), std::domain_error);
}

TEST_CASE("a batch fitness, an executor, and ask and tell give the plain call's result", "[threads]") {
  const auto batch = [](std::span<const bf::Mask> masks) {
    std::vector<double> scores;
    for (const bf::Mask& mask : masks) scores.push_back(test::rugged(mask));
    return scores;
  };
  const bf::RunOptions options{.stop = {.evaluations = 500}};
  const bf::Result plain = rugged_run(options);
  CHECK(bf::maximize(batch, 100, {}, options) == plain);
  CHECK(bf::maximize(test::rugged, 100, {}, options, bf::Threads{2}) == plain);

  bf::Search search{{.bits = 100}, bf::GeometricPso{}, options};
  CHECK_ERROR("got 1 scores for", search.tell(std::vector{1.0}));
  while (!search.done()) search.tell(batch(search.ask()));
  CHECK(search.result() == plain);
  CHECK_ERROR("done", search.tell(std::vector<double>{}));
}

TEST_CASE("the best mask of each size is exact under cut-offs") {
  std::vector<double> best(31, bf::worst_score);
  const auto logged = [&](const bf::Mask& mask) {
    best[mask.count()] = std::max(best[mask.count()], test::rugged(mask));
    return test::rugged(mask);
  };
  const bf::Result result = bf::maximize(test::AnyFitness{logged, true}, 30, {}, {.best_by_size = true});
  std::vector<double> reported(31, bf::worst_score);
  for (const auto& [mask, score] : result.best_by_size)
    reported[mask.count()] = score == test::rugged(mask) ? score : 1e9;
  CHECK(reported == best);
}

TEST_CASE("the stock observers report the run") {
  std::ostringstream log;
  const auto half = [](const bf::Mask&) { return 1.5; };
  bf::maximize(half, {.bits = 99, .min_size = 9, .max_size = 9}, bf::GeometricPso{.particles = 5},
               {.stop = {.iterations = 1}, .observer = bf::CsvLog{log}});
  CHECK(log.str().starts_with("iteration,evaluations,seconds,score,size\n1,5,"));
  CHECK(log.str().ends_with(",1.5,9\n"));
  std::ostringstream bar;
  bf::maximize(half, 99, {}, {.stop = {.evaluations = 200}, .observer = bf::ProgressBar{bar}});
  CHECK(bar.str().ends_with("\r[####################] 100%  best 1.5  200 evaluations\n"));
}
