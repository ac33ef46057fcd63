// An Assessment as rows, sentences and JSON, for select and predict alike.
#pragma once

#include <CLI/CLI.hpp>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/select/assessment.hpp"
#include "output.hpp"
#include "text.hpp"

namespace cli {

// "80.1 to 97.3%"
std::string range_of(bitflock::Interval interval);

// The classes that have this name: as typed, in another letter case, or as the same number.
std::vector<std::size_t> classes_named(const std::vector<std::string>& classes, const std::string& name);

// The option --positive NAME. It must outlive the parse.
class PositiveOption {
 public:
  void add_to(CLI::App& command);
  // Without the option, the second of two classes, and none of more.
  [[nodiscard]] std::optional<std::size_t> among(const std::vector<std::string>& classes) const;

 private:
  std::string name_;
};

struct Figures {
  const bitflock::Assessment& result;
  const std::vector<std::string>& classes;
  std::optional<std::size_t> positive;

  // By name, those of the positive class if there are two classes, and else of each class against the rest.
  std::vector<std::pair<std::string, bitflock::Curves>> curves() const;

  // For each true class, its recall, precision and F1, and its row of the confusion matrix.
  Rows class_rows() const;
  // Sensitivity, specificity and AUC, with their intervals. Only a heading if there are no curves.
  Rows curve_rows() const;
  std::string brier_sentence() const;
  // Those three.
  std::string details() const;

  Json json(bool with_curves = false) const;
};

}  // namespace cli
