// Plain access to a matrix's columns. Loops over these compile many times faster than Eigen's expressions.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

#include "bitflock/data/indexing.hpp"

namespace bitflock::detail {

inline std::size_t row_count(const Eigen::MatrixXd& x) { return static_cast<std::size_t>(x.rows()); }
inline std::size_t column_count(const Eigen::MatrixXd& x) { return static_cast<std::size_t>(x.cols()); }

inline const double* column_of(const Eigen::MatrixXd& x, std::size_t j) { return x.data() + (j * row_count(x)); }
inline double* column_of(Eigen::MatrixXd& x, std::size_t j) { return x.data() + (j * row_count(x)); }

inline std::span<const double> cells_of(const Eigen::MatrixXd& x) { return {x.data(), row_count(x) * column_count(x)}; }

// Uninitialised, and on huge pages where Linux offers them: faults on small pages cost as much as the filling.
BITFLOCK_NOINLINE inline Eigen::MatrixXd fresh_matrix(std::size_t rows, std::size_t columns) {
  Eigen::MatrixXd x(rows, columns);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{2} << 20;
  void* begin = x.data();
  std::size_t bytes = rows * columns * sizeof(double);
  if (std::align(page, page, begin, bytes) != nullptr) madvise(begin, bytes / page * page, MADV_HUGEPAGE);
#endif
  return x;
}

inline Eigen::MatrixXd filled_matrix(std::size_t rows, std::size_t columns, double value) {
  Eigen::MatrixXd x = fresh_matrix(rows, columns);
  std::fill_n(x.data(), x.size(), value);
  return x;
}

inline Eigen::VectorXd filled_vector(std::size_t size, double value) {
  Eigen::VectorXd v(size);
  std::fill_n(v.data(), v.size(), value);
  return v;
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
  std::size_t best = 0;
  for (std::size_t j = 1; j < column_count(x); ++j) {
    best += (j - best) * static_cast<std::size_t>(column_of(x, j)[row] > column_of(x, best)[row]);
  }
  return best;
}

}  // namespace bitflock::detail
