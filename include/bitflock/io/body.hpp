// The rows of a delimited table below its top, read into a Grid.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "bitflock/io/grid.hpp"
#include "bitflock/io/heading.hpp"
#include "bitflock/io/measurements.hpp"
#include "bitflock/io/table.hpp"

namespace bitflock::detail {

// Marks the names that the options exclude or give a use.
inline std::vector<bool> mark_given(const Strings& names, const ReadOptions& options) {
  std::vector<bool> given(names.size());
  Strings wanted = named_annotations(options);
  wanted.insert(wanted.end(), options.exclude.begin(), options.exclude.end());
  for (const std::string& name : wanted) {
    for (const std::size_t place : find_name(names, name)) given[place] = true;
  }
  return given;
}

// Columns without a header go by their numbers.
inline Strings column_names(const TableTop& top) {
  Strings names = top.names;
  while (names.size() < top.columns) names.push_back(std::to_string(names.size() + 1));
  return names;
}

inline std::string separator_name(const TableTop& top) {
  if (top.columns == 1) return "one column";
  switch (top.dialect.separator) {
    case ',':
      return "commas";
    case ';':
      return "semicolons";
    case '\t':
      return "tabs";
    case '|':
      return "bars";
    default:
      return "spaces";
  }
}

// Below a header of several rows, pandas gives the heading of the rows' names a row of its own.
inline bool names_the_index(const Line& line, const TableTop& top) {
  const Strings cells = split_unpadded(line.text, top.dialect);
  return top.columns > 2 && cells.size() == 1 && names_an_id(heading_kind(cells[0]));
}

// `names` has a heading or a number for each column. With `all_text`, every cell keeps its spelling.
inline Grid read_body(Lines& lines, const TableTop& top, const Strings& names, const ReadOptions& options,
                      bool all_text) {
  const std::vector<bool> given = mark_given(names, options);
  Grid grid(lines, top.columns, top.names);
  const Strings picked = options.columns.empty() ? Strings{} : picked_samples(names, options.columns, lines.name());
  for (std::size_t column = 0; column < top.columns; ++column) {
    const bool outer = top.names.empty() ? column == 0 || column + 1 == top.columns : column == 0;
    const Heading kind = heading_kind(names[column]);
    if (outer || kind != Heading::other) grid.keep_spelling(column);
    const bool no_feature = given[column] || kind == Heading::label || (column == 0 && names_an_id(kind));
    const bool unpicked = !picked.empty() && picked[column].empty();
    if (all_text || no_feature || unpicked) grid.keep_as_text(column);
  }
  while (const std::optional<Line> line = lines.next()) {
    const bool remark = line->text.starts_with("#q2:") ||  // QIIME 2's types
                        (line->text.starts_with('#') && split_unpadded(line->text, top.dialect).size() < top.columns);
    if (!remark && !(grid.rows() < 4 && names_the_index(*line, top))) grid.add(*line, top.dialect);
  }
  if (grid.rows() == 0) lines.fail(top.line, "there are no rows of data below this header");
  return grid;
}

}  // namespace bitflock::detail
