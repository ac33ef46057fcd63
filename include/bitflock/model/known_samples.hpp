// Recognises a model's training samples when they come back as test samples, without storing them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "bitflock/core/envelope.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/data/dataset.hpp"

namespace bitflock::detail {

// A sample is known if all its cells equal a training sample's, in any order of the columns. Data with other features
// is compared on the panel's cells. Neither is done where rows can coincide by chance.
class KnownSamples {
 public:
  KnownSamples() = default;

  // The training data has its units settled.
  KnownSamples(const Dataset& training, const Dataset& panel)
      : features_(feature_print(training)), whole_(telling(sample_prints(training, true), training.units())) {
    constexpr std::size_t fewest_telling_features = 3;
    if (panel.features() >= fewest_telling_features) panel_ = telling(sample_prints(panel, false), training.units());
  }

  std::vector<bool> among(const Dataset& data, const Dataset& panel) const {
    const bool whole = feature_print(data) == features_;
    const std::vector<std::uint64_t>& known = whole ? whole_ : panel_;
    std::vector<bool> found;
    for (const std::uint64_t print : sample_prints(whole ? data : panel, whole)) {
      found.push_back(std::binary_search(known.begin(), known.end(), print));
    }
    return found;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(features_, whole_, panel_);
  }

 private:
  // In rising order, the prints that only one unit has; and none if units share them more than rarely.
  static std::vector<std::uint64_t> telling(const std::vector<std::uint64_t>& prints,
                                            const std::vector<std::size_t>& units) {
    std::map<std::uint64_t, std::size_t> unit_of;
    std::vector<std::uint64_t> shared;
    for (std::size_t i = 0; i < prints.size(); ++i) {
      if (unit_of.try_emplace(prints[i], units[i]).first->second != units[i]) shared.push_back(prints[i]);
    }
    if (100 * shared.size() > prints.size()) return {};
    for (const std::uint64_t print : shared) unit_of.erase(print);
    std::vector<std::uint64_t> own;
    own.reserve(unit_of.size());
    for (const auto& entry : unit_of) own.push_back(entry.first);
    return own;
  }

  static std::uint64_t key(const Dataset& data, std::size_t feature, bool by_name) {
    return by_name && !data.feature_names().empty() ? checksum(data.feature_names()[feature]) : mix(feature + 1);
  }

  static std::uint64_t feature_print(const Dataset& data) {
    std::uint64_t print = 0;
    for (std::size_t j = 0; j < data.features(); ++j) print += key(data, j, true);
    return print;
  }

  // Cells count to single precision, which survives a spreadsheet's rounding.
  static std::vector<std::uint64_t> sample_prints(const Dataset& data, bool by_name) {
    std::vector<std::uint64_t> prints(data.samples());
    for (std::size_t j = 0; j < data.features(); ++j) {
      const std::uint64_t feature = key(data, j, by_name);
      for (std::size_t i = 0; i < prints.size(); ++i) {
        const double cell = data.x()(i, j);
        if (!std::isnan(cell))
          prints[i] += mix(feature + std::bit_cast<std::uint32_t>(static_cast<float>(cell) + 0.0F));
      }
    }
    return prints;
  }

  std::uint64_t features_ = 0;
  std::vector<std::uint64_t> whole_;
  std::vector<std::uint64_t> panel_;
};

}  // namespace bitflock::detail
