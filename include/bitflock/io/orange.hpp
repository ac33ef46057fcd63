// Orange's tables, which declare each column's type and role: in two rows below the header, or as in "cD#name".
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bitflock/io/grid.hpp"
#include "bitflock/io/table.hpp"
#include "bitflock/io/vocabulary.hpp"

namespace bitflock::detail {

inline bool is_orange_type(const std::string& cell) {
  return among(cell, "c d s t continuous discrete string time text basket");
}

// Roles, and notes of the form key=value.
inline bool is_orange_flags(const std::string& cell) {
  return cell.find('=') != std::string::npos || std::ranges::all_of(split_words(cell), [](auto& word) {
           return among(word, "class meta ignore weight c m i w");
         });
}

// The size of the "cD#" before a name, or 0.
inline std::size_t orange_prefix(std::string_view heading) {
  const std::size_t end = heading.find_first_not_of("CDSTcmiw");
  return end > 0 && end <= 2 && heading[end] == '#' && end + 1 < heading.size() ? end + 1 : 0;
}

// The row of roles is blank, and so skipped, if no column has one. A discrete column's type may be its list of labels.
inline bool has_orange_rows(std::span<const Line> lines, Dialect dialect) {
  if (lines.size() < 3) return false;
  const Strings types = split_fields(lines[1].text, dialect);
  const auto is_type = [](const std::string& cell) {
    return is_orange_type(cell) || cell.empty() || cell.find(' ') != std::string::npos;
  };
  if (types.size() < 2 || !std::ranges::all_of(types, is_type)) return false;
  const Strings flags = split_fields(lines[2].text, dialect);
  const bool has_flags = std::ranges::all_of(flags, is_orange_flags);
  if (has_flags && !find_name(flags, "class").empty()) return true;
  return std::ranges::any_of(types, is_orange_type) && (has_flags || lines[2].number > lines[1].number + 1);
}

inline bool is_orange_start(std::span<const Line> lines) {
  if (lines.size() < 2) return false;
  const std::size_t at = lines[0].text.find_first_of("\t,;");
  const Dialect dialect{at == std::string_view::npos ? '\t' : lines[0].text[at]};
  if (lines[0].text.find('#') != std::string_view::npos) {
    const auto declares = [](const std::string& heading) {
      return orange_prefix(heading) > 0 && heading.find_first_of("cmi") < orange_prefix(heading);
    };
    if (std::ranges::any_of(split_fields(lines[0].text, dialect), declares)) return true;
  }
  return std::ranges::none_of(split_fields(lines[1].text.substr(0, 256), dialect), is_number) &&
         has_orange_rows(lines, dialect);
}

inline Table read_orange(Lines& lines) {
  const std::vector<Line> preview = lines.preview();
  const Dialect dialect = find_dialect(preview);
  Strings names = split_unpadded(preview[0].text, dialect);
  Strings types;
  Strings flags;
  const bool has_types = has_orange_rows(preview, dialect);
  const bool has_flags = has_types && std::ranges::all_of(split_fields(preview[2].text, dialect), is_orange_flags);
  if (has_types) types = split_fields(preview[1].text, dialect);
  if (has_flags) flags = split_fields(preview[2].text, dialect);
  lines.skip(has_flags ? 3 : has_types ? 2 : 1);
  types.resize(names.size());
  flags.resize(names.size());
  for (std::size_t column = 0; column < names.size() && !has_types; ++column) {
    const std::size_t prefix = orange_prefix(names[column]);
    for (const char letter : names[column].substr(0, prefix - std::min<std::size_t>(prefix, 1)))
      (is_capital(letter) ? types : flags)[column] = to_lower(letter);
    names[column].erase(0, prefix);
  }

  Grid grid(lines, names.size(), names);
  const auto is_numeric = [&](std::size_t column) { return among(types[column], "c continuous"); };
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (!flags[column].empty() || (!types[column].empty() && !is_numeric(column))) grid.keep_spelling(column);
  }
  while (const std::optional<Line> line = lines.next()) grid.add(*line, dialect);

  Table table{.format = "Orange table"};
  const Places rows = first_indices(grid.rows());
  Places features;
  for (std::size_t column = 0; column < names.size(); ++column) {
    const Strings roles = split_words(flags[column]);
    const auto has_role = [&](std::string_view words) {
      return std::ranges::any_of(roles, [&](auto& role) { return among(role, words); });
    };
    const bool text = among(types[column], "s t string time text basket") ||
                      (!is_numeric(column) && grid.texts_in_column(column) > 0);
    if (!text && !has_role("class c meta m ignore i weight w")) {
      features.push_back(column);
      continue;
    }
    Annotation annotation{names[column], grid.column_text(column, rows), Annotation::Kind::fact, grid.line_numbers()};
    if (has_role("class c")) {
      annotation.kind = Annotation::Kind::label;
    } else if (has_role("ignore i weight w")) {
      annotation.kind = Annotation::Kind::aside;
    } else if (names_an_id(heading_kind(annotation.name)) || (text && all_distinct(annotation.values))) {
      annotation.kind = Annotation::Kind::identifier;
      if (table.sample_names.empty()) table.sample_names = annotation.values;
    }
    if (!is_numeric(column) && !types[column].empty()) annotation.declare_labels();
    table.annotations.push_back(std::move(annotation));
  }
  table.x = grid.matrix(rows, features, SamplesIn::rows);
  table.feature_names = gather(names, features);
  return table;
}

}  // namespace bitflock::detail
