// Reading a data file of any supported format into a Dataset, with its labels and groups.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/io/design.hpp"
#include "bitflock/io/formats.hpp"
#include "bitflock/io/join.hpp"
#include "bitflock/io/label_checks.hpp"
#include "bitflock/io/labels.hpp"
#include "bitflock/io/options.hpp"
#include "bitflock/io/reading.hpp"

namespace bitflock {
namespace detail {

class DatasetReader {
 public:
  DatasetReader(const std::filesystem::path& path, const ReadOptions& options)
      : options_(options), name_(path.string()) {
    if (options.no_groups && !options.group.empty()) throw std::invalid_argument("no_groups contradicts group");
    std::optional<SheetIds> ids;
    if (!options.labels.empty()) ids.emplace(sheet_.emplace(read_sheet(options.labels, options)));
    table_ = read_table(path, options, ids ? &*ids : nullptr);
    set_feature_aside(table_, options.label);
    set_feature_aside(table_, options.group);
    Strings unknown = exclude_names(table_, options.exclude);
    if (sheet_) {
      const Strings columns = annotation_names(*sheet_);
      std::erase_if(unknown, [&](const std::string& name) {
        return !find_name(columns, name).empty() && exclude_names(*sheet_, {name}).empty();
      });
    }
    if (!unknown.empty() && !options.expected) fail("there is no column or row " + listed(unknown) + " to exclude");
    set_design_aside(table_, sheet_ ? &*sheet_ : nullptr, options);
    if (table_.samples() == 0) fail("there are no samples");
    if (sheet_) join_.emplace(table_.identifiers(), table_.samples(), name_, *sheet_, options.labels.string());
  }

  Reading read(bool require_features) && {
    if (require_features && table_.x.cols() == 0) {
      fail("the file has no numeric features (" + table_.format +
           "). If it describes the samples of another file, give it with --labels");
    }
    const Annotation* group = options_.group.empty() ? nullptr : find(options_.group, "--group");
    const Annotation* label = options_.label.empty() ? evident_class(group) : find(options_.label, "--label");
    std::optional<Annotation> labels = complete(label);
    const Annotation* names = table_.sample_names.empty() ? spare_names(label, group) : nullptr;
    if (names != nullptr) table_.sample_names = joined(*names).values;
    if (group == nullptr && !options_.no_groups) group = evident_group(label);

    Reading reading{Dataset(std::move(table_.x)), table_.format, table_.samples_in, table_.evidence};
    if (labels) {
      unify_spellings(*labels, file_of(label));
      if (!labels->declared && !options_.expected) require_discrete(*labels, file_of(label));
      reading.data.set_labels(labels->values);
      reading.labels_from = in_quotes(label->name);
      if (in_sheet(label))
        reading.labels_from += " in " + file_of(label) + (join_->by_id() ? ", joined by id" : ", by position");
    }
    if (group != nullptr) reading.data.set_groups(group_names(joined(*group).values), group->name);
    for (const Annotation& annotation : table_.annotations) {
      // Ids under an unknown heading were the reader's finding, so the user gets to see them.
      const bool plain_ids =
          heading_kind(annotation.name) != Heading::other && annotation.values == table_.sample_names;
      const bool used = &annotation == label || &annotation == group || &annotation == names || plain_ids;
      if (!used && annotation.kind != Annotation::Kind::routine) reading.ignored.push_back(annotation.name);
    }
    reading.ignored.insert(reading.ignored.end(), table_.ignored.begin(), table_.ignored.end());
    std::replace(reading.ignored.begin(), reading.ignored.end(), std::string(), std::string("(no heading)"));
    reading.notes = std::move(table_.notes);
    reading.data.set_feature_names(std::move(table_.feature_names)).set_sample_names(std::move(table_.sample_names));
    if (options_.no_groups) reading.data.set_independent();
    return reading;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { throw DataError(name_ + ": " + cause); }

  bool in_sheet(const Annotation* annotation) const {
    return sheet_ && std::any_of(sheet_->annotations.begin(), sheet_->annotations.end(),
                                 [&](auto& own) { return &own == annotation; });
  }
  std::string file_of(const Annotation* annotation) const {
    return in_sheet(annotation) ? options_.labels.string() : name_;
  }

  // The sheet, if there is one, and then the table.
  std::vector<const Table*> sources() const { return sheet_ ? std::vector{&*sheet_, &table_} : std::vector{&table_}; }

  const Annotation* find(const std::string& name, const std::string& option) const {
    Strings others;
    for (const Table* source : sources()) {
      const Strings names = annotation_names(*source);
      const Places found = find_name(names, name);
      for (const std::size_t place : found) {
        if (source->annotations[place].values == source->annotations[found[0]].values) continue;
        throw DataError(file_of(&source->annotations[place]) + ": " + option + " " + in_quotes(name) +
                        " is ambiguous, since several columns or rows have that name");
      }
      if (!found.empty()) return &source->annotations[found[0]];
      for (const Annotation& annotation : source->annotations) {
        if (annotation.kind != Annotation::Kind::routine && !annotation.name.empty()) others.push_back(annotation.name);
      }
    }
    fail("there is no column, row or tag " + in_quotes(name) + " for " + option +
         (sheet_ ? ", here or in " + options_.labels.string() : "") +
         (others.empty() ? "" : "; the candidates are " + listed(others, 24)));
  }

  // Null if the samples have no labels and need none.
  const Annotation* evident_class(const Annotation* group) const {
    Annotations candidates;
    for (const Table* source : sources()) {
      const auto of_design = [](const Annotation* annotation) { return is_design(annotation->name); };
      if (!std::all_of(candidates.begin(), candidates.end(), of_design)) break;
      if (Annotations own = class_candidates(*source, group); !own.empty()) candidates = std::move(own);
    }
    if (candidates.empty() && sheet_) candidates = open_annotations(*sheet_, group);
    // A text column under an unknown name is no more evident than a column of codes at the edge of the features.
    Strings rivals;
    if (candidates.size() == 1 && !in_sheet(candidates[0]) && candidates[0]->kind == Annotation::Kind::fact &&
        heading_kind(candidates[0]->name) == Heading::other) {
      rivals = outer_codes(table_);
    }
    const auto evident = [](const std::string& name) {
      return heading_kind(name) != Heading::nuisance && study_role(name) != StudyRole::processing;
    };
    if (candidates.size() + rivals.size() == 1 && evident(candidates[0]->name)) return candidates[0];
    const bool required = options_.require_labels || (sheet_ && options_.group.empty());
    if (!required && (candidates.size() + rivals.size() < 2 || options_.expected)) return nullptr;
    if (!candidates.empty()) {
      throw DataError(file_of(candidates[0]) +
                      ": the class is ambiguous; choose it with --label NAME. The candidates are " +
                      described(candidates) + (rivals.empty() ? "" : ", " + listed(rivals)));
    }
    Strings names = code_features(table_);
    for (const Annotation* annotation : open_annotations(table_, group)) names.push_back(annotation->name);
    if (sheet_ && group == nullptr)
      throw DataError(options_.labels.string() + ": the file has nothing but ids, so it gives no classes");
    fail("no class labels are evident. Name their column or row with --label NAME" +
         (names.empty() ? "" : " (the candidates are " + listed(names) + ")") +
         ", or give a sample sheet or CLS file with --labels FILE");
  }

  // An annotation of the table or the sheet, in the order of the table's samples.
  Annotation joined(const Annotation& source) const { return in_sheet(&source) ? (*join_)(source) : source; }

  // Names for a table's unnamed samples: the sheet's ids, or repeated ids that could have been the classes and are not.
  const Annotation* spare_names(const Annotation* label, const Annotation* group) const {
    for (const Table* source : sources()) {
      if (source->annotations.empty()) continue;
      const Annotation& first = source->annotations.front();
      if (&first == label || &first == group || first.kind == Annotation::Kind::excluded) continue;
      if (study_role(first.name) != StudyRole::none) continue;
      if (first.kind == Annotation::Kind::identifier) return &first;
      const Heading kind = heading_kind(first.name);
      const bool unknown = kind == Heading::other || kind == Heading::counter;
      const bool numbered = std::all_of(first.values.begin(), first.values.end(), has_digit) || first.name == "header";
      if (label != nullptr && unknown && numbered && looks_like_repeated_ids(first.values) &&
          distinct_values(first.values).size() > distinct_values(label->values).size()) {
        return &first;
      }
    }
    return nullptr;
  }

  // Of the columns that name subjects, or samples that were measured more than once, the one with the fewest values.
  const Annotation* evident_group(const Annotation* label) const {
    const Annotation* best = nullptr;
    std::size_t fewest = table_.samples();
    for (const Table* source : sources()) {
      for (const Annotation& annotation : source->annotations) {
        if (&annotation == label || annotation.kind == Annotation::Kind::excluded) continue;
        const bool subject = study_role(annotation.name) == StudyRole::subject;
        if (!subject && heading_kind(annotation.name) != Heading::sample_id) continue;
        const Strings values = joined(annotation).values;
        if (!subject && (values == table_.sample_names || !looks_like_repeated_ids(values))) continue;
        const std::size_t count = distinct_values(group_names(values)).size();
        if (count < 2 || count >= fewest) continue;
        best = &annotation;
        fewest = count;
      }
    }
    return best;
  }

  // Each sample's label. In a file to predict on, missing ones give no labels in place of an error.
  std::optional<Annotation> complete(const Annotation* source) {
    if (source == nullptr) return std::nullopt;
    Annotation annotation = joined(*source);
    const Strings& values = annotation.values;
    const auto count = static_cast<std::size_t>(std::count_if(values.begin(), values.end(), is_missing_label));
    if (count == 0) return annotation;
    if (count == values.size() && !options_.require_labels) return std::nullopt;
    const auto sample =
        static_cast<std::size_t>(std::find_if(values.begin(), values.end(), is_missing_label) - values.begin());
    const std::string lack = in_quotes(annotation.name) + " gives no class for " + counted(count, "sample");
    if (options_.expected) {
      table_.notes.push_back(lack + ", so no labels are used");
      return std::nullopt;
    }
    const bool named = !table_.sample_names.empty();
    throw DataError(annotation.place_of(sample, file_of(source)) + ": " + lack + ", first for " +
                    (named ? in_quotes(table_.sample_names[sample]) : "number " + std::to_string(sample + 1)) +
                    ". Fill in what is missing, or " +
                    (named ? "leave such samples out with --exclude" : "remove such samples"));
  }

  const ReadOptions& options_;
  std::string name_;
  std::optional<Table> sheet_;
  Table table_;
  std::optional<Join> join_;
};

}  // namespace detail

// As read_dataset, with an account of how the file was understood. Unless the options are those for training or for
// prediction, a file without features, such as a sample sheet, is read too.
inline Reading inspect_dataset(const std::filesystem::path& path, const ReadOptions& options = {}) {
  return detail::DatasetReader(path, options).read(options.require_labels || options.expected);
}

// Throws DataError, with the file, the place and the cause, if the file is damaged or can be read in more than one way.
inline Dataset read_dataset(const std::filesystem::path& path, const ReadOptions& options = {}) {
  return detail::DatasetReader(path, options).read(true).data;
}

}  // namespace bitflock
