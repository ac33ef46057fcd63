// A run as it was asked for, and the checks of its options.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/options.hpp"
#include "bitflock/core/score_cache.hpp"
#include "bitflock/core/space.hpp"

namespace bitflock::detail {

inline constexpr std::size_t max_in_flight = std::size_t{1} << 16;

struct RunSettings {
  Space space;
  RunOptions options;
  Direction direction;
  std::string_view goal;
  std::string engine{};  // its settings(), if there is a checkpoint

  // What the engine starts from: the best known mask, the starting masks, and the other known ones.
  [[nodiscard]] std::vector<Mask> first_masks() const {
    std::vector<Mask> masks = options.starting_masks;
    double highest = worst_score;
    for (const auto& [mask, score] : options.known_scores) {
      masks.push_back(mask);
      if (!(sign_of(direction) * score > highest)) continue;
      highest = sign_of(direction) * score;
      std::swap(masks.front(), masks.back());
    }
    return masks;
  }
};

// Throws std::invalid_argument, naming the field, if the options are malformed or do not suit the domain.
inline void check_options(const RunOptions& options, const Domain& domain) {
  const Stop& stop = options.stop;
  require_option(stop.iterations != 0U, "stop.iterations must be at least 1");
  require_option(stop.evaluations != 0U, "stop.evaluations must be at least 1");
  require_option(stop.patience != 0U, "stop.patience must be at least 1");
  require_option(!std::isnan(stop.target.value_or(0)), "stop.target must be a number");
  require_option(stop.seconds.value_or(1) > 0, "stop.seconds must be positive");
  require_option(options.cache_size <= max_cache_size, "cache_size must be at most 2^30");
  require_option(options.in_flight <= max_in_flight, "in_flight must be at most 65536");
  require_option(!options.noisy || !options.best_by_size, "best_by_size trusts single scores, so it cannot be noisy");
  require_option(options.known_scores.empty() || (!options.noisy && options.cache_size > 0),
                 "known_scores need the cache, which noisy turns off: give their masks as starting_masks");

  const auto require_within = [&](const Mask& mask, std::string_view field, std::size_t index) {
    if (domain.contains(mask)) return;
    throw std::invalid_argument(
        concatenate(field, "[", index, "] breaks the space's bits, min_size, max_size, required, forbidden or one_of"));
  };
  for (std::size_t i = 0; i < options.starting_masks.size(); ++i)
    require_within(options.starting_masks[i], "starting_masks", i);
  for (std::size_t i = 0; i < options.known_scores.size(); ++i)
    require_within(options.known_scores[i].mask, "known_scores", i);
}

}  // namespace bitflock::detail
