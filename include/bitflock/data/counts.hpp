// Normalising sequencing counts for library size.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/count_evidence.hpp"
#include "bitflock/data/dataset.hpp"

namespace bitflock {
namespace detail {

// Each sample's sum over the columns of counts. Throws DataError if those cannot be counts.
inline Eigen::ArrayXd library_sizes(const Dataset& data, std::span<const std::size_t> columns) {
  for (const std::size_t feature : columns) {
    for (std::size_t sample = 0; sample < data.samples(); ++sample) {
      if (!(data.x()(sample, feature) < 0)) continue;
      throw DataError("feature " + data.feature_name(feature) + " is negative in sample " + data.sample_name(sample) +
                      ", so these are not raw counts; they may be logged or normalised already");
    }
  }
  const CountSummary cells{data.x(), columns};
  if (cells.look_logged()) {
    throw DataError(concatenate("raw counts are needed, but most values are fractions and none is above ",
                                number_text(cells.largest, std::chars_format::general, 3),
                                ", so they seem to be logged already; give the counts themselves"));
  }
  return cells.totals;
}

// log2(1 + 10^6 count / library), which is NaN for a missing count or an empty library.
inline void to_log_counts_per_million(Eigen::Ref<Eigen::VectorXd> counts, const Eigen::ArrayXd& libraries) {
  for (Eigen::Index i = 0; i < counts.size(); ++i) counts[i] = std::log2(1 + (1e6 * (counts[i] / libraries[i])));
}

}  // namespace detail

// Replaces the counts in `columns` by log2(1 + 10^6 count / library), where a sample's library is their sum. Each
// sample is treated alone, so nothing passes between training and test samples, and 0 gives 0 at any depth.
inline Dataset log_counts_per_million(const Dataset& data, std::span<const std::size_t> columns) {
  const Eigen::ArrayXd libraries = detail::library_sizes(data, columns);
  for (std::size_t sample = 0; sample < data.samples(); ++sample) {
    if (libraries[sample] > 0) continue;
    throw DataError("sample " + data.sample_name(sample) +
                    " has an empty library: all its counts are 0 or missing. Leave it out with --exclude");
  }
  Eigen::MatrixXd x = data.x();
  for (const std::size_t column : columns) detail::to_log_counts_per_million(x.col(column), libraries);
  return data.with_values(std::move(x));
}

// The same for all of count_columns(data), so that an age beside the counts stays an age.
inline Dataset log_counts_per_million(const Dataset& data) { return log_counts_per_million(data, count_columns(data)); }

}  // namespace bitflock
