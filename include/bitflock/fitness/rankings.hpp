// Scoring features one at a time, and putting scores in order.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/data/indexing.hpp"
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
  const double between = squares - (sum * sum / samples);
  return between / std::max(within, squares * 1e-14) * (samples - present) / (present - 1);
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

// The indices of the `count` highest scores, best first. Ties go to the lower index.
inline std::vector<std::size_t> top_indices(const Eigen::VectorXd& scores, std::size_t count) {
  std::vector<std::size_t> order = detail::first_indices(static_cast<std::size_t>(scores.size()));
  const auto end = order.begin() + static_cast<std::ptrdiff_t>(std::min(count, order.size()));
  const auto better = [&](std::size_t a, std::size_t b) {
    return scores[a] != scores[b] ? scores[a] > scores[b] : a < b;
  };
  std::nth_element(order.begin(), end, order.end(), better);
  std::sort(order.begin(), end, better);
  order.erase(end, order.end());
  return order;
}

}  // namespace bitflock
