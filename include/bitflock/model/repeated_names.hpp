// Tells which of several columns of one name is a model's feature. Files do not keep repeated names in one order.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bitflock/core/random.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/model/training_values.hpp"

namespace bitflock::detail {

struct FeatureMarks {
  std::string description{};
  std::uint64_t print = 0;  // of its cells, in any order

  static FeatureMarks of(const Dataset& data, std::size_t column) {
    FeatureMarks marks{data.feature_descriptions().empty() ? "" : data.feature_descriptions()[column]};
    for (const double cell : data.x().col(column))
      marks.print += std::isnan(cell) ? 0 : mix(std::bit_cast<std::uint64_t>(cell));
    return marks;
  }

  // The column must be the training column in its old place, or the only one left by its description or by values that
  // are mostly out of `range` in the others. Columns with equal cells count as one. `range` may be null.
  std::optional<std::size_t> pick(const Dataset& data, std::vector<std::size_t> alike, std::size_t occurrence,
                                  std::size_t occurrences, const TrainingValues* range) const {
    if (occurrence < alike.size() && of(data, alike[occurrence]).print == print) return alike[occurrence];
    if (alike.size() < occurrences) return std::nullopt;
    if (!description.empty() && !data.feature_descriptions().empty()) {
      std::erase_if(alike, [&](std::size_t column) { return data.feature_descriptions()[column] != description; });
    }
    if (alike.size() > 1 && range != nullptr) {
      std::erase_if(alike, [&](std::size_t column) {
        const auto cells = data.x().col(column);
        const auto outside = [&](double cell) { return range->excess(cell) > 0; };
        return 2 * std::count_if(cells.begin(), cells.end(), outside) > std::max<Eigen::Index>(cells.size(), 4);
      });
    }
    const auto same = [&](std::size_t column) { return data.x().col(column) == data.x().col(alike.front()); };
    if (alike.empty() || !std::all_of(alike.begin(), alike.end(), same)) return std::nullopt;
    return alike.front();
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(description, print);
  }
};

}  // namespace bitflock::detail
