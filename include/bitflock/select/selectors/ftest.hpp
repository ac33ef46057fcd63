// The selector that takes the features with the highest F statistics.
#pragma once

#include <cstddef>
#include <vector>

#include "bitflock/fitness/rankings.hpp"
#include "bitflock/select/screening.hpp"
#include "bitflock/select/selector.hpp"

namespace bitflock {

struct FTest {
  std::vector<std::size_t> operator()(const SelectionTask& task) const {
    const Dataset& z = task.training;
    return detail::screen(z.x(), f_statistics(z.x(), z.labels()), task.size(), task.limits);
  }
};

}  // namespace bitflock
