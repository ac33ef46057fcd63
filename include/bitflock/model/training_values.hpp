// What one feature was like in the training samples, and whether new cells could come from the same source.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace bitflock::detail {

// The cells that are not missing, in rising order.
inline std::vector<double> sorted_present(std::vector<double> cells) {
  std::erase_if(cells, [](double cell) { return std::isnan(cell); });
  std::sort(cells.begin(), cells.end());
  return cells;
}

// NaN if there are no values.
inline double quantile(std::span<const double> sorted, double fraction) {
  if (sorted.empty()) return NAN;
  const double place = fraction * static_cast<double>(sorted.size() - 1);
  return std::lerp(sorted[static_cast<std::size_t>(place)], sorted[static_cast<std::size_t>(std::ceil(place))],
                   place - std::floor(place));
}

// A new cohort may have any mix of the classes, so each test asks whether some class could have given its cells.
class TrainingValues {
 public:
  TrainingValues() = default;

  explicit TrainingValues(std::vector<std::vector<double>> of_each_class) : classes_(std::move(of_each_class)) {
    summarise();
  }

  // Without that, the feature says nothing about a scale.
  bool varies() const { return low_ < high_; }
  double low() const { return low_; }
  double median() const { return median_; }
  double high() const { return high_; }
  double spread() const { return spread_; }  // the mean distance from the median

  // How far a cell lies outside the training range, in widths of that range. A long tail counts for less, since the
  // training samples saw little of it.
  double excess(double cell) const {
    constexpr double longest_tail = 20;
    const double above = high_ - median_;
    const double below = median_ - low_;
    const double stretch = std::clamp(cell > high_ ? above / below : below / above, 1.0, longest_tail);
    return std::max({cell - high_, low_ - cell, 0.0}) / ((high_ - low_) * stretch);
  }

  // Whether too many of a cohort's sorted cells lie past one end of the training range, by more than `margin`.
  bool overshot_by(std::span<const double> cohort, double margin = 0) const {
    const auto below = std::lower_bound(cohort.begin(), cohort.end(), low_ - margin) - cohort.begin();
    const auto above = cohort.end() - std::upper_bound(cohort.begin(), cohort.end(), high_ + margin);
    return too_many(static_cast<std::size_t>(below), cohort.size(), class_size_at(low_)) ||
           too_many(static_cast<std::size_t>(above), cohort.size(), class_size_at(high_));
  }

  // Whether a cohort's mean lies on one side of every class's, by more than `margin` and by far more than chance.
  bool mean_passed_by(std::span<const double> cohort, double margin) const {
    constexpr double standard_errors = 4;
    constexpr std::size_t smallest_cohort = 8;
    if (cohort.size() < smallest_cohort) return false;
    const auto [mean, variance] = mean_and_variance(cohort);
    std::size_t above = 0;
    std::size_t below = 0;
    for (const std::vector<double>& values : classes_) {
      const auto [class_mean, class_variance] = mean_and_variance(values);
      const double weight = (1 / static_cast<double>(cohort.size())) + (1 / static_cast<double>(values.size()));
      const double bar = std::max(margin, standard_errors * std::sqrt(std::max(variance, class_variance) * weight));
      above += mean - class_mean > bar ? 1 : 0;
      below += class_mean - mean > bar ? 1 : 0;
    }
    return std::max(above, below) == classes_.size();
  }

  // Whether a cohort's sorted cells all crowd into a stretch that holds little of any class.
  bool crowded_by(std::span<const double> cohort) const {
    constexpr double little = 0.15;
    if (cohort.empty()) return false;
    return std::all_of(classes_.begin(), classes_.end(), [&](const std::vector<double>& values) {
      const auto within = static_cast<std::size_t>(std::upper_bound(values.begin(), values.end(), cohort.back()) -
                                                   std::lower_bound(values.begin(), values.end(), cohort.front()));
      return static_cast<double>(within) <= little * static_cast<double>(values.size()) &&
             too_few(within, cohort.size(), values.size());
    });
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(classes_);
    if (archive.reading()) summarise();
  }

 private:
  static constexpr double alarm_level = 1e-3;

  static std::pair<double, double> mean_and_variance(std::span<const double> values) {
    const Eigen::Map<const Eigen::ArrayXd> cells(values.data(), std::ssize(values));
    return {cells.mean(), (cells - cells.mean()).square().mean()};
  }

  // If m new values and n old ones come from one source, the t highest are all new with probability
  // C(m, t) / C(m + n, t).
  static bool too_many(std::size_t outside, std::size_t cohort, std::size_t trained) {
    constexpr double least_share = 0.3;  // a sound cohort from another lab has up to a fifth outside
    if (static_cast<double>(outside) < least_share * static_cast<double>(cohort)) return false;
    double p = 1;
    for (std::size_t k = 0; k < outside; ++k) {
      p *= static_cast<double>(cohort - k) / static_cast<double>(cohort + trained - k);
    }
    return p < alarm_level;
  }

  // Likewise, j of the old values lie between the new ones with probability (n - j + 1) C(m - 2 + j, j) / C(m + n, n).
  static bool too_few(std::size_t between, std::size_t cohort, std::size_t trained) {
    const auto m = static_cast<double>(cohort);
    double ways = 1;
    for (std::size_t k = 1; k <= trained; ++k) ways *= static_cast<double>(k) / (m + static_cast<double>(k));
    double p = 0;
    for (std::size_t j = 0; j <= between; ++j) {
      p += static_cast<double>(trained - j + 1) * ways;
      ways *= (m - 1 + static_cast<double>(j)) / static_cast<double>(j + 1);
    }
    return p < alarm_level;
  }

  // The size of the class that reaches an end of the range.
  std::size_t class_size_at(double end) const {
    for (const std::vector<double>& values : classes_) {
      if (values.front() == end || values.back() == end) return values.size();
    }
    return 0;
  }

  void summarise() {
    std::vector<double> all;
    for (std::vector<double>& values : classes_) {
      values = sorted_present(std::move(values));
      all.insert(all.end(), values.begin(), values.end());
    }
    std::erase(classes_, std::vector<double>{});
    std::sort(all.begin(), all.end());
    low_ = quantile(all, 0);
    median_ = quantile(all, 0.5);
    high_ = quantile(all, 1);
    spread_ = 0;
    for (const double value : all) spread_ += std::abs(value - median_) / static_cast<double>(all.size());
  }

  std::vector<std::vector<double>> classes_;  // each one's values, in rising order
  double low_ = 0;
  double median_ = 0;
  double high_ = 0;
  double spread_ = 0;
};

}  // namespace bitflock::detail
