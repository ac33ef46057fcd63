#include <atomic>
#include <cmath>
#include <functional>
#include <mutex>
#include <set>
#include <thread>

#include "bitflock/swarm.hpp"
#include "support/engine_contract.hpp"

namespace bf = bitflock;

namespace {

// Gives any function a walker, by scoring each flip in full.
struct Walkable {
  std::function<double(const bf::Mask&)> score = test::rugged;
  std::function<void(const bf::Mask&)> on_step = [](const bf::Mask&) {};
  double error = 1;  // a factor on the gains
  mutable std::atomic<std::size_t> calls = 0;
  mutable std::atomic<std::size_t> gains = 0;

  struct Walker {
    const Walkable* fitness;
    bf::Mask mask;

    [[nodiscard]] double gain(std::size_t bit) const {
      ++fitness->gains;
      bf::Mask next = mask;
      next.flip(bit);
      return fitness->error * (fitness->score(next) - fitness->score(mask));
    }
    void flip(std::size_t bit) {
      mask.flip(bit);
      fitness->on_step(mask);
    }
  };

  double operator()(const bf::Mask& mask) const {
    ++calls;
    return score(mask);
  }
  [[nodiscard]] Walker walker(const bf::Mask& start) const { return {this, start}; }
};

}  // namespace

TEST_CASE("walkers do nearly all the work, and each gain counts as an evaluation") {
  const std::size_t budget = GENERATE(1, 5, 7, 100, 5000, 50001);
  const Walkable fitness;
  const bf::Result result = bf::maximize(fitness, 40, {.stop = {.evaluations = budget}});
  CHECK((result.evaluations == budget && fitness.calls + fitness.gains == budget));
  CHECK(fitness.calls < 60);
  CHECK(result.score == test::rugged(result.best));
}

TEST_CASE("walkers match brute force in both directions, under each kind of limit") {
  for (const bf::Space& space : {bf::Space{.bits = 12}, bf::Space{.bits = 12, .min_size = 5, .max_size = 5},
                                 bf::Space{.bits = 12, .min_size = 9}, bf::Space{.bits = 12, .max_size = 2},
                                 bf::Space{.bits = 12, .max_size = 3, .one_of = {{0, 1, 2}, {5, 6}}}}) {
    const bf::Domain domain{space};
    std::set<double> scores;
    bf::Mask mask(12);
    for (std::uint64_t word = 0; word < 1 << 12; ++word) {
      mask.assign_words({&word, 1});
      if (domain.contains(mask)) scores.insert(test::rugged(mask));
    }
    CHECK(bf::maximize(Walkable{}, space, {.stop = {.evaluations = 20000}}).score == *scores.rbegin());
    CHECK(bf::minimize(Walkable{}, space, {.stop = {.evaluations = 20000}}).score == *scores.begin());
  }
}

TEST_CASE("a walker leaves the space only by the first half of a swap that cannot be made within it") {
  for (std::uint64_t seed = 0; seed < 80; ++seed) {
    CAPTURE(seed);
    const bf::Stream random{seed};
    const bf::Space space = seed % 2 == 0 ? test::random_space(random) : test::random_space_with_groups(random);
    const bf::Domain domain{space};
    const bool must_leave = domain.min_size() == domain.max_size() || !domain.groups().empty();
    bool outside = false;
    bool sound = true;
    const Walkable fitness{.on_step = [&](const bf::Mask& mask) {
      const bool was_outside = std::exchange(outside, !domain.contains(mask));
      sound = sound && mask.count() <= domain.max_size() && (!outside || (must_leave && !was_outside));
    }};
    const bf::Result result = bf::maximize(fitness, space, {.seed = seed, .stop = {.evaluations = 2000}});
    REQUIRE((sound && domain.contains(result.best) && result.evaluations <= 2000));
  }
}

TEST_CASE("a walker that disagrees with its fitness is an error") {
  CHECK_ERROR("the walker disagrees with the fitness", bf::maximize(Walkable{.error = GENERATE(-1.0, 1.01)}, 40));
}

TEST_CASE("walkers cross plateaus and keep off invalid masks") {
  const Walkable blocks{[](const bf::Mask& mask) {
    double score = 0;
    for (std::size_t bit = 0; bit < 30; bit += 3) score += mask[bit] && !mask[bit + 1] && mask[bit + 2] ? 1 : 0;
    return mask[30] || mask[31] ? std::nan("") : score;
  }};
  CHECK(bf::maximize(blocks, 32, {.stop = {.evaluations = 20000}}).score == 10);
  CHECK_ERROR("no mask has a valid score", bf::maximize(Walkable{[](const bf::Mask&) { return std::nan(""); }}, 9));
}

TEST_CASE("walkers obey each stop rule") {
  const auto reason = [](const bf::Stop& stop) { return bf::maximize(Walkable{}, 12, {.stop = stop}).stop_reason; };
  CHECK(reason({.iterations = 5}) == bf::StopReason::iterations);
  CHECK(reason({.patience = 2}) == bf::StopReason::stalled);
  CHECK(reason({.target = 1}) == bf::StopReason::target);
  CHECK(reason({.seconds = 0.01}) == bf::StopReason::time);
}

TEST_CASE("a run with walkers resumes from a checkpoint as if unbroken") {
  bf::RunOptions options{.seed = 2, .stop = {.evaluations = 150000}};
  const bf::Result unbroken = bf::maximize(Walkable{}, 20, options);
  const test::ScratchFolder folder;
  options.checkpoint = bf::checkpoint_file(folder / "run");
  options.observer = [](const bf::Progress&) { return false; };
  bf::Result resumed = bf::maximize(Walkable{}, 20, options);
  while (resumed.stop_reason == bf::StopReason::observer) resumed = bf::maximize(Walkable{}, 20, options);
  CHECK(resumed == unbroken);
}

TEST_CASE("walkers share the threads, and give one result on any number of them", "[threads]") {
  bf::RunOptions options{.seed = 3, .stop = {.evaluations = 60000}};
  const bf::Result alone = bf::maximize(Walkable{}, 30, options);
  std::mutex mutex;
  std::set<std::thread::id> threads;
  const Walkable watched{.on_step = [&](const bf::Mask&) {
    std::this_thread::yield();
    const std::lock_guard lock{mutex};
    threads.insert(std::this_thread::get_id());
  }};
  options.threads = GENERATE(2, 8);
  CHECK(bf::maximize(watched, 30, options) == alone);
  CHECK(threads.size() > 1);
}
