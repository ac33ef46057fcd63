// The Broad Institute's CLS: one class label a sample, in the order of a matrix's columns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "bitflock/io/fields.hpp"
#include "bitflock/io/table.hpp"

namespace bitflock::detail {

// "SAMPLES CLASSES 1", then either the class names or all the labels on one line.
inline bool is_cls_start(std::span<const Line> lines) {
  if (same_but_for_case(trimmed(lines[0].text), "#numeric")) return true;
  const Strings counts = lines[0].text.size() > 4096 ? Strings{} : split_words(lines[0].text);
  if (lines.size() < 2 || counts.size() != 3 || !to_count(counts[0]) || !to_count(counts[1]) || counts[2] != "1")
    return false;
  return trimmed(lines[1].text).starts_with('#') || (lines.size() == 2 && split_words(lines[1].text).size() != 3);
}

// GSEA's reading: the first name goes to whichever label appears first.
inline Strings names_by_appearance(const Strings& labels, const Strings& names) {
  std::unordered_map<std::string_view, std::size_t> order;
  Strings named;
  for (const std::string& label : labels) named.push_back(names[order.emplace(label, order.size()).first->second]);
  return named;
}

// GenePattern's reading: a code is an index into the names, from 0, or from 1 if it has to be.
inline std::optional<Strings> names_by_index(const Strings& labels, const Strings& names) {
  for (const std::size_t base : {0, 1}) {
    Strings named;
    for (const std::string& label : labels) {
      const std::optional<std::size_t> code = to_count(label);
      if (code && *code >= base && *code - base < names.size()) named.push_back(names[*code - base]);
    }
    if (named.size() == labels.size()) return named;
  }
  return std::nullopt;
}

inline Strings name_cls_labels(const Lines& lines, std::size_t line, const Strings& labels, const Strings& names,
                               const ReadOptions& options) {
  const std::unordered_set<std::string_view> known(names.begin(), names.end());
  if (names.empty() || std::all_of(labels.begin(), labels.end(), [&](auto& label) { return known.contains(label); }))
    return labels;
  const std::optional<Strings> indexed = names_by_index(labels, names);
  Strings seen = names_by_appearance(labels, names);
  if (!indexed && std::any_of(labels.begin(), labels.end(),
                              [&](auto& label) { return known.contains(label) && !is_number(label); })) {
    lines.fail(line,
               "the labels " + listed(distinct_values(labels)) + " are not all among the class names " + listed(names));
  }
  if (!indexed || *indexed == seen || options.cls_codes == ClsCodes::appearance) return seen;
  if (options.cls_codes == ClsCodes::index) return *indexed;
  const auto sample =
      static_cast<std::size_t>(std::mismatch(seen.begin(), seen.end(), indexed->begin()).first - seen.begin());
  lines.fail(line, sample,
             "the code " + in_quotes(labels[sample]) + " is ambiguous: GenePattern reads it as " +
                 in_quotes((*indexed)[sample]) + " (--cls-codes index) and GSEA as " + in_quotes(seen[sample]) +
                 " (--cls-codes appearance). Give that option, or write class names in place of the codes");
}

inline Table read_cls(Lines& lines, const ReadOptions& options) {
  const Line count_line = lines.expect("its counts");
  const Strings counts = split_words(count_line.text);
  if (counts.size() != 3)
    lines.fail(count_line.number, "this CLS file holds a continuous (#numeric) trait, not classes");

  const std::size_t samples = *to_count(counts[0]);
  const std::size_t classes = *to_count(counts[1]);
  lines.require_size(samples, 1, count_line.number);

  Strings names;
  Line line = lines.expect("its labels");
  if (const std::string_view text = trimmed(line.text); text.starts_with('#')) {
    names = split_words(text.substr(1));
    if (names.size() != classes) {
      lines.fail(line.number, "the file declares " + std::to_string(classes) + " classes, but names " +
                                  std::to_string(names.size()));
    }
    line = lines.expect("its labels");
  }
  Strings labels = split_words(line.text);
  while (const std::optional<Line> more = lines.next()) {
    for (std::string& label : split_words(more->text)) labels.push_back(std::move(label));
    lines.require_size(labels.size(), 1, more->number);
  }
  if (labels.size() != samples) {
    lines.fail(line.number,
               "the file declares " + counted(samples, "sample") + ", but holds " + counted(labels.size(), "label"));
  }
  if (const Strings levels = distinct_values(labels); levels.size() > classes) {
    lines.fail(line.number,
               "the file declares " + std::to_string(classes) + " classes, but has the labels " + listed(levels));
  }
  Table table{.format = "CLS", .samples_in = SamplesIn::columns, .x = Eigen::MatrixXd(samples, 0)};
  table.annotations.push_back(
      {"class", name_cls_labels(lines, line.number, labels, names, options), Annotation::Kind::label});
  return table;
}

}  // namespace bitflock::detail
