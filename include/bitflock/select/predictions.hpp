// What a model says of new samples, and how right it was.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "bitflock/data/units.hpp"
#include "bitflock/select/assessment.hpp"

namespace bitflock {

struct PredictOptions {
  // Bring a cohort from another platform or scale to the training data's, feature by feature and without its labels.
  // It must have about the training data's mix of classes, and each sample's result then depends on the others.
  bool align = false;
};

// Why a sample has no call.
enum class Withheld : std::uint8_t { no, no_values, far_from_training };

constexpr std::string_view to_string(Withheld reason) {
  if (reason == Withheld::no) return "";
  return reason == Withheld::no_values ? "all of the panel's cells are missing" : "far outside the training range";
}

struct Predictions {
  static constexpr int no_call = -1;

  // Indices into Model::class_names(), or no_call. This is the rule that the held-out figures describe. It weighs the
  // classes equally, so near the boundary it may name a rare class whose probability is below that of a common one.
  std::vector<int> classes{};
  // A row for each sample, NaN without a call, and a column for each class. Calibrated on held-out predictions, for
  // samples that come in the training data's mix of classes.
  Eigen::MatrixXd probabilities{};
  Eigen::MatrixXd scores{};            // in the same shape: each class's lead over its nearest rival
  std::vector<std::size_t> missing{};  // of each sample, the panel's cells that had to be filled in
  std::vector<bool> in_training{};     // whether the sample's values are those of a training sample
  std::vector<Withheld> withheld{};
};

// Scores the samples of `data` that got a call; there must be one. `truth` holds indices into Model::class_names().
inline Assessment assess(const Predictions& predictions, std::span<const int> truth, const Dataset& data) {
  detail::require_option(truth.size() == predictions.classes.size() && truth.size() == data.samples(),
                         "the predictions, the truth and the data must be of the same samples");
  std::vector<std::size_t> called = detail::first_indices(truth.size());
  std::erase_if(called, [&](std::size_t i) { return predictions.withheld[i] != Withheld::no; });
  if (called.empty()) throw DataError("no sample got a call, so there is nothing to score");
  return detail::assess({detail::gather(std::vector(truth.begin(), truth.end()), called),
                         detail::gather(with_units(data).units(), called)},
                        static_cast<std::size_t>(predictions.probabilities.cols()),
                        {detail::gather(predictions.classes, called)},
                        {detail::rows_of(predictions.probabilities, called)});
}

}  // namespace bitflock
