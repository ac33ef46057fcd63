// Shuffles class labels for a permutation test.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/random.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/unit_table.hpp"

namespace bitflock {

// The same samples with their labels shuffled in a way that keeps the design. Units of one class, such as patients,
// trade labels whole. A unit of several classes, such as a matched pair, shuffles them within itself.
inline Dataset with_shuffled_labels(Dataset data, Stream stream) {
  data = with_units(std::move(data));
  std::vector<std::string> labels(data.samples());
  const auto label_of = [&](std::size_t sample) { return data.class_names()[data.labels()[sample]]; };
  const detail::UnitTable units{data};
  std::vector<std::size_t> donors;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    if (units.shares(unit).size() == 1) donors.push_back(units.samples(unit).front());
  }
  stream.shuffle(donors);
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    std::vector<std::size_t> sources(units.samples(unit).begin(), units.samples(unit).end());
    if (units.shares(unit).size() == 1) {
      sources.assign(sources.size(), donors.back());
      donors.pop_back();
    } else {
      stream.shuffle(sources);
    }
    for (std::size_t k = 0; k < sources.size(); ++k) labels[units.samples(unit)[k]] = label_of(sources[k]);
  }
  return data.set_labels(labels);
}

}  // namespace bitflock
