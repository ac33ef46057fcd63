// The Broad Institute's GCT 1.2 and 1.3: genes in rows, and in 1.3 annotations of both genes and samples.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bitflock/io/fields.hpp"
#include "bitflock/io/grid.hpp"
#include "bitflock/io/measurements.hpp"
#include "bitflock/io/table.hpp"

namespace bitflock::detail {

inline bool is_gct_start(std::string_view line) {
  const Strings words = split_words(line.substr(0, 16));
  return words.size() == 1 && (words[0] == "#1.2" || words[0] == "#1.3");
}

// Reads the remaining lines as one gene each. `declared` is the number of them that line `count_line` states.
inline void read_gene_rows(Lines& lines, Dialect dialect, Grid& grid, std::size_t id_column, const Places& samples,
                           std::size_t declared, std::size_t count_line, Table& table) {
  lines.require_size(declared, grid.columns(), count_line);
  const Places texts = first_indices(samples.empty() ? grid.columns() : samples[0]);
  for (const std::size_t column : texts) grid.keep_as_text(column);
  while (const std::optional<Line> line = lines.next()) grid.add(*line, dialect);
  if (grid.rows() != declared) {
    lines.fail(count_line, "the file declares " + counted(declared, "row") + ", but holds " +
                               std::to_string(grid.rows()) + (grid.rows() < declared ? "; it seems cut off" : "") +
                               ". If the file is whole, correct the count");
  }
  table.samples_in = SamplesIn::columns;
  table.name_headings = {grid.names()[id_column]};
  const Places rows = first_indices(grid.rows());
  table.feature_names = grid.column_text(id_column, rows);
  table.descriptions = find_descriptions(grid, texts, rows, table.feature_names);
  table.x = grid.matrix(rows, samples, SamplesIn::columns);
}

// GCT 1.3 writes -666 for a missing value. Among values of that order, such as an array's differences, it is a value.
inline void blank_missing_code(Eigen::MatrixXd& x) {
  const std::span<double> cells(x.data(), static_cast<std::size_t>(x.size()));
  if (std::none_of(cells.begin(), cells.end(), [](double cell) { return cell < -333 && cell != -666; }))
    std::replace(cells.begin(), cells.end(), -666.0, std::numeric_limits<double>::quiet_NaN());
}

inline Table read_gct(Lines& lines) {
  const std::string version = split_words(lines.expect("its version").text)[0].substr(1);
  Table table{.format = "GCT " + version};
  const Line count_line = lines.expect("its counts");
  std::vector<std::size_t> counts;
  for (const std::string& word : split_words(count_line.text)) {
    const std::optional<std::size_t> count = to_count(word);
    if (!count) lines.fail(count_line.number, counts.size(), in_quotes(word) + " is not a count");
    counts.push_back(*count);
  }
  if (counts.size() == 2 && version == "1.2") counts.insert(counts.end(), {1, 0});
  if (counts.size() == 2) counts.insert(counts.end(), {0, 0});
  if (counts.size() != 4) {
    lines.fail(count_line.number, "expected the counts of rows and samples, and in GCT 1.3 those of their annotations");
  }
  lines.require_size(counts[0], counts[1], count_line.number);
  lines.require_size(counts[3], counts[2], count_line.number);
  const std::size_t first_sample = 1 + counts[2];

  const Dialect dialect = find_dialect(lines.preview());
  const Line header_line = lines.expect("its header");
  Strings header = split_unpadded(header_line.text, dialect);
  if (header.size() != first_sample + counts[1]) {
    lines.fail(header_line.number, "the file declares " + counted(counts[1], "sample") + ", but its header names " +
                                       std::to_string(header.size() - std::min(header.size(), first_sample)));
  }
  const Places samples = places(first_sample, header.size());
  table.sample_names.assign(header.begin() + first_sample, header.end());
  table.ignored.assign(header.begin() + 1, header.begin() + first_sample);

  Grid facts(lines, header.size(), header);
  for (std::size_t column = 0; column < header.size(); ++column) facts.keep_as_text(column);
  for (std::size_t row = 0; row < counts[3]; ++row) {
    facts.add(lines.expect("its last sample annotation"), dialect);
    Strings values = facts.row_text(row, samples);
    for (std::string& value : values) {
      if (value == "na" || to_number(value) == -666) value.clear();
    }
    table.annotations.push_back({facts.text(row, 0), std::move(values)});
  }
  Grid grid(lines, header.size(), header);
  read_gene_rows(lines, dialect, grid, 0, samples, counts[0], count_line.number, table);
  if (version == "1.3") blank_missing_code(table.x);
  return table;
}

}  // namespace bitflock::detail
