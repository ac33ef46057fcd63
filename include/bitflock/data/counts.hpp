// Normalising RNA-seq counts for library size.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/data/dataset.hpp"

namespace bitflock {

// log2(1 + 10^6 count / library), where a sample's library is the sum of all its counts; missing cells stay missing.
// Each sample is treated alone, so nothing passes between training and test samples, and a count of 0 gives 0 at any
// sequencing depth.
inline Dataset log_counts_per_million(const Dataset& counts) {
  const Eigen::MatrixXd& x = counts.x();
  std::vector<double> library(counts.samples());
  for (Eigen::Index feature = 0; feature < x.cols(); ++feature) {
    for (Eigen::Index sample = 0; sample < x.rows(); ++sample) {
      const double count = x(sample, feature);
      if (count < 0) {
        throw DataError("feature " + counts.feature_name(feature) + " is negative in sample " +
                        counts.sample_name(sample) +
                        ", so these are not raw counts; they may be logged or normalised already");
      }
      if (!std::isnan(count)) library[sample] += count;
    }
  }
  for (Eigen::Index sample = 0; sample < x.rows(); ++sample) {
    if (library[sample] > 0) continue;
    throw DataError("sample " + counts.sample_name(sample) + " has an empty library: all its counts are 0 or missing");
  }
  Eigen::MatrixXd logs = x;
  for (Eigen::Index feature = 0; feature < x.cols(); ++feature) {
    for (Eigen::Index sample = 0; sample < x.rows(); ++sample) {
      logs(sample, feature) = std::log2(1 + (1e6 * (x(sample, feature) / library[sample])));
    }
  }
  return counts.with_values(std::move(logs));
}

}  // namespace bitflock
