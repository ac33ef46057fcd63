// The top of a delimited table: its separator, any title above it, and whether it has a header.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "bitflock/data/names.hpp"
#include "bitflock/io/fields.hpp"
#include "bitflock/io/ids.hpp"
#include "bitflock/io/lines.hpp"
#include "bitflock/io/number.hpp"
#include "bitflock/io/options.hpp"
#include "bitflock/io/table.hpp"
#include "bitflock/io/vocabulary.hpp"

namespace bitflock::detail {

inline constexpr std::size_t judged_columns = 500;  // enough to tell a header from data

// One of a table's first lines.
struct TopRow {
  TopRow(const Line& source, Dialect dialect) : line(source.number) {
    cells = split_fields(source.text, dialect, &numbers);
    fields = cells.size();
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (cells[column].empty()) continue;
      used = column + 1;
      ++filled;
    }
  }

  std::string_view cell(std::size_t column) const { return column < cells.size() ? cells[column] : std::string_view{}; }
  bool is_comment() const { return cells[0].starts_with('#') || cells[0].starts_with('%'); }

  Strings cells;
  std::size_t line;
  std::size_t fields = 0;
  std::size_t used = 0;  // the width without padding
  std::size_t filled = 0;
  std::size_t numbers = 0;
};

inline std::size_t median_of(std::span<const TopRow> rows, std::size_t TopRow::* measure) {
  std::vector<std::size_t> values;
  for (const TopRow& row : rows) values.push_back(row.*measure);
  std::sort(values.begin(), values.end());
  return values.empty() ? 0 : values[values.size() / 2];
}

inline Strings cells_below(std::span<const TopRow> rows, std::size_t column) {
  Strings cells;
  for (const TopRow& row : rows) cells.emplace_back(row.cell(column));
  return cells;
}

inline bool mostly_numbers(std::span<const TopRow> rows, std::size_t column) {
  std::ptrdiff_t lead = 0;
  for (const TopRow& row : rows) lead += is_number(row.cell(column)) ? 1 : is_missing(row.cell(column)) ? 0 : -1;
  return lead > 0;
}

inline bool recurs(std::string_view text, std::span<const TopRow> rows, std::size_t column) {
  return std::any_of(rows.begin(), rows.end(), [&](const TopRow& row) { return row.cell(column) == text; });
}

// R's write.table gives the row names no heading.
inline bool lacks_first_heading(const TopRow& first, std::span<const TopRow> body) {
  return first.cells.size() == first.used && median_of(body, &TopRow::used) == first.used + 1;
}

// Whether a line of numbers holds column numbers, as pandas writes them, or whole-number ids: above fractions, or
// beside the heading of a class.
inline bool numbers_are_names(const TopRow& first, std::span<const TopRow> body) {
  const std::vector<double> top = numbers_in(first.cells);
  const std::vector<double> below = numbers_in(body[0].cells);
  if (top.size() < 3 || !std::all_of(top.begin(), top.end(), is_whole)) return false;
  if (counts_up(top) && !counts_up(below) && (top[0] == 0 || top.size() >= 8)) return true;
  if (top.size() < 6 || !all_distinct(std::span(first.cells).first(first.used))) return false;
  const auto heads_classes = [&](std::size_t column) {
    return !is_number(first.cells[column]) && 8 * distinct_values(cells_below(body, column)).size() <= body.size() &&
           !recurs(first.cells[column], body, column);
  };
  const auto whole = static_cast<std::size_t>(std::count_if(below.begin(), below.end(), is_whole));
  return 4 * whole < below.size() || heads_classes(0) || heads_classes(first.used - 1);
}

// Whether an empty first cell is the corner above the rows' names, as opposed to a missing value.
inline bool corner_heads_ids(const TopRow& first, std::span<const TopRow> body) {
  const Strings below = cells_below(body, 0);
  if (first.numbers == 0 || !mostly_numbers(body, 0)) return first.numbers == 0 || !looks_like_classes(below);
  const auto could_be_ids = [](std::span<const std::string> cells) {
    return all_distinct(cells) &&
           std::ranges::all_of(cells, [](auto& cell) { return !is_number(cell) || to_count(cell); });
  };
  return could_be_ids(below) && (numbers_rows(below) || could_be_ids(std::span(first.cells).first(first.used)));
}

// In a table of text alone, a heading differs in kind from the ids below it, or is none of the levels below it.
inline bool heads_text(const TopRow& first, std::span<const TopRow> body) {
  if (std::all_of(body.begin(), body.end(), [](const TopRow& row) { return has_digit(row.cell(0)); })) {
    return !has_digit(first.cell(0));
  }
  for (std::size_t column = 0; column < first.used; ++column) {
    if (looks_like_classes(cells_below(body, column)) && !recurs(first.cells[column], body, column)) return true;
  }
  return false;
}

// Whether a heading such as "class" or "id", the name of the user's label, or all of a model's features mark a header.
inline bool has_known_headings(std::span<const TopRow> rows, const ReadOptions& options) {
  const Strings& cells = rows[0].cells;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const std::string& cell = cells[column];
    if (cell.empty() || is_number(cell)) continue;
    const bool known = heading_kind(cell) != Heading::other || same_but_for_case(cell, options.label);
    if (known && !recurs(cell, rows.subspan(1), column)) return true;
  }
  if (!options.expected || options.expected->names.size() < 2) return false;
  std::unordered_set<std::string> present;
  for (const std::string& cell : cells) present.insert(loose_name(cell));
  return std::ranges::all_of(options.expected->names,
                             [&](const std::string& name) { return present.contains(loose_name(name)); });
}

inline bool is_header(std::span<const TopRow> rows, const ReadOptions& options) {
  const TopRow& first = rows.front();
  const std::span<const TopRow> body = rows.subspan(1);
  if (body.empty()) return 2 * first.numbers < first.filled;
  if (has_known_headings(rows, options)) return true;

  std::size_t numeric_columns = 0;
  std::size_t headed = 0;
  for (std::size_t column = 0; column < std::min(first.cells.size(), judged_columns); ++column) {
    if (!mostly_numbers(body, column)) continue;
    ++numeric_columns;
    if (!is_missing(first.cells[column]) && !resembles_number(first.cells[column])) ++headed;
  }
  if (2 * headed > numeric_columns || (headed > 0 && first.numbers == 0)) return true;
  for (std::size_t column = 0; column < std::min(first.used, judged_columns); ++column) {
    if (numeric_columns > 0 && !is_missing(first.cells[column]) && !is_number(first.cells[column]) &&
        recurs(first.cells[column], body, column))
      return false;
  }
  if (first.cells[0].empty()) return corner_heads_ids(first, body);
  if (lacks_first_heading(first, body) && !mostly_numbers(body, 0))
    return is_number(first.cells[0]) || first.numbers == 0;
  if (numeric_columns == 0) return first.numbers < first.filled && heads_text(first, body);
  return numbers_are_names(first, body);
}

// The place of a header that is plain to see below narrower rows: the details of an export, or a row of group names.
inline std::size_t find_plain_header(std::span<const TopRow> rows, std::size_t width, const ReadOptions& options) {
  for (std::size_t i = 1; i + 1 < rows.size() && i <= 20; ++i) {
    const TopRow& above = rows[i - 1];
    const TopRow& row = rows[i];
    if (above.filled >= width && (width > 2 || has_known_headings(rows.subspan(i - 1), options))) break;
    if (row.numbers > 0 || row.filled + 1 < width || !all_distinct(std::span(row.cells).first(row.used))) continue;
    const bool wider_than_all =
        std::all_of(rows.begin(), rows.begin() + i, [&](auto& top) { return top.filled < row.filled; });
    if (wider_than_all && rows[i + 1].numbers > 0) return i;
    if (row.line > above.line + 1 && has_known_headings(rows.subspan(i), options)) return i;
  }
  return 0;
}

// The number of rows above the table.
inline std::size_t count_title_rows(std::span<const TopRow> rows, const ReadOptions& options) {
  const std::size_t width = median_of(rows.last((rows.size() + 1) / 2), &TopRow::filled);
  // Whatever comments hold, they are not the header if a plain one follows them.
  const auto comments = static_cast<std::size_t>(
      std::find_if(rows.begin(), rows.end(), [](const TopRow& row) { return !row.is_comment(); }) - rows.begin());
  if (comments > 0 && comments + 1 < rows.size() && rows[comments].numbers == 0 && rows[comments].filled >= width &&
      has_known_headings(rows.subspan(comments), options)) {
    return comments;
  }
  const auto is_title = [&](std::size_t i) {
    const TopRow& row = rows[i];
    const std::span<const TopRow> below = rows.subspan(i + 1);
    if (row.cells[0].starts_with("sep=")) return true;
    if (row.is_comment()) {
      const std::size_t filled = row.filled - (row.cells[0] == "#" && row.filled > width ? 1 : 0);
      const bool as_wide = filled >= width && filled <= median_of(below, &TopRow::fields);
      if (as_wide && row.cells[0].size() > 1 && row.cells[0][1] != ' ' && names_an_id(heading_kind(row.cells[0])))
        return false;  // "#SampleID"
      const bool starts_rows = comments == rows.size() && below[0].numbers > 0 && below[0].filled == width;
      return !as_wide || (!starts_rows && (below[0].is_comment() || is_header(below, options)));
    }
    if (below.size() > 1 && below[0].line > row.line + 1 && row.filled <= 2 && is_header(below, options)) return true;
    return 2 * row.filled <= width && (row.filled == 1 || row.filled + 1 < width);
  };
  std::size_t count = 0;
  while (count + 1 < rows.size() && is_title(count)) ++count;
  count += find_plain_header(rows.subspan(count), width, options);
  if (count == 0 || is_header(rows.subspan(count), options)) return count;
  // With no header below them, only comments and lone texts are surely not data.
  std::size_t lone = 0;
  while (lone < count && (rows[lone].is_comment() || (rows[lone].used == 1 && rows[lone].numbers == 0))) ++lone;
  return lone;
}

// Blanks do not split a list of labels such as "stage 1".
inline bool is_label_list(std::span<const Line> lines) {
  Strings texts;
  for (const Line& line : lines) texts.emplace_back(trimmed(line.text));
  return looks_like_classes(texts) && !name_stem(texts.back()).empty();
}

struct TableTop {
  Dialect dialect{};
  Strings names{};  // one a column; none without a header
  std::size_t columns = 0;
  std::size_t line = 0;        // where the table starts
  bool has_row_names = false;  // as R writes them, under no heading
  bool follows_title = false;
};

// Reads up to the first row of data. `sheet` has the ids of the table's sample sheet, or is null.
inline TableTop read_table_top(Lines& lines, const ReadOptions& options, const IdIndex* sheet, bool is_sheet) {
  const std::vector<Line> preview = lines.preview();
  TableTop top{.dialect = find_dialect(preview)};
  if (is_sheet && top.dialect.separator == ' ' && is_label_list(preview)) top.dialect.separator = '\t';
  std::vector<TopRow> all;
  for (const Line& line : preview) lines.require_size(1, all.emplace_back(line, top.dialect).cells.size(), line.number);

  const std::size_t titles = count_title_rows(all, options);
  lines.skip(titles);
  const std::span<const TopRow> rows = std::span(all).subspan(titles);
  top.follows_title = titles > 0;
  top.line = rows[0].line;
  const auto headings = std::span(rows[0].cells).first(rows[0].used).subspan(std::min<std::size_t>(rows[0].used, 1));
  const bool names_samples = sheet != nullptr && headings.size() >= 4 && all_distinct(headings) &&
                             sheet->match(headings).names == headings.size();
  if (!names_samples && !is_header(rows, options)) {
    const std::size_t fields = median_of(rows, &TopRow::fields);
    for (const TopRow& row : rows) top.columns = std::max(top.columns, std::min(row.used, fields));
    return top;
  }

  top.names = rows[0].cells;
  lines.skip(1);
  if (top.names[0].starts_with('#') && top.names[0].size() > 1) top.names[0] = trimmed(top.names[0].substr(1));
  if (top.names[0] == "#" && top.dialect.separator == ' ' && top.names.size() > rows.back().used) {
    top.names.erase(top.names.begin());
  }
  top.has_row_names = top.names.size() == rows[0].cells.size() && lacks_first_heading(rows[0], rows.subspan(1));
  if (top.has_row_names) top.names.insert(top.names.begin(), "");
  std::size_t used = 1;
  for (const TopRow& row : rows.subspan(1)) used = std::max(used, row.used);
  while (top.names.size() > used && top.names.back().empty()) top.names.pop_back();
  top.columns = top.names.size();
  return top;
}

}  // namespace bitflock::detail
