// What every evaluation of one cross-validation shares, and the running score of one evaluation.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "bitflock/core/attributes.hpp"
#include "bitflock/core/error.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/folds.hpp"
#include "bitflock/data/matrix.hpp"
#include "bitflock/learn/columns.hpp"

namespace bitflock {

enum class Metric : std::uint8_t {
  accuracy,           // the mean of the folds' accuracies
  balanced_accuracy,  // the mean recall of the classes, pooled over the folds, since a fold can lack a class
  hinge_loss,         // the mean of max(0, 1 - margin) over each sample's contests with the other classes; minimise it
};

struct CrossValidationOptions {
  Metric metric = Metric::accuracy;
  bool standardize = true;            // to mean 0 and variance 1, once, on all the samples and without their labels
  bool allow_single_samples = false;  // accept a class of one sample, as the training part of an outer fold may hold
};

namespace detail {

inline void require_classes(const Dataset& data, bool allow_single_samples) {
  if (!data.labelled()) throw DataError("cross-validation needs class labels");
  const std::vector<std::size_t> counts = data.class_counts();
  const auto first = static_cast<std::size_t>(data.labels()[0]);
  if (counts[first] == data.samples()) {
    throw DataError(concatenate("every sample is of class ", data.class_names()[first], "; two classes are needed"));
  }
  const auto singles = static_cast<std::size_t>(std::count(counts.begin(), counts.end(), 1));
  if (singles == 0 || allow_single_samples) return;
  if (2 * singles > data.samples()) {
    throw DataError(concatenate(singles, " of the ", data.samples(),
                                " labels occur only once: they look like an id column or a measurement, not classes"));
  }
  const auto single = std::find(counts.begin(), counts.end(), 1) - counts.begin();
  throw DataError(concatenate("class ", data.class_names()[single],
                              " has only one sample, so it cannot be both learnt and tested"));
}

// How many classes have a sample.
inline std::size_t present_classes(const std::vector<std::size_t>& counts) {
  return counts.size() - static_cast<std::size_t>(std::count(counts.begin(), counts.end(), 0));
}

struct ValidationPlan {
  Dataset data;
  Folds folds;
  CrossValidationOptions options;
  std::vector<std::size_t> counts;                        // of each class
  std::vector<std::vector<std::size_t>> training_counts;  // the same in the training part of each fold
  std::vector<double> means;
  std::vector<double> scales;

  ValidationPlan(Dataset&& dataset, Folds&& partition, CrossValidationOptions settings)
      : data(std::move(dataset)),
        folds(std::move(partition)),
        options(settings),
        counts(data.class_counts()),
        training_counts(folds.count(), counts),
        means(data.features()),
        scales(data.features()) {
    require_classes(data, options.allow_single_samples);
    if (folds.samples() != data.samples()) {
      throw std::invalid_argument(
          concatenate("folds: they cover ", folds.samples(), " samples, but the data has ", data.samples()));
    }
    require_whole_groups(data, folds);
    for (std::size_t j = 0; j < data.features(); ++j) {
      const Moments m = moments(column(j), data.samples());
      means[j] = m.mean;
      scales[j] = options.standardize && m.variance > 0 ? 1 / std::sqrt(m.variance) : 1;
    }
    for (std::size_t fold = 0; fold < folds.count(); ++fold) {
      for (const std::size_t i : folds.test(fold)) --training_counts[fold][label(i)];
    }
  }

  std::size_t label(std::size_t sample) const { return static_cast<std::size_t>(data.labels()[sample]); }
  const double* column(std::size_t feature) const { return column_of(data.x(), feature); }

  // The cells as a classifier sees them: scaled if that was asked for, and with none missing.
  Eigen::MatrixXd cells(std::span<const std::size_t> samples, std::span<const std::size_t> features) const {
    Eigen::MatrixXd x = fresh_matrix(samples.size(), features.size());
    double* out = x.data();
    for (const std::size_t j : features) {
      const double* from = column(j);
      const double mean = means[j];
      const double origin = options.standardize ? mean : 0;
      const double scale = scales[j];
      BITFLOCK_UNROLL
      for (const std::size_t i : samples) *out++ = ((std::isnan(from[i]) ? mean : from[i]) - origin) * scale;
    }
    return x;
  }
};

// An error costs 1 / (parts x the size of its part), a part being a fold for accuracy and a class for balanced
// accuracy. Errors are counted by that cost, so that equal scores are equal to the last bit wherever the errors fall.
class ErrorCosts {
 public:
  ErrorCosts(const ValidationPlan& plan, Metric metric) : kind_of_(plan.data.samples()) {
    const bool balanced = metric == Metric::balanced_accuracy;
    const std::size_t parts = balanced ? present_classes(plan.counts) : plan.folds.count();
    for (std::size_t i = 0; i < plan.data.samples(); ++i) {
      const std::size_t size =
          balanced ? plan.counts[plan.label(i)] : plan.folds.test(plan.folds.fold_of_each_sample()[i]).size();
      const std::size_t divisor = parts * size;
      kind_of_[i] = std::find(divisors_.begin(), divisors_.end(), divisor) - divisors_.begin();
      if (kind_of_[i] == kinds()) divisors_.push_back(divisor);
    }
  }

  std::size_t kinds() const { return divisors_.size(); }
  std::size_t kind_of(std::size_t sample) const { return kind_of_[sample]; }

  double score(const std::vector<std::size_t>& errors) const {
    double lost = 0;
    for (std::size_t k = 0; k < kinds(); ++k)
      lost += static_cast<double>(errors[k]) / static_cast<double>(divisors_[k]);
    constexpr double rounding = 1e-12;
    return lost > 1 - rounding ? 0 : 1 - lost;
  }

 private:
  std::vector<std::size_t> kind_of_;
  std::vector<std::size_t> divisors_;
};

// What the folds so far have found. The samples still to come can only worsen the score.
struct Tally {
  std::vector<int> predictions{};
  std::vector<std::size_t> errors{};  // by their kind of cost
  double hinge = 0;                   // summed over samples and opponents
  std::size_t step_limit_hits = 0;
};

// The hinge loss of one sample against every other class. `decision(a, b)` is asked for classes a < b that both had
// training samples; a class without any loses its contests with a margin of 1.
template <class Decision>
double hinge_against_all(const ValidationPlan& plan, std::size_t fold, std::size_t sample, const Decision& decision) {
  const std::vector<std::size_t>& trained = plan.training_counts[fold];
  const std::size_t own = plan.label(sample);
  double loss = 0;
  for (std::size_t other = 0; other < trained.size(); ++other) {
    if (other == own || plan.counts[other] == 0) continue;
    double margin = trained[own] > 0 ? 1 : -1;
    if (trained[own] > 0 && trained[other] > 0) margin = own < other ? decision(own, other) : -decision(other, own);
    loss += std::max(0.0, 1 - margin);
  }
  return loss;
}

}  // namespace detail
}  // namespace bitflock
