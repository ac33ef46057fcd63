#include <atomic>

#include "bitflock/search.hpp"
#include "bitflock/swarm.hpp"
#include "support/engine_contract.hpp"
#include "support/knapsack.hpp"

#if __has_include(<sys/wait.h>)
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#endif

namespace bf = bitflock;

TEST_CASE("a checkpoint that is damaged or from other settings is refused, and kept") {
  const test::ScratchFolder folder;
  const bf::RunOptions options{.stop = {.iterations = 5}, .checkpoint = bf::checkpoint_file(folder / "run")};
  bf::maximize(test::rugged, 40, {}, options);
  const std::string saved = bf::read_bytes(folder / "run");

  bf::RunOptions reseeded = options;
  reseeded.seed = 1;
  CHECK_ERROR("seed differs", bf::maximize(test::rugged, 40, {}, reseeded));
  CHECK_ERROR("space differs", bf::maximize(test::rugged, 41, {}, options));
  CHECK_ERROR("direction differs", bf::minimize(test::rugged, 40, {}, options));
  CHECK_ERROR("engine differs", bf::maximize(test::rugged, 40, bf::GeometricPso{.particles = 3}, options));
  CHECK_ERROR("another score", bf::maximize(test::AnyFitness{[](const bf::Mask&) { return 0.25; }}, 40, {}, options));
  CHECK(bf::read_bytes(folder / "run") == saved);

  bf::write_atomically(folder / "run", saved.substr(0, saved.size() / 2));
  CHECK_ERROR("cut off", bf::maximize(test::rugged, 40, {}, options));
  bf::write_atomically(folder / "run", "my thesis");
  CHECK_ERROR("not a bitflock checkpoint", bf::maximize(test::rugged, 40, {}, options));
}

TEST_CASE("a finished knapsack run is refused after its capacity has changed") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const test::ScratchFolder folder;
    const bf::RunOptions options{.seed = seed, .checkpoint = bf::checkpoint_file(folder / "run")};
    const bf::Result first = bf::maximize(test::Knapsack{}, 30, options);
    CHECK_ERROR("the fitness has changed", bf::maximize(test::Knapsack{.capacity = 160}, 30, options));
    CHECK_ERROR("the fitness has changed", bf::maximize(test::Knapsack{.capacity = 140}, 30, options));
    CHECK(bf::maximize(test::Knapsack{}, 30, options) == first);
  }
}

TEST_CASE("a finished run goes on with a larger budget, on any vector path") {
  const bf::VectorPath widest = bf::vector_path();
  for (const test::Runner& run : {test::runner(bf::GeometricPso{}), test::runner(bf::MultiPso<>{})}) {
    const test::ScratchFolder folder;
    bf::RunOptions options{.stop = {.evaluations = 203}, .checkpoint = bf::checkpoint_file(folder / "run")};
    const bf::Result first = run({}, {.bits = 200}, options);
    bf::set_vector_path(bf::VectorPath::baseline);
    options.stop = {.evaluations = 3000};
    const bf::Result longer = run({}, {.bits = 200}, options);
    bf::set_vector_path(widest);
    CHECK((longer.evaluations == 3000 && longer.score > first.score));
    CHECK(std::equal(first.history.begin(), first.history.end(), longer.history.begin()));
  }
}

TEST_CASE("greedy search that ran out of budget in mid-step goes on to the same end") {
  const test::ScratchFolder folder;
  const bf::Checkpoint checkpoint = bf::checkpoint_file(folder / "run");
  bf::maximize(test::rugged, 40, bf::Greedy{}, {.stop = {.evaluations = 45}, .checkpoint = checkpoint});
  const bf::Result resumed = bf::maximize(test::rugged, 40, bf::Greedy{}, {.checkpoint = checkpoint});
  const bf::Result unbroken = bf::maximize(test::rugged, 40, bf::Greedy{});
  CHECK((resumed.best == unbroken.best && resumed.evaluations == unbroken.evaluations));
}

TEST_CASE("the calls that ended before the fitness threw are not paid for again", "[threads]") {
  bf::RunOptions options{.stop = {.evaluations = 300}, .threads = GENERATE(1U, 3U), .cache_size = GENERATE(0U, 999U)};
  const bf::Result unbroken = bf::maximize(test::AnyFitness{.cuts = true}, 100, options);
  const test::ScratchFolder folder;
  options.checkpoint = bf::checkpoint_file(folder / "run", {.every_seconds = GENERATE(0.0, 1e9), .verify = false});
  std::atomic<std::size_t> calls = 0;
  std::atomic<std::size_t> finished = 0;
  const auto failing = [&](const bf::Mask& mask) {
    if (++calls % 37 == 3) throw std::runtime_error("the licence server is down");
    ++finished;
    return test::rugged(mask);
  };
  bf::Result resumed;
  for (int life = 0; life < 20 && resumed.evaluations == 0; ++life) {
    test::error_of([&] { resumed = bf::maximize(test::AnyFitness{failing, true}, 100, options); });
  }
  CHECK(resumed == unbroken);
  CHECK(finished == unbroken.evaluations);
}

TEST_CASE("the calls kept from a first batch are not given to a changed fitness") {
  const test::ScratchFolder folder;
  const bf::RunOptions options{.checkpoint = bf::checkpoint_file(folder / "run")};
  int calls = 0;
  const test::AnyFitness failing{
      [&](const bf::Mask&) { return ++calls < 3 ? 0.25 : throw std::runtime_error("down"); }};
  CHECK_ERROR("down", bf::maximize(failing, 40, options));
  CHECK_ERROR("the fitness has changed", bf::maximize(test::AnyFitness{}, 40, options));
}

TEST_CASE("an unwritable checkpoint is reported before the first evaluation") {
  const test::ScratchFolder folder;
  const test::AnyFitness never{[](const bf::Mask&) -> double { throw std::logic_error("evaluated"); }};
  CHECK_ERROR("cannot write", bf::maximize(never, 9, {}, {.checkpoint = bf::checkpoint_file(folder / "missing/run")}));
}

#if __has_include(<sys/wait.h>)
TEST_CASE("a process that is killed again and again ends with the unbroken run's result") {
  const test::ScratchFolder folder;
  const test::Runner run = test::runner(bf::MultiPso<>{});
  bf::RunOptions options{.seed = 4, .stop = {.evaluations = 2000}};
  const bf::Result unbroken = run({}, {.bits = 100}, options);
  options.checkpoint = bf::checkpoint_file(folder / "run", {.every_seconds = 0});

  int calls = 0;
  const test::AnyFitness doomed{[&](const bf::Mask& mask) {
    if (++calls == 450) std::raise(SIGKILL);
    return test::rugged(mask);
  }};
  for (int life = 0; life < 4; ++life) {  // two deaths in each phase
    const pid_t child = fork();
    if (child == 0) _exit(test::error_of([&] { run(doomed, {.bits = 100}, options); }).empty() ? 0 : 1);
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    REQUIRE(WIFSIGNALED(status));
  }
  calls = 450;  // it dies no more
  CHECK(run(doomed, {.bits = 100}, options) == unbroken);
  CHECK(calls - 450 < 800);
}
#endif
