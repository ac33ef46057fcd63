// The DATA argument, and the options for reading it that every command shares.
#pragma once

#include <CLI/CLI.hpp>
#include <cstddef>
#include <string>
#include <vector>

#include "bitflock/data/dataset.hpp"
#include "bitflock/io/options.hpp"
#include "bitflock/io/reading.hpp"

namespace cli {

// It must outlive the parse, since the command's options write to it.
class DataOptions {
 public:
  // Adds DATA as the next positional argument, and --labels, --label, --exclude and the rest.
  void add_to(CLI::App& command);
  // Adds --group, --no-groups, --batch and --covariates, for commands that split the samples.
  void add_group_to(CLI::App& command);

  // These two print the reader's notes to standard error.
  [[nodiscard]] bitflock::Reading read_for_training() const;
  [[nodiscard]] bitflock::Reading read_for_prediction(bitflock::ExpectedFeatures expected) const;
  [[nodiscard]] bitflock::Reading inspect() const;

  [[nodiscard]] const std::string& path() const { return path_; }
  // Whether the user asks for whole batches to be held out.
  [[nodiscard]] bool by_batch() const { return !batch_.empty(); }
  // The files that are read.
  [[nodiscard]] std::vector<std::string> inputs() const { return {path_, labels_}; }

 private:
  [[nodiscard]] bitflock::ReadOptions options() const;
  [[nodiscard]] bitflock::Reading read(const bitflock::ReadOptions& options) const;

  std::string path_;
  std::string labels_;
  std::string label_;
  std::string group_;
  bool no_groups_ = false;
  std::string batch_;
  std::vector<std::string> covariates_;
  std::vector<std::string> exclude_;
  std::vector<std::string> classes_;
  std::vector<std::string> where_;
  std::string columns_;
  std::string samples_in_;
  std::string cls_codes_;
};

// The fold of each of the data's samples, one vector a repeat.
std::vector<std::vector<std::size_t>> read_folds(const std::string& path, const bitflock::Dataset& data);

}  // namespace cli
