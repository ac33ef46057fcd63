// How well probabilities tell one class from the rest: the ROC, precision-recall and calibration curves.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "bitflock/learn/metrics.hpp"

namespace bitflock {

struct Curves {
  // What comes of calling a sample positive if its probability is at least the threshold.
  struct Point {
    double threshold = 0;
    double sensitivity = 0;
    double false_positive_rate = 0;
    double precision = 0;
  };
  struct Bin {
    double predicted = 0;  // the mean probability
    double observed = 0;   // the share that is positive
    std::size_t count = 0;
  };

  std::vector<Point> points{};     // one for each distinct probability, from the highest down
  std::vector<Bin> calibration{};  // those tenths of the range from 0 to 1 that hold a probability
  double auc = 0;
  double average_precision = 0;
  Interval auc_interval{};

  // Of the calls themselves, which weigh the classes equally.
  double sensitivity = 0;
  double specificity = 0;
  Interval sensitivity_interval{};
  Interval specificity_interval{};
};

namespace detail {

// Takes each prediction's probability, and 1 if it is positive or else 0. Both kinds occur.
inline Curves trace_curves(std::vector<std::pair<double, std::size_t>> predictions) {
  std::sort(predictions.begin(), predictions.end());
  Curves curves;
  curves.calibration.resize(10);
  double positives = 0;
  auto bin = curves.calibration.begin();
  for (const auto& [probability, positive] : predictions) {
    while (probability > 0.1 * static_cast<double>(bin + 1 - curves.calibration.begin())) ++bin;
    *bin = {bin->predicted + probability, bin->observed + static_cast<double>(positive), bin->count + 1};
    positives += static_cast<double>(positive);
  }
  std::erase_if(curves.calibration, [](const Curves::Bin& one) { return one.count == 0; });
  for (auto& [predicted, observed, count] : curves.calibration) {
    predicted /= static_cast<double>(count);
    observed /= static_cast<double>(count);
  }

  const double negatives = static_cast<double>(predictions.size()) - positives;
  double hits = 0;
  double called = 0;
  Curves::Point last;
  for (auto at = predictions.rbegin(); at != predictions.rend(); ++at) {
    hits += static_cast<double>(at->second);
    called += 1;
    if (at + 1 != predictions.rend() && (at + 1)->first == at->first) continue;
    const Curves::Point point{at->first, hits / positives, (called - hits) / negatives, hits / called};
    curves.auc += (point.false_positive_rate - last.false_positive_rate) * (point.sensitivity + last.sensitivity) / 2;
    curves.average_precision += (point.sensitivity - last.sensitivity) * point.precision;
    last = curves.points.emplace_back(point);
  }
  curves.auc = std::min(curves.auc, 1.0);
  return curves;
}

}  // namespace detail
}  // namespace bitflock
