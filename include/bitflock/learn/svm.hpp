// The soft-margin support vector machine (C-SVM), with LIBSVM's objective, defaults and one-against-one vote.
// The folder svm/ holds its parts; begin with svm/solvers.hpp.
#pragma once

#include <Eigen/Core>
#include <concepts>
#include <span>
#include <vector>

#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/svm/model.hpp"
#include "bitflock/learn/svm/settings.hpp"
#include "bitflock/learn/svm/training.hpp"

namespace bitflock {

struct Linear {};  // K(u, v) = u . v
struct Rbf {};     // K(u, v) = exp(-gamma |u - v|^2)

template <class K>
concept SvmKernel = std::same_as<K, Linear> || std::same_as<K, Rbf>;

template <SvmKernel Kernel = Linear>
struct Svm {
  double c = 1;                         // the cost of a unit of hinge loss
  double gamma = 0;                     // for Rbf; 0 stands for 1 / features
  std::vector<double> class_weights{};  // factors on c, indexed by label; empty for all ones
  bool balanced = false;                // a further factor, samples / (classes x the class's samples)

  // Does not scale the features. A missing cell counts as its feature's mean.
  SvmModel fit(const Eigen::MatrixXd& x, std::span<const int> labels) const;
};

namespace detail {
template <SvmKernel Kernel>
SvmSettings settings_of(const Svm<Kernel>& svm) {
  return {std::same_as<Kernel, Rbf>, svm.c, svm.gamma, svm.class_weights, svm.balanced};
}
}  // namespace detail

template <SvmKernel Kernel>
SvmModel Svm<Kernel>::fit(const Eigen::MatrixXd& x, std::span<const int> labels) const {
  detail::require_training_shape(x, labels);
  return detail::SvmTrainer(detail::settings_of(*this), x, labels).train();
}

}  // namespace bitflock
