// Measures of how well predictions match the true classes.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace bitflock {

// All are fractions. Means over classes leave out a class that has no true sample.
struct Metrics {
  double accuracy = 0;
  double balanced_accuracy = 0;  // the mean recall
  double macro_f1 = 0;
  std::vector<double> recall{};     // of each class
  std::vector<double> precision{};  // 0 for a class that is never predicted
  std::vector<double> f1{};
  std::optional<double> auc{};  // for two classes, where the predictions come with scores
  Eigen::MatrixXi confusion{};  // a row for each true class, a column for each predicted one
};

inline Metrics measure(std::span<const int> truth, std::span<const int> predicted, std::size_t classes) {
  if (truth.size() != predicted.size() || truth.empty()) {
    throw std::invalid_argument(std::to_string(predicted.size()) + " predictions for " + std::to_string(truth.size()) +
                                " samples");
  }
  const auto count = static_cast<Eigen::Index>(classes);
  Metrics metrics{.confusion = Eigen::MatrixXi::Zero(count, count)};
  for (std::size_t i = 0; i < truth.size(); ++i) {
    for (const int label : {truth[i], predicted[i]}) {
      if (label < 0 || label >= count) throw std::invalid_argument(std::to_string(label) + " is not a class code");
    }
    ++metrics.confusion(truth[i], predicted[i]);
  }
  const auto share = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
  double present = 0;
  for (Eigen::Index c = 0; c < count; ++c) {
    const double hits = metrics.confusion(c, c);
    const double members = metrics.confusion.row(c).sum();
    const double calls = metrics.confusion.col(c).sum();
    metrics.accuracy += hits;
    metrics.recall.push_back(share(hits, members));
    metrics.precision.push_back(share(hits, calls));
    metrics.f1.push_back(share(2 * hits, members + calls));
    metrics.balanced_accuracy += metrics.recall.back();
    metrics.macro_f1 += metrics.f1.back();
    present += members > 0 ? 1 : 0;
  }
  metrics.accuracy /= static_cast<double>(truth.size());
  metrics.balanced_accuracy /= present;
  metrics.macro_f1 /= present;
  return metrics;
}

// The chance that a sample of class 1 scores above one of class 0, with ties as half. Nothing if a class is absent.
inline std::optional<double> area_under_curve(std::span<const int> truth, std::span<const double> scores) {
  if (truth.size() != scores.size()) throw std::invalid_argument("the AUC needs one score a sample");
  std::vector<double> negatives;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    if (truth[i] == 0) negatives.push_back(scores[i]);
  }
  if (negatives.empty() || negatives.size() == truth.size()) return std::nullopt;
  std::sort(negatives.begin(), negatives.end());
  double twice_wins = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    if (truth[i] == 0) continue;
    const auto [first, last] = std::equal_range(negatives.begin(), negatives.end(), scores[i]);
    twice_wins += static_cast<double>((first - negatives.begin()) + (last - negatives.begin()));
  }
  return twice_wins / 2 / static_cast<double>(negatives.size()) / static_cast<double>(truth.size() - negatives.size());
}

struct Interval {
  double low = 0;
  double high = 1;
};

// Wilson's 95% interval for a fraction seen in a number of independent trials.
inline Interval wilson_interval(double fraction, double trials) {
  constexpr double z = 1.959963984540054;
  const double pull = z * z / trials;
  const double centre = (fraction + (pull / 2)) / (1 + pull);
  const double radius = std::sqrt((pull * fraction * (1 - fraction)) + (pull * pull / 4)) / (1 + pull);
  return {std::clamp(centre - radius, 0.0, fraction), std::clamp(centre + radius, fraction, 1.0)};
}

}  // namespace bitflock
