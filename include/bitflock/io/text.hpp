// Small helpers for the text of data files and of the messages about them. None depends on the locale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "bitflock/core/text.hpp"

namespace bitflock {
namespace detail {

using Strings = std::vector<std::string>;
using Places = std::vector<std::size_t>;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr bool is_punctuation(char c) { return is_ascii(c) && !is_letter(c) && !is_digit(c); }  // or a blank

inline bool has_digit(std::string_view text) { return std::any_of(text.begin(), text.end(), is_digit); }

inline bool same_but_for_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) { return to_lower(x) == to_lower(y); });
}

inline bool starts_with_any_case(std::string_view text, std::string_view start) {
  return same_but_for_case(text.substr(0, start.size()), start);
}

// Removes the next blank-separated word from `text` and gives it; empty at the end.
inline std::string_view take_word(std::string_view& text) {
  const auto begin = std::find_if(text.begin(), text.end(), [](char c) { return !is_blank(c); });
  const auto end = std::find_if(begin, text.end(), [](char c) { return is_blank(c); });
  text = {end, text.end()};
  return {begin, end};
}

inline std::vector<std::string_view> split_at_punctuation(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto begin = text.begin(); (begin = std::find_if_not(begin, text.end(), is_punctuation)) != text.end();) {
    const auto end = std::find_if(begin, text.end(), is_punctuation);
    words.emplace_back(std::exchange(begin, end), end);
  }
  return words;
}

// The different values, in order of first appearance; at most `limit` of them.
inline Strings distinct_values(std::span<const std::string> values, std::size_t limit = std::string::npos) {
  std::unordered_set<std::string_view> seen;
  Strings distinct;
  for (std::size_t i = 0; i < values.size() && distinct.size() < limit; ++i) {
    if (seen.insert(values[i]).second) distinct.push_back(values[i]);
  }
  return distinct;
}

inline bool all_distinct(std::span<const std::string> values) {
  std::unordered_set<std::string_view> seen;
  return std::all_of(values.begin(), values.end(), [&](const std::string& value) { return seen.insert(value).second; });
}

}  // namespace detail

// Without blanks and no-break spaces at either end.
inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break = "\xC2\xA0";
  while (!text.empty() && (detail::is_blank(text.front()) || text.starts_with(no_break)))
    text.remove_prefix(detail::is_blank(text.front()) ? 1 : 2);
  while (!text.empty() && (detail::is_blank(text.back()) || text.ends_with(no_break)))
    text.remove_suffix(detail::is_blank(text.back()) ? 1 : 2);
  return text;
}

// The places of `wanted` among `names`: the exact matches, or else those in another letter case.
inline std::vector<std::size_t> find_name(std::span<const std::string> names, std::string_view wanted) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> loose;
  for (std::size_t i = 0; i < names.size() && !wanted.empty(); ++i) {
    if (detail::same_but_for_case(names[i], wanted)) (names[i] == wanted ? exact : loose).push_back(i);
  }
  return exact.empty() ? loose : exact;
}

// A file's text for a message: in quotes, shortened, and without the control characters that a terminal would obey.
inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::size_t size = std::min(text.size(), longest);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;  // not inside a UTF-8 sequence
  std::string shown(text.substr(0, size));
  std::replace_if(shown.begin(), shown.end(), [](char c) { return detail::is_ascii(c) && c < ' '; }, ' ');
  return "'" + shown + (size < text.size() ? "...'" : "'");
}

// "'a', 'b' and 3 more"
inline std::string listed(std::span<const std::string> names, std::size_t limit = 8) {
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), limit); ++i) list += (i > 0 ? ", " : "") + in_quotes(names[i]);
  return names.size() > limit ? list + " and " + std::to_string(names.size() - limit) + " more" : list;
}

// "1 row", "2 rows"
inline std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace bitflock
