// Everything between a user's table and a model's transform: finding the panel, normalising counts, checking the scale.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/counts.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/model/feature_match.hpp"
#include "bitflock/model/repeated_names.hpp"
#include "bitflock/model/scale_check.hpp"
#include "bitflock/model/witnesses.hpp"

namespace bitflock::detail {

struct PanelInput {
  FeatureMatch needed{};              // any counts, for the size of a library, and then the rest of the panel
  std::vector<double> shares{};       // of each count, in the training libraries
  std::vector<std::size_t> panel{};   // as places in `needed`
  std::vector<FeatureMarks> marks{};  // of the panel; format 1 has none, and takes a repeated name by its order
  ScaleCheck scale{};                 // of the panel
  Witnesses witnesses{};

  // `training` is the data as the user gave it, `counted` its columns of counts, and `values` the panel's cells with
  // those normalised.
  static PanelInput of(const Dataset& training, std::span<const std::size_t> features, std::vector<std::size_t> counted,
                       const Dataset& values) {
    PanelInput input{.scale = ScaleCheck{values}};
    const double total = CountSummary{training.x(), counted}.totals.sum();
    for (const std::size_t& column : counted)
      input.shares.push_back(CountSummary{training.x(), {&column, 1}}.totals.sum() / total);
    if (counted.empty()) input.witnesses = {training, features};
    for (const std::size_t feature : features) {
      const auto place = std::find(counted.begin(), counted.end(), feature);
      input.panel.push_back(static_cast<std::size_t>(place - counted.begin()));
      if (place == counted.end()) counted.push_back(feature);
      input.marks.push_back(FeatureMarks::of(training, feature));
    }
    input.needed = {training, counted};
    return input;
  }

  bool is_count(std::size_t j) const { return panel[j] < shares.size(); }

  // The panel's cells, with counts normalised. Throws DataError if the data lacks a feature, or cannot show which it
  // is. Data that is to be aligned needs only the panel, and need not be counts.
  Dataset values(const Dataset& data, bool to_align = false) const {
    constexpr double least_library = 0.9;  // the share of it that the data must have
    const std::vector<FeatureMatch::Columns> candidates = needed.candidates(data);
    std::vector<std::size_t> library;
    double share = 0;
    for (std::size_t k = 0; k < shares.size(); ++k) {
      const std::size_t occurrence = needed.by_name(data) ? needed.place(k).occurrence : 0;
      if (occurrence >= candidates[k].size()) continue;
      library.push_back(candidates[k][occurrence]);
      share += shares[k];
    }
    const bool enough = shares.empty() || to_align || share >= least_library;
    needed.require(data, candidates, enough ? panel : first_indices(needed.size()));

    std::vector<std::size_t> columns(panel.size());
    for (std::size_t j = 0; j < panel.size(); ++j) columns[j] = column_for(j, data, candidates[panel[j]]);
    Dataset cells = data.columns(columns);
    if (library.empty() || (to_align && (share < 0.5 || !CountSummary{data.x(), library}.could_be_counts())))
      return cells;
    const Eigen::ArrayXd sizes = library_sizes(data, library) / (library.size() < shares.size() ? share : 1);
    Eigen::MatrixXd x = cells.x();
    for (std::size_t j = 0; j < panel.size(); ++j) {
      if (is_count(j)) to_log_counts_per_million(x.col(j), sizes);
    }
    return cells.with_values(std::move(x));
  }

  // Which samples lie far outside the training values. Throws DataError if the data as a whole is on another scale.
  std::vector<bool> outliers(const Dataset& data, const Dataset& panel_values) const {
    std::vector<bool> far = scale.outliers(panel_values);
    const std::vector<bool> far_elsewhere = witnesses.outliers(data);
    for (std::size_t i = 0; i < far.size(); ++i) far[i] = far[i] || far_elsewhere[i];
    // In sparse data a panel of zeros is ordinary, but a wide table of nothing else is not.
    const bool blank = data.samples() > 1 && data.features() > Witnesses::most && (data.x().array() == 0).all();
    if (blank) throw DataError("every cell of the data is 0, so there is nothing to classify");
    return far;
  }

  bool consistent() const {
    return !panel.empty() && shares.size() <= needed.size() && scale.size() == panel.size() &&
           (marks.empty() || marks.size() == panel.size()) &&
           std::all_of(panel.begin(), panel.end(), [&](std::size_t k) { return k < needed.size(); });
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(needed, shares, panel, marks, scale, witnesses);
  }

 private:
  std::size_t column_for(std::size_t j, const Dataset& data, const FeatureMatch::Columns& alike) const {
    const auto [index, occurrence, occurrences] = needed.place(panel[j]);
    if (!needed.by_name(data) || (alike.size() == 1 && occurrences == 1)) return alike.front();
    if (marks.empty() && alike.size() == occurrences) return alike[occurrence];
    const TrainingValues* range = is_count(j) ? nullptr : &scale.feature(j);
    if (const auto column = marks.empty() ? std::nullopt : marks[j].pick(data, alike, occurrence, occurrences, range))
      return *column;
    throw DataError(
        concatenate("the data has ", alike.size(), " features named ", needed.names()[panel[j]],
                    ", and the training data had ", occurrences,
                    "; nothing in the file shows which is the panel's. Give them names of their own in both "
                    "files, and train the model again"));
  }
};

}  // namespace bitflock::detail
