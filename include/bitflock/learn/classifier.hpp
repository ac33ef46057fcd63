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
#include "bitflock/core/text.hpp"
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

  explicit ClassIndex(std::span<const int> label_of_each_sample) {
    for (const int label : label_of_each_sample) {
      const auto place = std::lower_bound(labels.begin(), labels.end(), label);
      if (place == labels.end() || *place != label) labels.insert(place, label);
    }
    members.resize(size());
    for (std::size_t i = 0; i < label_of_each_sample.size(); ++i)
      members[class_of(label_of_each_sample[i])].push_back(i);
  }

  std::size_t class_of(int label) const {
    return static_cast<std::size_t>(std::lower_bound(labels.begin(), labels.end(), label) - labels.begin());
  }

  std::size_t size() const { return labels.size(); }
};

// Turns each row into probabilities in proportion to its exponentials. Gives the sum over the rows of the logarithm of
// what each was divided by.
inline double softmax_rows(Eigen::MatrixXd& logs) {
  double log_totals = 0;
  for (Eigen::Index i = 0; i < logs.rows(); ++i) {
    const double top = logs.row(i).maxCoeff();
    double total = 0;
    for (double& cell : logs.row(i)) total += cell = std::exp(cell - top);
    logs.row(i) /= total;
    log_totals += top + std::log(total);
  }
  return log_totals;
}

inline void require_training_shape(const Eigen::MatrixXd& x, std::span<const int> labels) {
  if (row_count(x) != labels.size()) {
    throw DataError(concatenate("there are ", labels.size(), " labels for ", row_count(x),
                                " samples (a classifier takes one sample a row)"));
  }
  if (x.size() == 0) throw DataError("a classifier needs at least one sample and one feature");
}

inline void require_model_features(const Eigen::MatrixXd& x, Eigen::Index features) {
  if (features == 0) throw DataError("the model has not been fitted");
  if (x.cols() == features) return;
  throw DataError(concatenate("the model was fitted to ", features, " features, but the samples have ", x.cols()));
}

}  // namespace detail
}  // namespace bitflock
