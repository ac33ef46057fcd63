// Small symmetric matrices: built from cross products, and solved by Cholesky's method.
// Eigen's LLT gives up on a singular matrix, and stays at SSE2 under plain -O2.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "bitflock/core/simd.hpp"
#include "bitflock/learn/columns.hpp"

namespace bitflock::detail {

// The kernel of add_products, in register tiles. The n rows are whole registers.
struct AddProducts {
  template <std::size_t Bytes>
  BITFLOCK_INLINE static void run(Strided<double> x, Strided<double> y, std::size_t n, std::size_t count, double* table,
                                  std::size_t stride) {
    using P = simd::Pack<double, Bytes>;
    constexpr std::size_t down = 4;
    constexpr std::size_t across = Bytes == 64 ? 4 : 2;
    for (std::size_t i = 0; i < count; i += down) {
      for (std::size_t j = i; j < count; j += across) {
        const double* columns[down + across];
        for (std::size_t c = 0; c < down; ++c) columns[c] = x(std::min(i + c, count - 1));
        for (std::size_t c = 0; c < across; ++c) columns[down + c] = y(std::min(j + c, count - 1));
        P sums[down * across] = {};
        for (std::size_t k = 0; k < n; k += P::width) {
          BITFLOCK_UNROLL
          for (std::size_t t = 0; t < down * across; ++t) {
            sums[t] = mul_add(P::load(columns[t / across] + k), P::load(columns[down + (t % across)] + k), sums[t]);
          }
        }
        double lanes[down * across][P::width];
        BITFLOCK_UNROLL
        for (std::size_t t = 0; t < down * across; ++t) sums[t].store(lanes[t]);
        for (std::size_t row = i; row < std::min(i + down, count); ++row) {
          for (std::size_t column = std::max(row, j); column < std::min(j + across, count); ++column) {
            table[(row * stride) + column] += P::load(lanes[((row - i) * across) + column - j]).sum();
          }
        }
      }
    }
  }
};

// table[i stride + j] += x(i) . y(j) for i <= j < count. Each column has n rows, and then finite numbers up to whole
// registers; in y, zeros.
inline void add_products(Strided<double> x, Strided<double> y, std::size_t n, std::size_t count, double* table,
                         std::size_t stride) {
  constexpr std::size_t block = 256;  // so many rows of a few hundred columns stay in cache
  for (std::size_t first = 0; first < n; first += block) {
    simd::dispatch<AddProducts>(Strided<double>{x.first + first, x.stride}, Strided<double>{y.first + first, y.stride},
                                simd::padded<double>(std::min(block, n - first)), count, table, stride);
  }
}

// Cholesky's method, on four rows at a time: row i becomes (A(i, .) - the sum over k < i of U(k, i) U(k, .)) / U(i, i).
struct Factorize {
  static constexpr std::size_t band = 4;
  static constexpr double rounding = 1e-14;  // no pivot is taken to be less than this share of its A(i, i)
  static constexpr double tiny = 1e-200;

  template <std::size_t Bytes>
  BITFLOCK_INLINE static void run(double* cells, std::size_t size, std::size_t stride) {
    using P = simd::Pack<double, Bytes>;
    for (std::size_t top = 0; top < size; top += band) {
      double* const rows = cells + (top * stride);
      const std::size_t from = top - (top % simd::padded<double>(1));
      double least[band];
      for (std::size_t r = 0; r < band; ++r) least[r] = (rounding * std::abs(rows[(r * stride) + top + r])) + tiny;
      std::size_t j = from;
      for (; j + (2 * P::width) <= stride; j += 2 * P::width) subtract_earlier<P, 2>(cells, top, j, stride);
      if constexpr (Bytes == simd::max_bytes) {
        if (j < stride) subtract_earlier<P, 1>(cells, top, j, stride);
      }
      for (std::size_t r = 0; r < band && top + r < size; ++r) {
        double* const row = rows + (r * stride);
        const double pivot = std::sqrt(std::max(row[top + r], least[r]));
        for (j = from; j < stride; j += P::width) (P::load(row + j) * P::all(1 / pivot)).store(row + j);
        for (std::size_t below = r + 1; below < band; ++below) {
          double* const later = rows + (below * stride);
          const P factor = P::all(-row[top + below]);
          for (j = from; j < stride; j += P::width)
            mul_add(P::load(row + j), factor, P::load(later + j)).store(later + j);
        }
        std::fill(row + from, row + top + r, 0.0);
        row[top + r] = pivot;
      }
    }
  }

  // Takes the rows above `top` out of one tile of the band.
  template <class P, std::size_t Packs>
  BITFLOCK_INLINE static void subtract_earlier(double* cells, std::size_t top, std::size_t j, std::size_t stride) {
    P sums[band * Packs] = {};
    double* row = cells;
    for (std::size_t k = 0; k < top; ++k, row += stride) {
      BITFLOCK_UNROLL
      for (std::size_t t = 0; t < band * Packs; ++t) {
        sums[t] = mul_add(P::load(row + j + (t % Packs * P::width)), P::all(row[top + (t / Packs)]), sums[t]);
      }
    }
    BITFLOCK_UNROLL
    for (std::size_t t = 0; t < band * Packs; ++t) {
      double* const cell = row + (t / Packs * stride) + j + (t % Packs * P::width);
      (P::load(cell) - sums[t]).store(cell);
    }
  }
};

// The upper triangle of a positive semi-definite matrix A, and after `factorize` the U with U'U = A. Rows are padded,
// and are worked on from the last register boundary before the diagonal.
class Symmetric {
 public:
  // Makes it a matrix of zeros.
  void reset(std::size_t size) {
    size_ = size;
    stride_ = simd::column_stride<double>(size);
    cells_.assign((size + Factorize::band) * stride_, 0);
  }

  double& operator()(std::size_t i, std::size_t j) { return cells_[(i * stride_) + j]; }
  double operator()(std::size_t i, std::size_t j) const { return cells_[(i * stride_) + j]; }

  // A(i, j) += x(i) . y(j), over n rows.
  void add_products(Strided<double> x, Strided<double> y, std::size_t n) {
    detail::add_products(x, y, n, size_, cells_.data(), stride_);
  }

  // A pivot that rounding has eaten is replaced by a small one.
  void factorize() { simd::dispatch<Factorize>(cells_.data(), size_, stride_); }

  // x = A^-1 x, after `factorize`.
  void solve(double* x) const {
    for (std::size_t i = 0; i < size_; ++i) {
      const double* diagonal = &cells_[i * (stride_ + 1)];
      const double factor = -(x[i] /= *diagonal);
      add_columns(x + i + 1, size_ - i - 1, {diagonal + 1, 0}, &factor, 1);
    }
    for (std::size_t i = size_; i-- > 0;) {
      const double* diagonal = &cells_[i * (stride_ + 1)];
      x[i] = (x[i] - dot(diagonal + 1, x + i + 1, size_ - i - 1)) / *diagonal;
    }
  }

 private:
  std::size_t size_ = 0;
  std::size_t stride_ = 0;
  simd::Buffer<double> cells_;
};

}  // namespace bitflock::detail
