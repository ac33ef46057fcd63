// A data file as a stream of numbered lines, with look-ahead and errors that name the place.
#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/io/foreign.hpp"
#include "bitflock/io/options.hpp"
#include "bitflock/io/text.hpp"

namespace bitflock::detail {

struct Line {
  std::string_view text;
  std::size_t number = 0;  // from 1
};

// Lines end in LF, CRLF or CR, except inside a quoted field, where a break becomes a space. Those with nothing but
// blanks and separators are skipped, as are the code fences around pasted text. Only a small part of the file is held
// at a time.
class Lines {
 public:
  Lines(const std::filesystem::path& path, const ReadOptions& options)
      : name_(path.string()), max_cells_(options.max_cells) {
    if (std::error_code unknown; std::filesystem::is_directory(path, unknown)) fail("this is a folder, not a file");
    source_ = options.open(path);
    fill();
    if (unread().starts_with("\xEF\xBB\xBF")) begin_ = 3;
    if (!peek()) fail("the file is empty");
  }

  // The text lasts until the next call of next() or peek().
  std::optional<Line> next() {
    if (ahead_.empty()) return read();
    current_ = std::move(ahead_.front());
    ahead_.pop_front();
    return Line{current_.first, current_.second};
  }

  // The line that `distance` others precede. Its text lasts until next() reaches it.
  std::optional<Line> peek(std::size_t distance = 0) {
    while (ahead_.size() <= distance) {
      const std::optional<Line> line = read();
      if (!line) return std::nullopt;
      ahead_.emplace_back(line->text, line->number);
    }
    return Line{ahead_[distance].first, ahead_[distance].second};
  }

  // Enough of the coming lines to judge the layout by.
  std::vector<Line> preview() {
    std::vector<Line> lines;
    for (std::size_t long_lines = 0; lines.size() < 64 && long_lines < 6;) {
      const std::optional<Line> line = peek(lines.size());
      if (!line) break;
      lines.push_back(*line);
      if (line->text.size() > 4096) ++long_lines;
    }
    return lines;
  }

  void skip(std::size_t count) {
    while (count-- > 0) next();
  }

  // Reads to the end, where a packed file has its checksum.
  void skip_rest() {
    while (next()) continue;
  }

  // The next line, which the format requires.
  Line expect(const std::string& what) {
    const std::optional<Line> line = next();
    if (!line) fail("the file ends before " + what + "; it seems cut off");
    return *line;
  }

  // Whether the file ends in the middle of this line.
  bool ends_within(std::size_t line) const { return line == unterminated_; }

  void require_size(std::size_t rows, std::size_t columns, std::size_t line) const {
    if (std::max(rows, columns) <= max_table_side && std::uint64_t{rows} * columns <= max_cells_) return;
    fail(line, "a table of " + counted(rows, "row") + " and " + counted(columns, "column") +
                   " is too large: the limit is " + std::to_string(max_table_side) + " of each, and " +
                   counted(max_cells_, "cell"));
  }

  const std::string& name() const { return name_; }

  [[noreturn]] void fail(const std::string& cause) const { throw DataError(name_ + ": " + cause); }
  [[noreturn]] void fail(std::size_t line, const std::string& cause) const {
    throw DataError(name_ + ", line " + std::to_string(line) + ": " + cause);
  }
  // `column` counts fields from 0, and is shown counted from 1.
  [[noreturn]] void fail(std::size_t line, std::size_t column, const std::string& cause) const {
    throw DataError(name_ + ", line " + std::to_string(line) + ", column " + std::to_string(column + 1) + ": " + cause);
  }

 private:
  std::string_view unread() const { return {buffer_.data() + begin_, end_ - begin_}; }

  // The place in the unread bytes of the first line end at or after `from`; their size if the file ends first.
  std::size_t line_end(std::size_t from) {
    std::size_t end = unread().find('\n', from);
    while (end == std::string_view::npos) {
      const std::size_t searched = unread().size();
      end = fill() ? unread().find('\n', searched) : searched;
    }
    return end;
  }

  // Whether a line that is no comment has an odd number of quotes.
  static bool may_go_on(std::string_view text) {
    bool odd = false;
    for (std::size_t at = text.find('"'); at != std::string_view::npos; at = text.find('"', at + 1)) odd = !odd;
    return odd && text.substr(0, 2).find_first_of("#%") == std::string_view::npos;
  }

  // Moves the `end` of a line past the breaks inside quoted fields (RFC 4180). The separator is not yet known, so any
  // will do beside the quotes. A quote is plain text if no sound closing quote follows, or if a tab comes first in a
  // file of tabs: a lone one in a gene's description must not swallow the rows below.
  std::size_t record_end(std::size_t end) {
    constexpr std::size_t longest_field = std::size_t{16} << 20;
    const auto separates = [](char c) { return c == ',' || c == ';' || c == '\t' || c == '|'; };
    const std::size_t first_tab = unread().substr(0, end).find('\t');
    bool at_field_start = true;
    for (std::size_t i = 0; i < end; ++i) {
      const char c = unread()[i];
      if (c != '"' || !at_field_start) {
        at_field_start = separates(c) || (at_field_start && (c == ' ' || c == '\r'));
        continue;
      }
      const std::size_t open = i;
      std::size_t stop = end;
      const bool in_csv = open > 0 && open < first_tab;
      bool has_tab = false;
      for (++i;; ++i) {
        if (i == stop) {
          if (has_tab || stop == unread().size() || stop - open > longest_field) return end;
          stop = line_end(stop + 1);
        } else if (unread()[i] == '"') {
          ++i;
          if (i == stop || unread()[i] != '"') break;  // a doubled quote is text
        }
        has_tab = has_tab || (!in_csv && unread()[i] == '\t');
      }
      if (stop > end && (has_tab || (i < stop && !separates(unread()[i])))) return end;
      end = stop;
      at_field_start = i < stop && separates(unread()[i]);
    }
    return end;
  }

  std::optional<Line> read() {
    for (;;) {
      const std::size_t first_end = line_end(0);
      if (begin_ == end_) return std::nullopt;
      std::string_view text = unread().substr(0, first_end);
      const std::size_t size = may_go_on(text) ? record_end(first_end) : first_end;
      text = unread().substr(0, size);
      const std::size_t number = ++count_;
      if (size == unread().size()) unterminated_ = number;
      begin_ = std::min(begin_ + size + 1, end_);
      if (size > first_end) {
        count_ += std::count(text.begin(), text.end(), '\n');
        joined_ = text;
        std::erase(joined_, '\r');
        std::replace(joined_.begin(), joined_.end(), '\n', ' ');
        text = joined_;
      }
      if (text.starts_with('\r')) text.remove_prefix(1);
      if (text.find_first_not_of(" \t,;\"\x1A") != std::string_view::npos && !text.starts_with("```"))
        return Line{text, number};
    }
  }

  // Appends more of the file to the unread bytes; false at its end.
  bool fill() {
    const std::size_t chunk = std::clamp<std::size_t>(2 * end_, 2048, 1 << 16);  // a small file gets a small buffer
    if (end_ - begin_ > max_line_bytes) fail(count_ + 1, "the line is longer than the limit of 256 MiB");
    const bool first = buffer_.empty();
    if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    if (buffer_.size() < end_ + chunk) buffer_.resize(end_ + chunk);

    const std::string_view fresh(buffer_.data() + end_, source_({buffer_.data() + end_, chunk}));
    if (const std::string_view advice = first ? foreign_file(fresh) : ""; !advice.empty()) fail(std::string(advice));
    if (fresh.find('\0') != std::string_view::npos) {
      fail("this is binary data or UTF-16, not text; save the table as CSV in UTF-8");
    }
    unify_line_ends(buffer_.data() + end_, fresh);
    end_ += fresh.size();
    return !fresh.empty();
  }

  // Turns CR into LF and CRLF into LF CR, in place: then every line ends at an LF, and read() drops the leading CR.
  void unify_line_ends(char* bytes, std::string_view text) {
    if (text.empty()) return;
    const bool split_pair = std::exchange(ended_in_cr_, text.back() == '\r') && text.front() == '\n';
    for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
      bytes[at] = '\n';
      if (at + 1 < text.size() && text[at + 1] == '\n') bytes[++at] = '\r';
    }
    if (split_pair) bytes[0] = '\r';
  }

  std::string name_;
  std::size_t max_cells_;
  ByteSource source_;
  std::vector<char> buffer_;
  std::string joined_;  // the last line, if it had breaks
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t count_ = 0;
  std::size_t unterminated_ = 0;
  bool ended_in_cr_ = false;
  std::deque<std::pair<std::string, std::size_t>> ahead_;
  std::pair<std::string, std::size_t> current_;
};

}  // namespace bitflock::detail
