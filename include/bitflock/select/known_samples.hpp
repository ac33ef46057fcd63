// Recognises a model's training samples when they come back as test samples, without storing them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "bitflock/core/envelope.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/data/dataset.hpp"

namespace bitflock::detail {

// A sample is known if all its cells equal a training sample's, in any order of the columns. Data with other features
// is compared on the panel's cells, provided that those tell all training samples apart.
class KnownSamples {
 public:
  KnownSamples() = default;

  KnownSamples(const Dataset& training, const Dataset& panel)
      : features_(feature_print(training)), whole_(sample_prints(training, true)), panel_(sample_prints(panel, false)) {
    std::sort(whole_.begin(), whole_.end());
    std::sort(panel_.begin(), panel_.end());
    const auto distinct = [](std::vector<std::uint64_t>& prints) {
      prints.erase(std::unique(prints.begin(), prints.end()), prints.end());
      return prints.size();
    };
    constexpr std::size_t fewest_telling_features = 3;
    if (distinct(whole_) != distinct(panel_) || panel.features() < fewest_telling_features) panel_.clear();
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
  std::vector<std::uint64_t> whole_;  // sorted
  std::vector<std::uint64_t> panel_;  // sorted; empty if the panel is not telling
};

}  // namespace bitflock::detail
