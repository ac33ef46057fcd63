// The default engine searches for one best mask, by exact scores that come a whole batch at a time. For other runs, one
// of the searches in core/stand_ins/ takes its place.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "bitflock/core/any_state.hpp"
#include "bitflock/core/opt_in_code.hpp"
#include "bitflock/swarm/geometric_pso.hpp"

namespace bitflock::detail {

template <>
struct Starter<GeometricPso> {
  template <class Answer>
  static consteval bool check() {
    return true;
  }

  template <class Answer>
  static std::unique_ptr<AnyState<Answer>> start(const GeometricPso& engine, const Outset& outset) {
    using namespace stand_ins;
    require_option(engine.particles <= max_population, "particles must be at most 1000000");
    const std::size_t batch_size = engine.particles != 0 ? engine.particles : usual_batch_size;
    const RunOptions& options = outset.options;
    if constexpr (std::same_as<Answer, Constrained>) {
      return start_stand_in<Answer, Annealer<Answer>>(batch_size, outset);
    } else if constexpr (!std::same_as<Answer, Score>) {
      return start_stand_in<Answer, Explorer<ParetoElite<std::tuple_size_v<Answer>>>>(batch_size, outset);
    } else {
      if (options.noisy) return options.noisy->start(batch_size, outset);
      auto usual = options.in_flight > 0
                       ? options.in_flight->start(batch_size, outset)
                       : hold<Score>([&] { return engine.start(outset.domain, Stream{options.seed}, outset.masks); });
      return options.best_by_size ? options.best_by_size->start(std::move(usual), batch_size, outset)
                                  : std::move(usual);
    }
  }

 private:
  static constexpr std::size_t usual_batch_size = 8;
};

}  // namespace bitflock::detail
