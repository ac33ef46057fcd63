// A fitted SVM: one decision function for each pair of classes, and a vote among them.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm/kernel.hpp"

namespace bitflock {
namespace detail {

// The first class in `precedence` with the most votes.
inline std::size_t elect(const int* votes, std::span<const std::size_t> precedence) {
  std::size_t winner = precedence[0];
  for (const std::size_t c : precedence) winner = votes[c] > votes[winner] ? c : winner;
  return winner;
}

// The support vectors of an RBF model, class by class. Each has a coefficient against every other class.
struct RbfSupport {
  std::vector<std::size_t> counts{};  // of each class
  Eigen::MatrixXf vectors{};          // centred, one a row, and then RbfTable::padding rows of padding
  Eigen::MatrixXf coefficients{};     // vectors x (classes - 1)

  template <class Archive>
  void serialize(Archive& archive) {
    archive(counts, vectors, coefficients);
  }
};

// The support vectors of one class, as terms of one pair's decision function.
struct SupportRun {
  std::size_t begin;
  std::size_t end;
  std::size_t opponent;  // the pair's other class, counted among the classes but this one
  std::size_t pair;
};

// `counts` gives the number of support vectors in each class.
inline std::vector<SupportRun> support_runs(std::span<const std::size_t> counts) {
  std::vector<SupportRun> runs;
  for (std::size_t c = 0, begin = 0; c < counts.size(); begin += counts[c++]) {
    for (std::size_t k = 0; k + 1 < counts.size() && counts[c] > 0; ++k) {
      const std::size_t pair = k < c ? pair_index(k, c, counts.size()) : pair_index(c, k + 1, counts.size());
      runs.push_back({begin, begin + counts[c], k, pair});
    }
  }
  return runs;
}

}  // namespace detail

struct SvmModel {
  std::vector<int> classes{};  // the training labels, in increasing order
  // A tied vote goes to the class met first in training, as in LIBSVM. A model read from file format 1 has an empty
  // list, and takes no vote.
  std::vector<std::size_t> precedence{};
  Eigen::VectorXd means{};    // of the training features; they stand in for missing cells
  Eigen::MatrixXd weights{};  // features x pairs; empty unless the kernel is linear
  Eigen::VectorXd bias{};     // of each pair
  double gamma = 0;           // zero if the kernel is linear
  detail::RbfSupport support{};
  std::size_t step_limit_hits = 0;  // the pairs whose solver stopped short of the optimum

  // Samples x pairs, in the order (0, 1), (0, 2), ... (1, 2), ... A positive value speaks for the pair's first class.
  Eigen::MatrixXd decision_values(const Eigen::MatrixXd& x) const {
    detail::require_model_features(x, means.size());
    Eigen::MatrixXd values = bias.transpose().replicate(x.rows(), 1);
    if (gamma > 0) {
      add_rbf_terms(x, values);
    } else {
      add_linear_terms(x, values);
    }
    return values;
  }

  // Samples x classes: each class's smallest margin over any other, so one that wins all its contests has the only
  // positive score. If there is no such class, the winner of the vote gets a score just above zero.
  Eigen::MatrixXd class_scores(const Eigen::MatrixXd& x) const {
    const Eigen::MatrixXd values = decision_values(x);
    Eigen::MatrixXd scores = Eigen::MatrixXd::Constant(x.rows(), std::ssize(classes), HUGE_VAL);
    for (Eigen::Index a = 0, pair = 0; a < scores.cols(); ++a) {
      for (Eigen::Index b = a + 1; b < scores.cols(); ++b, ++pair) {
        scores.col(a) = scores.col(a).cwiseMin(values.col(pair));
        scores.col(b) = scores.col(b).cwiseMin(-values.col(pair));
      }
    }
    if (precedence.empty()) return scores;
    for (Eigen::Index i = 0; i < x.rows(); ++i) {
      if (scores.row(i).maxCoeff() <= 0) scores(i, vote(values, i)) = std::numeric_limits<double>::min();
    }
    return scores;
  }

  std::vector<int> predict(const Eigen::MatrixXd& x) const { return highest_scoring(class_scores(x), classes); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(classes, precedence, means, weights, bias, gamma, support, step_limit_hits);
    if (archive.reading()) Archive::require(consistent());
  }

 private:
  std::size_t vote(const Eigen::MatrixXd& values, Eigen::Index sample) const {
    std::vector<int> votes(classes.size());
    for (std::size_t a = 0, pair = 0; a < classes.size(); ++a) {
      for (std::size_t b = a + 1; b < classes.size(); ++b) ++votes[values(sample, pair++) > 0 ? a : b];
    }
    return detail::elect(votes.data(), precedence);
  }

  bool consistent() const {
    const std::size_t k = classes.size();
    if (static_cast<std::size_t>(bias.size()) != detail::pair_count(k)) return false;
    if (k == 0) return means.size() == 0;
    if (!precedence.empty() && (precedence.size() != k || std::ranges::max(precedence) >= k)) return false;
    if (!(gamma > 0)) return weights.rows() == means.size() && weights.cols() == bias.size();
    auto left = static_cast<std::size_t>(support.coefficients.rows());
    for (const std::size_t count : support.counts) {
      if (count > left) return false;
      left -= count;
    }
    return support.counts.size() == k && static_cast<std::size_t>(support.coefficients.cols()) + 1 == k &&
           support.vectors.cols() == means.size() &&
           support.vectors.rows() == support.coefficients.rows() + Eigen::Index{detail::RbfTable::padding};
  }

  void add_linear_terms(const Eigen::MatrixXd& x, Eigen::MatrixXd& values) const {
    if (values.size() == 0) return;
    constexpr std::size_t block = 32;  // features, which stay in cache for all pairs
    const std::size_t n = detail::row_count(x);
    const std::size_t features = detail::column_count(x);
    for (std::size_t j = 0; j < features; j += block) {
      for (Eigen::Index p = 0; p < values.cols(); ++p) {
        detail::add_long_columns(&values(0, p), n, {&x(0, j), n}, &weights(j, p), std::min(block, features - j));
      }
    }
    // A sample with a missing cell has come out as NaN.
    std::vector<double> filled;
    for (Eigen::Index i = 0; i < x.rows(); ++i) {
      if (std::isfinite(values(i, 0))) continue;
      filled.resize(features);
      for (Eigen::Index j = 0; j < x.cols(); ++j) filled[j] = detail::cell_present(x(i, j)) ? x(i, j) : means[j];
      for (Eigen::Index p = 0; p < values.cols(); ++p) {
        values(i, p) = bias[p] + detail::dot(&weights(0, p), filled.data(), features);
      }
    }
  }

  void add_rbf_terms(const Eigen::MatrixXd& x, Eigen::MatrixXd& values) const {
    using detail::RbfTable;
    const std::size_t n = detail::row_count(x);
    const std::size_t features = detail::column_count(x);
    const auto total = static_cast<std::size_t>(support.coefficients.rows());
    const std::vector<detail::SupportRun> runs = detail::support_runs(support.counts);
    detail::simd::Buffer<float> cells;
    RbfTable table;
    for (std::size_t i = 0; i < n; i += detail::sample_batch) {
      const std::size_t samples = std::min(n - i, detail::sample_batch);
      const std::size_t stride = detail::simd::column_stride(samples);
      const auto centred = [&](std::size_t first, std::size_t count) {
        cells.resize(std::max(cells.size(), stride * count));
        for (std::size_t k = 0; k < count; ++k) {
          detail::recentre(&x(i, first + k), samples, means[first + k], 1, &cells[k * stride]);
        }
        return detail::FloatColumns{cells.data(), samples, stride};
      };
      for (std::size_t begin = 0; begin < total; begin += RbfTable::depth(features)) {
        const std::size_t end = std::min(begin + RbfTable::depth(features), total);
        table.compute(centred, {&support.vectors(begin, 0), end - begin, total + RbfTable::padding}, features, gamma);
        for (const detail::SupportRun& run : runs) {
          const std::size_t from = std::max(begin, run.begin);
          const std::size_t to = std::min(end, run.end);
          if (from >= to) continue;
          table.add_sums(from - begin, to - from, &support.coefficients(from, run.opponent), &values(i, run.pair));
        }
      }
    }
  }
};

}  // namespace bitflock
