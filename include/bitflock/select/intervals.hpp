// 95% intervals for the accuracy that the delivered model will have, from the recalls in cross-validation.
//
// The usual binomial interval is too narrow for that (Bates, Hastie and Tibshirani 2021). The folds' models share their
// training samples, so their mistakes are correlated, and each differs from the model that is made of all samples. That
// model also has the samples which a fold lacked, and they matter most to a rare class. bench_intervals measures how
// often the allowances below hold the truth.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include "bitflock/data/dataset.hpp"
#include "bitflock/data/unit_table.hpp"
#include "bitflock/learn/metrics.hpp"

namespace bitflock::detail {

// For a weighted mean of the classes' recalls.
class RecallInterval {
 public:
  enum Weighing { equally, by_size };

  RecallInterval(const Dataset& data, const UnitTable& units, Weighing weighing) : class_sizes_(data.classes()) {
    const std::vector<std::size_t> counts = data.class_counts();
    for (const std::size_t count : counts)
      weights_.push_back(static_cast<double>(weighing == by_size ? count : std::min<std::size_t>(count, 1)));
    const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    for (double& weight : weights_) weight /= total;

    // Kish's effective sample sizes, with the samples of a unit taken to be all right or all wrong together.
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
      double weight = 0;
      for (const auto [label, count] : units.shares(unit)) {
        const double share = static_cast<double>(count) / static_cast<double>(counts[label]);
        class_sizes_[label] += share * share;
        weight += weights_[label] * share;
      }
      size_ += weight * weight;
    }
    size_ = 1 / size_;
    for (double& size : class_sizes_) size = size > 0 ? 1 / size : 0;
  }

  Interval operator()(const std::vector<double>& recalls) const {
    constexpr double variance_factor = 1.5;      // over the binomial variance of the mean
    constexpr double class_variance_factor = 2;  // and of one class's recall
    const double largest = *std::max_element(class_sizes_.begin(), class_sizes_.end());
    double mean = 0;
    double hopeful = 0;
    double squared_falls = 0;
    for (std::size_t c = 0; c < recalls.size(); ++c) {
      if (class_sizes_[c] == 0) continue;
      const double forgiven_mistakes = 2 - (class_sizes_[c] / largest);
      const double fall = recalls[c] - wilson_interval(recalls[c], class_sizes_[c] / class_variance_factor).low;
      mean += weights_[c] * recalls[c];
      hopeful += weights_[c] * std::min(recalls[c] + (forgiven_mistakes / class_sizes_[c]), 1.0);
      squared_falls += weights_[c] * fall * weights_[c] * fall;
    }
    const auto around = [&](double centre) { return wilson_interval(std::min(centre, 1.0), size_ / variance_factor); };
    // A rare class that is never found cannot do worse. Adding the classes' falls in squares (Newcombe 1998) sees that.
    return {std::max(around(mean).low, mean - std::sqrt(squared_falls)), around(hopeful).high};
  }

 private:
  std::vector<double> weights_;
  std::vector<double> class_sizes_;
  double size_ = 0;
};

}  // namespace bitflock::detail
