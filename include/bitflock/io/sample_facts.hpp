// A table beside its sample sheet: finding what either says of the samples, and leaving samples out of both.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/io/labels.hpp"
#include "bitflock/io/table.hpp"

namespace bitflock::detail {

struct SampleFacts {
  Table table;
  std::optional<Table> sheet;  // once joined, it has the table's samples in the table's order

  // The sheet, if there is one, and then the table.
  std::vector<const Table*> sources() const { return sheet ? std::vector{&*sheet, &table} : std::vector{&table}; }

  // The annotations of both, but for those that the user excludes.
  Annotations annotations() const {
    Annotations all;
    for (const Table* source : sources()) {
      for (const Annotation& annotation : source->annotations) {
        if (annotation.kind != Annotation::Kind::excluded) all.push_back(&annotation);
      }
    }
    return all;
  }

  bool in_sheet(const Annotation* annotation) const {
    return sheet && std::any_of(sheet->annotations.begin(), sheet->annotations.end(),
                                [&](const Annotation& own) { return &own == annotation; });
  }
  const std::string& file_of(const Annotation* annotation) const {
    return in_sheet(annotation) ? sheet->file : table.file;
  }

  // The annotation that the user names in an option.
  const Annotation* find(const std::string& name, const std::string& option) const {
    Strings others;
    for (const Table* source : sources()) {
      const Places found = find_name(annotation_names(*source), name);
      for (const std::size_t place : found) {
        if (source->annotations[place].values == source->annotations[found[0]].values) continue;
        throw DataError(source->file + ": " + option + " " + in_quotes(name) +
                        " is ambiguous, since several columns or rows have that name");
      }
      if (!found.empty()) return &source->annotations[found[0]];
      for (const Annotation& annotation : source->annotations) {
        if (annotation.kind != Annotation::Kind::routine && !annotation.name.empty()) others.push_back(annotation.name);
      }
    }
    throw DataError(table.file + ": there is no column, row or tag " + in_quotes(name) + " for " + option +
                    (sheet ? ", here or in " + sheet->file : "") +
                    (others.empty() ? "" : "; the candidates are " + listed(others, 24)));
  }

  void leave_out(const Places& samples, const std::string& reason) {
    table.leave_out(samples, reason);
    if (sheet) sheet->drop_samples(samples);
  }

  // The samples that have none of the wanted values, each of which must occur.
  Places samples_without(const Annotation& annotation, const Strings& wanted, const std::string& option) const {
    const Strings& values = annotation.checked().values;
    std::vector<bool> kept(values.size());
    for (const std::string& value : wanted) {
      const Places found = annotation.find(value);
      if (found.empty()) {
        throw DataError(file_of(&annotation) + ": no sample has " + in_quotes(value) + " as its " +
                        in_quotes(annotation.name) + ", as " + option + " asks; the values are " +
                        listed(distinct_values(values), 24));
      }
      for (const std::size_t sample : found) kept[sample] = true;
    }
    Places others = first_indices(values.size());
    std::erase_if(others, [&](std::size_t sample) { return kept[sample]; });
    return others;
  }

  // Keeps the samples that have, for each name among the conditions, one of the values given with it.
  void keep_where(const std::vector<Condition>& conditions) {
    if (conditions.empty()) return;
    Places dropped;
    std::string rule;
    for (const Condition& condition : conditions) {
      const Annotation* annotation = find(condition.name, "--where");
      Strings wanted;
      for (const Condition& other : conditions) {
        if (find(other.name, "--where") == annotation) wanted.push_back(other.value);
      }
      const Places others = samples_without(*annotation, wanted, "--where");
      dropped.insert(dropped.end(), others.begin(), others.end());
      rule += (rule.empty() ? "" : ", ") + in_quotes(annotation->name + "=" + condition.value);
    }
    const Places kept = places_without(table.samples(), dropped);
    if (kept.empty()) throw DataError(table.file + ": no sample meets all of " + rule);
    leave_out(places_without(table.samples(), kept), "outside " + rule);
  }
};

}  // namespace bitflock::detail
