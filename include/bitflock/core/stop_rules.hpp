// When a run, or one phase of it, is over.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

#include "bitflock/core/error.hpp"
#include "bitflock/core/options.hpp"
#include "bitflock/core/space.hpp"

namespace bitflock::detail {

inline void check_stop(const Stop& stop) {
  require_option(stop.iterations != 0U, "stop.iterations must be at least 1");
  require_option(stop.evaluations != 0U, "stop.evaluations must be at least 1");
  require_option(stop.patience != 0U, "stop.patience must be at least 1");
  require_option(!std::isnan(stop.target.value_or(0)), "stop.target must be a number");
  require_option(stop.seconds.value_or(1) > 0, "stop.seconds must be positive");
}

// 100 evaluations a free bit on small spaces, falling towards 2 on very large ones.
inline Stop default_stop(const Domain& domain) {
  const std::size_t bits = domain.allowed().count() - domain.required().count();
  return {.evaluations = std::clamp<std::size_t>(100 * bits, 2000, 200'000 + 2 * bits)};
}

// What is left of a limit to a phase that ends at the given share of it. An early phase leaves something for the last.
inline std::size_t left_of(std::optional<std::size_t> limit, double phase_end, std::size_t used) {
  if (!limit) return unlimited;
  const std::size_t share = phase_end < 1 ? static_cast<std::size_t>(phase_end * static_cast<double>(*limit)) : *limit;
  return share - std::min(share, used);
}

// How far a run is towards the nearest of its limits on iterations, evaluations and time.
inline std::optional<double> fraction_done(const Stop& stop, const Progress& progress) {
  std::optional<double> fraction;
  const auto weigh = [&](auto used, const auto& limit) {
    if (limit)
      fraction = std::clamp(static_cast<double>(used) / static_cast<double>(*limit), fraction.value_or(0), 1.0);
  };
  weigh(progress.iterations, stop.iterations);
  weigh(progress.evaluations, stop.evaluations);
  weigh(progress.seconds, stop.seconds);
  return fraction;
}

}  // namespace bitflock::detail
