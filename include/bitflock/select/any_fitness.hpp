// Any Fitness behind one type, for one thread, so that each engine is compiled once for all of them.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

#include "bitflock/core/fitness.hpp"

namespace bitflock {

// It keeps the fitness's direction, workspace, cut-off and least size.
class AnyFitness {
 public:
  template <class F>
    requires(!std::same_as<F, AnyFitness> && Fitness<F>)
  AnyFitness(F fitness)
      : direction_(direction_of(fitness).value_or(Direction::maximize)), fewest_bits_(min_size_of<F>) {
    const auto own = std::make_shared<F>(std::move(fitness));
    const std::shared_ptr<WorkspaceOf<F>> workspace{new auto(make_workspace(*own))};
    score_ = [own, workspace](const Mask& mask, Threshold threshold) {
      return evaluate(*own, mask, *workspace, threshold);
    };
  }

  double operator()(const Mask& mask) const { return score_(mask, Threshold::none(direction_)).value; }
  Score operator()(const Mask& mask, Threshold threshold) const { return score_(mask, threshold); }
  Direction direction() const { return direction_; }
  std::size_t fewest_bits() const { return fewest_bits_; }

 private:
  std::function<Score(const Mask&, Threshold)> score_;
  Direction direction_;
  std::size_t fewest_bits_;
};

}  // namespace bitflock
