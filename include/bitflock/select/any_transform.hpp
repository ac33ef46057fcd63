// The first part of a pipeline: a built-in Transform, or the caller's own.
#pragma once

#include <Eigen/Core>
#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

#include "bitflock/core/executor.hpp"
#include "bitflock/data/folds.hpp"
#include "bitflock/learn/split_transform.hpp"
#include "bitflock/learn/transform.hpp"

namespace bitflock {

// learn(training) gives a function from a matrix to one of the same shape. Each column must be treated alone, since a
// model learns the transform of its panel only.
template <class T>
concept FeatureTransform = std::copy_constructible<T> && requires(const T& learn, const Eigen::MatrixXd& x) {
  { learn(x)(x) } -> std::convertible_to<Eigen::MatrixXd>;
};

class AnyTransform {
 public:
  using Own = std::function<Eigen::MatrixXd(const Eigen::MatrixXd&)>;
  using Fitted = std::variant<FittedTransform, Own>;
  using Parts = detail::SplitTransform::Parts;

  AnyTransform() = default;  // none
  AnyTransform(Transform built_in) : built_in_(built_in) {}

  template <class T>
    requires(!std::same_as<T, AnyTransform> && FeatureTransform<T>)
  AnyTransform(T learn)
      : own_([learn](const Eigen::MatrixXd& training) -> Own {
          return [apply = learn(training)](const Eigen::MatrixXd& x) {
            Eigen::MatrixXd z = apply(x);
            detail::require_option(z.rows() == x.rows() && z.cols() == x.cols(), "a transform must keep the shape");
            return z;
          };
        }) {}

  explicit operator bool() const { return built_in_ || own_; }

  Fitted fit(const Eigen::MatrixXd& training) const {
    return own_ ? Fitted{own_(training)} : Fitted{std::in_place_index<0>, training, *built_in_};
  }

  // A function that transforms both sides of any split of `x`, as its training rows decide. It refers to `x`.
  std::function<Parts(const Split&)> of_splits(const Eigen::MatrixXd& x, const Threads& threads) const {
    if (own_) {
      return [&x, learn = own_](const Split& split) {
        const Eigen::MatrixXd training = detail::rows_of(x, split.train);
        const Own apply = learn(training);
        return Parts{apply(training), split.test.empty() ? Eigen::MatrixXd{} : apply(detail::rows_of(x, split.test))};
      };
    }
    const auto sorted = std::make_shared<const detail::SplitTransform>(x, *built_in_, threads);
    return [sorted](const Split& split) { return (*sorted)(split.train, split.test); };
  }

 private:
  std::optional<Transform> built_in_;
  std::function<Own(const Eigen::MatrixXd&)> own_;
};

}  // namespace bitflock
