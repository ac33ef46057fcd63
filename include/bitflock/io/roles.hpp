// What each column and row of a delimited table holds: measurements, ids or text.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_set>
#include <utility>
#include <vector>

#include "bitflock/data/names.hpp"
#include "bitflock/io/grid.hpp"
#include "bitflock/io/ids.hpp"
#include "bitflock/io/study.hpp"
#include "bitflock/io/table.hpp"
#include "bitflock/io/vocabulary.hpp"

namespace bitflock::detail {

enum class Role { values, text, id, row_number, tally, calls, blank };

// The roles that do not depend on which way round the table lies.
class Roles {
 public:
  // `names` has a heading or a number for each column. `sheet` may be null.
  Roles(const Grid& grid, const Strings& names, const ReadOptions& options, const IdIndex* sheet)
      : grid_(grid), names_(names), sheet_(sheet) {
    if (options.expected) {
      for (const std::string& name : options.expected->names) {
        expected_.insert(name);
        loosely_expected_.insert(loose_name(name));
      }
    }
    for (std::size_t column = 0; column < grid.columns(); ++column) {
      headings_.push_back(heading_kind(names[column]));
      roles_.push_back(grid.texts_in_column(column) > grid.numbers_in_column(column) ? Role::text : Role::values);
    }
    sort_rows();
    for (std::size_t column = 0; column < grid.columns(); ++column) roles_[column] = find_role(column);
    choose_row_names();
  }

  Role operator[](std::size_t column) const { return roles_[column]; }
  Heading heading(std::size_t column) const { return headings_[column]; }
  const Places& rows() const { return rows_; }            // all but a last row of totals
  const Places& text_rows() const { return text_rows_; }  // those with text where the others have numbers
  std::optional<std::size_t> name_column() const { return name_column_; }
  const Strings& row_names() const { return row_names_; }  // of rows(); empty without a name column

  Places columns(Role role) const {
    Places found = first_indices(roles_.size());
    std::erase_if(found, [&](std::size_t column) { return roles_[column] != role; });
    return found;
  }

  std::size_t count_expected(const Strings& names) const {
    if (expected_.empty()) return 0;
    return std::count_if(names.begin(), names.end(),
                         [&](const std::string& name) { return loosely_expected_.contains(loose_name(name)); });
  }
  bool is_expected(std::size_t column) const { return !grid_.names().empty() && expected_.contains(names_[column]); }

  bool holds_codes(std::size_t column) const {
    const std::optional<std::vector<double>> numbers = whole_numbers(column);
    return numbers && looks_like_codes(*numbers);
  }

 private:
  void sort_rows() {
    rows_ = first_indices(grid_.rows());
    if (rows_.size() > 2 && grid_.is_text(rows_.back(), 0)) {
      const std::string last = grid_.text(rows_.back(), 0);
      const bool total =
          among(lower_case(last), "total totals sum mean average") || same_but_for_case(last, "grand total");
      if (total && find_name(grid_.column_text(0, rows_), last).size() == 1) rows_.pop_back();
    }
    const Places numeric = columns(Role::values);
    for (const std::size_t row : rows_) {
      std::size_t texts = 0;
      if (2 * grid_.texts_in_row(row) > numeric.size()) {
        texts = std::count_if(numeric.begin(), numeric.end(), [&](auto column) { return grid_.is_text(row, column); });
      }
      (texts > 1 && 2 * texts > numeric.size() ? text_rows_ : value_rows_).push_back(row);
    }
  }

  Role find_role(std::size_t column) const {
    const Heading kind = headings_[column];
    const auto all_cells = [&](auto&& test) {
      return std::all_of(value_rows_.begin(), value_rows_.end(),
                         [&](auto row) { return test(grid_.text(row, column)); });
    };
    if (is_expected(column)) return Role::values;
    if (roles_[column] == Role::text && !text_rows_.empty() && all_cells(is_missing)) return Role::values;
    if (roles_[column] == Role::text) {
      const bool follows_values = column > 0 && roles_[column - 1] == Role::values;
      const bool called = names_[column].empty() || lower_case(names_[column]).find("call") != std::string::npos;
      const auto is_call = [](const std::string& cell) {
        return cell == "A" || cell == "P" || cell == "M" || cell == "NC" || is_missing(cell);
      };
      if (follows_values && called && all_cells(is_call)) return Role::calls;
      return names_an_id(kind) ? Role::id : Role::text;
    }
    if (grid_.numbers_in_column(column) == 0) {
      const bool unnamed =
          names_[column].empty() || (kind == Heading::counter) || (grid_.names().empty() && column == 0);
      return unnamed && all_cells([](const std::string& cell) { return cell.empty(); }) ? Role::blank : Role::values;
    }
    if (names_an_id(kind) && (column == 0 || whole_numbers(column))) return Role::id;
    if (kind == Heading::counter) return role_of_counter(column);
    return kind == Heading::other ? role_by_content(column) : Role::values;
  }

  // Under an empty heading, or one like "index" or "no", which in the midst of the features could be a gene.
  Role role_of_counter(std::size_t column) const {
    const bool leads = column == 0 || (headings_[column - 1] == Heading::counter && roles_[column - 1] != Role::values);
    const bool unnamed = names_[column].empty();
    if (unnamed && !leads) return Role::values;
    std::optional<std::vector<double>> numbers = whole_numbers(column);
    if (!numbers) return unnamed ? Role::id : Role::values;
    if (counts_up(*numbers)) return Role::row_number;
    const bool outer = column < 3 || column + 1 == roles_.size();
    return leads || (outer && sort_distinct(*numbers)) ? Role::id : Role::values;
  }

  // Ids and row numbers under a heading that does not give them away. Each rule needs enough rows to rule out chance.
  Role role_by_content(std::size_t column) const {
    const std::size_t count = value_rows_.size();
    if (count < 4 || grid_.columns() == 1) return Role::values;
    if (counts_later_columns(column)) return Role::tally;
    const bool outer = column < 3 || column + 1 == grid_.columns();
    if (outer && (column == 0 || count >= 8) && holds_sheet_ids(column)) return Role::id;
    const auto at = [&](std::size_t i) { return grid_.number(value_rows_[i], column); };
    if (column > 0 && (at(1) != at(0) + 1 || at(2) != at(0) + 2)) return Role::values;
    std::optional<std::vector<double>> numbers = whole_numbers(column);
    if (!numbers || is_feature_name(names_[column])) return Role::values;
    // x1 beside x2 is one of the features, unless it counts on for long.
    const bool in_series = !name_stem(names_[column]).empty() && has_digit(names_[column]) &&
                           name_stem(names_[column]) == name_stem(names_[column == 0 ? 1 : column - 1]);
    if (counts_up(*numbers) && count >= (column == 0 && !in_series ? 5 : 12)) return Role::row_number;
    return column == 0 && !in_series && are_ids(*numbers) ? Role::id : Role::values;
  }

  // Whether every cell gives the number of columns to its right, as mothur's numOtus does.
  bool counts_later_columns(std::size_t column) const {
    const auto later = static_cast<double>(grid_.columns() - column - 1);
    return later > 1 && column < 8 && !is_feature_name(names_[column]) &&
           std::all_of(
               value_rows_.begin(), value_rows_.end(),
               [&](std::size_t row) { return grid_.number(row, column) == later; });
  }

  bool holds_sheet_ids(std::size_t column) const {
    if (sheet_ == nullptr || is_feature_name(names_[column]) || !whole_numbers(column)) return false;
    return 10 * sheet_->match(grid_.column_text(column, value_rows_)).ids >= 9 * value_rows_.size();
  }

  // Whether the first column's whole numbers are ids: all different and with one more sign of it, or, without a
  // header, mostly different and far larger than the other columns'.
  bool are_ids(std::vector<double>& numbers) const {
    const std::size_t count = numbers.size();
    const std::size_t columns = grid_.columns();
    const bool ascending = count >= 12 && std::is_sorted(numbers.begin(), numbers.end());
    const bool distinct = sort_distinct(numbers);
    const auto far_below = [&](std::size_t column) {
      return std::none_of(value_rows_.begin(), value_rows_.end(),
                          [&](std::size_t row) { return 100 * std::abs(grid_.number(row, column)) > numbers.front(); });
    };
    if (grid_.names().empty() && count >= 8 && numbers.front() >= 1000 && !looks_like_codes(numbers) && far_below(1) &&
        far_below(columns / 2)) {
      return true;
    }
    if (!distinct) return false;
    const bool shuffled_row_numbers = count >= 8 && counts_up(numbers);
    const bool set_apart = columns > 3 && (roles_[1] == Role::text || headings_[1] == Heading::label) &&
                           roles_[2] == Role::values && roles_[3] == Role::values;
    const auto has_fractions = [&](std::size_t column) {
      return roles_[column] == Role::values && !whole_numbers(column);
    };
    const bool unlike_the_rest =
        count >= 8 && numbers.front() >= 1000 && has_fractions(1) && has_fractions(columns / 2);
    const auto gene_like = [&](std::size_t column) {
      return is_gene_symbol(names_[column]) || is_feature_name(names_[column]);
    };
    const bool word_among_genes =
        count >= 8 && numbers.front() >= 1000 && is_plain_word(names_[0]) && gene_like(1) && gene_like(columns / 2);
    return ascending || shuffled_row_numbers || set_apart || unlike_the_rest || word_among_genes;
  }

  // The column's numbers, if they are all whole. Text and missing cells are passed over.
  std::optional<std::vector<double>> whole_numbers(std::size_t column) const {
    std::vector<double> numbers;
    for (const std::size_t row : value_rows_) {
      const double number = grid_.number(row, column);
      if (std::isnan(number)) continue;
      if (!is_whole(number)) return std::nullopt;
      numbers.push_back(number);
    }
    return numbers.empty() ? std::nullopt : std::optional(std::move(numbers));
  }

  // Sorts the numbers, and says whether all differ.
  static bool sort_distinct(std::vector<double>& numbers) {
    std::sort(numbers.begin(), numbers.end());
    return std::adjacent_find(numbers.begin(), numbers.end()) == numbers.end();
  }

  // The rows' names are the column that has the model's features or the sheet's ids; failing that, the first of the
  // best kind: ids without repeats, other text without repeats, ids, a leading text column, and row numbers last.
  void choose_row_names() {
    std::tuple<std::size_t, bool, int> best{};
    Places candidates = first_indices(roles_.size());
    std::erase_if(candidates, [&](auto c) {
      return roles_[c] != Role::id && roles_[c] != Role::text && roles_[c] != Role::row_number;
    });
    for (const std::size_t column : candidates) {
      const Heading kind = headings_[column];
      const bool divides = (kind == Heading::label || kind == Heading::category || kind == Heading::nuisance) &&
                           (column > 0 || !heads_label_row());
      if (divides && sheet_ == nullptr) continue;
      Strings names = grid_.column_text(column, rows_);
      const bool in_sheet = sheet_ != nullptr && roles_[column] != Role::row_number && !looks_like_classes(names) &&
                            sheet_->match(names).convincing;
      if (divides && !in_sheet) continue;
      int rank = 1;
      if (roles_[column] != Role::row_number) {
        const bool id = roles_[column] == Role::id;
        if (!id && (looks_like_classes(names) || (names.size() > 1 && distinct_values(names, 2).size() == 1))) continue;
        const bool unique = candidates.size() == 1 || all_distinct(names);
        if (!id && !unique && !in_sheet && column > 2) continue;
        if (study_role(names_[column]) == StudyRole::processing && !all_distinct(names)) continue;
        rank = kind == Heading::feature_note ? 2 : 3 + (unique ? 2 : 0) + (id || column == 0 ? 1 : 0);
      }
      const std::tuple score(count_expected(names), in_sheet, rank);
      if (score <= best) continue;
      best = score;
      name_column_ = column;
      row_names_ = std::move(names);
    }
  }

  // Whether the header is itself a row of labels, as in "class,A,A,B,B" above rows of genes.
  bool heads_label_row() const { return looks_like_classes(std::span(names_).subspan(1)); }

  const Grid& grid_;
  const Strings& names_;
  const IdIndex* sheet_;
  std::unordered_set<std::string_view> expected_;
  std::unordered_set<std::string> loosely_expected_;
  std::vector<Heading> headings_;
  std::vector<Role> roles_;
  Places rows_;
  Places text_rows_;
  Places value_rows_;
  std::optional<std::size_t> name_column_;
  Strings row_names_;
};

}  // namespace bitflock::detail
