// Checks some features of new samples against the training samples, before a model is trusted with them.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/thinning.hpp"
#include "bitflock/model/scale_mismatch.hpp"
#include "bitflock/model/training_values.hpp"

namespace bitflock::detail {

// One cell of each sample, sorted into the samples' classes.
template <class Cells>
std::vector<std::vector<double>> by_class(const Cells& cells, const Dataset& data) {
  std::vector<std::vector<double>> classes(data.classes());
  for (std::size_t i = 0; i < data.samples(); ++i) classes[data.labels()[i]].push_back(cells[i]);
  return classes;
}

class ScaleCheck {
 public:
  static constexpr std::size_t most_of_a_class = 200;  // the training samples that are kept

  ScaleCheck() = default;

  // Where the classes of the training values are not known, nor is the samples' level.
  ScaleCheck(std::vector<TrainingValues> features, std::size_t samples)
      : features_(std::move(features)), samples_(samples) {}

  explicit ScaleCheck(const Dataset& all) : samples_(all.samples()) {
    const Dataset training = all.rows(thin_rows(all, first_indices(all.samples()), most_of_a_class));
    for (const auto& column : training.x().colwise()) features_.emplace_back(by_class(column, training));
    level_ = TrainingValues{by_class(levels(training.x()), training)};
  }

  std::size_t size() const { return features_.size(); }
  const TrainingValues& feature(std::size_t j) const { return features_[j]; }

  // Which samples lie far outside the training values. Throws DataError if the data as a whole is on another scale.
  std::vector<bool> outliers(const Dataset& data) const {
    constexpr std::size_t smallest_cohort = 3;
    const std::vector<double> level = levels(data.x());
    std::vector<bool> far(data.samples());
    std::vector<std::size_t> others;
    for (std::size_t i = 0; i < data.samples(); ++i) {
      far[i] = lies_far(data.x(), i, level[i]);
      if (!far[i]) others.push_back(i);
    }
    const bool mostly_far = data.samples() >= smallest_cohort && 2 * others.size() < data.samples();
    if (mostly_far || lies_apart(data.x(), level, others)) throw DataError(ScaleMismatch{features_, data}.message());
    return far;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(features_, level_, samples_);
  }

 private:
  static constexpr std::size_t most_tested = 500;  // samples of a cohort; more would change no verdict
  static constexpr double level_margin = 0.3;      // in spreads: a smaller shift changes few calls

  // A sample's level is how far its cells lie above their training medians, on average, in spreads. A shift that hides
  // in each single feature shows in it. It is NaN if most cells are missing.
  std::vector<double> levels(const Eigen::MatrixXd& x) const {
    constexpr double clip = 3;
    constexpr double fewest_features = 3;
    std::vector<double> sums(static_cast<std::size_t>(x.rows()));
    std::vector<double> counts(sums.size());
    for (std::size_t j = 0; j < size(); ++j) {
      for (std::size_t i = 0; i < sums.size() && features_[j].varies(); ++i) {
        if (std::isnan(x(i, j))) continue;
        sums[i] += std::clamp((x(i, j) - features_[j].median()) / features_[j].spread(), -clip, clip);
        ++counts[i];
      }
    }
    const double needed = std::max(fewest_features, static_cast<double>(size()) / 2);
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = counts[i] < needed ? NAN : sums[i] / counts[i];
    return sums;
  }

  // Most of its cells are well outside the training range, or its level is. The more cells agree, and the more samples
  // gave the range, the less each must be outside.
  bool lies_far(const Eigen::MatrixXd& x, std::size_t sample, double level) const {
    constexpr double least_excess = 0.3;
    const double allowed = 1 + (20 / static_cast<double>(samples_));
    if (level_.varies() && level_.excess(level) > allowed && std::abs(level - level_.median()) > 2 * level_margin) {
      return true;
    }
    const auto judged = [&](std::size_t j) { return features_[j].varies() && !std::isnan(x(sample, j)); };
    std::size_t cells = 0;
    for (std::size_t j = 0; j < size(); ++j) cells += judged(j) ? 1 : 0;
    const double limit = std::max(allowed / std::sqrt(static_cast<double>(cells)), least_excess);
    std::size_t outside = 0;
    for (std::size_t j = 0; j < size(); ++j) outside += judged(j) && features_[j].excess(x(sample, j)) > limit ? 1 : 0;
    return 2 * outside > cells;
  }

  // Whether the samples together differ from every mix of the classes: in most features, or in their level.
  bool lies_apart(const Eigen::MatrixXd& x, const std::vector<double>& level, std::span<const std::size_t> rows) const {
    const auto cohort = [&](const double* cells) {
      const std::size_t count = std::min(rows.size(), most_tested);
      std::vector<double> picked(count);
      for (std::size_t k = 0; k < count; ++k) picked[k] = cells[rows[k * rows.size() / count]];
      return sorted_present(std::move(picked));
    };
    std::size_t judged = 0;
    std::size_t unlike = 0;
    for (std::size_t j = 0; j < size(); ++j) {
      const std::vector<double> cells = cohort(x.col(j).data());
      if (!features_[j].varies() || cells.empty()) continue;
      ++judged;
      unlike += features_[j].overshot_by(cells) || features_[j].crowded_by(cells) ? 1 : 0;
    }
    const std::vector<double> heights = cohort(level.data());
    return 2 * unlike > judged || (level_.varies() && (level_.overshot_by(heights, level_margin) ||
                                                       level_.mean_passed_by(heights, 2 * level_margin)));
  }

  std::vector<TrainingValues> features_;
  TrainingValues level_;
  std::size_t samples_ = 1;
};

}  // namespace bitflock::detail
