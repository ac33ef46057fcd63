// Transforms many splits of one table, each as a FittedTransform of its training rows would. It sorts each column only
// once, where that would sort it for every split.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/core/attributes.hpp"
#include "bitflock/core/executor.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/data/matrix.hpp"
#include "bitflock/learn/ranks.hpp"
#include "bitflock/learn/transform.hpp"

namespace bitflock::detail {

class SplitTransform {
 public:
  struct Parts {
    Eigen::MatrixXd train;
    Eigen::MatrixXd test;
  };

  // Keeps a reference to x.
  SplitTransform(const Eigen::MatrixXd& x, Transform transform, const Threads& threads = {})
      : x_(x), transform_(transform) {
    if (transform == Transform::z_score) return;
    levels_.resize(x.size());
    level_counts_.resize(x.cols());
    const std::size_t n = row_count(x);
    const std::size_t tasks = std::min(column_count(x), threads.workers());
    threads.map(tasks, [&](std::size_t task, std::size_t /*worker*/) {
      ColumnSorter sorter;
      for (std::size_t j = column_count(x) * task / tasks; j < column_count(x) * (task + 1) / tasks; ++j) {
        level_counts_[j] = find_levels({column_of(x, j), n}, sorter, levels_.data() + (j * n)).size();
      }
      return 0;
    });
  }

  // Both sets of rows, by the transform that `train` alone decides.
  Parts operator()(std::span<const std::size_t> train, std::span<const std::size_t> test) const {
    Parts parts{fresh_matrix(train.size(), column_count(x_)), fresh_matrix(test.size(), column_count(x_))};
    std::vector<std::size_t> rows(train.begin(), train.end());
    rows.insert(rows.end(), test.begin(), test.end());
    std::vector<double> values(rows.size());
    std::vector<double> ranks(rows.size());
    LevelRanks level_ranks;
    for (std::size_t j = 0; j < column_count(x_); ++j) {
      gather_into(values, column_of(x_, j), rows);
      if (transform_ != Transform::z_score) {
        const Level* levels = levels_.data() + (j * row_count(x_));
        level_ranks.fit(levels, level_counts_[j], train);
        BITFLOCK_UNROLL
        for (std::size_t i = 0; i < rows.size(); ++i) ranks[i] = level_ranks.at(levels[rows[i]]);
      }
      ColumnScale scale;
      scale.fit(transform_, values.data(), ranks.data(), train.size(), column_of(parts.train, j));
      scale.apply(values.data() + train.size(), ranks.data() + train.size(), test.size(), column_of(parts.test, j));
    }
    return parts;
  }

 private:
  const Eigen::MatrixXd& x_;
  Transform transform_;
  std::vector<Level> levels_;              // of each cell, laid out as x is
  std::vector<std::size_t> level_counts_;  // of each column
};

}  // namespace bitflock::detail
