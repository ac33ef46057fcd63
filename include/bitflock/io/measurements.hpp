// What pipelines write beside the measurements: several kinds of column for each sample, summary rows, and text that
// describes the features.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/io/grid.hpp"
#include "bitflock/io/table.hpp"
#include "bitflock/io/vocabulary.hpp"

namespace bitflock::detail {

// `text` without its part from `begin` on, and without the punctuation that leaves at an end or doubles.
inline std::string without_part(std::string_view text, std::size_t begin, std::size_t size) {
  std::string_view before = text.substr(0, begin);
  std::string_view after = text.substr(begin + size);
  constexpr std::string_view joiners = " _.:-/";
  after.remove_prefix(std::min(after.find_first_not_of(joiners), after.size()));
  if (after.empty()) before = before.substr(0, before.find_last_not_of(joiners) + 1);
  return std::string(before).append(after);
}

// The words at either end of a heading that say what was measured: "LFQ intensity" in "LFQ intensity libA".
inline std::string_view measurement_kind(std::string_view heading) {
  const std::vector<std::string_view> words = split_at_punctuation(heading);
  if (words.size() < 2) return {};
  const auto is_kind = [](std::string_view word) {
    return among(
        lower_case(word),
        "intensity lfq maxlfq ibaq reporter corrected spectral ms count counts peptides unique razor total peak "
        "area height abundance abundances normalized quantity tpm fpkm rpkm avg signal detection pval");
  };
  const auto lead = std::find_if_not(words.begin(), words.end(), is_kind);
  if (lead != words.begin()) return {words.front().begin(), (lead - 1)->end()};
  const auto tail = std::find_if_not(words.rbegin(), words.rend(), is_kind).base();
  return tail == words.end() ? "" : std::string_view{tail->begin(), words.back().end()};
}

// The kinds of measurement, if two or more samples each have a column of several kinds. Otherwise none.
inline Strings several_kinds(const Strings& headings) {
  std::unordered_map<std::string, Places> by_sample;
  for (std::size_t i = 0; i < headings.size(); ++i) {
    const std::string_view kind = measurement_kind(headings[i]);
    if (!kind.empty()) by_sample[without_part(headings[i], kind.data() - headings[i].data(), kind.size())].push_back(i);
  }
  Places columns;
  std::size_t samples = 0;
  for (const auto& [sample, own] : by_sample) {
    if (sample.empty() || headings[own.front()] == headings[own.back()]) continue;
    columns.insert(columns.end(), own.begin(), own.end());
    ++samples;
  }
  std::sort(columns.begin(), columns.end());
  Strings kinds;
  for (const std::size_t column : columns) kinds.emplace_back(measurement_kind(headings[column]));
  return samples < 2 ? Strings{} : distinct_values(kinds);
}

// For each heading that `text` picks, the rest of it, which names the sample; for the others, nothing. The text matches
// exactly, or else in another letter case. Where it is a whole kind, it does not pick a longer one: "Intensity" does
// not pick "libA MaxLFQ Intensity".
inline Strings picked_samples(const Strings& headings, const std::string& text, const std::string& file) {
  const bool exact = std::any_of(headings.begin(), headings.end(),
                                 [&](const std::string& heading) { return heading.find(text) != std::string::npos; });
  const auto is_whole_kind = [&](const std::string& heading) {
    const std::string_view kind = measurement_kind(heading);
    return exact ? kind == text : same_but_for_case(kind, text);
  };
  const bool whole_kind = std::any_of(headings.begin(), headings.end(), is_whole_kind);
  Strings samples(headings.size());
  for (std::size_t i = 0; i < headings.size(); ++i) {
    const std::size_t at = exact ? headings[i].find(text) : lower_case(headings[i]).find(lower_case(text));
    if (at == std::string::npos || (whole_kind && !is_whole_kind(headings[i]))) continue;
    samples[i] = without_part(headings[i], at, text.size());
  }
  if (std::all_of(samples.begin(), samples.end(), [](const std::string& sample) { return sample.empty(); })) {
    const Strings kinds = several_kinds(headings);
    throw DataError(file + ": no heading holds " + in_quotes(text) + " beside a name, as --columns asks; " +
                    (kinds.empty() ? "the headings are " + listed(headings) : "the kinds are " + listed(kinds, 20)));
  }
  return samples;
}

// Applies ReadOptions::columns. Where the columns are samples, their full headings remain as a second list of ids.
inline void pick_columns(Table& table, const std::string& text) {
  const bool of_samples = table.samples_in == SamplesIn::columns;
  const Strings picked = picked_samples(of_samples ? table.sample_names : table.feature_names, text, table.file);
  Places others = first_indices(picked.size());
  std::erase_if(others, [&](std::size_t column) { return !picked[column].empty(); });
  for (const std::size_t column : others)
    table.ignored.push_back((of_samples ? table.sample_names : table.feature_names)[column]);
  if (!of_samples) return table.drop_features(others);
  table.annotations.push_back({"heading", table.sample_names, Annotation::Kind::routine});
  table.sample_names = picked;
  table.drop_samples(others);
}

// Drops the rows in which HTSeq and STAR count the reads that they gave to no gene.
inline void drop_counter_summaries(Table& table) {
  Places found;
  for (std::size_t feature = 0; feature < table.feature_names.size(); ++feature) {
    std::string_view name = table.feature_names[feature];
    if (name.starts_with("X__")) name.remove_prefix(1);  // as R rewrites a heading
    const bool htseq = name.starts_with("__");
    if (!htseq && name != "ambiguous" && name.find('_') == std::string_view::npos) continue;
    if (among(name.substr(htseq ? 2 : 0),
              "no_feature ambiguous too_low_aQual not_aligned alignment_not_unique N_unmapped N_multimapping "
              "N_noFeature N_ambiguous")) {
      found.push_back(feature);
    }
  }
  if (found.empty()) return;
  const Strings names = gather(table.feature_names, found);
  table.notes.push_back("left out the read counter's summaries, which are not genes: " + listed(names));
  table.ignored.insert(table.ignored.end(), names.begin(), names.end());
  table.drop_features(found);
}

// The text that best describes the given rows, of that in the candidate columns: a gene's symbol before a description.
// Empty if no heading suggests either.
inline Strings find_descriptions(const Grid& grid, const Places& candidates, const Places& rows, const Strings& ids) {
  Strings best;
  int best_rank = 0;
  for (const std::size_t column : grid.names().empty() ? Places{} : candidates) {
    std::string heading = lower_case(grid.names()[column]);
    std::erase_if(heading, is_punctuation);
    const auto holds = [&](const char* part) { return heading.find(part) != std::string::npos; };
    const bool symbol = holds("symbol") || holds("genename") || among(heading, "gene genes");
    const int rank =
        symbol ? 2 : holds("desc") || holds("name") || holds("title") || holds("taxon") || holds("lineage");
    if (rank <= best_rank) continue;
    Strings texts = grid.column_text(column, rows);
    for (std::string& text : texts) {
      if (is_missing(text) || text == "-666") text.clear();
    }
    if (texts == ids || distinct_values(texts, 2).size() < std::min<std::size_t>(rows.size(), 2)) continue;
    best = std::move(texts);
    best_rank = rank;
  }
  return best;
}

}  // namespace bitflock::detail
