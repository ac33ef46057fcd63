// What a fitness with constraints answers, and what a search says if it cannot meet them.
#pragma once

#include <concepts>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "bitflock/core/mask.hpp"
#include "bitflock/core/text.hpp"

namespace bitflock {

struct Constrained {
  double value = 0;
  double violation = 0;  // 0 for a feasible mask; a larger one is further from feasible
  Mask repaired{};       // if given, the mask that the value and the violation belong to

  template <class Archive>
  void serialize(Archive& archive) {
    archive(value, violation, repaired);
  }
};

// Thrown in place of a result by a search that saw no feasible mask.
class NoFeasibleMask : public std::runtime_error {
 public:
  NoFeasibleMask(Mask least_violating, double its_value, double its_violation)
      : std::runtime_error("no feasible mask was found: the least violation was " + detail::number_text(its_violation)),
        nearest(std::move(least_violating)),
        value(its_value),
        violation(its_violation) {}

  Mask nearest;  // of equal violations, the one with the best value
  double value;
  double violation;
};

}  // namespace bitflock
