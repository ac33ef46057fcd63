// Matching a table's samples with the rows of a sample sheet.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/io/grid.hpp"
#include "bitflock/io/table.hpp"
#include "bitflock/io/vocabulary.hpp"

namespace bitflock::detail {

struct IdMatch {
  Places rows{};                                               // in the sheet, of the ids that it has
  Strings missing{};                                           // the ids that it lacks
  std::vector<std::pair<std::size_t, std::size_t>> repeats{};  // rows of the sheet that have the same wanted id
};

// An id matches as it is written, or else as loose_id has it.
inline IdMatch match_ids(const Strings& ids, const Strings& sheet_ids) {
  std::unordered_map<std::string, Places> exact;
  std::unordered_map<std::string, Places> loose;
  for (std::size_t row = 0; row < sheet_ids.size(); ++row) {
    exact[sheet_ids[row]].push_back(row);
    loose[loose_id(sheet_ids[row])].push_back(row);
  }
  IdMatch match;
  for (const std::string& id : ids) {
    Places& rows = exact.contains(id) ? exact[id] : loose[loose_id(id)];
    if (rows.empty() || id.empty()) {
      match.missing.push_back(id);
      continue;
    }
    match.rows.push_back(rows[0]);
    for (; rows.size() > 1; rows.pop_back()) match.repeats.emplace_back(rows[0], rows.back());
  }
  return match;
}

// Whether a sheet's only ids are the row numbers that R and pandas add, while the samples go by names.
inline bool only_numbers_rows(const Table& sheet, const Strings& ids) {
  const auto is_row_number = [](const Annotation& column) {
    return column.kind != Annotation::Kind::identifier || (column.name.empty() && numbers_rows(column.values));
  };
  return numbers_rows(sheet.sample_names) && std::ranges::all_of(sheet.annotations, is_row_number) &&
         !is_number(loose_id(ids[0]));
}

// The sheet's row for each sample: by id if both sides have ids, and by position only if one has none.
class Join {
 public:
  Join(const std::vector<const Strings*>& ids, std::size_t samples, const std::string& data_name, const Table& sheet,
       std::string sheet_name)
      : sheet_name_(std::move(sheet_name)) {
    const std::vector<const Strings*> keys = sheet.identifiers();
    if (ids.empty() || keys.empty() || only_numbers_rows(sheet, *ids[0])) {
      if (sheet.samples() != samples) {
        throw DataError(sheet_name_ + ": the file has " + std::to_string(sheet.samples()) + " entries, but " +
                        data_name + " has " + counted(samples, "sample") + ", and there are no ids to join them by");
      }
      match_.rows = first_indices(samples);
      return;
    }
    for (const Strings* own : ids) {
      for (const Strings* key : keys) {
        IdMatch match = match_ids(*own, *key);
        if (key_ == nullptr || match.rows.size() > match_.rows.size()) {
          match_ = std::move(match);
          key_ = key;
        }
        if (match_.missing.empty()) return;
      }
    }
    throw DataError(sheet_name_ + ": the ids do not match: there is no row for " +
                    std::to_string(match_.missing.size()) + " of the " + counted(samples, "sample") + " in " +
                    data_name + " (" + listed(match_.missing, 5) + "). The ids here are " + listed(*key_, 3) +
                    ". Add the rows, or leave those samples out with --exclude");
  }

  bool by_id() const { return key_ != nullptr; }

  // An annotation of the sheet, in the order of the samples.
  Annotation operator()(const Annotation& annotation) const {
    for (const auto& [first, second] : match_.repeats) {
      if (annotation.values[first] == annotation.values[second]) continue;
      const std::string line = annotation.lines.empty() ? "" : ", line " + std::to_string(annotation.lines[second]);
      throw DataError(sheet_name_ + line + ": the id " + in_quotes((*key_)[first]) + " is repeated, with both " +
                      in_quotes(annotation.values[first]) + " and " + in_quotes(annotation.values[second]));
    }
    return {annotation.name, gather(annotation.values, match_.rows), annotation.kind,
            gather(annotation.lines, match_.rows), annotation.declared};
  }

 private:
  std::string sheet_name_;
  IdMatch match_;
  const Strings* key_ = nullptr;
};

}  // namespace bitflock::detail
