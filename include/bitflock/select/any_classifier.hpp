// The last part of a pipeline: any Classifier, and its fitted model, as plain values.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/learn/naive_bayes.hpp"
#include "bitflock/learn/svm.hpp"

namespace bitflock {

class FittedClassifier {
 public:
  FittedClassifier() = default;
  explicit FittedClassifier(SvmModel model) : model_(std::move(model)) {}
  explicit FittedClassifier(NaiveBayesModel model) : model_(std::move(model)) {}

  // A model of the caller's own. If it gives no scores, the class that it predicts scores 1 and the others -1.
  template <Predictor M>
  explicit FittedClassifier(M model)
      : model_([own = std::make_shared<const M>(std::move(model))](const Eigen::MatrixXd& x, std::size_t classes) {
          return scores_of(*own, x, classes);
        }) {}

  // A column for each class code, with its lead over the nearest rival. A class that was not learnt scores -infinity.
  Eigen::MatrixXd scores(const Eigen::MatrixXd& x, std::size_t classes) const {
    if (svm() != nullptr) return scores_of(*svm(), x, classes);
    if (naive_bayes() != nullptr) return scores_of(*naive_bayes(), x, classes);
    return std::get<Own>(model_)(x, classes);
  }

  // Null if it is of another kind.
  const SvmModel* svm() const { return std::get_if<SvmModel>(&model_); }
  const NaiveBayesModel* naive_bayes() const { return std::get_if<NaiveBayesModel>(&model_); }

  // Whether a built-in model is of this many features, and of all of this many classes.
  bool fits(std::size_t features, std::size_t classes) const {
    std::vector<int> codes(classes);
    std::iota(codes.begin(), codes.end(), 0);
    if (svm() != nullptr) return svm()->classes == codes && std::cmp_equal(svm()->means.size(), features);
    return naive_bayes() != nullptr && naive_bayes()->classes == codes;
  }

  void serialize(Archive& archive) {
    detail::require_option(svm() != nullptr || naive_bayes() != nullptr, "only a built-in classifier can be saved");
    bool is_svm = svm() != nullptr;
    archive(is_svm);
    if (archive.reading() && !is_svm) model_ = NaiveBayesModel{};
    is_svm ? archive(std::get<SvmModel>(model_)) : archive(std::get<NaiveBayesModel>(model_));
  }

 private:
  using Own = std::function<Eigen::MatrixXd(const Eigen::MatrixXd&, std::size_t classes)>;

  template <Predictor M>
  static Eigen::MatrixXd scores_of(const M& model, const Eigen::MatrixXd& x, std::size_t classes) {
    const auto require_known = [&](int label) {
      if (label < 0 || std::cmp_greater_equal(label, classes)) throw DataError("the classifier gave an unknown class");
      return label;
    };
    Eigen::MatrixXd all(x.rows(), classes);
    if constexpr (ScoringPredictor<M>) {
      all.setConstant(-HUGE_VAL);
      const Eigen::MatrixXd learnt = model.class_scores(x);
      for (Eigen::Index k = 0; k < learnt.cols(); ++k) all.col(require_known(model.classes[k])) = learnt.col(k);
    } else {
      all.setConstant(-1);
      const std::vector<int> labels = model.predict(x);
      for (Eigen::Index i = 0; i < x.rows(); ++i) all(i, require_known(labels.at(i))) = 1;
    }
    return all;
  }

  std::variant<SvmModel, NaiveBayesModel, Own> model_;
};

// The class code with the highest score in each row.
inline std::vector<int> highest_scoring(const Eigen::MatrixXd& scores) {
  std::vector<int> codes(scores.cols());
  std::iota(codes.begin(), codes.end(), 0);
  return highest_scoring(scores, codes);
}

class AnyClassifier {
 public:
  AnyClassifier() = default;  // none

  template <class C>
    requires(!std::same_as<C, AnyClassifier> && Classifier<C>)
  AnyClassifier(C classifier)
      : fit_([own = std::move(classifier)](const Eigen::MatrixXd& x, std::span<const int> labels) {
          return FittedClassifier{own.fit(x, labels)};
        }) {}

  explicit operator bool() const { return fit_ != nullptr; }
  FittedClassifier operator()(const Eigen::MatrixXd& x, std::span<const int> labels) const { return fit_(x, labels); }

 private:
  std::function<FittedClassifier(const Eigen::MatrixXd&, std::span<const int>)> fit_;
};

}  // namespace bitflock
