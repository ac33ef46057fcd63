// What every format's reader gives: the features, and the facts about each sample from which labels are then chosen.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "bitflock/io/number.hpp"
#include "bitflock/io/options.hpp"
#include "bitflock/io/text.hpp"

namespace bitflock::detail {

// A column, row or tag that is not a feature, with one value a sample.
struct Annotation {
  enum class Kind {
    fact,        // could be the class
    identifier,  // names the samples
    label,       // the format or the layout marks it as the class
    aside,       // is the class only if the user says so
    routine,     // the same, and not worth listing as ignored
    excluded     // by the user
  };

  std::string name{};
  Strings values{};
  Kind kind = Kind::fact;
  std::vector<std::size_t> lines{};  // where each value stands, if they stand on different lines
  bool declared = false;             // the format lists its labels, so each spelling is a class

  // "FILE, line 7", for the value of a sample.
  std::string place_of(std::size_t sample, const std::string& file) const {
    return lines.empty() ? file : file + ", line " + std::to_string(lines[sample]);
  }
};

struct Table {
  std::string format{};
  SamplesIn samples_in = SamplesIn::rows;
  std::string evidence{};  // for samples_in, unless the format fixes it
  Eigen::MatrixXd x{};     // one sample a row
  Strings feature_names{};
  Strings sample_names{};
  std::vector<Annotation> annotations{};
  Strings ignored{};        // the headings of what is neither a feature nor an annotation
  Strings name_headings{};  // above the features' names and the like, which a user may exclude to no effect
  Strings notes{};

  std::size_t samples() const { return static_cast<std::size_t>(x.rows()); }
  std::span<const double> values_of(std::size_t feature) const { return {x.data() + (feature * samples()), samples()}; }

  // Every list of values that names the samples, the best first.
  std::vector<const Strings*> identifiers() const {
    std::vector<const Strings*> lists;
    if (!sample_names.empty()) lists.push_back(&sample_names);
    for (const Annotation& annotation : annotations) {
      if (annotation.kind == Annotation::Kind::identifier) lists.push_back(&annotation.values);
    }
    return lists;
  }
};

// A sample id without what tools change in passing: letter case, the spelling of a number, and R's repair of column
// names, which turns "1-a" into "X1.a".
inline std::string loose_id(std::string_view id) {
  if (id.size() > 1 && id[0] == 'X' && is_digit(id[1])) id.remove_prefix(1);
  if (const std::optional<double> number = to_number(id); number && id.size() < 16) return number_text(*number);
  std::string loose = lower_case(id);
  std::replace_if(loose.begin(), loose.end(), [](char c) { return is_ascii(c) && !is_letter(c) && !is_digit(c); }, '.');
  return loose;
}

// The ids in a sample sheet, for telling which of a table's names are those of samples.
class SheetIds {
 public:
  explicit SheetIds(const Table& sheet) : samples_(sheet.samples()) {
    for (const Strings* ids : sheet.identifiers()) {
      for (const std::string& id : *ids) ids_.insert(loose_id(id));
    }
  }

  std::size_t samples() const { return samples_; }
  bool empty() const { return ids_.empty(); }

  // The fraction of the names that the sheet has.
  double coverage(std::span<const std::string> names) const {
    if (names.empty() || empty()) return 0;
    const auto found =
        std::count_if(names.begin(), names.end(), [&](auto& name) { return ids_.contains(loose_id(name)); });
    return static_cast<double>(found) / static_cast<double>(names.size());
  }

 private:
  std::size_t samples_;
  std::unordered_set<std::string> ids_;
};

}  // namespace bitflock::detail
