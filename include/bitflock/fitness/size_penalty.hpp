// Makes any fitness pay for each set bit.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>

#include "bitflock/core/fitness.hpp"
#include "bitflock/core/mask.hpp"

namespace bitflock {

// Worsens a score by `per_bit` for each set bit, and keeps the fitness's workspace and early cut-off.
template <Fitness F>
class SizePenalty {
 public:
  static constexpr std::size_t min_size = min_size_of<F>;

  // It costs in the fitness's direction, or in the one given, or else in that of the search.
  SizePenalty(F fitness, double per_bit, std::optional<Direction> direction = {})
      : fitness_(std::move(fitness)), per_bit_(per_bit), direction_(direction ? direction : direction_of(fitness_)) {
    detail::require_option(per_bit >= 0 && std::isfinite(per_bit), "per_bit must be finite and at least 0");
    detail::require_option(direction_of(fitness_).value_or(own_direction()) == own_direction(),
                           "the direction given to SizePenalty is the opposite of its fitness's");
  }

  // Outside a search, and with no direction stated, higher is taken to be better.
  double operator()(const Mask& mask) const {
    return static_cast<double>(fitness_(mask)) + change(mask, own_direction());
  }
  double operator()(const Mask& mask, WorkspaceOf<F>& space) const {
    return (*this)(mask, space, Threshold::none(own_direction())).value;
  }

  Score operator()(const Mask& mask, WorkspaceOf<F>& space, Threshold threshold) const {
    // The inner threshold gives way a little, so that rounding never cuts off a score that would tie.
    const double shift = change(mask, direction_.value_or(threshold.direction));
    const double rounding = 1e-15 * (std::abs(threshold.value) + std::abs(shift));
    threshold.value -= shift + sign_of(threshold.direction) * rounding;
    const Score score = evaluate(fitness_, mask, space, threshold);
    return {score.value + shift, score.exact};
  }

  WorkspaceOf<F> workspace() const { return make_workspace(fitness_); }

  // A Direction if the fitness always states one, and otherwise an optional.
  auto direction() const {
    if constexpr (requires { Direction{fitness_.direction()}; }) {
      return own_direction();
    } else {
      return direction_;
    }
  }

 private:
  Direction own_direction() const { return direction_.value_or(Direction::maximize); }

  double change(const Mask& mask, Direction direction) const {
    return -sign_of(direction) * per_bit_ * static_cast<double>(mask.count());
  }

  mutable F fitness_;  // a mutable lambda is a Fitness too
  double per_bit_;
  std::optional<Direction> direction_;
};

}  // namespace bitflock
