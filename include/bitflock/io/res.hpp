// The Broad Institute's RES: genes in rows, with a value and a detection call for each sample.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "bitflock/io/fields.hpp"
#include "bitflock/io/gct.hpp"
#include "bitflock/io/grid.hpp"
#include "bitflock/io/table.hpp"

namespace bitflock::detail {

// The count on a line that holds nothing else.
inline std::optional<std::size_t> lone_count(std::string_view line) {
  const Strings words = split_words(line.substr(0, 64));
  return words.size() == 1 ? to_count(words[0]) : std::nullopt;
}

// A header with a gap after its first sample, perhaps a line of sample descriptions, and the count of rows.
inline bool is_res_start(std::span<const Line> lines) {
  if (lines.size() < 3 || (!lone_count(lines[1].text) && !lone_count(lines[2].text))) return false;
  const Strings header = split_unpadded(lines[0].text.substr(0, 2048), find_dialect(lines));
  return header.size() == 3 ? starts_with_any_case(header[0], "desc") : header.size() > 4 && header[3].empty();
}

inline Table read_res(Lines& lines) {
  Table table{.format = "RES"};
  const Dialect dialect = find_dialect(lines.preview());
  const Line header_line = lines.expect("its header");
  Strings header = split_unpadded(header_line.text, dialect);
  header.resize(std::max<std::size_t>(4, header.size() + header.size() % 2));
  const Places samples = places(2, header.size(), 2);
  for (const std::size_t column : samples) {
    if (header[column].empty() || !header[column + 1].empty()) {
      lines.fail(header_line.number, column, "expected a sample's name and then an empty cell above its calls");
    }
    table.sample_names.push_back(header[column]);
  }
  table.ignored = {header[0], counted(samples.size(), "column") + " of detection calls"};

  Line count_line = lines.expect("its count of rows");
  if (!lone_count(count_line.text)) count_line = lines.expect("its count of rows");
  const std::optional<std::size_t> declared = lone_count(count_line.text);
  if (!declared) lines.fail(count_line.number, "expected the count of rows");
  Grid grid(lines, header.size(), header);
  for (const std::size_t column : samples) grid.discard(column + 1);
  read_gene_rows(lines, dialect, grid, 1, samples, *declared, count_line.number, table);
  return table;
}

}  // namespace bitflock::detail
