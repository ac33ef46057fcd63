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
#include "bitflock/io/class_choice.hpp"
#include "bitflock/io/design.hpp"
#include "bitflock/io/formats.hpp"
#include "bitflock/io/join.hpp"
#include "bitflock/io/label_checks.hpp"
#include "bitflock/io/labels.hpp"
#include "bitflock/io/measurements.hpp"
#include "bitflock/io/options.hpp"
#include "bitflock/io/reading.hpp"
#include "bitflock/io/sample_facts.hpp"

namespace bitflock {
namespace detail {

inline void exclude(SampleFacts& facts, const ReadOptions& options) {
  Strings unknown = exclude_names(facts.table, options.exclude);
  if (facts.sheet) {
    const Strings columns = annotation_names(*facts.sheet);
    std::erase_if(unknown, [&](const std::string& name) {
      return !find_name(columns, name).empty() && exclude_names(*facts.sheet, {name}).empty();
    });
  }
  if (!unknown.empty() && !options.expected)
    throw DataError(facts.table.file + ": there is no column or row " + listed(unknown) + " to exclude");
}

// Reads the table and its sheet, and settles which columns and rows are features.
inline SampleFacts read_files(const std::filesystem::path& path, const ReadOptions& options) {
  if (options.no_groups && !options.group.empty()) throw std::invalid_argument("no_groups contradicts group");
  SampleFacts facts;
  std::optional<IdIndex> ids;
  if (!options.labels.empty()) {
    const Table& sheet = facts.sheet.emplace(read_sheet(options.labels, options));
    ids.emplace(IdColumns(sheet, options).columns, sheet.samples());
  }
  Table& table = facts.table = read_table(path, options, ids ? &*ids : nullptr);
  for (const std::string& name : named_annotations(options)) set_feature_aside(table, name);
  if (!options.columns.empty()) pick_columns(table, options.columns);
  exclude(facts, options);
  // A model that was trained on every column of such a file gets them all, since its counts are shares of their sum.
  if (!options.expected || options.expected->count != column_count(table.x)) {
    drop_counter_summaries(table);
    set_design_aside(table, facts.sheet ? &*facts.sheet : nullptr, options);
  }
  if (table.samples() == 0) throw DataError(table.file + ": there are no samples");
  return facts;
}

// Settles which samples are used, and which annotations are their class, groups, batches and covariates.
class DatasetReader {
 public:
  DatasetReader(const std::filesystem::path& path, const ReadOptions& options)
      : options_(options), facts_(read_files(path, options)), table_(facts_.table) {}

  Reading read(bool require_features) && {
    if (require_features && table_.x.cols() == 0) {
      throw DataError(table_.file + ": the file has no numeric features (" + table_.format +
                      "). If it describes the samples of another file, give it with --labels");
    }
    std::optional<Join> join;
    if (facts_.sheet) mark_key(join.emplace(table_, *facts_.sheet, options_));
    const Annotations taken = find_named();
    const Annotations candidates =
        label_ != nullptr ? Annotations{label_} : find_class_candidates(facts_, taken, options_);
    if (join) align_sheet(*join);
    name_samples(candidates, taken);
    facts_.keep_where(options_.where);
    if (label_ == nullptr) label_ = choose_class(facts_, candidates, taken, options_);
    if (!options_.classes.empty())
      facts_.leave_out(facts_.samples_without(*label_, options_.classes, "--classes"), "of another class");
    leave_out_unlabelled();

    Reading reading{Dataset(std::move(table_.x)), table_.format, table_.samples_in, table_.evidence};
    if (label_ != nullptr) {
      reading.data.set_labels(checked_labels());
      reading.labels_from = in_quotes(label_->name);
      if (facts_.in_sheet(label_))
        reading.labels_from += " in " + facts_.sheet->file + (join->key() ? ", joined by id" : ", by position");
    }
    add_design(reading.data);
    reading.ignored = ignored(taken);
    reading.notes = std::move(table_.notes);
    reading.left_out = std::move(table_.left_out);
    reading.data.set_feature_names(std::move(table_.feature_names))
        .set_feature_descriptions(std::move(table_.descriptions))
        .set_sample_names(std::move(table_.sample_names));
    return reading;
  }

 private:
  // The sheet's ids are not the class, whatever their heading. Samples that share one of them belong together.
  void mark_key(const Join& join) {
    if (!join.key()) return;
    Annotation::Kind& kind = facts_.sheet->annotations[*join.key()].kind;
    if (kind != Annotation::Kind::excluded) kind = Annotation::Kind::group;
  }

  const Strings& covariate_names() const {
    return options_.expected && options_.covariates.empty() ? options_.expected->covariates : options_.covariates;
  }

  // Finds the annotations that the options name, and gives those that therefore cannot be the class.
  Annotations find_named() {
    if (!options_.label.empty()) label_ = facts_.find(options_.label, "--label");
    if (!options_.group.empty()) group_ = facts_.find(options_.group, "--group");
    if (!options_.batch.empty()) batch_ = facts_.find(options_.batch, "--batch");
    for (const std::string& name : covariate_names())
      covariates_.push_back(facts_.find(name, options_.expected ? "the model's covariate" : "--covariates"));
    Annotations taken = covariates_;
    if (batch_ != nullptr) taken.push_back(batch_);
    for (const Annotation* annotation : taken) {
      if (label_ != nullptr ? annotation != label_ : !is_marked_as_class(*annotation)) continue;
      throw DataError(facts_.file_of(annotation) + ": " + in_quotes(annotation->name) +
                      " is the class, so it cannot also be a covariate or the batch");
    }
    if (group_ != nullptr) taken.push_back(group_);
    return taken;
  }

  void align_sheet(const Join& join) {
    if (!join.key() && facts_.sheet->annotations.size() > 1)
      table_.notes.push_back("there are no ids to join by, so the samples are taken to be in the order of " +
                             facts_.sheet->file);
    table_.leave_out(join.unmatched(), "not in the sample sheet");
    join.align(*facts_.sheet);
  }

  void name_samples(const Annotations& candidates, const Annotations& taken) {
    for (const Table* source : facts_.sources()) {
      if (!table_.sample_names.empty() || source->annotations.empty()) continue;
      const Annotation* first = &source->annotations.front();
      if (is_among(first, candidates) || is_among(first, taken)) continue;
      if (can_name_samples(*first, candidates.empty() ? nullptr : candidates[0])) table_.sample_names = first->values;
    }
  }

  // In a file to predict on, the samples stay and the labels go.
  void leave_out_unlabelled() {
    if (label_ == nullptr) return;
    const Places lacking = label_->checked().lacking();
    if (lacking.empty()) return;
    const bool all = lacking.size() == table_.samples();
    if (!all && !options_.expected) return facts_.leave_out(lacking, "no class in " + in_quotes(label_->name));
    const std::string lack = in_quotes(label_->name) + " gives no class for " + counted(lacking.size(), "sample");
    if (all && options_.require_labels)
      throw DataError(facts_.file_of(label_) + ": " + lack + ", which is all of them");
    if (!all) table_.notes.push_back(lack + ", so no labels are used");
    label_ = nullptr;
  }

  Strings checked_labels() const {
    if (label_->declared) return label_->values;
    if (!options_.expected) require_discrete(*label_, facts_.file_of(label_));
    return unify_spellings(*label_, facts_.file_of(label_));
  }

  void add_design(Dataset& data) {
    // Repeated names need no groups, since a selection keeps such samples together.
    Annotations spare = facts_.annotations();
    std::erase_if(spare, [&](const Annotation* annotation) {
      return annotation == label_ || annotation == batch_ || annotation == group_ ||
             (annotation->values == table_.sample_names && study_role(annotation->name) != StudyRole::subject);
    });
    if (group_ == nullptr && !options_.no_groups) group_ = evident_group(spare);
    if (group_ != nullptr) data.set_groups(group_names(group_->checked().values), group_->name);
    if (options_.no_groups) data.set_independent();

    if (const Annotation* batch = batch_ != nullptr ? batch_ : evident_batch(spare)) {
      Strings batches = batch->checked().values;
      for (const std::size_t sample : batch->lacking()) {
        if (batch == batch_) {
          throw DataError(batch->place_of(sample, facts_.file_of(batch)) + ": " + in_quotes(batch->name) +
                          " gives no batch for " + counted(batch->lacking().size(), "sample") +
                          "; fill them in, or leave them out with --exclude");
        }
        batches[sample] = "none";
      }
      data.set_batches(batches, batch->name);
    }

    std::vector<Covariate> covariates;
    covariates.reserve(covariates_.size());
    for (std::size_t i = 0; i < covariates_.size(); ++i)
      covariates.push_back(
          make_covariate(covariates_[i]->checked(), options_.expected ? covariate_names()[i] : covariates_[i]->name));
    data.set_covariates(std::move(covariates));
  }

  Strings ignored(const Annotations& taken) const {
    Strings names;
    for (const Annotation& annotation : table_.annotations) {
      // Ids under an unknown heading were the reader's finding, so the user gets to see them.
      const bool plain_ids =
          heading_kind(annotation.name) != Heading::other && annotation.values == table_.sample_names;
      const bool used = &annotation == label_ || &annotation == group_ || is_among(&annotation, taken) || plain_ids;
      if (!used && annotation.kind != Annotation::Kind::routine) names.push_back(annotation.name);
    }
    for (const std::string& name : table_.ignored) names.push_back(name);
    for (std::string& name : names) {
      if (name.empty()) name = "(no heading)";
    }
    return names;
  }

  const ReadOptions& options_;
  SampleFacts facts_;
  Table& table_;
  const Annotation* label_ = nullptr;
  const Annotation* group_ = nullptr;
  const Annotation* batch_ = nullptr;  // only if the user names it
  Annotations covariates_;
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
