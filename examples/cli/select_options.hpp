// The options for selecting features that select and compare share.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "bitflock/select/options.hpp"

namespace cli {

// Refuses a minus sign, which CLI11 would wrap around into a huge count.
CLI::Validator at_least(std::size_t least);

// It must outlive the parse, since the command's options write to it.
class SelectionOptions {
 public:
  void add_to(CLI::App& command);

  // Reads the folds or makes them of the batches, finds the named features, and sets up a progress bar if standard
  // error is a terminal.
  [[nodiscard]] bitflock::SelectOptions resolve(const bitflock::Dataset& data, bool by_batch) const;

  // With --kernel linear, method auto keeps to its linear route.
  [[nodiscard]] bitflock::Method method_named(const std::string& name) const;

  [[nodiscard]] const std::string& folds_path() const { return folds_; }

 private:
  bitflock::SelectOptions options_;
  std::vector<const CLI::Option*> fold_options_;
  std::string folds_;
  std::vector<std::string> required_;
  std::vector<std::string> forbidden_;
  std::string kernel_;
  std::string transform_ = "blend";
};

}  // namespace cli
