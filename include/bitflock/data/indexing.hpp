// Lists of indices, and picking values by them.
#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "bitflock/core/attributes.hpp"

namespace bitflock::detail {

// 0, 1, ... below count
inline std::vector<std::size_t> first_indices(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), std::size_t{0});
  return indices;
}

// values[indices]; an empty list stands for "none given" and stays empty.
template <class T>
std::vector<T> gather(const std::vector<T>& values, std::span<const std::size_t> indices) {
  std::vector<T> picked(values.empty() ? 0 : indices.size());
  for (std::size_t k = 0; k < picked.size(); ++k) picked[k] = values[indices[k]];
  return picked;
}

// out[i] = column[rows[i]]
inline void gather_into(std::span<double> out, const double* column, std::span<const std::size_t> rows) {
  BITFLOCK_UNROLL
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = column[rows[i]];
}

// The class codes that occur, in order of appearance: unlike the codes, that order does not depend on the classes'
// names.
inline std::vector<std::size_t> classes_by_appearance(std::span<const int> codes, std::size_t classes) {
  std::vector<std::size_t> order;
  std::vector<bool> seen(classes);
  for (const int code : codes) {
    if (!seen[code]) order.push_back(code);
    seen[code] = true;
  }
  return order;
}

}  // namespace bitflock::detail
