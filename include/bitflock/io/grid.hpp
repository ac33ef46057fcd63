// The cells of a table as it is read, row by row, before it is known which of them are features.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>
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

using Places = std::vector<std::size_t>;

// begin, begin + step, ... below end
inline Places places(std::size_t begin, std::size_t end, std::size_t step = 1) {
  Places all;
  for (std::size_t place = begin; place < end; place += step) all.push_back(place);
  return all;
}

// A cell takes one double. Text, a missing value, or a number whose spelling matters (the id 007, the class +1) is a
// NaN whose payload indexes a list of spellings, so a table of numbers costs no more than its matrix.
class Grid {
 public:
  // `names` are the columns' headings for messages, if there are any.
  Grid(const Lines& lines, std::size_t columns, Strings names = {})
      : lines_(lines), names_(std::move(names)), keep_(columns), texts_(columns), missing_(columns) {
    for (const std::string_view spelling : missing_spellings) box(spelling, nan);
  }

  // Both come before the first row.
  void keep_spelling(std::size_t column) { keep_[column] = Keep::spelling; }
  // For a column that is surely no feature: its numbers also have no say in the decimal mark.
  void keep_as_text(std::size_t column) { keep_[column] = Keep::text; }
  void set_decimal_mark(char mark) { mark_ = mark; }

  // Adds a line that has a field for each column. Further fields must be empty.
  void add(const Line& line, Dialect dialect) {
    if (runs_.empty()) measure_runs();
    double* const row = new_row(line.number);
    const std::size_t width = columns();
    Fields fields(line.text, dialect);
    std::size_t column = 0;
    while (column < width && fields.more()) {
      column += fields.take_short_numbers(mark_, row + column, runs_[column]);
      if (column < width) take(column++, fields, dialect);
    }
    if (column < width) fail_ragged(line, column, column);
    for (; fields.more(); ++column) {
      if (!fields.take().empty()) fail_ragged(line, split_fields(line.text, dialect).size(), column);
    }
  }

  // Adds a row of zeros, for set() to fill.
  void add_zeros(std::size_t line) { std::fill_n(new_row(line), columns(), 0.0); }

  // Sets a cell of the last row to the next field.
  void take(std::size_t column, Fields& fields, Dialect dialect) {
    if (keep_[column] != Keep::value || !fields.take_number(mark_, rows_.back()[column]))
      set(column, fields.take(), dialect);
  }

  // Sets a cell of the last row.
  void set(std::size_t column, std::string_view text, Dialect dialect) {
    double& cell = rows_.back()[column];
    if (text.size() == 1 && is_letter(text[0])) {
      // Half the cells of a table with detection calls are one of three letters, so each letter is spelled once.
      double& letter = letters_[static_cast<unsigned char>(text[0])];
      cell = letter = letter == 0 ? box(text, nan) : letter;
      count_text(column);
    } else if (const auto found = std::find(missing_spellings.begin(), missing_spellings.end(), text);
               found != missing_spellings.end()) {
      cell = boxed(static_cast<std::size_t>(found - missing_spellings.begin()));
      ++missing_[column];
    } else if (const std::optional<double> value = parse(text, column, dialect)) {
      cell = keep_[column] != Keep::value ? box(text, *value) : *value;
    } else {
      cell = box(text, nan);
      count_text(column);
    }
  }

  std::size_t rows() const { return rows_.size(); }
  std::size_t columns() const { return keep_.size(); }
  const Strings& names() const { return names_; }
  std::size_t line(std::size_t row) const { return line_numbers_[row]; }
  const std::vector<std::size_t>& line_numbers() const { return line_numbers_; }
  std::size_t texts_in_row(std::size_t row) const { return row_texts_[row]; }
  std::size_t texts_in_column(std::size_t column) const { return texts_[column]; }
  std::size_t numbers_in_column(std::size_t column) const { return rows() - texts_[column] - missing_[column]; }

  // NaN for text and for a missing cell.
  double number(std::size_t row, std::size_t column) const {
    const double cell = rows_[row][column];
    return std::isnan(cell) ? spellings_[payload(cell)].value : cell;
  }

  bool is_text(std::size_t row, std::size_t column) const {
    return std::isnan(number(row, column)) && payload(rows_[row][column]) >= missing_spellings.size();
  }

  std::string text(std::size_t row, std::size_t column) const {
    const double cell = rows_[row][column];
    if (!std::isnan(cell)) return number_text(cell);
    const std::size_t index = payload(cell);
    const std::size_t begin = index == 0 ? 0 : spellings_[index - 1].end;
    return characters_.substr(begin, spellings_[index].end - begin);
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

  // The given cells, in increasing order, with one sample a row. Text among them is an error. The grid's cells are
  // gone afterwards: releasing them on the way lets the matrix reuse their memory.
  Eigen::MatrixXd take_matrix(std::span<const std::size_t> rows, std::span<const std::size_t> columns, SamplesIn in) {
    require_numbers(rows, columns);
    if (in == SamplesIn::columns) {
      Eigen::MatrixXd x = fresh_matrix(columns.size(), rows.size());
      double* cell = x.data();
      auto block = blocks_.begin();
      std::size_t released = 0;
      for (const std::size_t row : rows) {
        for (; released + block->cols() <= row; ++block) {
          released += block->cols();
          block->resize(0, 0);
        }
        for (const std::size_t column : columns) *cell++ = number(row, column);
      }
      return x;
    }
    Eigen::MatrixXd x = fresh_matrix(rows.size(), columns.size());
    constexpr std::size_t band = 32;  // columns transposed at a time, so that reads and writes both stay in cache
    for (std::size_t first = 0; first < columns.size(); first += band) {
      const std::size_t last = std::min(first + band, columns.size());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t j = first; j < last; ++j) x.data()[j * rows.size() + i] = number(rows[i], columns[j]);
      }
    }
    return x;
  }

  [[noreturn]] void fail(std::size_t row, std::size_t column, const std::string& cause) const {
    const bool named = column < names_.size() && !names_[column].empty();
    lines_.fail(line(row), column, (named ? "under " + in_quotes(names_[column]) + ", " : "") + cause);
  }

 private:
  static constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  static constexpr std::uint64_t quiet_bits = 0x7FF8ULL << 48;

  enum class Keep : char { value, spelling, text };

  struct Spelling {
    std::size_t end;  // in characters_
    double value;
  };

  static double boxed(std::size_t index) { return std::bit_cast<double>(quiet_bits | index); }
  static std::size_t payload(double cell) { return std::bit_cast<std::uint64_t>(cell) & ~quiet_bits; }

  double box(std::string_view text, double value) {
    characters_ += text;
    spellings_.push_back({characters_.size(), value});
    return boxed(spellings_.size() - 1);
  }

  void measure_runs() {
    runs_.resize(columns() + 1);
    for (std::size_t c = columns(); c-- > 0;) runs_[c] = keep_[c] == Keep::value ? runs_[c + 1] + 1 : 0;
  }

  void count_text(std::size_t column) {
    ++texts_[column];
    ++row_texts_.back();
  }

  double* new_row(std::size_t line) {
    lines_.require_size(rows() + 1, columns(), line);
    if (free_rows_ == 0) {
      free_rows_ = std::clamp<std::size_t>(8 * rows(), 1, 1 + (std::size_t{1} << 22) / (columns() + 1));
      rows_.push_back(blocks_.emplace_back(fresh_matrix(columns(), free_rows_)).data());
    } else {
      rows_.push_back(rows_.back() + columns());
    }
    --free_rows_;
    line_numbers_.push_back(line);
    row_texts_.push_back(0);
    return rows_.back();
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
    } else if (doubtful_.text.empty()) {
      doubtful_ = {rows() - 1, column, std::string(text)};
    }
    return value;
  }

  void require_numbers(std::span<const std::size_t> rows, std::span<const std::size_t> columns) const {
    if (!doubtful_.text.empty() && mark_ != ',') {
      fail(doubtful_.row, doubtful_.column,
           "the comma in " + in_quotes(doubtful_.text) +
               " may separate thousands or decimals; save the numbers without thousands separators and with points");
    }
    Places suspects;
    std::copy_if(columns.begin(), columns.end(), std::back_inserter(suspects), [&](auto c) { return texts_[c] > 0; });
    for (const std::size_t row : rows) {
      for (const std::size_t column : suspects) {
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
  std::vector<std::size_t> runs_;  // how many columns in a row, from each one on, keep only values
  std::vector<std::size_t> texts_;
  std::vector<std::size_t> missing_;
  std::vector<Eigen::MatrixXd> blocks_;
  std::size_t free_rows_ = 0;
  std::vector<double*> rows_;
  std::vector<std::size_t> line_numbers_;
  std::vector<std::size_t> row_texts_;
  std::vector<Spelling> spellings_;
  std::string characters_;
  std::array<double, 128> letters_{};
  char mark_ = '\0';
  struct {
    std::size_t row = 0;
    std::size_t column = 0;
    std::string text;
  } doubtful_;
};

}  // namespace bitflock::detail
