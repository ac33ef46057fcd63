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

// The fields of one line. Quotes count only around a whole field, so the lone quote in a gene's description is plain
// text.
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
      if (p + 1 != end_ && (*p == quote ? p[1] == quote : backslashes && *p == '\\')) {
        const std::size_t control = std::string_view("tnr").find(*++p);
        unquoted_ += dialect_.arff && control != std::string_view::npos ? "\t\n\r"[control] : *p;
        continue;
      }
      if (*p == quote) {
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

// How well a separator fits some lines.
struct SeparatorFit {
  SeparatorFit(std::span<const Line> lines, char separator) {
    Places widths;
    Places padded_widths;  // with the empty fields at the end
    for (const Line& line : lines) {
      if (trimmed(line.text).find_first_of(
              separator == ' ' ? std::string_view(" \t") : std::string_view(&separator, 1)) == std::string_view::npos) {
        continue;
      }
      std::size_t width = 0;
      std::size_t count = 0;
      for (Fields rest(line.text, {separator}); rest.more();) {
        const std::string_view field = rest.take();
        if (++count <= judged_fields) numbers += is_number(field) ? 1 : 0;
        if (!field.empty()) width = count;
      }
      if (count < 2) continue;
      fields += std::min(count, judged_fields);
      widths.push_back(width);
      padded_widths.push_back(count);
    }
    split = widths.size();
    if (split == 0) return;
    for (const std::size_t width : {widths[split / 2], padded_widths[split / 2], widths.back()}) {
      std::size_t fitting = 0;
      for (std::size_t i = 0; i < split; ++i) fitting += widths[i] <= width && width <= padded_widths[i] ? 1 : 0;
      even = std::max(even, fitting);
    }
  }

  static constexpr std::size_t judged_fields = 32;  // of each line
  std::size_t split = 0;                            // lines that have several fields
  std::size_t even = 0;                             // lines that have the same number of them
  std::size_t fields = 0;
  std::size_t numbers = 0;
};

// The separator that gives the most lines one width. Among equals, a tab, or else the one that yields the most numbers.
// Blanks also occur inside text, so they win only where they yield far more numbers or nothing else splits.
inline Dialect find_dialect(std::span<const Line> preview) {
  std::vector<Line> lines(preview.begin(), preview.end());
  std::erase_if(lines, [](const Line& line) { return line.text.starts_with('#'); });
  if (lines.size() < 2) lines.assign(preview.begin(), preview.end());
  Dialect best{'\t'};
  std::pair<std::size_t, std::size_t> best_score{};
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    const bool by_tabs = best.separator == '\t' && best_score.first > 0;
    const auto has_it = [&](const Line& line) { return line.text.find(separator) != std::string_view::npos; };
    if (std::none_of(lines.begin(), lines.end(), has_it)) continue;
    const SeparatorFit fit(lines, separator);
    if (2 * fit.split < lines.size() && fit.numbers <= fit.split) continue;
    if (separator == ' ') {
      const bool alone = best_score.first == 0 && 4 * fit.even >= 3 * lines.size();
      if (alone ||
          (2 * fit.numbers > fit.fields && 2 * fit.numbers > 3 * best_score.second && fit.even + 1 >= best_score.first))
        best = {' '};
    } else if (by_tabs ? fit.even > best_score.first : std::pair(fit.even, fit.numbers) > best_score) {
      best = {separator};
      best_score = {fit.even, fit.numbers};
    }
  }
  return best;
}

}  // namespace bitflock::detail
