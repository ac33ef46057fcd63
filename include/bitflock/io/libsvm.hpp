// LIBSVM's sparse format: a label and index:value pairs on each line. Absent cells are 0.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bitflock/io/grid.hpp"
#include "bitflock/io/lines.hpp"
#include "bitflock/io/number.hpp"
#include "bitflock/io/table.hpp"

namespace bitflock::detail {

// A line whose first or second word is an index:value pair, or a query id.
inline bool is_libsvm_start(std::string_view line) {
  const auto is_pair = [](std::string_view word) {
    const std::size_t colon = word.find(':');
    return colon != std::string_view::npos && (word.starts_with("qid:") || to_count(word.substr(0, colon))) &&
           to_number(word.substr(colon + 1));
  };
  const std::string_view first = take_word(line);
  if (!is_pair(first) && !is_pair(take_word(line))) return false;
  const std::string_view next = take_word(line);
  return next.empty() ? first.find_first_of(",;") == std::string_view::npos
                      : next.starts_with('#') || next.find(':') != std::string_view::npos;
}

class LibsvmReader {
 public:
  LibsvmReader(Lines& lines, const ReadOptions& options) : lines_(lines), expected_(options.expected) {}

  Table read() && {
    while (const std::optional<Line> line = lines_.next()) add(*line);
    if (rows_.empty()) lines_.fail("there are no rows of data");
    // Indices start at 1, unless a 0 shows that another tool wrote the file. Such features are named by their indices,
    // so that a test file that happens to lack the 0 still lines up with its training file.
    const bool from_zero = has_zero_ || (expected_ && !expected_->names.empty() && to_count(expected_->names[0]));
    const std::size_t base = from_zero ? 0 : 1;
    const std::size_t own_width = std::max(end_, base) - base;
    const std::size_t width = expected_ && expected_->count > 0 ? expected_->count : own_width;
    lines_.require_size(rows_.size(), width, labels_.lines.back());

    Table table{.format = "LIBSVM", .x = dense(base, width)};
    if (has_zero_) {
      require_no_kernel();
      table.notes.emplace_back("the index 0 occurs, so indices count from 0");
    }
    if (own_width > width)
      table.notes.push_back("indices past the model's " + counted(width, "feature") + " are ignored");
    for (std::size_t index = 0; from_zero && index < width; ++index)
      table.feature_names.push_back(std::to_string(index));
    table.annotations.push_back(std::move(labels_));
    return table;
  }

 private:
  struct Row {
    std::vector<std::uint32_t> indices;
    std::vector<double> values;
  };

  void add(const Line& line) {
    std::string_view rest = trimmed(line.text.substr(0, line.text.find('#')));
    if (rest.empty()) return;
    std::string_view pairs = rest;
    const std::string_view label = take_word(pairs);
    const bool labelled = label.find(':') == std::string_view::npos;
    if (labelled) rest = pairs;
    if (label.find(',') != std::string_view::npos)
      lines_.fail(line.number, 0, in_quotes(label) + " gives a sample several labels");
    if (labelled && !labels_.values.empty() && to_number(labels_.values[0]) && !to_number(label)) {
      lines_.fail(line.number, 0, "the label " + in_quotes(label) + " is not a number, unlike those above it");
    }
    labels_.values.emplace_back(labelled ? label : "");
    labels_.lines.push_back(line.number);

    row_.indices.clear();
    row_.values.clear();
    const char* const end = rest.data() + rest.size();
    for (const char* p = rest.data(); (p = std::find_if_not(p, end, is_blank)) != end;) {
      std::uint64_t index = 0;
      double value = 0;
      const char* const colon = scan_digits(p, end, index);
      const bool indexed = colon != p && colon - p < 19 && colon != end && *colon == ':' && index <= max_table_side &&
                           (row_.indices.empty() || index > row_.indices.back());
      const char* stop = indexed ? scan_number(colon + 1, end, '.', value) : nullptr;
      if (stop == nullptr || (stop != end && !is_blank(*stop))) {
        stop = std::find_if(p, end, is_blank);
        check_odd_pair({p, stop}, line.number, row_.indices.size() + static_cast<std::size_t>(labelled));
        value = std::numeric_limits<double>::quiet_NaN();
      }
      if (indexed) {
        row_.indices.push_back(static_cast<std::uint32_t>(index));
        row_.values.push_back(value);
      }
      p = stop;
    }
    if (!row_.indices.empty()) {
      has_zero_ = has_zero_ || row_.indices.front() == 0;
      end_ = std::max<std::size_t>(end_, row_.indices.back() + 1);
    }
    rows_.push_back(row_);
    lines_.require_size(rows_.size(), std::max<std::size_t>(end_, 1) - 1, line.number);
  }

  // Returns only for a query id and for a missing value.
  void check_odd_pair(std::string_view pair, std::size_t line, std::size_t column) const {
    if (pair.starts_with("qid:")) return;
    const std::size_t colon = pair.find(':');
    const std::string_view digits = pair.substr(0, colon);
    if (colon == std::string_view::npos || colon + 1 == pair.size() || colon == 0 ||
        !std::all_of(digits.begin(), digits.end(), is_digit)) {
      lines_.fail(line, column,
                  in_quotes(pair) + " is not an index:value pair" +
                      (lines_.ends_within(line) ? "; the file seems cut off" : ""));
    }
    const std::size_t index = digits.size() < 19 ? *to_count(digits) : SIZE_MAX;
    if (index > max_table_side) {
      lines_.fail(
          line, column,
          "the index " + in_quotes(digits) + " is too large: the limit is " + counted(max_table_side, "feature"));
    }
    if (!row_.indices.empty() && index <= row_.indices.back()) {
      lines_.fail(line, column,
                  "the index " + std::to_string(index) + " follows " + std::to_string(row_.indices.back()) +
                      ", but indices must ascend");
    }
    if (!is_missing(pair.substr(colon + 1))) lines_.fail(line, column, number_fault(pair.substr(colon + 1)));
  }

  // In a precomputed kernel, index 0 holds each sample's serial number.
  void require_no_kernel() const {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Row& row = rows_[i];
      if (row.indices.empty() || row.indices[0] != 0 || row.values[0] != static_cast<double>(i + 1)) return;
    }
    if (rows_.size() > 2) lines_.fail("index 0 numbers the samples, so this is a precomputed kernel, not features");
  }

  // Fills a band of columns at a time, so that the writes stay in cache.
  Eigen::MatrixXd dense(std::size_t base, std::size_t width) const {
    Eigen::MatrixXd x = fresh_matrix(rows_.size(), width);
    std::vector<std::size_t> done(rows_.size());
    constexpr std::size_t band = 64;
    for (std::size_t first = 0; first < width; first += band) {
      const std::size_t last = std::min(first + band, width);
      std::fill(column_of(x, first), column_of(x, last), 0.0);
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        const Row& row = rows_[i];
        std::size_t k = done[i];
        for (; k < row.indices.size() && row.indices[k] < last + base; ++k) x(i, row.indices[k] - base) = row.values[k];
        done[i] = k;
      }
    }
    return x;
  }

  Lines& lines_;
  const std::optional<ExpectedFeatures>& expected_;
  Annotation labels_{.name = "label", .kind = Annotation::Kind::label};
  Row row_;
  std::vector<Row> rows_;
  std::size_t end_ = 0;  // one past the largest index
  bool has_zero_ = false;
};

}  // namespace bitflock::detail
