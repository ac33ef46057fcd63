// Scoring features one at a time, and putting scores in order.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <span>

#include "bitflock/data/matrix.hpp"
#include "bitflock/learn/class_moments.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/columns.hpp"

namespace bitflock {

namespace detail {

inline double f_statistic(std::span<const Moments> classes) {
  double samples = 0;
  double present = 0;
  double sum = 0;
  double squares = 0;
  double within = 0;
  double origin = 0;  // the first class's mean; an offset would swamp the squares
  for (const Moments& of : classes) {
    if (of.count == 0) continue;
    if (++present == 1) origin = of.mean;
    const auto count = static_cast<double>(of.count);
    samples += count;
    sum += count * (of.mean - origin);
    squares += count * (of.mean - origin) * (of.mean - origin);
    within += count * of.variance;
  }
  if (squares == 0 || samples <= present) return 0;
  constexpr double rounding = 1e-14;
  const double between = squares - (sum * sum / samples);
  return between / std::max(within, squares * rounding) * (samples - present) / (present - 1);
}

}  // namespace detail

// The one-way ANOVA statistic of each column, over its cells that are present:
//   F = (between-class sum of squares / (classes - 1)) / (within-class sum of squares / (samples - classes)).
// A constant column scores 0. One that is constant within each class scores a huge, finite value.
inline Eigen::VectorXd f_statistics(const Eigen::MatrixXd& x, std::span<const int> labels) {
  if (detail::row_count(x) != labels.size()) throw DataError("the F-test needs one label a sample");
  const detail::ClassIndex index{labels};
  detail::ClassMoments moments_of{x, index};
  Eigen::VectorXd f(x.cols());
  for (Eigen::Index j = 0; j < x.cols(); ++j) f[j] = detail::f_statistic(moments_of(j));
  return f;
}

}  // namespace bitflock
