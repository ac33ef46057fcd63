// What can be optimised: the Fitness concepts, and one call that uses a fitness in its richest form.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <type_traits>
#include <vector>

#include "bitflock/core/mask.hpp"

namespace bitflock {
namespace detail {

template <class F>
inline constexpr bool is_reference_wrapper = false;
template <class F>
inline constexpr bool is_reference_wrapper<std::reference_wrapper<F>> = true;

}  // namespace detail

enum class Direction { maximize, minimize };

// The factor that makes a better score the higher one.
constexpr double sign_of(Direction direction) { return direction == Direction::maximize ? 1 : -1; }

// A fitness value. NaN marks an invalid mask. When `exact` is false the fitness stopped early: the true score is
// `value` or worse, and strictly worse than the threshold that it was given.
struct Score {
  double value = 0;
  bool exact = true;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(value, exact);
  }
};

// Lets a fitness stop once its score is sure to be strictly worse than `value`. The default never lets it.
struct Threshold {
  double value = -std::numeric_limits<double>::infinity();
  Direction direction = Direction::maximize;

  // Excludes no score.
  static constexpr Threshold none(Direction direction) {
    return {-sign_of(direction) * std::numeric_limits<double>::infinity(), direction};
  }

  [[nodiscard]] constexpr bool excludes(double score) const {
    return direction == Direction::maximize ? score < value : score > value;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(value, direction);
  }
};

// f(mask) gives a number. A fitness may also offer any of
//   f.workspace() and f(mask, workspace&)       scratch memory, one for each thread
//   f(mask, Threshold) -> Score                 early cut-off
//   f(mask, workspace&, Threshold) -> Score     both
//   static constexpr std::size_t min_size       the fewest set bits that it can score
//   f.direction() -> Direction                  whether higher or lower is better; or an optional of it
template <class F>
concept Fitness = requires(F& fitness, const Mask& mask) {
  { fitness(mask) } -> std::convertible_to<double>;
};

// f(masks) gives one answer for each mask. Its parameter is a std::span<const Mask> or a const std::vector<Mask>&.
template <class F, class Answer>
concept BatchFitnessGiving = !std::invocable<F&, const Mask&> && requires(F& fitness, const std::vector<Mask>& masks) {
  { fitness(masks)[0] } -> std::convertible_to<Answer>;
  fitness(masks).size();
};

template <class F>
concept BatchFitness = BatchFitnessGiving<F, double>;

// f(mask) gives an Answer, such as a Constrained or an array of objectives, or f(masks) gives one for each. The first
// may also offer a workspace, min_size and direction(), as a Fitness may.
template <class F, class Answer>
concept FitnessGiving = BatchFitnessGiving<F, Answer> || requires(F& fitness, const Mask& mask) {
  { fitness(mask) } -> std::convertible_to<Answer>;
};

// The direction that a fitness states, if it does.
template <class F>
std::optional<Direction> direction_of([[maybe_unused]] F&& fitness) {
  if constexpr (requires {
                  { fitness.direction() } -> std::convertible_to<std::optional<Direction>>;
                }) {
    return fitness.direction();
  } else if constexpr (detail::is_reference_wrapper<std::remove_cvref_t<F>>) {
    return direction_of(fitness.get());
  } else {
    return std::nullopt;
  }
}

// The workspace of a fitness that has none.
struct NoWorkspace {};

template <class F>
auto make_workspace(F& fitness) {
  if constexpr (requires { fitness.workspace(); }) {
    return fitness.workspace();
  } else {
    return NoWorkspace{};
  }
}

template <class F>
using WorkspaceOf = decltype(make_workspace(std::declval<F&>()));

// The fewest set bits that a fitness can score.
template <class F>
inline constexpr std::size_t min_size_of = [] {
  if constexpr (requires { std::integral_constant<std::size_t, std::remove_cvref_t<F>::min_size>{}; }) {
    return std::size_t{std::remove_cvref_t<F>::min_size};
  } else {
    return std::size_t{0};
  }
}();

// Scores a mask, with the workspace and the threshold if the fitness takes them.
template <Fitness F>
Score evaluate(F& fitness, const Mask& mask, WorkspaceOf<F>& workspace, Threshold threshold = {}) {
  constexpr bool has_workspace = !std::same_as<WorkspaceOf<F>, NoWorkspace>;
  if constexpr (requires { Score{fitness(mask, workspace, threshold)}.exact; }) {
    return Score{fitness(mask, workspace, threshold)};
  } else if constexpr (has_workspace && requires { static_cast<double>(fitness(mask, workspace)); }) {
    return {static_cast<double>(fitness(mask, workspace))};
  } else if constexpr (requires { Score{fitness(mask, threshold)}.exact; }) {
    return Score{fitness(mask, threshold)};
  } else {
    return {static_cast<double>(fitness(mask))};
  }
}

}  // namespace bitflock
