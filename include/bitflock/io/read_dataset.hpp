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
#include "bitflock/io/measurements.hpp"
#include "bitflock/io/options.hpp"
#include "bitflock/io/reading.hpp"

namespace bitflock {
namespace detail {

class DatasetReader {
 public:
  DatasetReader(const std::filesystem::path& path, const ReadOptions& options) : options_(options) {
    if (options.no_groups && !options.group.empty()) throw std::invalid_argument("no_groups contradicts group");
    std::optional<IdIndex> ids;
    if (!options.labels.empty()) {
      sheet_ = read_sheet(options.labels, options);
      ids.emplace(IdColumns(*sheet_, options).columns, sheet_->samples());
    }
    table_ = read_table(path, options, ids ? &*ids : nullptr);
    set_feature_aside(table_, options.label);
    set_feature_aside(table_, options.group);
    if (!options.columns.empty()) pick_columns(table_, options.columns);
    exclude();
    // A model that was trained on every column of such a file gets them all, since its counts are shares of their sum.
    if (!options.expected || options.expected->count != column_count(table_.x)) {
      drop_counter_summaries(table_);
      set_design_aside(table_, sheet_ ? &*sheet_ : nullptr, options);
    }
    if (table_.samples() == 0) fail("there are no samples");
  }

  Reading read(bool require_features) && {
    if (require_features && table_.x.cols() == 0) {
      fail("the file has no numeric features (" + table_.format +
           "). If it describes the samples of another file, give it with --labels");
    }
    const std::optional<Join> join =
        sheet_ ? std::optional<Join>(std::in_place, table_, *sheet_, options_) : std::nullopt;
    if (join && join->key()) mark_key(sheet_->annotations[*join->key()]);
    // The class is chosen from the whole sheet, since the table's part of it may have only one.
    if (!options_.group.empty()) group_ = find(options_.group, "--group");
    label_ = options_.label.empty() ? evident_class() : find(options_.label, "--label");
    if (join) {
      leave_out(join->unmatched(), "that the sample sheet does not name");
      join->align(*sheet_);
      if (!join->key() && !sheet_->sample_names.empty() && table_.sample_names.empty())
        table_.notes.emplace_back("the samples have no ids, so they are taken to be in the sample sheet's order");
    }
    name_samples();
    leave_out_unlabelled();
    if (group_ == nullptr && !options_.no_groups) group_ = evident_group(group_candidates());

    Reading reading{Dataset(std::move(table_.x)), table_.format, table_.samples_in, table_.evidence};
    if (label_ != nullptr) {
      reading.data.set_labels(checked_labels());
      reading.labels_from = in_quotes(label_->name);
      if (in_sheet(label_))
        reading.labels_from += " in " + sheet_->file + (join->key() ? ", joined by id" : ", by position");
    }
    if (group_ != nullptr) reading.data.set_groups(group_names(sound(*group_).values), group_->name);
    if (options_.no_groups) reading.data.set_independent();
    reading.ignored = ignored();
    reading.notes = std::move(table_.notes);
    reading.data.set_feature_names(std::move(table_.feature_names))
        .set_feature_descriptions(std::move(table_.descriptions))
        .set_sample_names(std::move(table_.sample_names));
    return reading;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { throw DataError(table_.file + ": " + cause); }

  static const Annotation& sound(const Annotation& annotation) {
    if (!annotation.fault.empty()) throw DataError(annotation.fault);
    return annotation;
  }

  // The sheet's ids are not the class, whatever their heading. Samples that share one of them belong together.
  static void mark_key(Annotation& key) {
    if (key.kind != Annotation::Kind::excluded) key.kind = Annotation::Kind::group;
  }

  void exclude() {
    Strings unknown = exclude_names(table_, options_.exclude);
    if (sheet_) {
      const Strings columns = annotation_names(*sheet_);
      std::erase_if(unknown, [&](const std::string& name) {
        return !find_name(columns, name).empty() && exclude_names(*sheet_, {name}).empty();
      });
    }
    if (!unknown.empty() && !options_.expected) fail("there is no column or row " + listed(unknown) + " to exclude");
  }

  bool in_sheet(const Annotation* annotation) const {
    return sheet_ && std::any_of(sheet_->annotations.begin(), sheet_->annotations.end(),
                                 [&](auto& own) { return &own == annotation; });
  }
  std::string file_of(const Annotation* annotation) const { return in_sheet(annotation) ? sheet_->file : table_.file; }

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
  const Annotation* evident_class() const {
    Annotations candidates;
    for (const Table* source : sources()) {
      const auto of_design = [](const Annotation* annotation) { return is_design(annotation->name); };
      if (!std::all_of(candidates.begin(), candidates.end(), of_design)) break;
      if (Annotations own = class_candidates(*source, group_); !own.empty()) candidates = std::move(own);
    }
    if (candidates.empty() && sheet_) candidates = open_annotations(*sheet_, group_);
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
    for (const Annotation* annotation : open_annotations(table_, group_)) names.push_back(annotation->name);
    if (sheet_ && group_ == nullptr)
      throw DataError(options_.labels.string() + ": the file has nothing but ids, so it gives no classes");
    fail("no class labels are evident. Name their column or row with --label NAME" +
         (names.empty() ? "" : " (the candidates are " + listed(names) + ")") +
         ", or give a sample sheet or CLS file with --labels FILE");
  }

  // Repeated names need no groups, since a selection keeps such samples together.
  Annotations group_candidates() const {
    Annotations candidates;
    for (const Table* source : sources()) {
      for (const Annotation& annotation : source->annotations) {
        const bool names =
            annotation.values == table_.sample_names && study_role(annotation.name) != StudyRole::subject;
        if (&annotation != label_ && annotation.kind != Annotation::Kind::excluded && !names)
          candidates.push_back(&annotation);
      }
    }
    return candidates;
  }

  void name_samples() {
    for (const Table* source : sources()) {
      if (!table_.sample_names.empty() || source->annotations.empty()) continue;
      const Annotation& first = source->annotations.front();
      if (&first != label_ && &first != group_ && can_name_samples(first, label_)) table_.sample_names = first.values;
    }
  }

  void leave_out(const Places& samples, const std::string& reason) {
    if (samples.empty()) return;
    Strings names = gather(table_.sample_names, samples);
    while (names.size() < samples.size()) names.push_back(std::to_string(samples[names.size()] + 1));
    table_.notes.push_back(left_out(names, "sample", reason));
    table_.drop_samples(samples);
  }

  // In a file to predict on, the samples stay and the labels go.
  void leave_out_unlabelled() {
    if (label_ == nullptr) return;
    Places lacking = first_indices(sound(*label_).values.size());
    std::erase_if(lacking, [&](std::size_t sample) { return !label_->lacks(sample); });
    if (lacking.empty()) return;
    const bool all = lacking.size() == table_.samples();
    const std::string lack = in_quotes(label_->name) + " gives no class for " + counted(lacking.size(), "sample");
    if (all && options_.require_labels) throw DataError(file_of(label_) + ": " + lack + ", which is all of them");
    if (all || options_.expected) {
      if (!all) table_.notes.push_back(lack + ", so no labels are used");
      label_ = nullptr;
      return;
    }
    // Unnamed samples keep the numbers that they have in the file.
    while (table_.sample_names.size() < table_.samples())
      table_.sample_names.push_back(std::to_string(table_.sample_names.size() + 1));
    leave_out(lacking, "for which " + in_quotes(label_->name) + " gives no class");
    if (sheet_) sheet_->drop_samples(lacking);
  }

  Strings checked_labels() const {
    Annotation labels = *label_;
    if (!labels.declared) unify_spellings(labels, file_of(label_));
    if (!labels.declared && !options_.expected) require_discrete(labels, file_of(label_));
    return std::move(labels.values);
  }

  Strings ignored() const {
    Strings names;
    for (const Annotation& annotation : table_.annotations) {
      // Ids under an unknown heading were the reader's finding, so the user gets to see them.
      const bool plain_ids =
          heading_kind(annotation.name) != Heading::other && annotation.values == table_.sample_names;
      const bool used = &annotation == label_ || &annotation == group_ || plain_ids;
      if (!used && annotation.kind != Annotation::Kind::routine) names.push_back(annotation.name);
    }
    names.insert(names.end(), table_.ignored.begin(), table_.ignored.end());
    std::replace(names.begin(), names.end(), std::string(), std::string("(no heading)"));
    return names;
  }

  const ReadOptions& options_;
  std::optional<Table> sheet_;
  Table table_;
  const Annotation* label_ = nullptr;  // in the table or the sheet
  const Annotation* group_ = nullptr;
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
