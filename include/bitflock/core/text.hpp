// Letters and numbers as text, whatever the locale.
#pragma once

#include <charconv>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>

#include "bitflock/core/attributes.hpp"

namespace bitflock::detail {

constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr char to_lower(char c) { return is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c; }

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = to_lower(c);
  return lower;
}

BITFLOCK_COLD inline void append_to(std::string& text, std::string_view part) { text += part; }
BITFLOCK_COLD inline void append_to(std::string& text, std::size_t number) { text += std::to_string(number); }

// Texts and counts as one string.
template <class... Parts>
BITFLOCK_COLD std::string concatenate(const Parts&... parts) {
  std::string text;
  (append_to(text, parts), ...);
  return text;
}

inline bool is_whole(double value) { return value == std::floor(value); }

// With std::to_chars's format arguments. Without any, the shortest text that reads back as `value`, but with whole
// numbers written out in full.
template <class... Format>
std::string number_text(double value, Format... format) {
  if (sizeof...(format) == 0 && is_whole(value) && std::abs(value) < 1e18) {
    return std::to_string(static_cast<long long>(value));
  }
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, value, format...).ptr};
}

}  // namespace bitflock::detail
