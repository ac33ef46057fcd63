// 95% intervals for how a model will do on new samples.
//
// After cross-validation the usual binomial interval is too narrow (Bates, Hastie and Tibshirani 2021). The folds'
// models share their training samples, so their mistakes are correlated, and each differs from the model that is made
// of all samples. That model also has the samples which a fold lacked, and they matter most to a rare class.
// bench_intervals measures how often the allowances below hold the truth.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "bitflock/learn/metrics.hpp"

namespace bitflock::detail {

// The samples that figures were measured on.
struct Sampling {
  std::vector<int> truth{};
  std::vector<std::size_t> units{};
  bool cross_validated = false;  // or else one model was tested on all of them

  // Kish's effective number of samples, where each has the weight of its class, and those of a unit are all right or
  // all wrong together.
  double size(const Eigen::ArrayXd& weights) const {
    Eigen::ArrayXd of_unit = Eigen::ArrayXd::Zero(*std::max_element(units.begin(), units.end()) + 1);
    for (std::size_t i = 0; i < truth.size(); ++i) of_unit[units[i]] += weights[truth[i]];
    return of_unit.sum() > 0 ? of_unit.sum() * of_unit.sum() / of_unit.square().sum() : 0;
  }

  static Eigen::ArrayXd only(Eigen::Index label, Eigen::Index classes) {
    Eigen::ArrayXd weights = Eigen::ArrayXd::Zero(classes);
    weights[label] = 1;
    return weights;
  }

  // For a mean of numbers between 0 and 1.
  Interval of_mean(double mean, const Eigen::ArrayXd& weights) const {
    constexpr double variance_factor = 1.5;  // over the binomial one
    return wilson_interval(std::clamp(mean, 0.0, 1.0), size(weights) / (cross_validated ? variance_factor : 1));
  }

  // For a mean of the classes' rates of success, where each sample has the weight of its class.
  Interval of_rates(const Eigen::ArrayXd& rates, const Eigen::ArrayXd& weights) const {
    Eigen::ArrayXd shares = Eigen::ArrayXd::Zero(rates.size());
    for (const int label : truth) shares[label] += weights[label];
    shares /= shares.sum();
    const double mean = (shares * rates).sum();
    if (!cross_validated) return of_mean(mean, weights);

    Eigen::ArrayXd sizes(rates.size());
    for (Eigen::Index c = 0; c < rates.size(); ++c) sizes[c] = size(only(c, rates.size()));
    // The upper end forgives each class one mistake, and a rare one two. More than two classes share the allowance.
    constexpr double classes_forgiven = 2.4;
    double hopeful = 0;
    double squared_falls = 0;
    for (Eigen::Index c = 0; c < rates.size(); ++c) {
      if (shares[c] == 0) continue;
      const double forgiven_mistakes =
          (2 - (sizes[c] / sizes.maxCoeff())) * std::min(classes_forgiven / static_cast<double>(rates.size()), 1.0);
      const double fall = rates[c] - wilson_interval(rates[c], sizes[c] / class_variance_factor).low;
      hopeful += shares[c] * std::min(rates[c] + (forgiven_mistakes / sizes[c]), 1.0);
      squared_falls += shares[c] * fall * shares[c] * fall;
    }
    // A rare class that is never found cannot do worse. Adding the classes' falls in squares (Newcombe 1998) sees that.
    return {std::max(of_mean(mean, weights).low, mean - std::sqrt(squared_falls)), of_mean(hopeful, weights).high};
  }

  // Newcombe's (2006) score interval: the values a within z sqrt(V(a)) of the AUC. With m and n samples on the two
  // sides,
  //   V(a) = a (1 - a) (1 + ((m + n) / 2 - 1) ((1 - a) / (2 - a) + a / (1 + a))) / (m n).
  Interval of_auc(double auc, const Eigen::ArrayXd& positive) const {
    constexpr double z_squared = 3.841458820694124;
    const double m = size(positive);
    const double n = size(1 - positive);
    const auto edge = [&](double inside, double outside) {
      for (int step = 0; step < 40; ++step) {
        const double a = (inside + outside) / 2;
        const double variance =
            a * (1 - a) * (1 + ((((m + n) / 2) - 1) * (((1 - a) / (2 - a)) + (a / (1 + a))))) / (m * n);
        ((a - auc) * (a - auc) < z_squared * variance * (cross_validated ? class_variance_factor : 1) ? inside
                                                                                                      : outside) = a;
      }
      return outside;
    };
    return {edge(auc, 0), edge(auc, 1)};
  }

  static constexpr double class_variance_factor = 2;  // for one class's rate, and for the AUC
};

}  // namespace bitflock::detail
