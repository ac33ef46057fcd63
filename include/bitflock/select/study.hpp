// Readies a user's data for selection: which cells are counts, and which samples are independent.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/counts.hpp"
#include "bitflock/data/covariates.hpp"
#include "bitflock/data/folds.hpp"
#include "bitflock/data/units.hpp"
#include "bitflock/fitness/cross_validation.hpp"
#include "bitflock/fitness/rankings.hpp"

namespace bitflock::detail {

// Left as they are, such counts would let the depth of sequencing tell the classes.
inline bool totals_differ_by_class(const Dataset& data, const std::vector<std::size_t>& columns) {
  constexpr double telling_f = 5;  // p is below 0.03
  constexpr double telling_ratio = 1.15;
  const Eigen::MatrixXd logs = (CountSummary{data.x(), columns}.totals + 1).log().matrix();
  const std::vector<std::size_t> counts = data.class_counts();
  std::vector<double> means(counts.size());
  for (std::size_t i = 0; i < data.samples(); ++i) {
    means[data.labels()[i]] += logs(i, 0) / static_cast<double>(counts[data.labels()[i]]);
  }
  const auto [least, most] = std::minmax_element(means.begin(), means.end());
  return *most - *least > std::log(telling_ratio) && f_statistics(logs, data.labels())[0] > telling_f;
}

// The columns to normalise. `counts` is the user's word on whether there are any.
inline std::vector<std::size_t> columns_to_normalise(const Dataset& data, std::optional<bool> counts) {
  if (counts == false) return {};
  std::vector<std::size_t> columns = count_columns(data);
  if (counts == true && columns.empty()) throw DataError("no column holds counts");
  const CountEvidence evidence = counts ? CountEvidence::evident : count_evidence(data, columns);
  if (evidence == CountEvidence::evident) return columns;
  if (evidence == CountEvidence::none || !totals_differ_by_class(data, columns)) return {};
  throw DataError(
      "the cells may be sequencing counts, and the samples' totals differ by class, so depth alone could tell the "
      "classes. Give --counts to normalise them, or --no-counts if they are not counts");
}

inline Dataset fit_for_selection(Dataset data) {
  constexpr std::size_t most_classes = 100;  // the work grows with the number of pairs
  if (data.features() == 0) throw DataError("the data has no features");
  require_classes(data, false);
  if (data.classes() <= most_classes) return data;
  throw DataError(concatenate("there are ", data.classes(), " classes, and the limit is ", most_classes,
                              "; are the labels ids or a measurement?"));
}

// When whole batches are held out, the samples of a batch that is nearly all of one class are right or wrong together.
inline Dataset with_pure_batches_as_units(Dataset data) {
  constexpr double pure = 0.9;
  Eigen::ArrayXXd counts = Eigen::ArrayXXd::Zero(data.classes(), data.batch_names().size());
  for (std::size_t i = 0; i < data.samples(); ++i) ++counts(data.labels()[i], data.batches()[i]);
  std::vector<std::size_t> together(data.samples());
  for (std::size_t i = 0; i < data.samples(); ++i) {
    const auto mix = counts.col(data.batches()[i]);
    together[i] = mix.maxCoeff() >= pure * mix.sum() ? data.batches()[i] : counts.cols() + i;
  }
  SampleSets units{data.samples()};
  units.join_equal(data.units());
  units.join_equal(together);
  data.set_units(units.codes());
  return data;
}

struct Study {
  Dataset given;                     // with its units settled
  std::vector<std::size_t> counted;  // its columns of counts
  Dataset data;                      // with those normalised, which treats each sample alone and so leaks nothing
  CovariateCoding covariates;
  std::vector<std::string> grouping;  // what the units rest on

  // `folds` are the user's, if any.
  Study(const Dataset& samples, std::optional<bool> counts, const std::vector<Folds>& folds = {})
      : given(fit_for_selection(samples)),
        counted(columns_to_normalise(samples, counts)),
        data(with_units(counted.empty() ? samples : log_counts_per_million(samples, counted))),
        covariates(samples),
        grouping(unit_notes(data)) {
    if (folds.size() == 1 && are_batches(folds[0], data)) data = with_pure_batches_as_units(data);
    given.set_units(data.units());
  }

  std::vector<std::string> notes() const {
    std::vector<std::string> notes = grouping;
    if (!counted.empty()) {
      notes.emplace_back("the cells are taken as counts, and normalised to log counts per million");
      const char* joint = "; not so ";
      for (std::size_t j = 0; j < data.features(); ++j) {
        if (std::binary_search(counted.begin(), counted.end(), j)) continue;
        notes.back() += std::exchange(joint, ", ") + data.feature_name(j);
      }
    }
    if (const auto missing = static_cast<std::size_t>(data.x().array().isNaN().count()); missing > 0) {
      notes.push_back(concatenate(missing, missing == 1 ? " cell is" : " cells are",
                                  " missing; each counts as the average of its feature's training samples"));
    }
    return notes;
  }
};

}  // namespace bitflock::detail
