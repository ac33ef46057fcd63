#include <atomic>
#include <condition_variable>
#include <mutex>

#include "bitflock/search.hpp"
#include "bitflock/swarm.hpp"
#include "support/engine_contract.hpp"

namespace bf = bitflock;

namespace {

test::Runner with_in_flight(std::size_t calls) {
  return [calls](const test::AnyFitness& fitness, const bf::Space& space, bf::RunOptions options) {
    options.in_flight = calls;
    return bf::maximize(fitness, space, options);
  };
}

}  // namespace

TEST_CASE("a search with calls in flight keeps the engine contract") {
  const test::Runner run = with_in_flight(GENERATE(1U, 5U, 100U));
  test::check_contract(run);
  test::check_groups(run);
}

TEST_CASE("calls in flight give one result on any number of threads", "[threads]") {
  test::check_threads(with_in_flight(GENERATE(3U, 64U)));
}

TEST_CASE("the order in which calls end changes nothing, and no more are under way than allowed") {
  const bf::RunOptions options{.stop = {.evaluations = 2000, .target = GENERATE(60, 1000)},
                               .cache_size = GENERATE(0U, 50U, 9999U),
                               .in_flight = 50};
  bf::Search search{{.bits = 60}, bf::GeometricPso{}, options};
  bf::Stream random{7};
  std::vector<bf::Call> running;
  std::size_t most_running = 0;
  while (!search.done()) {
    while (std::optional<bf::Call> call = search.next_call()) running.push_back(*call);
    most_running = std::max(most_running, running.size());
    std::swap(running[random.below(running.size())], running.back());
    search.tell(running.back().id, test::rugged(running.back().mask));
    running.pop_back();
  }
  CHECK((running.empty() && most_running > 40 && most_running <= 50));
  CHECK(search.result() == bf::maximize(test::AnyFitness{}, 60, options));
  CHECK_ERROR("not waiting for a call with the id 0", search.tell(0, 1.0));
}

TEST_CASE("a slow call does not hold up the later batches", "[threads]") {
  std::mutex mutex;
  std::condition_variable progress;
  std::size_t calls = 0;
  bool overtaken = false;
  const test::AnyFitness first_waits{[&](const bf::Mask& mask) {
    std::unique_lock lock{mutex};
    if (++calls == 1) overtaken = progress.wait_for(lock, std::chrono::seconds{60}, [&] { return calls >= 50; });
    progress.notify_all();
    return test::rugged(mask);
  }};
  const std::thread::id caller = std::this_thread::get_id();
  const auto on_caller = [&](const bf::Progress&) { return std::this_thread::get_id() == caller; };
  const bf::RunOptions options{.stop = {.evaluations = 200}, .threads = 2, .observer = on_caller, .in_flight = 64};
  CHECK(bf::maximize(first_waits, 100, options).evaluations == 200);
  CHECK(overtaken);
}

TEST_CASE("calls that ended before an interruption are kept, even out of order", "[threads]") {
  bf::RunOptions options{.stop = {.evaluations = 400}, .threads = 4, .in_flight = 32};
  const bf::Result unbroken = bf::maximize(test::AnyFitness{}, 100, options);
  const test::ScratchFolder folder;
  options.checkpoint = bf::checkpoint_file(folder / "run", {.every_seconds = GENERATE(0.0, 1e9), .verify = false});
  options.observer = [](const bf::Progress& now) { return now.iterations != 40; };
  std::atomic<std::size_t> calls = 0;
  std::atomic<std::size_t> finished = 0;
  const test::AnyFitness failing{[&](const bf::Mask& mask) {
    if (++calls % 97 == 9) throw std::runtime_error("the licence server is down");
    ++finished;
    return test::rugged(mask);
  }};
  bf::Result resumed;
  for (int life = 0; life < 20 && resumed.evaluations < 400; ++life) {
    test::error_of([&] { resumed = bf::maximize(failing, 100, options); });
  }
  CHECK((resumed == unbroken && finished == 400));
}

TEST_CASE("a search that is told call by call may end at any time") {
  const test::ScratchFolder folder;
  bf::RunOptions options{.stop = {.evaluations = 60}, .in_flight = GENERATE(0U, 16U)};
  const bf::Result unbroken = bf::maximize(test::AnyFitness{}, 50, options);
  options.checkpoint = bf::checkpoint_file(folder / "run", {.every_seconds = 0});
  for (int life = 0; life < 60; ++life) {
    bf::Search search{{.bits = 50}, bf::GeometricPso{}, options};
    std::optional<bf::Call> last;
    while (std::optional<bf::Call> call = search.next_call()) last = call;
    REQUIRE(last);
    search.tell(last->id, test::rugged(last->mask));
  }
  CHECK(bf::Search{{.bits = 50}, bf::GeometricPso{}, options}.result() == unbroken);
}

TEST_CASE("in_flight is refused by an engine whose batches cannot overlap") {
  CHECK_ERROR("in_flight", bf::maximize(test::AnyFitness{}, 9, bf::Evolutionary{}, {.in_flight = 8}));
  CHECK_ERROR("in_flight", bf::maximize(test::AnyFitness{}, 9, {.in_flight = 1'000'000}));
}

TEST_CASE("known scores are searched from, and never paid for") {
  bf::RunOptions options{.stop = {.evaluations = 100}, .in_flight = GENERATE(0U, 16U)};
  bf::Stream random{1};
  const bf::Domain domain{{.bits = 100}};
  for (int i = 0; i < 300; ++i) {
    const bf::Mask mask = i == 200 ? bf::minimize(test::rugged, 100).best : domain.random_mask(random);
    options.known_scores.push_back({mask, test::rugged(mask)});
  }
  std::size_t near_best = 0;
  const test::AnyFitness watchful{[&](const bf::Mask& mask) {
    if (std::ranges::count(options.known_scores, mask, &bf::ScoredMask::mask) > 0) throw std::logic_error("paid again");
    near_best += test::rugged(mask) < 0.7 * options.known_scores[200].score ? 1 : 0;
    return test::rugged(mask);
  }};
  const bf::Result result = bf::minimize(watchful, 100, options);
  CHECK((result.evaluations == 100 && result.score <= options.known_scores[200].score && near_best > 30));

  CHECK_ERROR("known_scores[0]", bf::minimize(watchful, 99, options));
  options.noisy = true;
  CHECK_ERROR("known_scores need the cache", bf::minimize(watchful, 100, options));
}
