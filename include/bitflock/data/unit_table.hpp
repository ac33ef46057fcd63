// The samples and the classes that each independent unit holds, for dealing units into folds and weighing them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/data/units.hpp"

namespace bitflock::detail {

class UnitTable {
 public:
  struct Share {
    std::size_t label;
    std::size_t count;
  };

  // There are at least two units.
  explicit UnitTable(const Dataset& given) : samples_(first_indices(given.samples())), reach_(given.classes()) {
    if (!given.labelled()) throw DataError("the samples need class labels to be divided");
    const Dataset data = with_units(given);
    if (given.units().empty()) notes_ = unit_notes(data);
    const std::vector<std::size_t>& unit_of = data.units();
    std::sort(samples_.begin(), samples_.end(),
              [&](auto a, auto b) { return std::pair{unit_of[a], a} < std::pair{unit_of[b], b}; });

    for (std::size_t k = 0; k < samples_.size(); ++k) {
      if (k == 0 || unit_of[samples_[k]] != unit_of[samples_[k - 1]]) starts_.push_back({k, shares_.size()});
      const auto label = static_cast<std::size_t>(data.labels()[samples_[k]]);
      const auto share = std::find_if(shares_.begin() + static_cast<std::ptrdiff_t>(starts_.back().share),
                                      shares_.end(), [&](Share known) { return known.label == label; });
      if (share != shares_.end()) {
        ++share->count;
      } else {
        shares_.push_back({label, 1});
        ++reach_[label];
      }
    }
    starts_.push_back({samples_.size(), shares_.size()});
    if (size() < 2) throw DataError("one sample, or one group of samples, cannot be divided");
  }

  std::size_t size() const { return starts_.size() - 1; }
  std::span<const std::size_t> samples(std::size_t unit) const {
    return {samples_.data() + starts_[unit].sample, samples_.data() + starts_[unit + 1].sample};
  }
  std::span<const Share> shares(std::size_t unit) const {
    return {shares_.data() + starts_[unit].share, shares_.data() + starts_[unit + 1].share};
  }
  const std::vector<std::size_t>& reach() const { return reach_; }  // how many units hold each class
  // What the units rest on, if they were not settled before.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct Start {
    std::size_t sample;
    std::size_t share;
  };

  std::vector<std::size_t> samples_;
  std::vector<Share> shares_;
  std::vector<Start> starts_;  // of each unit in those two lists, and then their ends
  std::vector<std::size_t> reach_;
  std::vector<std::string> notes_;
};

}  // namespace bitflock::detail
