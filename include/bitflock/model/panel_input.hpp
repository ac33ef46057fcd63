// Everything between a user's table and a model's transform: finding the panel, normalising counts, checking the scale.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/counts.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/model/feature_match.hpp"
#include "bitflock/model/scale_check.hpp"
#include "bitflock/model/witnesses.hpp"

namespace bitflock::detail {

struct PanelInput {
  FeatureMatch needed{};                    // any counts, whose library size needs them all, then the rest of the panel
  std::size_t counts = 0;                   // how many of those are counts
  std::vector<std::size_t> panel{};         // as places in `needed`
  std::vector<std::string> descriptions{};  // of the panel, if the training data had them
  std::vector<std::uint64_t> prints{};      // of the panel's training columns
  bool repeats_by_order = false;            // a repeated name is taken by its occurrence, as in format 1
  ScaleCheck scale{};                       // of the panel
  Witnesses witnesses{};

  // `training` is the data as the user gave it, and `counted` its columns of counts in rising order.
  static PanelInput of(const Dataset& training, std::span<const std::size_t> features,
                       std::vector<std::size_t> counted) {
    PanelInput input{.counts = counted.size(), .descriptions = gather(training.feature_descriptions(), features)};
    for (const std::size_t feature : features) {
      const auto place = std::find(counted.begin(), counted.end(), feature);
      input.panel.push_back(static_cast<std::size_t>(place - counted.begin()));
      if (place == counted.end()) counted.push_back(feature);
      input.prints.push_back(column_print(training, feature));
    }
    input.needed = {training, counted};
    input.scale = ScaleCheck{input.values_at(training, counted)};
    if (input.counts == 0) input.witnesses = {training, features};
    return input;
  }

  // The panel's cells, with counts normalised. Throws DataError if the data lacks a feature, or cannot show which it
  // is.
  Dataset values(const Dataset& data) const {
    const std::vector<FeatureMatch::Columns> candidates = needed.required_candidates(data);
    std::vector<std::size_t> columns(needed.size());
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const auto in_panel = std::find(panel.begin(), panel.end(), k);
      if (!needed.by_name(data) || (candidates[k].size() == 1 && needed.place(k).occurrences == 1)) {
        columns[k] = candidates[k].front();
      } else if (in_panel == panel.end() || repeats_by_order) {
        columns[k] = by_order(k, candidates[k]);  // for a library's size, the order makes no difference
      } else {
        columns[k] = by_evidence(static_cast<std::size_t>(in_panel - panel.begin()), data, candidates[k]);
      }
    }
    return values_at(data, columns);
  }

  // The same, where the column of each needed feature is known.
  Dataset values_at(const Dataset& data, const std::vector<std::size_t>& columns) const {
    Dataset cells = data.columns(gather(columns, panel));
    if (counts == 0) return cells;
    const Eigen::ArrayXd libraries = library_sizes(data, std::span{columns}.first(counts));
    Eigen::MatrixXd x = cells.x();
    for (std::size_t j = 0; j < panel.size(); ++j) {
      if (panel[j] < counts) to_log_counts_per_million(x.col(j), libraries);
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

  template <class Archive>
  void serialize(Archive& archive) {
    archive(needed, counts, panel, descriptions, prints, repeats_by_order, scale, witnesses);
    if (archive.reading()) Archive::require(consistent());
  }

  bool consistent() const {
    return counts <= needed.size() && scale.size() == panel.size() &&
           (repeats_by_order || prints.size() == panel.size()) &&
           (descriptions.empty() || descriptions.size() == panel.size()) &&
           std::all_of(panel.begin(), panel.end(), [&](std::size_t k) { return k < needed.size(); });
  }

 private:
  static std::uint64_t column_print(const Dataset& data, std::size_t column) {
    std::uint64_t print = 0;
    for (const double cell : data.x().col(column))
      print += std::isnan(cell) ? 0 : mix(std::bit_cast<std::uint64_t>(cell));
    return print;
  }

  std::string repeats(std::size_t k, const FeatureMatch::Columns& alike) const {
    return concatenate("the data has ", alike.size(), " features named ", needed.names()[k],
                       ", and the training data had ", needed.place(k).occurrences);
  }

  std::size_t by_order(std::size_t k, const FeatureMatch::Columns& alike) const {
    if (alike.size() == needed.place(k).occurrences) return alike[needed.place(k).occurrence];
    throw DataError(repeats(k, alike) + ", so the one that the model needs cannot be told");
  }

  // Files do not keep repeated names in one order. So a column must be the training column itself, or the only one left
  // by its description or by values that are mostly out of range in the others. Columns with equal cells count as one.
  std::size_t by_evidence(std::size_t j, const Dataset& data, const FeatureMatch::Columns& alike) const {
    const std::size_t occurrence = needed.place(panel[j]).occurrence;
    if (occurrence < alike.size() && column_print(data, alike[occurrence]) == prints[j]) return alike[occurrence];

    const bool described = !descriptions.empty() && !descriptions[j].empty() && !data.feature_descriptions().empty();
    FeatureMatch::Columns left = alike;
    if (described)
      std::erase_if(left, [&](std::size_t c) { return data.feature_descriptions()[c] != descriptions[j]; });
    const bool singled_out = described && left.size() == 1 && alike.size() > 1;
    if (!singled_out && panel[j] >= counts) {
      std::erase_if(left, [&](std::size_t column) {
        const auto cells = data.x().col(column);
        const auto outside = [&](double cell) { return scale.feature(j).excess(cell) > 0; };
        return 2 * std::count_if(cells.begin(), cells.end(), outside) > std::max<Eigen::Index>(cells.size(), 4);
      });
    }
    const auto same = [&](std::size_t column) { return data.x().col(column) == data.x().col(left.front()); };
    const bool complete = alike.size() >= needed.place(panel[j]).occurrences;
    if (!left.empty() && complete && std::all_of(left.begin(), left.end(), same)) return left.front();
    throw DataError(repeats(panel[j], alike) +
                    "; nothing in the file shows which is the panel's. Give them names of their own in both files, and "
                    "train the model again");
  }
};

}  // namespace bitflock::detail
