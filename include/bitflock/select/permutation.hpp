// Shuffles class labels for a permutation test.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bitflock/core/attributes.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/folds_blocks.hpp"

namespace bitflock {

// The same samples with their labels shuffled in a way that keeps the design. Groups (and sets of identical rows) of
// one class trade labels whole. A group of several classes, such as a matched pair, shuffles them within itself.
BITFLOCK_LAZY
Dataset with_shuffled_labels(Dataset data, Stream stream) {
  std::vector<std::string> labels(data.samples());
  const auto label_of = [&](std::size_t sample) { return data.class_names()[data.labels()[sample]]; };
  const detail::Blocks blocks = detail::indivisible_blocks(data, data.samples());
  std::vector<std::size_t> donors;
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    if (blocks.shares(block).size() == 1) donors.push_back(blocks.samples(block).front());
  }
  stream.shuffle(donors);
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    std::vector<std::size_t> sources(blocks.samples(block).begin(), blocks.samples(block).end());
    if (blocks.shares(block).size() == 1) {
      sources.assign(sources.size(), donors.back());
      donors.pop_back();
    } else {
      stream.shuffle(sources);
    }
    for (std::size_t k = 0; k < sources.size(); ++k) labels[blocks.samples(block)[k]] = label_of(sources[k]);
  }
  return data.set_labels(labels);
}

}  // namespace bitflock
