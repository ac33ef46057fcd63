// What every engine must do. The checks take the engine as a function, so that they are compiled once.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <limits>
#include <thread>
#include <vector>

#include "bitflock/core/checkpoint.hpp"
#include "bitflock/swarm/optimize.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace test {

// Each bit has a weight, and neighbouring set bits interact.
inline double rugged(const bitflock::Mask& mask) {
  double score = 0;
  std::size_t last = 0;
  for (const std::size_t bit : mask.ones()) {
    score += std::floor(8 * bitflock::Stream{bit}.uniform()) - 3 +
             (bit == last + 1 ? std::sin(static_cast<double>(bit)) * 4 : 0);
    last = bit;
  }
  return score;
}

// A fitness chosen at run time, which stops early if `cuts` is set.
struct AnyFitness {
  std::function<double(const bitflock::Mask&)> score = rugged;
  bool cuts = false;

  double operator()(const bitflock::Mask& mask) const { return score(mask); }
  bitflock::Score operator()(const bitflock::Mask& mask, bitflock::Threshold threshold) const {
    const double value = score(mask);
    return cuts && threshold.excludes(value) ? bitflock::Score{0, false} : bitflock::Score{value};
  }
};

using Runner = std::function<bitflock::Result(const AnyFitness&, const bitflock::Space&, const bitflock::RunOptions&)>;

template <bitflock::Engine E>
Runner runner(const E& engine) {
  return [engine](const AnyFitness& fitness, const bitflock::Space& space, const bitflock::RunOptions& options) {
    return bitflock::maximize(fitness, space, engine, options);
  };
}

inline bitflock::Space random_space(bitflock::Stream random) {
  bitflock::Space space{.bits = 1 + random.below(random.chance(0.5) ? 8 : 150)};
  const double fixed = random.chance(0.5) ? 0 : random.uniform();
  for (std::size_t bit = 0; bit < space.bits; ++bit) {
    if (random.chance(fixed)) (random.chance(0.3) ? space.required : space.forbidden).push_back(bit);
  }
  if (random.chance(0.5)) space.min_size = random.below(space.bits - space.forbidden.size() + 1);
  if (random.chance(0.7)) {
    space.max_size = std::max({space.min_size, space.required.size(), std::size_t{1}}) + random.below(3);
  }
  if (random.chance(0.3)) {
    for (std::size_t bit = 0; bit < space.bits; ++bit) space.prior.push_back(bit % 3 == 1 ? 0 : 1 + random.uniform());
  }
  return space;
}

// Up to four groups on further bits, which may be forbidden or required.
inline bitflock::Space random_space_with_groups(bitflock::Stream random) {
  bitflock::Space space = random_space(random.fork(0));
  if (random.chance(0.2)) space = {};
  for (std::size_t groups = 1 + random.below(4); groups > 0; --groups) {
    std::vector<std::size_t>& group = space.one_of.emplace_back(1 + random.below(6));
    for (std::size_t& bit : group) bit = space.bits++;
    if (group.size() > 1 && random.chance(0.3)) space.forbidden.push_back(group.front());
    if (random.chance(0.15)) space.required.push_back(group.back());
  }
  if (!space.prior.empty()) space.prior.resize(space.bits, 1);
  return space;
}

// Logs every call: each is in the space and counted, and the result is the best and smallest of them.
inline void check_logged_run(const Runner& run, const bitflock::Space& space, const bitflock::RunOptions& options) {
  const bitflock::Domain domain{space};
  std::vector<bitflock::Mask> log;
  const auto result = run({[&](const bitflock::Mask& mask) { return rugged(log.emplace_back(mask)); }}, space, options);
  REQUIRE(std::all_of(log.begin(), log.end(), [&](const auto& mask) { return domain.contains(mask); }));
  REQUIRE((result.evaluations == log.size() && log.size() <= *options.stop.evaluations));
  REQUIRE(result.score == rugged(result.best));
  REQUIRE(std::none_of(log.begin(), log.end(), [&](const auto& mask) {
    return rugged(mask) > result.score || (rugged(mask) == result.score && mask.count() < result.best.count());
  }));
  REQUIRE((std::is_sorted(result.history.begin(), result.history.end()) && result.history.back() == result.score));
  for (const auto& mask : options.starting_masks) REQUIRE(std::count(log.begin(), log.end(), mask) > 0);
}

inline void check_limits(const Runner& run) {
  check_logged_run(run, {.bits = 7129, .max_size = 10}, {.stop = {.evaluations = 501}});
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    bitflock::Stream random{seed};
    const bitflock::Space space = random_space(random.fork(0));
    bitflock::RunOptions options{.seed = seed, .stop = {.iterations = 60, .evaluations = 401}};
    if (seed % 3 == 0) options.starting_masks = {bitflock::Domain{space}.random_mask(random)};
    if (seed % 7 == 0) options.cache_size = seed;
    check_logged_run(run, space, options);
  }
}

inline void check_groups(const Runner& run) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    check_logged_run(run, random_space_with_groups(bitflock::Stream{seed}),
                     {.seed = seed, .stop = {.iterations = 60, .evaluations = 401}});
  }
}

inline void check_small_cases(const Runner& run) {
  const auto ones = [](const bitflock::Mask& mask) { return static_cast<double>(mask.count()); };
  const bitflock::RunOptions options{.stop = {.evaluations = 1000}};
  const auto partial =
      run({[&](const auto& mask) { return mask[0] ? std::nan("") : ones(mask); }}, {.bits = 4}, options);
  CHECK((partial.best == bitflock::Mask(4, {1, 2, 3}) && partial.score == 3 && partial.invalid > 0));
  CHECK(partial.evaluations <= 16);
  CHECK((partial.stop_reason == bitflock::StopReason::exhausted ||
         partial.stop_reason == bitflock::StopReason::finished));
  CHECK_ERROR("no mask has a valid score", run({[](const auto&) { return std::nan(""); }}, {.bits = 4}, options));
  CHECK(run({[&](const auto& mask) { return -1 - ones(mask); }}, {.bits = 6, .min_size = 1}, options).score == -2);
  constexpr double infinity = std::numeric_limits<double>::infinity();
  CHECK(run({[](const auto& mask) { return mask[1] ? +infinity : -infinity; }}, {.bits = 4}, options).score ==
        infinity);
}

inline void check_repeatable(const Runner& run) {
  const bitflock::Space space{.bits = 60};
  bitflock::RunOptions options{.seed = 5, .stop = {.iterations = 40}, .best_by_size = true};
  const auto first = run({}, space, options);
  run({[](const auto& mask) { return -rugged(mask); }}, {.bits = 20}, options);
  CHECK(run({}, space, options) == first);

  auto cut = run({.cuts = true}, space, options);
  cut.evaluations = first.evaluations;  // a mask that was cut off may have to be scored again
  CHECK(cut == first);
}

inline void check_resume(const Runner& run) {
  for (const bitflock::Space& space : {bitflock::Space{.bits = 24}, bitflock::Space{.bits = 3000, .max_size = 4}}) {
    bitflock::RunOptions options{.seed = 3, .stop = {.iterations = 120}};
    const auto unbroken = run({}, space, options);
    const ScratchFolder folder;
    options.checkpoint = bitflock::checkpoint_file(folder / "run");
    options.observer = [](const bitflock::Progress& now) { return now.iterations % 20 != 0 && now.iterations != 1; };
    auto resumed = run({}, space, options);
    while (resumed.stop_reason == bitflock::StopReason::observer) resumed = run({}, space, options);
    CHECK(resumed == unbroken);
    CHECK(run({}, space, options) == unbroken);
  }
}

inline void check_contract(const Runner& run) {
  check_limits(run);
  check_small_cases(run);
  check_repeatable(run);
  check_resume(run);
}

inline void check_threads(const Runner& run) {
  const AnyFitness uneven{[](const bitflock::Mask& mask) {
    if (std::hash<bitflock::Mask>{}(mask) % 16 == 0) std::this_thread::sleep_for(std::chrono::microseconds{100});
    return rugged(mask);
  }};
  const auto on = [&](std::size_t threads) {
    return run(uneven, {.bits = 80}, {.seed = 9, .stop = {.evaluations = 300}, .threads = threads});
  };
  const auto alone = on(1);
  CHECK(on(2) == alone);
  CHECK(on(8) == alone);
}

}  // namespace test
