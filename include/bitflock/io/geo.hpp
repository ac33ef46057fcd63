// NCBI GEO's series matrix: lines of facts about the samples, then a table with genes in rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "bitflock/io/fields.hpp"
#include "bitflock/io/grid.hpp"
#include "bitflock/io/table.hpp"

namespace bitflock::detail {

inline bool starts_with_geo_key(std::string_view line, std::string_view key) {
  return starts_with_any_case(line.substr(line.starts_with('"') ? 1 : 0), key);
}

inline bool is_geo_start(std::string_view line) {
  return starts_with_geo_key(line, "!Series_") || starts_with_geo_key(line, "!Sample_");
}

class GeoReader {
 public:
  explicit GeoReader(Lines& lines) : lines_(lines) {}

  Table read() && {
    Line line = lines_.expect("its table");
    for (; !starts_with_geo_key(line.text, "!series_matrix_table_begin"); line = lines_.expect("its table")) {
      if (starts_with_geo_key(line.text, "!Sample_")) add_facts(line);
    }
    const Dialect dialect = find_dialect(lines_.preview());
    line = lines_.expect("its table's header");
    const Strings header = split_unpadded(line.text, dialect);
    if (header.size() < 2) lines_.fail(line.number, "expected ID_REF and the samples' ids");
    table_.sample_names.assign(header.begin() + 1, header.end());
    table_.name_headings = {header[0]};
    check_samples(line.number);

    Grid grid(lines_, header.size(), header);
    grid.keep_as_text(0);
    const std::string end = "!series_matrix_table_end";
    for (line = lines_.expect(end); !starts_with_geo_key(line.text, end); line = lines_.expect(end))
      grid.add(line, dialect);
    check_rows(grid.rows(), line.number);
    lines_.skip_rest();
    const Places rows = first_indices(grid.rows());
    table_.feature_names = grid.column_text(0, rows);
    table_.x = grid.matrix(rows, places(1, header.size()), SamplesIn::columns);
    return std::move(table_);
  }

 private:
  // A characteristic is "tag: value", and one tag can fall on different lines for different samples.
  void add_facts(const Line& line) {
    const std::size_t separator = line.text.find_first_of("\t,;");
    Strings cells = split_fields(line.text, {separator == std::string_view::npos ? '\t' : line.text[separator]});
    const std::string key = lower_case(cells[0].substr(std::min(cells[0].size(), std::string_view("!Sample_").size())));
    cells.erase(cells.begin());
    if (samples_ == 0) samples_ = cells.size();
    while (cells.size() > samples_ && cells.back().empty()) cells.pop_back();
    if (cells.size() != samples_) {
      lines_.fail(line.number, "the line has " + counted(cells.size(), "value") + " for " +
                                   counted(samples_, "sample") +
                                   (lines_.ends_within(line.number) ? "; the file seems cut off" : ""));
    }
    if (!key.starts_with("characteristics")) {
      const bool names_samples = key == "title" || key == "geo_accession";
      values(key, names_samples ? Annotation::Kind::identifier : Annotation::Kind::routine, line.number) =
          std::move(cells);
      return;
    }
    for (std::size_t sample = 0; sample < samples_; ++sample) {
      const std::string_view cell = cells[sample];
      if (cell.empty()) continue;
      const std::size_t colon = cell.find(':');
      const bool tagged = colon != std::string_view::npos;
      std::string tag = tagged ? std::string(trimmed(cell.substr(0, colon))) : key;
      if (tagged && key.ends_with("ch2")) tag += " ch2";
      std::string& value = values(tag, Annotation::Kind::fact, line.number)[sample];
      value += (value.empty() ? "" : "; ") + std::string(tagged ? trimmed(cell.substr(colon + 1)) : cell);
    }
  }

  Strings& values(const std::string& name, Annotation::Kind kind, std::size_t line) {
    const auto [found, fresh] =
        places_.emplace((kind == Annotation::Kind::fact ? ":" : "") + lower_case(name), table_.annotations.size());
    if (fresh) {
      if (table_.annotations.size() == 2000)
        lines_.fail(line, "the samples have more than the limit of 2000 different tags");
      lines_.require_size(table_.annotations.size() + 1, 4 * samples_, line);
      table_.annotations.push_back({name, Strings(samples_), kind});
    }
    return table_.annotations[found->second].values;
  }

  const Strings* find(const std::string& key) const {
    const auto found = places_.find(key);
    return found == places_.end() ? nullptr : &table_.annotations[found->second].values;
  }

  void check_samples(std::size_t line) {
    const std::size_t count = table_.sample_names.size();
    for (Annotation& annotation : table_.annotations) {
      Strings& facts = annotation.values;
      while (facts.size() > count && facts.back().empty()) facts.pop_back();
      if (facts.size() != count) {
        lines_.fail(line, "the table has " + counted(count, "sample") + ", but the lines above describe " +
                              std::to_string(facts.size()));
      }
    }
    const Strings* accessions = find("geo_accession");
    for (std::size_t sample = 0; accessions != nullptr && sample < count; ++sample) {
      if (same_but_for_case((*accessions)[sample], table_.sample_names[sample])) continue;
      lines_.fail(line, sample + 1,
                  in_quotes(table_.sample_names[sample]) + " stands where !Sample_geo_accession has " +
                      in_quotes((*accessions)[sample]));
    }
  }

  // The table joins the samples' rows, so it has at least as many as any of them.
  void check_rows(std::size_t rows, std::size_t line) const {
    const Strings* counts = find("data_row_count");
    for (std::size_t sample = 0; counts != nullptr && sample < counts->size(); ++sample) {
      const std::size_t declared = to_count((*counts)[sample]).value_or(0);
      if (declared <= rows) continue;
      lines_.fail(line, "!Sample_data_row_count declares " + counted(declared, "row") + ", but the table holds " +
                            std::to_string(rows));
    }
  }

  Lines& lines_;
  std::size_t samples_ = 0;
  std::unordered_map<std::string, std::size_t> places_;  // of the annotations; tags are marked by a leading colon
  Table table_{.format = "GEO series matrix", .samples_in = SamplesIn::columns};
};

}  // namespace bitflock::detail
