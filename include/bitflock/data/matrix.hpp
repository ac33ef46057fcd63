// What the library asks of Eigen's matrices beyond their own members: unsigned sizes, raw columns for the kernels, and
// parts picked by lists of indices.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

#include "bitflock/data/indexing.hpp"

namespace bitflock {
namespace detail {

inline std::size_t row_count(const Eigen::MatrixXd& x) { return static_cast<std::size_t>(x.rows()); }
inline std::size_t column_count(const Eigen::MatrixXd& x) { return static_cast<std::size_t>(x.cols()); }

inline const double* column_of(const Eigen::MatrixXd& x, std::size_t j) { return x.data() + (j * row_count(x)); }
inline double* column_of(Eigen::MatrixXd& x, std::size_t j) { return x.data() + (j * row_count(x)); }

// For a table that may be large: uninitialised, and on huge pages where Linux offers them. From some tens of megabytes
// on, faults on small pages take up to a third of a selection's time.
inline Eigen::MatrixXd fresh_matrix(std::size_t rows, std::size_t columns) {
  Eigen::MatrixXd x(rows, columns);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{2} << 20;
  void* begin = x.data();
  std::size_t bytes = rows * columns * sizeof(double);
  if (std::align(page, page, begin, bytes) != nullptr) madvise(begin, bytes / page * page, MADV_HUGEPAGE);
#endif
  return x;
}

inline Eigen::MatrixXd rows_of(const Eigen::MatrixXd& x, std::span<const std::size_t> rows) {
  Eigen::MatrixXd part = fresh_matrix(rows.size(), column_count(x));
  for (std::size_t j = 0; j < column_count(x); ++j)
    gather_into({column_of(part, j), rows.size()}, column_of(x, j), rows);
  return part;
}

inline Eigen::MatrixXd columns_of(const Eigen::MatrixXd& x, std::span<const std::size_t> columns) {
  Eigen::MatrixXd part = fresh_matrix(row_count(x), columns.size());
  for (std::size_t k = 0; k < columns.size(); ++k) std::copy_n(column_of(x, columns[k]), x.rows(), column_of(part, k));
  return part;
}

// The column of a row's highest cell; of equals, the first.
inline std::size_t highest_in_row(const Eigen::MatrixXd& x, std::size_t row) {
  const auto cells = x.row(row);
  return std::max_element(cells.begin(), cells.end()) - cells.begin();
}

}  // namespace detail

// The indices of the `count` highest scores, best first. Ties go to the lower index.
inline std::vector<std::size_t> top_indices(const Eigen::VectorXd& scores, std::size_t count) {
  std::vector<std::size_t> order = detail::first_indices(static_cast<std::size_t>(scores.size()));
  const auto end = order.begin() + static_cast<std::ptrdiff_t>(std::min(count, order.size()));
  const auto better = [&](std::size_t a, std::size_t b) {
    return scores[a] != scores[b] ? scores[a] > scores[b] : a < b;
  };
  std::partial_sort(order.begin(), end, order.end(), better);
  order.erase(end, order.end());
  return order;
}

}  // namespace bitflock
