// What every format's reader gives: the features, and the facts about each sample from which labels are then chosen.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/data/matrix.hpp"
#include "bitflock/io/number.hpp"
#include "bitflock/io/options.hpp"
#include "bitflock/io/reading.hpp"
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
  std::string fault{};    // why it cannot be used, if it cannot

  // For the formats that declare labels, in which only "?" is missing.
  void declare_labels() {
    declared = true;
    std::replace(values.begin(), values.end(), std::string("?"), std::string());
  }

  const Annotation& checked() const {
    if (!fault.empty()) throw DataError(fault);
    return *this;
  }

  // The samples that have this value, in any letter case or spelling of a number. An exact match stands alone where
  // such spellings are different classes.
  Places find(const std::string& value) const {
    const std::optional<double> number = to_number(value);
    const bool exact =
        (declared || (!number && value.size() == 1)) && std::count(values.begin(), values.end(), value) > 0;
    Places samples;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (exact ? values[i] == value
                : same_but_for_case(values[i], value) || (number && to_number(values[i]) == number))
        samples.push_back(i);
    }
    return samples;
  }

  bool lacks(std::size_t sample) const { return declared ? values[sample].empty() : is_missing_label(values[sample]); }

  Places lacking() const {
    Places samples;
    for (std::size_t sample = 0; sample < values.size(); ++sample) {
      if (lacks(sample)) samples.push_back(sample);
    }
    return samples;
  }

  // "FILE, line 7", for the value of a sample.
  std::string place_of(std::size_t sample, const std::string& file) const {
    return lines.empty() ? file : file + ", line " + std::to_string(lines[sample]);
  }
};

using Annotations = std::vector<const Annotation*>;

inline bool is_among(const Annotation* annotation, const Annotations& list) {
  return std::count(list.begin(), list.end(), annotation) > 0;
}

// The columns, rows or tags to which the options give a use, so that they are no features.
inline Strings named_annotations(const ReadOptions& options) {
  Strings names = options.expected ? options.expected->covariates : Strings{};
  for (const std::string& name : options.covariates) names.push_back(name);
  for (const Condition& condition : options.where) names.push_back(condition.name);
  for (const std::string* name : {&options.label, &options.group, &options.batch}) {
    if (!name->empty()) names.push_back(*name);
  }
  return names;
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
  std::vector<LeftOut> left_out{};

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

  void record_left_out(const Strings& names, const std::string& noun, const std::string& reason) {
    if (!names.empty())
      notes.push_back("left out " + counted(names.size(), noun) + " (" + reason + "): " + listed(names, 12));
    for (const std::string& name : names) left_out.push_back({name, reason});
  }

  // Drops samples and records why. Unnamed ones are first given the numbers that they have in the file.
  void leave_out(const Places& dropped, const std::string& reason) {
    if (dropped.empty()) return;
    while (sample_names.size() < samples()) sample_names.push_back(std::to_string(sample_names.size() + 1));
    record_left_out(gather(sample_names, dropped), "sample", reason);
    drop_samples(dropped);
  }
};

}  // namespace bitflock::detail
