// Applying a study's design to a table: setting aside what describes the study, and finding the samples' groups,
// batches and covariates.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <unordered_map>

#include "bitflock/io/ids.hpp"
#include "bitflock/io/labels.hpp"
#include "bitflock/io/study.hpp"
#include "bitflock/io/table.hpp"

namespace bitflock::detail {

// Whether a table says who died or relapsed: by a heading, or by labels such as "dead".
inline bool has_status(const Table& table) {
  const auto is_event = [](const std::string& value) {
    return among(lower_case(value), "alive living dead died deceased death censored relapse relapsed");
  };
  return std::any_of(table.annotations.begin(), table.annotations.end(), [&](const Annotation& annotation) {
    const Strings levels = distinct_values(annotation.values, 4);
    const StudyRole role = study_role(annotation.name);
    const bool endpoint = role == StudyRole::time || role == StudyRole::survival_time;  // "OS", with 0 and 1
    return role == StudyRole::status ||
           (levels.size() < 4 && (endpoint || std::any_of(levels.begin(), levels.end(), is_event)));
  });
}

// Moves the features that describe the study to the annotations, with a note. Those in a model's panel stay.
inline void set_design_aside(Table& table, const Table* sheet, const ReadOptions& options) {
  Places found;
  std::vector<StudyRole> roles;
  for (std::size_t feature = 0; feature < table.feature_names.size(); ++feature) {
    const std::string& name = table.feature_names[feature];
    const StudyRole role = study_role(name);
    if (role == StudyRole::none || !fits_study_role(role, name, table.values_of(feature))) continue;
    if (options.expected && !find_name(options.expected->names, name).empty()) continue;
    found.push_back(feature);
    roles.push_back(role);
  }
  const auto has = [&](StudyRole role) { return std::find(roles.begin(), roles.end(), role) != roles.end(); };
  const bool timed = has(StudyRole::time) || has(StudyRole::survival_time);
  const bool survival = has(StudyRole::survival_time) ||
                        (timed && (has(StudyRole::status) || has_status(table) || (sheet && has_status(*sheet))));
  Places moved;
  Strings outcome;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const bool of_outcome = roles[i] != StudyRole::subject && roles[i] != StudyRole::processing;
    if (of_outcome && !survival) continue;
    moved.push_back(found[i]);
    if (of_outcome) outcome.push_back(table.feature_names[found[i]]);
  }
  make_annotations(table, moved);
  const Strings named = named_annotations(options);
  Strings processing;
  for (const Annotation& annotation : table.annotations) {
    const bool given = annotation.kind == Annotation::Kind::excluded || !find_name(named, annotation.name).empty();
    if (!given && study_role(annotation.name) == StudyRole::processing && annotation.values != table.sample_names)
      processing.push_back(annotation.name);
  }
  if (!processing.empty()) table.notes.push_back("set aside as part of the study's design: " + listed(processing));
  if (!outcome.empty()) table.notes.push_back("set aside as part of the outcome: " + listed(outcome));
}

inline bool is_missing_group(std::string_view value) {
  return is_missing(value) || is_missing_label(value) || same_but_for_case(value, "unknown");
}

// Each sample's group. One that lacks a value stands alone, and P1 and p1 are one patient.
inline Strings group_names(const Strings& values) {
  std::unordered_map<std::string, std::string> spelling;
  Strings names;
  for (const std::string& value : values) {
    names.push_back(is_missing_group(value) ? "(sample " + std::to_string(names.size() + 1) + " alone)"
                                            : spelling.try_emplace(loose_id(value), value).first->second);
  }
  return names;
}

// Of the columns that name subjects, or samples that were measured more than once, the one with the fewest values.
inline const Annotation* evident_group(const Annotations& columns) {
  const Annotation* best = nullptr;
  std::size_t fewest = std::string::npos;
  for (const Annotation* column : columns) {
    const bool subject = column->kind == Annotation::Kind::group || study_role(column->name) == StudyRole::subject;
    if (!subject && (heading_kind(column->name) != Heading::sample_id || !looks_like_repeated_ids(column->values))) {
      continue;
    }
    const std::size_t count = distinct_values(group_names(column->values)).size();
    if (count < 2 || count == column->values.size() || count >= fewest) continue;
    best = column;
    fewest = count;
  }
  return best;
}

// The column that most plainly names batches: of processing first, and then of origin. A run order has no repeats.
inline const Annotation* evident_batch(const Annotations& columns) {
  for (const std::string_view keys : {"batch", "plate", "cohort site center centre", "flowcell run chip slide lane"}) {
    for (const Annotation* column : columns) {
      if (study_role(column->name) != StudyRole::processing || !column->fault.empty()) continue;
      const Strings words = study_words(column->name);
      const auto has = [&](std::string_view list) {
        return std::any_of(words.begin(), words.end(), [&](const std::string& word) { return among(word, list); });
      };
      if (has(keys) && !has("order position row column well index") && looks_like_classes(column->values))
        return column;
    }
  }
  return nullptr;
}

// "None" and "n/a" are missing among numbers, and levels among words.
inline Covariate make_covariate(const Annotation& column, const std::string& name) {
  Covariate covariate{.name = name, .categories = column.values};
  const auto is_absent = [](const std::string& value) { return is_missing(value) || is_missing_label(value); };
  const bool numeric = std::all_of(column.values.begin(), column.values.end(),
                                   [&](const std::string& value) { return is_absent(value) || is_number(value); });
  for (std::size_t i = 0; i < column.values.size(); ++i) {
    std::string& value = covariate.categories[i];
    if (numeric ? is_absent(value) : column.lacks(i)) value.clear();
    if (numeric)
      covariate.numbers.push_back(value.empty() ? std::numeric_limits<double>::quiet_NaN()
                                                : numbers_in({&value, 1})[0]);
  }
  return covariate;
}

// Whether a leading column or header that is not the class can name samples that have no other names.
inline bool can_name_samples(const Annotation& first, const Annotation* label) {
  if (first.kind == Annotation::Kind::identifier && all_distinct(first.values)) return true;
  if (study_role(first.name) != StudyRole::none) return false;
  if (first.kind == Annotation::Kind::identifier) return true;
  if (label == nullptr || first.kind != Annotation::Kind::fact) return false;
  if (!is_number(first.values[0]) && all_distinct(first.values)) return true;
  const Heading kind = heading_kind(first.name);
  const bool numbered = first.name == "header" || std::all_of(first.values.begin(), first.values.end(), has_digit);
  return (kind == Heading::other || kind == Heading::counter) && numbered && looks_like_repeated_ids(first.values) &&
         distinct_values(first.values).size() > distinct_values(label->values).size();
}

}  // namespace bitflock::detail
