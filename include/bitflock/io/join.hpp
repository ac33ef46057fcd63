// Matching a table's samples with the rows of a sample sheet.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/io/ids.hpp"
#include "bitflock/io/table.hpp"

namespace bitflock::detail {

// The sheet's row for each sample: by the two columns whose values match best, and by position only if nothing in
// the sheet tells the samples apart, as in a list of labels or a CLS file.
class Join {
 public:
  Join(const Table& table, const Table& sheet, const ReadOptions& options) {
    const Annotation names{"id", table.sample_names};
    IdColumns own(table, options);
    const auto holds_names = [&](const Annotation& column) { return column.values == names.values; };
    if (!names.values.empty() && std::none_of(table.annotations.begin(), table.annotations.end(), holds_names)) {
      own.columns.insert(own.columns.begin(), &names);
      own.has_ids = true;
    }
    const IdColumns keys(sheet, options);
    const Annotation* ids = choose_columns(own.columns, keys.columns, sheet);
    if (ids != nullptr) {
      if (table.samples_in == SamplesIn::columns) require_one_column_each(ids->values, table.file);
      return;
    }
    // Row numbers stand for ids only where the other side's ids are numbers too.
    const auto numeric = [](const IdColumns& side) { return is_number(loose_id(side.columns[0]->values[0])); };
    if (!own.columns.empty() && !keys.columns.empty() &&
        ((own.has_ids && keys.has_ids) || (numeric(own) && numeric(keys)))) {
      throw DataError(sheet.file + ": the ids do not match those of the " + counted(table.samples(), "sample") +
                      " in " + table.file + ". The ids here are " + listed(keys.columns[0]->values, 4) +
                      ", and those there are " + listed(own.columns[0]->values, 4));
    }
    if (keys.has_ids && all_distinct(keys.columns[0]->values)) {
      throw DataError(
          sheet.file + ": the file names its samples (" + listed(keys.columns[0]->values, 3) + "), but " + table.file +
          " does not, so nothing shows that their order is the same. Add the ids there, or remove them here if it is");
    }
    if (sheet.samples() != table.samples()) {
      throw DataError(sheet.file + ": the file has " + std::to_string(sheet.samples()) + " entries, but " + table.file +
                      " has " + counted(table.samples(), "sample") + ", and there are no ids to join them by");
    }
    for (std::size_t row = 0; row < sheet.samples(); ++row) rows_.emplace_back(row);
  }

  // The place among the sheet's annotations of the ids that matched; none for a join by position.
  std::optional<std::size_t> key() const { return key_; }

  // The samples that the sheet lacks.
  Places unmatched() const {
    Places samples = first_indices(rows_.size());
    std::erase_if(samples, [&](std::size_t sample) { return rows_[sample].has_value(); });
    return samples;
  }

  // Gives the sheet one row for each matched sample, in the samples' order.
  void align(Table& sheet) const {
    for (Annotation& column : sheet.annotations) {
      for (const auto& [first, other] : repeats_) {
        if (!column.fault.empty() || column.values[first] == column.values[other]) continue;
        column.fault = column.place_of(other, sheet.file) + ": the id " + in_quotes(sheet_ids_[first]) +
                       " is repeated, with both " + in_quotes(column.values[first]) + " and " +
                       in_quotes(column.values[other]);
      }
    }
    Places kept;
    for (const std::optional<std::size_t>& row : rows_) {
      if (row) kept.push_back(*row);
    }
    sheet.keep_samples(kept);
  }

 private:
  // Gives the table's column of the best pair, or null if no pair convinces.
  const Annotation* choose_columns(const Annotations& own, const Annotations& keys, const Table& sheet) {
    const std::size_t sheet_rows = sheet.samples();
    const Annotation* chosen = nullptr;
    std::tuple<std::size_t, std::size_t, bool> best{};
    for (const Annotation* const& key : keys) {
      const IdIndex index({&key, 1}, sheet_rows);
      for (const Annotation* ids : own) {
        const IdMatch match = index.match(ids->values);
        const std::size_t samples = ids->values.size();
        // Numbers from 0 beside numbers from 1 nearly match, with every sample off by one.
        const bool may_be_shifted =
            is_numbering(*ids) || is_numbering(*key) || (samples == sheet_rows && numbers_rows(ids->values));
        const std::tuple score(match.ids, match.names, same_but_for_case(ids->name, key->name));
        if (!match.convincing || (may_be_shifted && match.names < samples) || score <= best) continue;
        best = score;
        chosen = ids;
        key_ = key - sheet.annotations.data();
        sheet_ids_ = key->values;
        take_rows(match, ids->values == key->values);
      }
    }
    return chosen;
  }

  // Two equal lists of ids pair up row by row, even where an id repeats.
  void take_rows(const IdMatch& match, bool equal_lists) {
    rows_.assign(match.rows.size(), std::nullopt);
    repeats_.clear();
    std::vector<bool> seen(sheet_ids_.size());
    for (std::size_t sample = 0; sample < rows_.size(); ++sample) {
      if (match.rows[sample] == nullptr) continue;
      const Places& rows = *match.rows[sample];
      rows_[sample] = equal_lists ? sample : rows[0];
      if (equal_lists || seen[rows[0]]) continue;
      seen[rows[0]] = true;
      for (std::size_t i = 1; i < rows.size(); ++i) repeats_.emplace_back(rows[0], rows[i]);
    }
  }

  // Different headings that hold one id are kinds of measurement, such as "libA area" and "libA height".
  void require_one_column_each(const Strings& headings, const std::string& file) const {
    std::vector<Strings> by_row(sheet_ids_.size());
    for (std::size_t i = 0; i < headings.size(); ++i) {
      if (rows_[i]) by_row[*rows_[i]].push_back(headings[i]);
    }
    for (std::size_t row = 0; row < by_row.size(); ++row) {
      const Strings kinds = distinct_values(by_row[row]);
      if (kinds.size() < 2 || loose_id(kinds[0]) == loose_id(kinds[1])) continue;
      throw DataError(file + ": the sample " + in_quotes(sheet_ids_[row]) + " has several columns (" + listed(kinds) +
                      "). Choose one kind with --columns TEXT, or name each column in the sample sheet");
    }
  }

  std::optional<std::size_t> key_;
  Strings sheet_ids_;
  std::vector<std::optional<std::size_t>> rows_;              // the sheet's row for each sample
  std::vector<std::pair<std::size_t, std::size_t>> repeats_;  // one of those rows, and another with the same id
};

}  // namespace bitflock::detail
