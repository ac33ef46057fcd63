// What cross-validation asks of a classifier, and the checks that the built-in ones share.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/vectors.hpp"
#include "bitflock/data/matrix.hpp"

namespace bitflock {

// A fitted model: it gives a label for each row.
template <class M>
concept Predictor = requires(const M& model, const Eigen::MatrixXd& x) {
  { model.predict(x) } -> std::convertible_to<std::vector<int>>;
};

// A model that also says how sure it is. Its decision values have a row for each sample and a column for each pair
// a < b of its training labels, in the order (0, 1), (0, 2), ... (1, 2), ...; a positive value speaks for a.
template <class M>
concept MarginPredictor = Predictor<M> && requires(const M& model, const Eigen::MatrixXd& x) {
  { model.decision_values(x) } -> std::convertible_to<Eigen::MatrixXd>;
};

// A model that scores each of its `classes`, the training labels in increasing order. Its class scores have a row for
// each sample and a column for each class, and say how far that class leads its nearest rival. It predicts the class
// with the highest score.
template <class M>
concept ScoringPredictor = Predictor<M> && requires(const M& model, const Eigen::MatrixXd& x) {
  { model.classes } -> std::convertible_to<std::vector<int>>;
  { model.class_scores(x) } -> std::convertible_to<Eigen::MatrixXd>;
};

// For each row of scores, the class whose column holds the highest; of equals, the first.
inline std::vector<int> highest_scoring(const Eigen::MatrixXd& scores, std::span<const int> classes) {
  std::vector<int> labels(scores.rows());
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = classes[detail::highest_in_row(scores, i)];
  return labels;
}

// Settings that can be fitted to samples, one a row, and their labels.
template <class C>
concept Classifier =
    std::copy_constructible<C> && requires(const C& classifier, const Eigen::MatrixXd& x, std::span<const int> labels) {
      { classifier.fit(x, labels) } -> Predictor;
    };

namespace detail {

constexpr std::size_t pair_count(std::size_t classes) { return classes * (classes - 1) / 2; }

// The column of decision values that sets class a against class b, for a < b.
constexpr std::size_t pair_index(std::size_t a, std::size_t b, std::size_t classes) {
  return pair_count(classes) - pair_count(classes - a) + (b - a - 1);
}

// Samples sorted by label. Classes are numbered by the order of the labels that occur.
struct ClassIndex {
  std::vector<int> labels;                        // of each class
  std::vector<std::vector<std::size_t>> members;  // of each class, in increasing order

  BITFLOCK_NOINLINE explicit ClassIndex(std::span<const int> label_of_each_sample) {
    for (const int label : label_of_each_sample) {
      const std::size_t c = class_of(label);
      if (c == size() || labels[c] != label) labels.insert(labels.begin() + static_cast<std::ptrdiff_t>(c), label);
    }
    renew(members, size());
    for (std::size_t i = 0; i < label_of_each_sample.size(); ++i)
      members[class_of(label_of_each_sample[i])].push_back(i);
  }

  // The number of classes with a lower label. Labels are usually codes from 0, which need no search.
  std::size_t class_of(int label) const {
    if (const auto code = static_cast<std::size_t>(label); code < size() && labels[code] == label) return code;
    return static_cast<std::size_t>(std::lower_bound(labels.begin(), labels.end(), label) - labels.begin());
  }

  std::size_t size() const { return labels.size(); }
};

// Turns numbers that lie `stride` apart into probabilities in proportion to their exponentials. Gives the logarithm of
// the exponentials' sum.
inline double normalise_logs(double* logs, std::size_t stride, std::size_t count) {
  double top = logs[0];
  for (std::size_t k = 1; k < count; ++k) top = std::max(top, logs[k * stride]);
  double total = 0;
  for (std::size_t k = 0; k < count; ++k) total += logs[k * stride] = std::exp(logs[k * stride] - top);
  for (std::size_t k = 0; k < count; ++k) logs[k * stride] /= total;
  return top + std::log(total);
}

inline void require_training_shape(const Eigen::MatrixXd& x, std::span<const int> labels) {
  if (row_count(x) != labels.size()) {
    refuse<DataError>("there are %zu labels for %zu samples (a classifier takes one sample a row)", labels.size(),
                      row_count(x));
  }
  if (x.size() == 0) refuse<DataError>("a classifier needs at least one sample and one feature");
}

inline void require_model_features(const Eigen::MatrixXd& x, Eigen::Index features) {
  if (features == 0) refuse<DataError>("the model has not been fitted");
  if (x.cols() == features) return;
  refuse<DataError>("the model was fitted to %zu features, but the samples have %zu",
                    static_cast<std::size_t>(features), column_count(x));
}

}  // namespace detail
}  // namespace bitflock
