// What every format's reader gives: the features, and the facts about each sample from which labels are then chosen.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "bitflock/data/indexing.hpp"
#include "bitflock/data/matrix.hpp"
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
    group,       // the format marks it as the groups
    aside,       // is the class only if the user says so
    routine,     // the same, and not worth listing as ignored
    excluded     // by the user
  };

  std::string name{};
  Strings values{};
  Kind kind = Kind::fact;
  Places lines{};         // where each value stands, if they stand on different lines
  bool declared = false;  // the format says that these are labels, so each spelling is a class, even NA
  std::string fault{};    // why it cannot serve as the class or the groups, if it cannot

  // For the formats that declare labels, in which only "?" is missing.
  void declare_labels() {
    declared = true;
    std::replace(values.begin(), values.end(), std::string("?"), std::string());
  }

  bool lacks(std::size_t sample) const { return declared ? values[sample].empty() : is_missing_label(values[sample]); }

  // "FILE, line 7", for the value of a sample.
  std::string place_of(std::size_t sample, const std::string& file) const {
    return lines.empty() ? file : file + ", line " + std::to_string(lines[sample]);
  }
};

using Annotations = std::vector<const Annotation*>;

// A note such as "left out 2 samples without a class: 'a', 'b'".
inline std::string left_out(const Strings& names, const std::string& noun, const std::string& reason) {
  return "left out " + counted(names.size(), noun) + " " + reason + ": " + listed(names, 12);
}

// 0, 1, ... below `count`, without those given.
inline Places places_without(std::size_t count, const Places& dropped) {
  std::vector<bool> drop(count);
  for (const std::size_t place : dropped) drop[place] = true;
  Places kept = first_indices(count);
  std::erase_if(kept, [&](std::size_t place) { return drop[place]; });
  return kept;
}

struct Table {
  std::string file{};
  std::string format{};
  SamplesIn samples_in = SamplesIn::rows;
  std::string evidence{};  // for samples_in, unless the format fixes it
  Eigen::MatrixXd x{};     // one sample a row
  Strings feature_names{};
  Strings descriptions{};  // of the features, or none
  Strings sample_names{};
  std::vector<Annotation> annotations{};
  Strings ignored{};        // the headings of what is neither a feature nor an annotation
  Strings name_headings{};  // above the features' names and the like, which a user may exclude to no effect
  Strings notes{};

  std::size_t samples() const { return row_count(x); }
  std::span<const double> values_of(std::size_t feature) const { return {column_of(x, feature), samples()}; }

  void drop_features(const Places& dropped) {
    if (dropped.empty()) return;
    const Places kept = places_without(column_count(x), dropped);
    for (std::size_t i = 0; i < kept.size(); ++i) {
      if (kept[i] != i) std::copy_n(column_of(x, kept[i]), samples(), column_of(x, i));
    }
    x.conservativeResize(Eigen::NoChange, kept.size());
    feature_names = gather(feature_names, kept);
    descriptions = gather(descriptions, kept);
  }

  void keep_samples(const Places& kept) {
    x = rows_of(x, kept);
    sample_names = gather(sample_names, kept);
    for (Annotation& annotation : annotations) {
      annotation.values = gather(annotation.values, kept);
      annotation.lines = gather(annotation.lines, kept);
    }
  }

  void drop_samples(const Places& dropped) {
    if (!dropped.empty()) keep_samples(places_without(samples(), dropped));
  }
};

}  // namespace bitflock::detail
