// PLINK's .raw: six pedigree columns, and then a count of alleles for each variant.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "bitflock/io/grid.hpp"
#include "bitflock/io/table.hpp"
#include "bitflock/io/vocabulary.hpp"

namespace bitflock::detail {

inline bool is_plink_start(std::string_view line) {
  line = line.substr(0, 64);
  std::size_t at = 0;
  for (const std::string_view heading : {"FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"}) at = line.find(heading, at);
  return at != std::string_view::npos;
}

// In PLINK's phenotypes -9 is missing, and so is 0 where 1 and 2 stand for control and case.
inline void blank_plink_codes(Strings& phenotypes) {
  const bool has_cases = std::count(phenotypes.begin(), phenotypes.end(), "2") > 0;
  for (std::string& phenotype : phenotypes) {
    if (phenotype == "-9" || (phenotype == "0" && has_cases)) phenotype.clear();
  }
}

// Whether a sheet's column holds PLINK's codes with its -9, as in a .fam or phenotype file.
inline bool has_plink_codes(const Strings& values) {
  const Strings levels = distinct_values(values, 5);
  return levels.size() > 2 && !find_name(levels, "-9").empty() &&
         std::all_of(levels.begin(), levels.end(), [](const std::string& level) { return among(level, "-9 0 1 2"); });
}

inline Table read_plink(Lines& lines) {
  enum Column : std::size_t { family, individual, father, mother, sex, phenotype, first_variant };
  const Dialect dialect = find_dialect(lines.preview());
  const Line header_line = lines.expect("its header");
  const Strings header = split_unpadded(header_line.text, dialect);
  if (header.size() < first_variant || header[phenotype] != "PHENOTYPE")
    lines.fail(header_line.number, "expected FID, IID, PAT, MAT, SEX and PHENOTYPE as the first six headings");
  Grid grid(lines, header.size(), header);
  for (std::size_t column = 0; column < first_variant; ++column) grid.keep_as_text(column);
  while (const std::optional<Line> line = lines.next()) grid.add(*line, dialect);

  const Places rows = first_indices(grid.rows());
  const Places variants = places(first_variant, header.size());
  Table table{.format = "PLINK raw", .x = grid.matrix(rows, variants, SamplesIn::rows)};
  table.feature_names = gather(header, variants);
  for (std::size_t column = 0; column < first_variant; ++column)
    table.annotations.push_back(
        {header[column], grid.column_text(column, rows), Annotation::Kind::aside, grid.line_numbers()});
  table.annotations[individual].kind = Annotation::Kind::identifier;
  table.annotations[phenotype].kind = Annotation::Kind::label;

  blank_plink_codes(table.annotations[phenotype].values);
  // An individual's id need only be unique within the family. A few large "families" are populations.
  const Strings& families = table.annotations[family].values;
  if (looks_like_repeated_ids(families)) table.annotations[family].kind = Annotation::Kind::group;
  table.sample_names = table.annotations[individual].values;
  if (!all_distinct(table.sample_names)) {
    for (const std::size_t row : rows) table.sample_names[row].insert(0, families[row] + "_");
  }
  return table;
}

}  // namespace bitflock::detail
