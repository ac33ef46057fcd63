// Takes part of a large study, for steps that more samples would only slow.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/data/dataset.hpp"

namespace bitflock {

// Evenly spaced ones of `rows`, class by class, and at most `limit` of each class.
inline std::vector<std::size_t> thin_rows(const Dataset& data, std::span<const std::size_t> rows, std::size_t limit) {
  std::vector<std::vector<std::size_t>> classes(data.classes());
  for (const std::size_t row : rows) classes[data.labels()[row]].push_back(row);
  std::vector<std::size_t> kept;
  for (const std::vector<std::size_t>& members : classes) {
    const std::size_t count = std::min(members.size(), limit);
    for (std::size_t k = 0; k < count; ++k) kept.push_back(members[k * members.size() / count]);
  }
  return kept;
}

}  // namespace bitflock
