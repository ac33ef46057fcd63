// The annotations of one table that could be the class, and leaving out what the user excludes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/io/grid.hpp"
#include "bitflock/io/study.hpp"
#include "bitflock/io/table.hpp"
#include "bitflock/io/vocabulary.hpp"

namespace bitflock::detail {

inline Strings annotation_names(const Table& table) {
  Strings names;
  for (const Annotation& annotation : table.annotations) names.push_back(annotation.name);
  return names;
}

// The places of `name` among the features, which go by their numbers if they are unnamed.
inline Places find_feature(const Table& table, const std::string& name) {
  if (!table.feature_names.empty()) return find_name(table.feature_names, name);
  const std::size_t number = to_count(name).value_or(0);
  return number >= 1 && number <= static_cast<std::size_t>(table.x.cols()) ? Places{number - 1} : Places{};
}

inline void make_annotations(Table& table, const Places& features) {
  for (const std::size_t feature : features) {
    Annotation annotation{table.feature_names[feature]};
    for (const double value : table.values_of(feature))
      annotation.values.push_back(std::isnan(value) ? "" : number_text(value));
    table.annotations.push_back(std::move(annotation));
  }
  table.drop_features(features);
}

// Makes a numeric column or row an annotation, when the user gives it a use.
inline void set_feature_aside(Table& table, const std::string& name) {
  if (find_name(annotation_names(table), name).empty()) make_annotations(table, find_name(table.feature_names, name));
}

// Leaves out the features, annotations or samples of these names. Gives the names that match nothing.
inline Strings exclude_names(Table& table, const Strings& names) {
  Places features;
  Places samples;
  Strings unknown;
  const Strings annotations = annotation_names(table);
  for (const std::string& name : names) {
    const Places facts = find_name(annotations, name);
    for (const std::size_t place : facts) table.annotations[place].kind = Annotation::Kind::excluded;
    if (!facts.empty() || !find_name(table.ignored, name).empty() || !find_name(table.name_headings, name).empty())
      continue;
    Places found = find_feature(table, name);
    Places& dropped = found.empty() ? samples : features;
    if (found.empty()) found = find_name(table.sample_names, name);
    dropped.insert(dropped.end(), found.begin(), found.end());
    (found.empty() ? unknown : table.ignored).push_back(name);
  }
  table.drop_features(features);
  table.leave_out(samples, "excluded");
  return unknown;
}

// The annotations that are not ids, subjects, taken for another use, or set aside.
inline Annotations open_annotations(const Table& table, const Annotations& taken) {
  Annotations found;
  for (const Annotation& annotation : table.annotations) {
    const bool open = annotation.kind == Annotation::Kind::fact || annotation.kind == Annotation::Kind::label;
    if (open && !is_among(&annotation, taken) && study_role(annotation.name) != StudyRole::subject)
      found.push_back(&annotation);
  }
  return found;
}

// Whether a column divides the samples, and yet is the class only if the user says so.
inline bool is_design(const std::string& heading) {
  const StudyRole role = study_role(heading);
  return role == StudyRole::processing || role == StudyRole::time || role == StudyRole::survival_time;
}

inline bool is_marked_as_class(const Annotation& annotation) {
  return annotation.kind == Annotation::Kind::label || heading_kind(annotation.name) == Heading::label;
}

// The annotations that could be the class: those that the format or a name such as "class" marks, or else those whose
// values repeat, or else those with a name such as "diagnosis", which may have one value in a file of new samples.
inline Annotations class_candidates(const Table& table, const Annotations& taken) {
  const auto those = [&](auto&& test) {
    Annotations found = open_annotations(table, taken);
    std::erase_if(found, [&](const Annotation* annotation) { return !test(*annotation); });
    return found;
  };
  Annotations found = those(is_marked_as_class);
  const auto could_be_classes = [](const Annotation& a) { return !is_design(a.name) && looks_like_classes(a.values); };
  // A column headed "Label" in which every value differs names the samples, if another can be the class.
  if (found.size() == 1 && found[0]->kind == Annotation::Kind::fact && found[0]->values.size() >= 8 &&
      !is_number(found[0]->values[0]) && all_distinct(found[0]->values) && !those(could_be_classes).empty()) {
    found.clear();
  }
  if (found.empty()) found = those(could_be_classes);
  if (found.empty()) found = those([](auto& a) { return heading_kind(a.name) == Heading::category; });
  if (found.empty()) found = those([](auto& a) { return looks_like_classes(a.values); });
  return found;
}

// "'sex' ('F', 'M'), 'stage' ('I', 'II', 'III', ...)"
inline std::string described(const Annotations& annotations) {
  constexpr std::size_t most = 24;
  std::string list;
  for (std::size_t i = 0; i < std::min(annotations.size(), most); ++i) {
    Strings levels = distinct_values(annotations[i]->values, 4);
    const bool more = levels.size() == 4;
    if (more) levels.pop_back();
    list += (i > 0 ? ", " : "") + in_quotes(annotations[i]->name) + " (" + listed(levels) + (more ? ", ...)" : ")");
  }
  return annotations.size() > most ? list + " and others" : list;
}

inline bool holds_codes(const Table& table, std::size_t feature) { return looks_like_codes(table.values_of(feature)); }

// The first and last feature, if they hold codes unlike their neighbours, under names unlike a gene's.
inline Strings outer_codes(const Table& table) {
  Strings names;
  const std::size_t count = table.feature_names.size();
  if (count < 2 || table.samples_in == SamplesIn::columns) return names;
  for (const auto& [edge, neighbour] : {std::pair<std::size_t, std::size_t>{0, 1}, {count - 1, count - 2}}) {
    const std::string& name = table.feature_names[edge];
    if (!has_digit(name) && holds_codes(table, edge) && !holds_codes(table, neighbour)) names.push_back(name);
  }
  return names;
}

// The features that hold a few whole numbers, and so could be a class under an unknown name: the outer ones only.
inline Strings code_features(const Table& table) {
  Strings names;
  const std::size_t count = table.feature_names.size();
  for (std::size_t feature = 0; feature < count; ++feature) {
    if (feature >= 5 && feature + 5 < count) continue;
    if (holds_codes(table, feature)) names.push_back(table.feature_names[feature]);
  }
  return names;
}

}  // namespace bitflock::detail
