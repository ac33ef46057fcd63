// A file's data, with an account of how the file was understood.
#pragma once

#include <string>
#include <vector>

#include "bitflock/data/dataset.hpp"
#include "bitflock/io/options.hpp"

namespace bitflock {

// A sample of the file that is not in the data.
struct LeftOut {
  std::string sample{};
  std::string reason{};
};

struct Reading {
  Dataset data;
  std::string format{};
  SamplesIn samples_in = SamplesIn::rows;
  std::string evidence{};              // for samples_in; empty where the format fixes it
  std::string labels_from{};           // empty without labels
  std::vector<std::string> ignored{};  // columns and rows that are not features, labels, groups or the samples' names
  std::vector<std::string> notes{};    // whatever else a user should know
  std::vector<LeftOut> left_out{};
};

}  // namespace bitflock
