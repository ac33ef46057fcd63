// Simulated studies with a known truth, to see how often the held-out interval holds it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "bitflock/select/select_features.hpp"
#include "support/simulate.hpp"

namespace test {

// Means over the runs. The usual interval is Wilson's, on the effective sample size.
struct Coverage {
  double truth = 0;
  double held = 0;
  double width = 0;
  double usual_held = 0;
  double usual_width = 0;
};

// The truth is the model's balanced accuracy on 2,000 new samples of each class. Run r has the seed shape.seed + r + 1.
inline Coverage interval_coverage(const std::vector<std::size_t>& class_sizes, Simulation shape, std::size_t runs,
                                  bitflock::SelectOptions options) {
  const std::size_t classes = shape.classes = class_sizes.size();
  shape.samples = 2000 * classes;
  const bitflock::Dataset fresh = simulate(shape);
  shape.samples = *std::max_element(class_sizes.begin(), class_sizes.end()) * classes;
  std::vector<std::size_t> rows;
  double inverse_size = 0;
  for (std::size_t c = 0; c < classes; ++c) {
    for (std::size_t k = 0; k < class_sizes[c]; ++k) rows.push_back((k * classes) + c);
    inverse_size += 1 / static_cast<double>(class_sizes[c] * classes * classes);
  }

  Coverage mean;
  const double weight = 1 / static_cast<double>(runs);
  options.baselines = false;
  for (std::size_t run = 0; run < runs; ++run) {
    options.seed = ++shape.seed;
    const bitflock::Selection selection = bitflock::select_features(simulate(shape).rows(rows), options);
    const std::vector<int> calls = selection.model.predict_in_full(fresh).classes;
    double truth = 0;
    for (std::size_t i = 0; i < calls.size(); ++i) truth += calls[i] == fresh.labels()[i] ? 1 : 0;
    truth /= static_cast<double>(calls.size());

    const auto add = [&](bitflock::Interval interval, double& held, double& width) {
      held += interval.low <= truth && truth <= interval.high ? weight : 0;
      width += weight * (interval.high - interval.low);
    };
    mean.truth += weight * truth;
    add(selection.held_out.balanced_accuracy_interval, mean.held, mean.width);
    add(bitflock::wilson_interval(selection.held_out.balanced_accuracy, 1 / inverse_size), mean.usual_held,
        mean.usual_width);
  }
  return mean;
}

}  // namespace test
