// The cells of a table as it is read, row by row, before it is known which of them are features.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bitflock/data/indexing.hpp"
#include "bitflock/data/matrix.hpp"
#include "bitflock/io/fields.hpp"
#include "bitflock/io/lines.hpp"
#include "bitflock/io/number.hpp"
#include "bitflock/io/options.hpp"

namespace bitflock::detail {

// begin, begin + step, ... below end
inline Places places(std::size_t begin, std::size_t end, std::size_t step = 1) {
  Places all;
  for (std::size_t place = begin; place < end; place += step) all.push_back(place);
  return all;
}

// Every cell has a number, which is NaN for text and for a missing value. Text, and a number whose spelling matters
// (the id 007, the class +1), is also kept in a list beside the numbers, so a numeric table costs only its matrix.
class Grid {
 public:
  // `names` are the columns' headings for messages, if there are any.
  Grid(const Lines& lines, std::size_t columns, Strings names = {})
      : lines_(lines), names_(std::move(names)), keep_(columns), texts_(columns), missing_(columns) {}

  // These come before the first row.
  void keep_spelling(std::size_t column) { keep_[column] = Keep::spelling; }
  // For a column that is surely no feature: its numbers also have no say in the decimal mark.
  void keep_as_text(std::size_t column) { keep_[column] = Keep::text; }
  // For a column that nothing will look at.
  void discard(std::size_t column) { keep_[column] = Keep::nothing; }
  void set_decimal_mark(char mark) { mark_ = mark; }

  // Adds a line that has a field for each column. Further fields must be empty.
  void add(const Line& line, Dialect dialect) {
    add_row(line.number);
    const std::size_t width = columns();
    Fields fields(line.text, dialect);
    std::size_t column = 0;
    while (column < width && fields.more()) take(column++, fields, dialect);
    if (fields.left_quote_open()) lines_.fail(line.number, "a quote (\") opens a field and is never closed");
    if (column < width) fail_ragged(line, column, column);
    for (; fields.more(); ++column) {
      if (!fields.take().empty()) fail_ragged(line, split_fields(line.text, dialect).size(), column);
    }
  }

  // Adds a row of zeros, for take() and set() to fill from left to right.
  void add_zeros(std::size_t line) {
    add_row(line);
    std::fill_n(rows_.back().numbers, columns(), 0.0);
  }

  // Sets a cell of the last row to the next field.
  void take(std::size_t column, Fields& fields, Dialect dialect) {
    if (keep_[column] != Keep::value || !fields.take_number(mark_, rows_.back().numbers[column]))
      set(column, fields.take(), dialect);
  }

  // Sets a cell of the last row.
  void set(std::size_t column, std::string_view text, Dialect dialect) {
    if (keep_[column] == Keep::nothing) return;
    const bool missing = is_missing(text);
    const std::optional<double> value = missing ? std::nullopt : parse(text, column, dialect);
    rows_.back().numbers[column] = value.value_or(std::numeric_limits<double>::quiet_NaN());
    if (missing) {
      ++missing_[column];
    } else if (!value) {
      ++texts_[column];
      ++rows_.back().texts;
    }
    if (keep_[column] == Keep::value && (value || (missing && is_missing_label(text)))) return;
    characters_ += text;
    spellings_.push_back({column, characters_.size()});
  }

  std::size_t rows() const { return rows_.size(); }
  std::size_t columns() const { return keep_.size(); }
  const Strings& names() const { return names_; }
  std::size_t line(std::size_t row) const { return line_numbers_[row]; }
  const std::vector<std::size_t>& line_numbers() const { return line_numbers_; }
  std::size_t texts_in_row(std::size_t row) const { return rows_[row].texts; }
  std::size_t texts_in_column(std::size_t column) const { return texts_[column]; }
  std::size_t numbers_in_column(std::size_t column) const { return rows() - texts_[column] - missing_[column]; }

  // NaN for text and for a missing cell.
  double number(std::size_t row, std::size_t column) const { return rows_[row].numbers[column]; }

  bool is_text(std::size_t row, std::size_t column) const {
    return std::isnan(number(row, column)) && !is_missing(spelling(row, column));
  }

  std::string text(std::size_t row, std::size_t column) const {
    const bool spelled = keep_[column] != Keep::value || std::isnan(number(row, column));
    return spelled ? std::string(spelling(row, column)) : number_text(number(row, column));
  }

  Strings column_text(std::size_t column, std::span<const std::size_t> rows) const {
    Strings values;
    values.reserve(rows.size());
    for (const std::size_t row : rows) values.push_back(text(row, column));
    return values;
  }

  Strings row_text(std::size_t row, std::span<const std::size_t> columns) const {
    Strings values;
    for (const std::size_t column : columns) values.push_back(text(row, column));
    return values;
  }

  // The given cells, in increasing order, with one sample a row. Text among them is an error.
  Eigen::MatrixXd matrix(std::span<const std::size_t> rows, std::span<const std::size_t> columns, SamplesIn in) const {
    require_numbers(rows, columns);
    if (in == SamplesIn::columns) {
      Eigen::MatrixXd x = fresh_matrix(columns.size(), rows.size());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t j = 0; j < columns.size(); ++j) x(j, i) = number(rows[i], columns[j]);
      }
      return x;
    }
    Eigen::MatrixXd x = fresh_matrix(rows.size(), columns.size());
    constexpr std::size_t band = 32;  // columns transposed at a time, so that reads and writes both stay in cache
    for (std::size_t first = 0; first < columns.size(); first += band) {
      const std::size_t last = std::min(first + band, columns.size());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t j = first; j < last; ++j) x(i, j) = number(rows[i], columns[j]);
      }
    }
    return x;
  }

  [[noreturn]] void fail(std::size_t row, std::size_t column, const std::string& cause) const {
    const bool named = column < names_.size() && !names_[column].empty();
    lines_.fail(line(row), column, (named ? "under " + in_quotes(names_[column]) + ", " : "") + cause);
  }

 private:
  static constexpr std::size_t block_cells = std::size_t{1} << 20;

  enum class Keep : char { value, spelling, text, nothing };

  struct Row {
    double* numbers;  // in a block
    std::size_t first_spelling;
    std::size_t texts = 0;
  };

  struct Spelling {
    std::size_t column;
    std::size_t end;  // in characters_, where the next spelling begins
  };

  void add_row(std::size_t line) {
    lines_.require_size(rows() + 1, columns(), line);
    if (blocks_.empty() || used_in_block_ == column_count(blocks_.back())) {
      const std::size_t most = 1 + (block_cells / (columns() + 1));
      blocks_.push_back(fresh_matrix(columns(), std::clamp<std::size_t>(8 * rows(), 1, most)));
      used_in_block_ = 0;
    }
    rows_.push_back({.numbers = column_of(blocks_.back(), used_in_block_++), .first_spelling = spellings_.size()});
    line_numbers_.push_back(line);
  }

  // Empty if the cell has none.
  std::string_view spelling(std::size_t row, std::size_t column) const {
    const auto last = row + 1 < rows() ? spellings_.begin() + rows_[row + 1].first_spelling : spellings_.end();
    const auto found = std::partition_point(spellings_.begin() + rows_[row].first_spelling, last,
                                            [&](const Spelling& cell) { return cell.column < column; });
    if (found == last || found->column != column) return {};
    const std::size_t begin = found == spellings_.begin() ? 0 : std::prev(found)->end;
    return std::string_view(characters_).substr(begin, found->end - begin);
  }

  // The first fraction fixes the decimal mark. Outside semicolon files, one like 1,234 may be thousands and fixes none.
  std::optional<double> parse(std::string_view text, std::size_t column, Dialect dialect) {
    if (keep_[column] == Keep::text) return to_number(text);
    if (const std::optional<double> value = to_number(text, mark_); value || mark_ != '\0') return value;
    if (const std::optional<double> value = to_number(text, '.')) {
      mark_ = '.';
      return value;
    }
    const std::optional<double> value = to_number(text, ',');
    if (!value) return value;
    const std::string_view digits = text.substr(text.find_first_not_of("+-"));
    const std::size_t comma = digits.find(',');
    if (dialect.separator == ';' || digits[0] == '0' || comma == 0 || comma > 3 || digits.size() != comma + 4) {
      mark_ = ',';
    } else {
      unclear_commas_.try_emplace(column, rows() - 1, text);
    }
    return value;
  }

  void require_numbers(std::span<const std::size_t> rows, std::span<const std::size_t> columns) const {
    for (const auto& [column, cell] : unclear_commas_) {
      if (mark_ == ',' || !std::binary_search(columns.begin(), columns.end(), column)) continue;
      fail(cell.first, column,
           "the comma in " + in_quotes(cell.second) +
               " may separate thousands or decimals; save the numbers without thousands separators and with points");
    }
    Places with_text;
    std::copy_if(columns.begin(), columns.end(), std::back_inserter(with_text), [&](auto c) { return texts_[c] > 0; });
    for (const std::size_t row : rows) {
      for (const std::size_t column : with_text) {
        if (is_text(row, column)) fail(row, column, number_fault(text(row, column)));
      }
    }
  }

  [[noreturn]] void fail_ragged(const Line& line, std::size_t fields, std::size_t column) const {
    const bool cut_off = fields < columns() && lines_.ends_within(line.number);
    lines_.fail(line.number, column,
                "the row " + in_quotes(line.text) + " has " + counted(fields, "field") + ", but the table has " +
                    counted(columns(), "column") + (cut_off ? "; the file seems cut off" : ""));
  }

  const Lines& lines_;
  Strings names_;
  std::vector<Keep> keep_;
  std::vector<std::size_t> texts_;
  std::vector<std::size_t> missing_;
  std::vector<Eigen::MatrixXd> blocks_;  // of rows, so that growing never copies a cell
  std::size_t used_in_block_ = 0;
  std::vector<Row> rows_;
  std::vector<std::size_t> line_numbers_;
  std::vector<Spelling> spellings_;  // by row, and then by column
  std::string characters_;
  char mark_ = '\0';  // the decimal mark, once a fraction has shown it
  std::map<std::size_t, std::pair<std::size_t, std::string>> unclear_commas_;  // by column: the first row, and its text
};

}  // namespace bitflock::detail
