// Reading cross-validation folds from a table with one row a sample and one column a repeat.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/io/formats.hpp"
#include "bitflock/io/join.hpp"
#include "bitflock/io/labels.hpp"

namespace bitflock {

// Each sample's fold, one vector a repeat. Given the names of the data's samples, a file that has ids is joined by
// them.
inline std::vector<std::vector<std::size_t>> read_folds(const std::filesystem::path& path,
                                                        const std::vector<std::string>& sample_names = {},
                                                        const ReadOptions& options = {}) {
  using detail::Annotation;
  const std::string file = path.string();
  detail::Table sheet = detail::read_sheet(path, {.max_cells = options.max_cells, .open = options.open});
  // R and pandas number the rows whether or not the data has ids.
  const auto numbers_rows = [](const Annotation& column) {
    return !detail::names_an_id(detail::heading_kind(column.name)) && detail::numbers_rows(column.values);
  };
  std::vector<Annotation> repeats;
  std::vector<Annotation> ids;
  for (Annotation& column : sheet.annotations) {
    const bool marked = column.kind == Annotation::Kind::identifier || column.kind == Annotation::Kind::aside;
    const bool id = marked && !detail::among(detail::name_stem(column.name), "fold repeat");
    if ((id && numbers_rows(column)) || detail::heading_kind(column.name) == detail::Heading::label) continue;
    (id ? ids : repeats).push_back(std::move(column));
  }
  if (repeats.empty()) throw DataError(file + ": there is no column of fold numbers");
  const std::size_t first_repeat = ids.size();
  sheet.annotations = std::move(ids);
  std::optional<detail::Join> join;
  if (!sample_names.empty()) {
    const detail::Table data{
        .file = "the data", .x = Eigen::MatrixXd(sample_names.size(), 0), .sample_names = sample_names};
    join.emplace(data, sheet, ReadOptions{});
    if (const detail::Places lacking = join->unmatched(); !lacking.empty())
      throw DataError(file + ": the ids do not match: there is no row for " +
                      listed(detail::gather(sample_names, lacking)));
  }
  sheet.annotations.insert(sheet.annotations.end(), repeats.begin(), repeats.end());
  if (join) join->align(sheet);

  std::vector<std::vector<std::size_t>> folds;
  for (const Annotation& repeat : std::span(sheet.annotations).subspan(first_repeat)) {
    std::vector<std::size_t>& numbers = folds.emplace_back();
    for (const std::string& text : repeat.checked().values) {
      const std::optional<std::size_t> fold = detail::to_count(text);
      if (!fold || *fold > detail::max_table_side) {
        throw DataError(repeat.place_of(numbers.size(), file) + ", column " + in_quotes(repeat.name) + ": " +
                        in_quotes(text) + " is not a fold number; those are whole numbers from 0 up");
      }
      numbers.push_back(*fold);
    }
  }
  return folds;
}

}  // namespace bitflock
