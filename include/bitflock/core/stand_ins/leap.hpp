// Many steps at once, each of which is expected to gain.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bitflock/core/stand_ins/steps.hpp"

namespace bitflock::detail::stand_ins {

// Makes the mask as good as worth(bit) says that it can be, within the sweep's next `count` bits and the mask's own if
// they are no more. Says whether it has changed.
template <class Worth>
bool leap(Mask& mask, const Domain& domain, StepSource& sweep, std::size_t count, bool keep_size, Worth worth) {
  std::vector<std::pair<double, std::size_t>> entering;
  std::vector<std::pair<double, std::size_t>> leaving;  // with their worths negated, so that the best move is highest
  bool changed = false;
  const bool all_ones = mask.count() <= count;
  for (std::size_t left = std::min(count, sweep.bits()); left > 0; --left) {
    const std::size_t bit = sweep.next_bit();
    if (const auto group = domain.group_of(bit)) {
      const std::size_t chosen = domain.chosen(mask, *group);
      if (worth(bit) > worth(chosen) && Step{bit, chosen}.apply(mask, domain)) changed = true;
    } else if (!mask[bit]) {
      entering.emplace_back(worth(bit), bit);
    } else if (!all_ones) {
      leaving.emplace_back(-worth(bit), bit);
    }
  }
  if (all_ones) {
    for (const std::size_t bit : mask.ones()) {
      if (domain.is_free(bit)) leaving.emplace_back(-worth(bit), bit);
    }
  }
  std::ranges::sort(entering);
  std::ranges::sort(leaving);

  for (; !entering.empty() && !leaving.empty() && entering.back().first + leaving.back().first > 0;
       entering.pop_back(), leaving.pop_back()) {
    changed = Step{entering.back().second, leaving.back().second}.apply(mask, domain) || changed;
  }
  if (keep_size) return changed;
  for (; !entering.empty() && entering.back().first > 0; entering.pop_back()) {
    changed = Step{.in = entering.back().second}.apply(mask, domain) || changed;
  }
  for (; !leaving.empty() && leaving.back().first > 0; leaving.pop_back()) {
    changed = Step{.out = leaving.back().second}.apply(mask, domain) || changed;
  }
  return changed;
}

}  // namespace bitflock::detail::stand_ins
