// Which annotation is the class, when the user does not say.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "bitflock/core/error.hpp"
#include "bitflock/io/labels.hpp"
#include "bitflock/io/sample_facts.hpp"

namespace bitflock::detail {

// Whether the sheet can only be there for its labels.
inline bool sheet_gives_class(const ReadOptions& options) {
  return !options.labels.empty() && named_annotations(options).size() == (options.label.empty() ? 0 : 1);
}

// The sheet's candidates, or else the table's. They come from the whole files, of which the chosen samples may have
// only one class. `taken` have other uses.
inline Annotations find_class_candidates(const SampleFacts& facts, const Annotations& taken,
                                         const ReadOptions& options) {
  Annotations candidates;
  for (const Table* source : facts.sources()) {
    const auto of_design = [](const Annotation* annotation) { return is_design(annotation->name); };
    if (!std::all_of(candidates.begin(), candidates.end(), of_design)) break;
    if (Annotations own = class_candidates(*source, taken); !own.empty()) candidates = std::move(own);
  }
  return candidates.empty() && sheet_gives_class(options) ? open_annotations(*facts.sheet, taken) : candidates;
}

// The one evident candidate. Null if there is none, and the samples need no labels.
inline const Annotation* choose_class(const SampleFacts& facts, Annotations candidates, const Annotations& taken,
                                      const ReadOptions& options) {
  // Of several, --where rules out those that it makes constant, and --classes those that lack its classes.
  Annotations fitting = candidates;
  std::erase_if(fitting, [&](const Annotation* annotation) {
    const auto lacks = [&](const std::string& label) { return annotation->find(label).empty(); };
    return (!options.where.empty() && distinct_values(annotation->values, 2).size() < 2) ||
           std::any_of(options.classes.begin(), options.classes.end(), lacks);
  });
  if (!fitting.empty()) candidates = std::move(fitting);

  // A text column under an unknown name is no more evident than a column of codes at the edge of the features.
  Strings rivals;
  if (candidates.size() == 1) {
    const Annotation& only = *candidates[0];
    const Heading heading = heading_kind(only.name);
    if (!facts.in_sheet(&only) && only.kind == Annotation::Kind::fact && heading == Heading::other &&
        options.classes.empty())
      rivals = outer_codes(facts.table);
    if (rivals.empty() && heading != Heading::nuisance && study_role(only.name) != StudyRole::processing) return &only;
  }
  const bool required = options.require_labels || sheet_gives_class(options) || !options.classes.empty();
  if (!required && (candidates.size() + rivals.size() < 2 || options.expected)) return nullptr;
  if (!candidates.empty()) {
    throw DataError(facts.file_of(candidates[0]) +
                    ": the class is ambiguous; choose it with --label NAME. The candidates are " +
                    described(candidates) + (rivals.empty() ? "" : ", " + listed(rivals)));
  }
  if (sheet_gives_class(options))
    throw DataError(facts.sheet->file + ": the file has nothing but ids, so it gives no classes");
  Strings names = code_features(facts.table);
  for (const Annotation* annotation : open_annotations(facts.table, taken)) names.push_back(annotation->name);
  throw DataError(facts.table.file + ": no class labels are evident. Name their column or row with --label NAME" +
                  (names.empty() ? "" : " (the candidates are " + listed(names) + ")") +
                  ", or give a sample sheet or CLS file with --labels FILE");
}

}  // namespace bitflock::detail
