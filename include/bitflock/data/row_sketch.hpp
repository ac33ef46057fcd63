// A table's rows as points, between which distances mean the same in any kind of data.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#include "bitflock/core/random.hpp"
#include "bitflock/data/indexing.hpp"

namespace bitflock::detail {

// There are at most 512 dimensions. Every feature weighs the same and outliers are tamed.
struct RowSketch {
  static constexpr float far = 1e20F;  // beyond any squared distance between them

  Eigen::MatrixXf points;  // a column for each row
  // Of each row, the squared distance to the nearest other value that one of its cells takes. In discrete data a
  // distance of a few such steps, or of none, is no sign of a copy.
  Eigen::VectorXf squared_steps;

  explicit RowSketch(const Eigen::MatrixXd& x)
      : points(Eigen::MatrixXf::Zero(std::min<Eigen::Index>(x.cols(), 512), x.rows())),
        squared_steps(Eigen::VectorXf::Constant(x.rows(), far)) {
    Stream stream;
    std::vector<std::size_t> columns = first_indices(static_cast<std::size_t>(x.cols()));
    stream.shuffle(columns);
    // A random part of the columns serves as well as all. Sparse ones say less, so several share a dimension.
    Eigen::Index telling_cells = 0;
    for (Eigen::Index k = 0; k < x.cols() && telling_cells < points.size(); ++k) {
      telling_cells += add(x.col(columns[k]).data(), k % points.rows(), stream.chance(0.5) ? 1 : -1);
    }
  }

 private:
  // Gives the number of cells that differ from the column's median, which is also what a missing one counts as.
  Eigen::Index add(const double* cells, Eigen::Index dimension, float sign) {
    std::vector<std::pair<double, std::size_t>> sorted;
    for (Eigen::Index row = 0; row < points.cols(); ++row) {
      if (!std::isnan(cells[row])) sorted.emplace_back(cells[row], row);
    }
    std::sort(sorted.begin(), sorted.end());
    if (sorted.empty() || sorted.front().first == sorted.back().first) return 0;

    const double median = sorted[sorted.size() / 2].first;
    double spread = 0;
    for (const auto& cell : sorted) spread += std::abs(cell.first - median) / static_cast<double>(sorted.size());
    if (!std::isnormal(spread)) return 0;
    const auto place = [&](double value) { return std::asinh(static_cast<float>((value - median) / spread)); };

    constexpr float none = std::numeric_limits<float>::infinity();
    Eigen::Index telling = 0;
    float below = -none;
    float here = place(sorted.front().first);
    for (auto first = sorted.begin(); first != sorted.end();) {
      const auto end = std::find_if(first, sorted.end(), [&](const auto& cell) { return cell.first != first->first; });
      const float above = end == sorted.end() ? none : place(end->first);
      const float step = std::min(here - below, above - here);
      if (first->first != median) telling += end - first;
      for (; first != end; ++first) {
        points(dimension, first->second) += sign * here;
        squared_steps[first->second] = std::min(squared_steps[first->second], step * step);
      }
      below = std::exchange(here, above);
    }
    return telling;
  }
};

}  // namespace bitflock::detail
