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
#include "bitflock/learn/svm_kernel.hpp"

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
  Eigen::MatrixXf vectors{};          // centred, one a row, and then RbfTable::overreach rows of padding
  Eigen::MatrixXf coefficients{};     // vectors x (classes - 1)

  template <class Archive>
  void serialize(Archive& archive) {
    archive(counts, vectors, coefficients);
  }
};

}  // namespace detail

struct SvmModel {
  std::vector<int> classes{};  // the training labels, in increasing order
  // A tied vote goes to the class met first in training, as in LIBSVM. Models of file format 1 hold no vote, which an
  // empty list stands for.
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
    Eigen::MatrixXd values(x.rows(), bias.size());
    for (Eigen::Index p = 0; p < bias.size(); ++p) std::fill_n(values.data() + (p * x.rows()), x.rows(), bias[p]);
    if (gamma > 0) {
      add_rbf_terms(x, values);
    } else if (bias.size() >= 6 && x.rows() >= 16) {
      add_linear_tiles(x, values);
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
           support.vectors.rows() == support.coefficients.rows() + Eigen::Index{detail::RbfTable::overreach};
  }

  void add_linear_terms(const Eigen::MatrixXd& x, Eigen::MatrixXd& values) const {
    const std::size_t n = detail::row_count(x);
    const std::size_t features = detail::column_count(x);
    const std::size_t pairs = detail::column_count(values);
    const std::size_t block = n < 256 ? 32 : 8;  // more long columns than that defeat the prefetcher
    for (std::size_t j = 0; j < features; j += block) {
      for (std::size_t p = 0; p < pairs; ++p) {
        detail::add_columns(values.data() + (p * n), n, {x.data() + (j * n), n}, weights.data() + (p * features) + j,
                            std::min(block, features - j));
      }
    }
    if (pairs == 0 || std::isfinite(detail::dot(values.data(), values.data(), n))) return;
    for (Eigen::Index i = 0; i < x.rows(); ++i) {
      if (std::isfinite(values(i, 0))) continue;
      for (Eigen::Index p = 0; p < values.cols(); ++p) {
        values(i, p) = bias[p];
        for (Eigen::Index j = 0; j < x.cols(); ++j) {
          values(i, p) += weights(j, p) * (detail::cell_present(x(i, j)) ? x(i, j) : means[j]);
        }
      }
    }
  }

  // Some features of a batch of samples, centred and in single precision.
  BITFLOCK_NOINLINE detail::Panel centred(const Eigen::MatrixXd& x, std::size_t first_sample, std::size_t first_feature,
                                          std::size_t features, detail::simd::Buffer<float>& block) const {
    const std::size_t n = detail::row_count(x);
    const std::size_t samples = std::min(n - first_sample, detail::sample_batch);
    const std::size_t stride = detail::panel_stride(samples);
    block.resize(std::max(block.size(), stride * features));
    for (std::size_t j = first_feature; j < first_feature + features; ++j) {
      detail::recentre(x.data() + (j * n) + first_sample, samples, means.data()[j], 1,
                       &block[(j - first_feature) * stride]);
    }
    return {block.data(), samples, stride};
  }

  // With many pairs, arithmetic rather than memory sets the pace, so they go through the kernel matrix's tiles.
  void add_linear_tiles(const Eigen::MatrixXd& x, Eigen::MatrixXd& values) const {
    const std::size_t n = detail::row_count(x);
    const std::size_t features = detail::column_count(x);
    const std::size_t pairs = detail::column_count(values);
    const std::size_t stride = detail::panel_stride(pairs);
    const std::size_t span = detail::simd::padded(n);
    detail::simd::Buffer<float> block;
    detail::simd::Buffer<float> turned(stride * detail::feature_block);
    detail::simd::Buffer<float> sums(stride * span);
    std::vector<double> offsets(pairs);
    for (std::size_t first = 0; first < features; first += detail::feature_block) {
      const std::size_t count = std::min(detail::feature_block, features - first);
      for (std::size_t p = 0; p < pairs; ++p) {
        const double* w = weights.data() + (p * features) + first;
        detail::Lookahead next_weights{w, count, std::min(2 * count, features - first)};
        for (std::size_t j = 0; j < count; j += 8) next_weights.fetch();
        for (std::size_t j = 0; j < count; ++j) turned[(j * stride) + p] = static_cast<float>(w[j]);
        offsets[p] += detail::dot(w, means.data() + first, count);
      }
      const detail::Lookahead next{x.data(), (first + count) * n,
                                   n > detail::sample_batch ? 0 : std::min(first + (2 * count), features) * n};
      for (std::size_t i = 0; i < n; i += detail::sample_batch) {
        detail::sum_pairs<false>(centred(x, i, first, count, block), {turned.data(), pairs, stride}, count,
                                 {sums.data() + i, span, true, false, next});
      }
    }
    for (std::size_t p = 0; p < pairs; ++p) {
      for (std::size_t i = 0; i < n; ++i) values.data()[(p * n) + i] += offsets[p] + sums[(p * span) + i];
    }
  }

  void add_rbf_terms(const Eigen::MatrixXd& x, Eigen::MatrixXd& values) const {
    using detail::RbfTable;
    const std::size_t features = detail::column_count(x);
    const auto total = static_cast<std::size_t>(support.coefficients.rows());
    detail::simd::Buffer<float> block;
    RbfTable table;
    for (std::size_t i = 0; i < detail::row_count(x); i += detail::sample_batch) {
      const auto batch = [&](std::size_t first, std::size_t count) { return centred(x, i, first, count, block); };
      for (std::size_t first = 0; first < total; first += RbfTable::depth(features)) {
        const std::size_t end = std::min(first + RbfTable::depth(features), total);
        table.compute(batch, {support.vectors.data() + first, end - first, total + RbfTable::overreach}, features,
                      gamma);
        add_by_class(table, first, end, values.data() + i, detail::row_count(x));
      }
    }
  }

  // Adds the support vectors from `first` to `end` to the pairs of their classes, which lie `stride` apart in `out`.
  void add_by_class(const detail::RbfTable& table, std::size_t first, std::size_t end, double* out,
                    std::size_t stride) const {
    for (std::size_t c = 0, start = 0; c < classes.size(); start += support.counts[c++]) {
      const std::size_t from = std::max(first, start);
      const std::size_t to = std::min(end, start + support.counts[c]);
      for (std::size_t k = 0; k + 1 < classes.size() && from < to; ++k) {
        const std::size_t pair =
            k < c ? detail::pair_index(k, c, classes.size()) : detail::pair_index(c, k + 1, classes.size());
        table.add_sums(from - first, to - from, support.coefficients.data() + (k * support.coefficients.rows()) + from,
                       out + (pair * stride));
      }
    }
  }
};

}  // namespace bitflock
