// Vectorised passes over columns of numbers, shared by the classifiers.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "bitflock/core/error.hpp"
#include "bitflock/core/simd.hpp"

namespace bitflock::detail {

// Whether a cell holds a value. The fast passes below ask only after a sum has come out as not finite.
inline bool cell_present(double cell) {
  if (std::isinf(cell)) throw DataError("a cell is infinite; use NaN for a missing cell");
  return !std::isnan(cell);
}

// Columns that lie `stride` numbers apart.
template <class T>
struct Strided {
  const T* first;
  std::size_t stride;
  const T* operator()(std::size_t k) const { return first + (k * stride); }
};

// out[k] = the sum over i < n of x(k)[i] y[i], for k < count. One stream of reads gets half of what memory can give, so
// it takes several columns at once.
struct Dots {
  template <std::size_t Bytes>
  BITFLOCK_INLINE static void run(Strided<double> x, std::size_t count, const double* y, std::size_t n, double* out) {
    std::size_t k = 0;
    for (; k + 8 <= count; k += 8) band<Bytes, 8>({x(k), x.stride}, y, n, out + k);
    for (; k < count; ++k) band<Bytes, 1>({x(k), 0}, y, n, out + k);
  }

  template <std::size_t Bytes, std::size_t Columns>
  BITFLOCK_INLINE static void band(Strided<double> x, const double* y, std::size_t n, double* out) {
    using P = simd::Pack<double, Bytes>;
    const std::size_t whole = n - (n % P::width);
    P sums[Columns] = {};
    for (std::size_t i = 0; i < whole; i += P::width) {
      BITFLOCK_UNROLL
      for (std::size_t k = 0; k < Columns; ++k) sums[k] = mul_add(P::load(x(k) + i), P::load(y + i), sums[k]);
    }
    BITFLOCK_UNROLL
    for (std::size_t k = 0; k < Columns; ++k) out[k] = sums[k].sum();
    for (std::size_t i = whole; i < n; ++i) {
      for (std::size_t k = 0; k < Columns; ++k) out[k] += x(k)[i] * y[i];
    }
  }
};

inline void dots(Strided<double> x, std::size_t count, const double* y, std::size_t n, double* out) {
  simd::dispatch<Dots>(x, count, y, n, out);
}

inline double dot(const double* x, const double* y, std::size_t n) {
  double sum = 0;
  dots({x, 0}, 1, y, n, &sum);
  return sum;
}

// out[i] += the sum over k < count of factors[k] column(k)[i], for i < n. `Whole` promises that n is whole registers.
template <bool Whole>
struct AddColumns {
  template <std::size_t Bytes, class T, class Column>
  BITFLOCK_INLINE static void run(T* out, std::size_t n, const Column& column, const T* factors, std::size_t count) {
    constexpr std::size_t width = simd::Pack<T, Bytes>::width;
    std::size_t i = 0;
    for (; i + (4 * width) <= n; i += 4 * width) strip<Bytes, 4>(out, i, column, factors, count);
    if (i + (2 * width) <= n) {
      strip<Bytes, 2>(out, i, column, factors, count);
      i += 2 * width;
    }
    if (i + width <= n) {
      strip<Bytes, 1>(out, i, column, factors, count);
      i += width;
    }
    for (; !Whole && i < n; ++i) strip<1, 1>(out, i, column, factors, count);
  }

  template <std::size_t Bytes, std::size_t Packs, class T, class Column>
  BITFLOCK_INLINE static void strip(T* out, std::size_t i, const Column& column, const T* factors, std::size_t count) {
    using P = simd::Pack<T, Bytes>;
    P sums[Packs];
    BITFLOCK_UNROLL
    for (std::size_t p = 0; p < Packs; ++p) sums[p] = P::load(out + i + (p * P::width));
    for (std::size_t k = 0; k < count; ++k) {
      const T* x = column(k) + i;
      const P factor = P::all(factors[k]);
      BITFLOCK_UNROLL
      for (std::size_t p = 0; p < Packs; ++p) sums[p] = mul_add(P::load(x + (p * P::width)), factor, sums[p]);
    }
    BITFLOCK_UNROLL
    for (std::size_t p = 0; p < Packs; ++p) sums[p].store(out + i + (p * P::width));
  }
};

template <class T>
void add_columns(T* out, std::size_t n, Strided<T> columns, const T* factors, std::size_t count) {
  simd::dispatch<AddColumns<false>>(out, n, columns, factors, count);
}

// The same for many long columns: a few at a time, since the processor can only fetch ahead in so many streams.
template <class T>
void add_long_columns(T* out, std::size_t n, Strided<T> columns, const T* factors, std::size_t count) {
  constexpr std::size_t streams = 8;
  for (std::size_t k = 0; k < count; k += streams) {
    add_columns(out, n, {columns(k), columns.stride}, factors + k, std::min(streams, count - k));
  }
}

// The sums of x[i] - origin and of its square.
struct PowerSums {
  template <std::size_t Bytes>
  BITFLOCK_INLINE static std::array<double, 2> run(const double* x, std::size_t n, double origin) {
    using P = simd::Pack<double, Bytes>;
    P sum = P::all(0);
    P squares = sum;
    std::size_t i = 0;
    for (; i + P::width <= n; i += P::width) {
      const P deviation = P::load(x + i) - P::all(origin);
      sum = sum + deviation;
      squares = mul_add(deviation, deviation, squares);
    }
    std::array<double, 2> tail{};
    if constexpr (P::width > 1) tail = run<1>(x + i, n - i, origin);
    return {sum.sum() + tail[0], squares.sum() + tail[1]};
  }
};

// Of the cells that are present; all zero if there are none.
struct Moments {
  std::size_t count = 0;
  double mean = 0;
  double variance = 0;  // divided by the count
};

// From the sums of the cells' deviations from `origin`, and of their squares.
inline Moments moments_from_sums(std::size_t count, double origin, double sum, double squares) {
  const double share = 1 / static_cast<double>(count);
  const double shift = sum * share;
  return {count, origin + shift, std::max((squares * share) - (shift * shift), 0.0)};
}

// Measuring from the first cell keeps a large offset from costing precision, and gives a constant no variance at all.
inline Moments moments(const double* x, std::size_t n) {
  const double* first = x;
  while (first != x + n && !cell_present(*first)) ++first;
  if (first == x + n) return {};
  auto [sum, squares] = simd::dispatch<PowerSums>(x, n, *first);
  std::size_t count = n;
  if (!std::isfinite(squares)) {
    sum = squares = 0;
    count = 0;
    for (const double* cell = first; cell != x + n; ++cell) {
      if (!cell_present(*cell)) continue;
      sum += *cell - *first;
      squares += (*cell - *first) * (*cell - *first);
      ++count;
    }
    if (std::isinf(squares)) throw DataError("a feature's values are too large to square; rescale it");
  }
  return moments_from_sums(count, *first, sum, squares);
}

// Returns the sum of what it writes.
struct Recentre {
  template <std::size_t Bytes, class T>
  BITFLOCK_INLINE static double run(const double* x, std::size_t n, double centre, double scale, T* out) {
    using P = simd::Pack<double, Bytes>;
    P sum = P::all(0);
    std::size_t i = 0;
    for (; i + P::width <= n; i += P::width) {
      const P value = (P::load(x + i) - P::all(centre)) * P::all(scale);
      value.template to<T>().store(out + i);
      sum = sum + value;
    }
    if constexpr (P::width > 1) return sum.sum() + run<1>(x + i, n - i, centre, scale, out + i);
    return sum.sum();
  }
};

// out[i] = (x[i] - centre) scale. False if a cell was not finite.
template <class T>
bool recentre_complete(const double* x, std::size_t n, double centre, double scale, T* out) {
  return std::isfinite(simd::dispatch<Recentre>(x, n, centre, scale, out));
}

// out[i] = (x[i] - centre) scale, or zero for a missing cell.
template <class T>
void recentre(const double* x, std::size_t n, double centre, double scale, T* out) {
  if (recentre_complete(x, n, centre, scale, out)) return;
  for (std::size_t i = 0; i < n; ++i) {
    if (!cell_present(x[i])) out[i] = 0;
  }
}

}  // namespace bitflock::detail
