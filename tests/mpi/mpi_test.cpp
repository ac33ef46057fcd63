// Every rank runs these cases in step.
#include "bitflock/mpi.hpp"

#include <set>

#include "bitflock/search.hpp"
#include "bitflock/select/select_features.hpp"
#include "bitflock/swarm.hpp"
#include "support/engine_contract.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

namespace {

const bf::Mpi& world() {
  static const bf::Mpi mpi;
  return mpi;
}

}  // namespace

TEST_CASE("an Mpi can follow one that was destroyed") {
  for (int round = 0; round < 2; ++round) {
    const bf::Mpi mpi;
    CHECK(mpi.map(3, [](std::size_t index, std::size_t) { return index; }).back() == 2);
  }
}

TEST_CASE("tasks go to the ranks that are free") {
  const bf::Mpi& mpi = world();
  const auto owners = mpi.map(60, [&](std::size_t index, std::size_t) {
    std::this_thread::sleep_for(std::chrono::milliseconds{index == 0 ? 1000 : 5});
    return mpi.rank();
  });
  CHECK(std::set(owners.begin(), owners.end()).size() > 1);
  CHECK(std::count(owners.begin(), owners.end(), owners[0]) < 20);
  CHECK(mpi.map(0, [](std::size_t, std::size_t) { return 1; }).empty());
}

TEST_CASE("a search on ranks and threads gives one process's result") {
  const bf::Mpi mpi{GENERATE(1U, 2U)};
  const test::AnyFitness fitness{.cuts = true};
  const bf::RunOptions options{.seed = 2, .stop = {.evaluations = 1000}};
  CHECK(bf::maximize(fitness, 100, bf::MultiPso<>{}, options, mpi) ==
        bf::maximize(fitness, 100, bf::MultiPso<>{}, options));
}

TEST_CASE("rank 0 observes and keeps the checkpoint for all") {
  const bf::Mpi& mpi = world();
  const test::ScratchFolder folder;  // another one on each rank
  const auto run = [&](const bf::RunOptions& options) {
    return bf::maximize(test::AnyFitness{}, 100, bf::MultiPso<>{}, options, mpi);
  };
  bf::RunOptions options{.stop = {.iterations = 20, .seconds = 1000}};
  const bf::Result unbroken = run(options);
  options.checkpoint = bf::checkpoint_file(folder / "run");
  if (mpi.rank() == 0) options.observer = [](const bf::Progress& now) { return now.iterations != 7; };
  CHECK(run(options).iterations == 7);
  CHECK(std::filesystem::exists(folder / "run") == (mpi.rank() == 0));
  CHECK(run(options) == unbroken);
}

TEST_CASE("the calls that any rank finished are kept when the fitness throws") {
  const bf::Mpi& mpi = world();
  const test::ScratchFolder folder;
  const bf::RunOptions options{.stop = {.iterations = 1},
                               .checkpoint = bf::checkpoint_file(folder / "run", {.verify = false})};
  const bf::RandomSearch engine;
  const bf::Mask last = bf::Search{{.bits = 100}, engine}.ask().back();
  const auto failing = [&](const bf::Mask& mask) {
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
    return mask == last ? throw std::runtime_error("the last fails") : 0.0;
  };
  CHECK_ERROR("the last fails", bf::maximize(failing, 100, engine, options, mpi));
  const auto only_last = [&](const bf::Mask& mask) {
    return mask == last ? 1.0 : throw std::logic_error("paid twice");
  };
  CHECK(bf::maximize(only_last, 100, engine, options, mpi).best == last);
}

TEST_CASE("calls in flight on ranks and threads give one process's result") {
  const bf::Mpi mpi{GENERATE(1U, 3U)};
  std::atomic<std::size_t> calls = 0;
  const test::AnyFitness uneven{[&](const bf::Mask& mask) {
    std::this_thread::sleep_for(std::chrono::microseconds{++calls % 7 == 0 ? 2000 : 200});
    return test::rugged(mask);
  }};
  const bf::RunOptions options{.seed = 2, .stop = {.evaluations = 400}, .in_flight = 40};
  CHECK(bf::maximize(uneven, 100, {}, options, mpi) == bf::maximize(test::AnyFitness{}, 100, options));
  CHECK((calls > 0 && calls < 400));

  const test::AnyFitness failing{
      [&](const bf::Mask& mask) { return mpi.rank() == 1 ? throw bf::DataError("broken") : uneven(mask); }};
  CHECK_THROWS_AS(bf::maximize(failing, 100, {}, options, mpi), bf::DataError);
}

TEST_CASE("constraints and objectives travel between ranks") {
  const bf::Mpi& mpi = world();
  const bf::RunOptions options{.stop = {.evaluations = 200}, .in_flight = GENERATE(0U, 16U)};
  const auto two = [](const bf::Mask& mask) {
    return std::array{test::rugged(mask), -static_cast<double>(mask.count())};
  };
  CHECK(bf::pareto(two, 30, options, mpi) == bf::pareto(two, 30, options));
  const auto impossible = [](const bf::Mask&) { return bf::Constrained{0, 1}; };
  CHECK_THROWS_AS(bf::maximize(impossible, 30, {}, options, mpi), bf::NoFeasibleMask);
}

TEST_CASE("an exception on one rank reaches every rank") {
  const bf::Mpi& mpi = world();
  const test::AnyFitness failing{[&](const bf::Mask&) {
    if (mpi.rank() == 1) throw bf::DataError("broken on rank 1");
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
    return 0.0;
  }};
  CHECK_ERROR("broken on rank 1", bf::maximize(failing, 100, bf::MultiPso<>{}, {}, mpi));
  CHECK(mpi.map(5, [](std::size_t index, std::size_t) { return index; }) == std::vector<std::size_t>{0, 1, 2, 3, 4});
}

TEST_CASE("a rank that leaves does not hang the others") {
  const std::size_t leaver = GENERATE(0U, 1U);
  const bool leaves = world().rank() == leaver;
  CHECK_ERROR(leaves ? "my own trouble" : "has left the job", [&] {
    const bf::Mpi mpi;
    if (leaves) throw std::runtime_error("my own trouble");
    return mpi.map(5, [](std::size_t index, std::size_t) { return index; });
  }());
}

TEST_CASE("select_features on ranks gives one process's result") {
  const bf::Dataset data = test::simulate({.samples = 30, .features = 100});
  const bf::SelectOptions options{.max_features = 3};
  const bf::Selection shared = bf::select_features(data, options, world());
  const bf::Selection alone = bf::select_features(data, options, bf::Threads{1});
  CHECK(shared.model.to_bytes() == alone.model.to_bytes());
  CHECK(shared.fold_panels == alone.fold_panels);
  CHECK(shared.held_out.balanced_accuracy == alone.held_out.balanced_accuracy);
}
