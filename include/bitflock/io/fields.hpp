// Splitting a line into fields, and finding the separator that a file uses.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bitflock/io/lines.hpp"
#include "bitflock/io/number.hpp"
#include "bitflock/io/text.hpp"

namespace bitflock::detail {

struct Dialect {
  char separator = ',';  // a space stands for any run of blanks
  bool arff = false;     // single quotes count too, and a backslash escapes

  bool separates(char c) const { return c == separator || (separator == ' ' && c == '\t'); }
};

// The fields of one line. Quotes count only around a whole field, and never hide a tab separator, so the lone quote in
// a gene's description is plain text.
class Fields {
 public:
  Fields(std::string_view line, Dialect dialect) : dialect_(dialect) {
    if (dialect.separator == ' ') line = trimmed(line);
    next_ = line.data();
    end_ = next_ + line.size();
  }

  bool more() const { return more_; }
  bool left_quote_open() const { return open_quote_; }
  std::string_view rest() const { return {next_, end_}; }

  // The next field, trimmed and unquoted. It lasts until the next call.
  std::string_view take() {
    while (next_ != end_ && is_blank(*next_) && (*next_ != dialect_.separator || *next_ == ' ')) ++next_;
    const char* const begin = next_;
    if (begin != end_ && (*begin == '"' || (dialect_.arff && *begin == '\'')) && unquote()) return trimmed(unquoted_);
    const char* const stop = std::find_if(begin, end_, [&](char c) { return dialect_.separates(c); });
    finish_field(stop);
    return trimmed({begin, stop});
  }

  // The first word of the next field, which leaves the rest of that field to take.
  std::string_view take_word() {
    std::string_view text = rest();
    const std::string_view word = detail::take_word(text);
    next_ = end_ - text.size();
    return word;
  }

  // Takes the next field only if it is a number.
  bool take_number(char mark, double& value) {
    const char* p = next_;
    while (p != end_ && *p == ' ') ++p;
    if (p == end_ || *p > '9') return false;
    const bool quoted = *p == '"';
    p = scan_number(quoted ? p + 1 : p, end_, quoted || mark != dialect_.separator ? mark : '\0', value);
    if (p == nullptr || (quoted && (p == end_ || *p != '"'))) return false;
    if (quoted) ++p;
    if (p != end_ && *p != dialect_.separator) return false;
    finish_field(p);
    return true;
  }

 private:
  void finish_field(const char* stop) {
    more_ = stop != end_;
    next_ = more_ ? stop + 1 : end_;
  }

  bool unquote() {
    const char quote = *next_;
    const bool backslashes = dialect_.arff || dialect_.separator == ' ';  // as R's write.table has them
    unquoted_.clear();
    for (const char* p = next_ + 1; p != end_; ++p) {
      if (*p == '\t' && dialect_.separator == '\t') return false;
      if (p + 1 != end_ && (*p == quote ? p[1] == quote : backslashes && *p == '\\')) {
        ++p;
      } else if (*p == quote) {
        p = std::find_if(p + 1, end_, [&](char c) { return c != ' ' || dialect_.separates(c); });
        if (p != end_ && !dialect_.separates(*p)) return false;
        finish_field(p);
        return true;
      }
      unquoted_ += *p;
    }
    open_quote_ = dialect_.separator != '\t';
    return false;
  }

  Dialect dialect_;
  const char* next_;
  const char* end_;
  bool more_ = true;
  bool open_quote_ = false;
  std::string unquoted_;
};

// Stops one field past the limit on columns, which is enough for the caller to refuse the line. Adds the count of the
// fields that are numbers to `numbers`, unless that is null.
inline Strings split_fields(std::string_view line, Dialect dialect, std::size_t* numbers = nullptr) {
  Strings cells;
  cells.reserve(std::min<std::size_t>(std::count(line.begin(), line.end(), dialect.separator), max_table_side) + 1);
  for (Fields fields(line, dialect); fields.more() && cells.size() <= max_table_side;) {
    cells.emplace_back(fields.take());
    if (numbers != nullptr && is_number(cells.back())) ++*numbers;
  }
  return cells;
}

// The fields without the empty ones at the end, with which a spreadsheet pads a short line.
inline Strings split_unpadded(std::string_view line, Dialect dialect) {
  Strings cells = split_fields(line, dialect);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// The words of a line of counts or codes, whichever separator it has.
inline Strings split_words(std::string_view line) {
  std::string blanked(line);
  std::replace_if(blanked.begin(), blanked.end(), [](char c) { return c == ',' || c == ';' || c == '"'; }, ' ');
  std::string_view rest = blanked;
  Strings words;
  for (std::string_view word = take_word(rest); !word.empty() && words.size() <= max_table_side; word = take_word(rest))
    words.emplace_back(word);
  return words;
}

// The coming line, joined with those that continue a quoted field across line breaks. `joined` holds the text then.
inline std::optional<Line> next_record(Lines& lines, Dialect dialect, std::string& joined) {
  const auto open = [&](std::string_view text) {
    if (dialect.separator == '\t' || text.find('"') == std::string_view::npos) return false;
    if (std::count(text.begin(), text.end(), '"') % 2 == 0) return false;
    Fields fields(text, dialect);
    while (fields.more()) fields.take();
    return fields.left_quote_open();
  };
  const std::optional<Line> line = lines.next();
  if (!line || !open(line->text)) return line;
  joined = line->text;
  for (int more = 0; more < 20 && lines.peek(); ++more) {
    joined.append(" ").append(lines.next()->text);
    if (!open(joined)) return Line{joined, line->number};
  }
  lines.fail(line->number, "a quote (\") opens a field and is never closed");
}

// Of the separators that split most of the lines, the one that yields the most numbers, and then the most lines of one
// width. Blanks also occur inside text, so they win only by a wide margin or where nothing else splits.
inline Dialect find_dialect(std::span<const Line> lines) {
  Dialect best{'\t'};
  std::pair<std::size_t, std::size_t> best_score{};
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    std::size_t numbers = 0;
    std::size_t fields = 0;
    std::vector<std::size_t> widths;
    for (const Line& line : lines) {
      const std::string_view start = line.text.substr(0, 2048);
      if (separator != ' ' && start.find(separator) == std::string_view::npos) continue;
      std::size_t found = 0;
      const Strings cells = split_fields(start, {separator}, &found);
      if (cells.size() < 2) continue;
      widths.push_back(cells.size());
      fields += cells.size();
      numbers += found;
    }
    if (widths.empty() || (2 * widths.size() < lines.size() && numbers <= widths.size())) continue;
    const auto even = static_cast<std::size_t>(std::count(widths.begin(), widths.end(), widths[widths.size() / 2]));
    const bool alone = best_score.second == 0 && 4 * even >= 3 * lines.size();
    if (separator == ' ' && !alone && (2 * numbers <= fields || 2 * numbers <= 3 * best_score.first)) continue;
    if (std::pair(numbers, even) > best_score) {
      best = {separator};
      best_score = {numbers, even};
    }
  }
  return best;
}

}  // namespace bitflock::detail
