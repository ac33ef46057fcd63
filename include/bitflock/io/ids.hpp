// Sample ids: which columns could hold them, and how they match a sample sheet's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "bitflock/io/study.hpp"
#include "bitflock/io/table.hpp"
#include "bitflock/io/vocabulary.hpp"

namespace bitflock::detail {

// A sample id without what tools change in passing: letter case, the spelling of a number, and R's repair of column
// names, which turns "1-a" into "X1.a".
inline std::string loose_id(std::string_view id) {
  if (id.size() > 1 && id[0] == 'X' && is_digit(id[1])) id.remove_prefix(1);
  if (const std::optional<double> number = to_number(id); number && id.size() < 16) return number_text(*number);
  std::string loose = lower_case(id);
  std::replace_if(loose.begin(), loose.end(), is_punctuation, '.');
  return loose;
}

// Whether a column only numbers the rows, in any order: such numbers match another file's by accident.
inline bool is_numbering(const Annotation& column) {
  if (names_an_id(heading_kind(column.name))) return false;
  std::vector<double> numbers = numbers_in(column.values);
  if (numbers.empty() || numbers.size() < column.values.size()) return false;
  std::sort(numbers.begin(), numbers.end());
  return numbers.front() <= 1 && counts_up(numbers);
}

// The columns of a table or a sheet that could name its samples, whatever their headings.
struct IdColumns {
  IdColumns(const Table& table, const ReadOptions& options) {
    Annotations others;
    Annotations numberings;
    for (const Annotation& column : table.annotations) {
      const bool marked = column.kind == Annotation::Kind::identifier;
      if (!marked && (column.kind == Annotation::Kind::label || same_but_for_case(column.name, options.label)))
        continue;
      const std::vector<double> numbers = numbers_in(column.values);
      const bool numeric = 2 * numbers.size() > column.values.size();
      const StudyRole role = study_role(column.name);
      const bool quantity = !std::all_of(numbers.begin(), numbers.end(), is_whole) || is_quantity(column.name) ||
                            (role != StudyRole::none && role != StudyRole::subject);
      if (!marked && numeric && quantity) continue;
      const bool distinct = column.values.size() > 2 && all_distinct(column.values);
      if (is_numbering(column)) {
        numberings.push_back(&column);
      } else if (marked || distinct || (!numeric && looks_like_repeated_ids(column.values))) {
        (marked ? columns : others).push_back(&column);
        has_ids = has_ids || marked || (distinct && column.kind != Annotation::Kind::routine);
      }
    }
    columns.insert(columns.end(), others.begin(), others.end());
    if (!has_ids) columns.insert(columns.end(), numberings.begin(), numberings.end());
  }

  Annotations columns;   // the likeliest first; row numbers only for want of anything better
  bool has_ids = false;  // whether one of them, other than row numbers, tells the samples apart
};

// Where a list of names stands among a sheet's ids.
struct IdMatch {
  std::vector<const Places*> rows{};  // for each name, the rows that have its id; null if there are none
  std::size_t names = 0;              // that have rows
  std::size_t ids = 0;                // the different ones among them
  std::size_t by_word = 0;            // names that only hold their id
  bool convincing = false;            // most of the names are in the sheet, or most of the sheet is in the names
};

// A name matches an id as it is written, or else as loose_id has it, or else by holding it as whole words, as
// "aligned/libA.bam" holds "libA".
class IdIndex {
 public:
  IdIndex(std::span<const Annotation* const> columns, std::size_t rows) : rows_(rows) {
    if (!columns.empty()) ids_ = columns[0]->values;
    for (const Annotation* column : columns) {
      for (std::size_t row = 0; row < rows; ++row) {
        const std::string& id = column->values[row];
        if (id.empty()) continue;
        exact_[id].push_back(row);
        loose_[loose_id(id)].push_back(row);
        if (id.size() < longest_name) most_words_ = std::max(most_words_, split_at_punctuation(id).size());
      }
      if (is_numbering(*column)) most_words_ = 0;
    }
  }

  std::size_t rows() const { return rows_; }
  const Strings& ids() const { return ids_; }  // of the likeliest column
  bool empty() const { return exact_.empty(); }

  IdMatch match(std::span<const std::string> names) const {
    IdMatch match{.rows = std::vector<const Places*>(names.size())};
    std::vector<std::size_t> whole(rows_);
    for (std::size_t i = 0; i < names.size(); ++i) {
      match.rows[i] = exact_.contains(names[i]) ? &exact_.at(names[i]) : find_loose(names[i]);
      if (match.rows[i] != nullptr) ++whole[match.rows[i]->front()];
    }
    // A list far longer than the sheet is one of genes, whose words would match by chance.
    std::vector<std::size_t> held(rows_);
    for (std::size_t i = 0; i < names.size() && names.size() < 1000 + (20 * rows_); ++i) {
      const Places* rows = match.rows[i] == nullptr ? find_within(names[i]) : nullptr;
      if (rows == nullptr || whole[rows->front()] > 0) continue;
      match.rows[i] = rows;
      ++held[rows->front()];
      ++match.by_word;
    }
    for (std::size_t row = 0; row < rows_; ++row) {
      match.names += whole[row] + held[row];
      if (whole[row] + held[row] > 0) ++match.ids;
    }
    // Numbers that a sheet shares with a few of many names, or with their endings, are genes' numbers or versions.
    const bool numeric = std::all_of(exact_.begin(), exact_.end(), [](auto& id) { return is_number(id.first); });
    const bool by_chance = numeric && (10 * match.names < names.size() || match.by_word > match.ids);
    match.convincing = !by_chance && (2 * match.names > names.size() || 2 * match.ids > rows_);
    return match;
  }

 private:
  static constexpr std::size_t longest_name = 400;

  const Places* find_loose(std::string_view name) const {
    const auto found = loose_.find(loose_id(name));
    return found == loose_.end() ? nullptr : &found->second;
  }

  // The one id among a name's words. An id inside a longer one, as "s1" is in "s1_rep2", does not count.
  const Places* find_within(std::string_view name) const {
    if (name.size() > longest_name || is_number(name)) return nullptr;
    const std::vector<std::string_view> words = split_at_punctuation(name);
    const Places* found = nullptr;
    std::size_t covered = 0;
    for (std::size_t first = 0; first < words.size(); ++first) {
      for (std::size_t end = std::min(first + most_words_, words.size()); end > std::max(first, covered); --end) {
        const Places* rows = find_loose({words[first].begin(), words[end - 1].end()});
        if (rows == nullptr) continue;
        if (found != nullptr && found->front() != rows->front()) return nullptr;
        found = rows;
        covered = end;
      }
    }
    return found;
  }

  std::size_t rows_;
  Strings ids_;
  std::size_t most_words_ = 0;
  std::unordered_map<std::string, Places> exact_;
  std::unordered_map<std::string, Places> loose_;
};

}  // namespace bitflock::detail
