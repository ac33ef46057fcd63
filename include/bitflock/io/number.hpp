// Decimal numbers in data files, correctly rounded and whatever the locale.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bitflock/io/text.hpp"

namespace bitflock {
namespace detail {

// The ways in which R, pandas, spreadsheets, Weka, SAS, GEO and GCT write a missing cell.
inline bool is_missing(std::string_view text) {
  static constexpr std::array<std::string_view, 18> spellings{"",     "NA",  "?",    "NaN",  "nan",  "NAN",
                                                              "na",   "N/A", "n/a",  "#N/A", "null", "NULL",
                                                              "<NA>", ".",   "None", "#NA",  "-nan", "-NaN"};
  return text.size() <= 4 && std::find(spellings.begin(), spellings.end(), text) != spellings.end();
}

// "n/a", "null" and "None" are left out here, since they occur as real levels. TCGA writes "[Not Available]".
inline bool is_missing_label(std::string_view text) {
  return text.empty() || text == "NA" || text == "?" || text == "NaN" || text == "nan" || text == "#N/A" ||
         text == "<NA>" || text.starts_with("[Not ");
}

// The unsigned number in `text`, whose digits (the first `digits_size` characters, less the mark) are scaled by
// 10^exponent. strtod follows the locale only for the decimal mark, so it gets a spelling without one.
inline double round_decimal(std::string_view text, std::size_t digits_size, long long exponent) {
#ifdef __cpp_lib_to_chars
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc{} && end == text.data() + text.size()) return value;
#endif
  std::string digits(text.substr(0, digits_size));
  std::erase_if(digits, [](char c) { return !is_digit(c); });
  return std::strtod((digits + 'e' + std::to_string(exponent)).c_str(), nullptr);
}

// Appends the digits at `p` to `value`, which wraps past 19 of them, and gives their end.
inline const char* scan_digits(const char* p, const char* end, std::uint64_t& value) {
  for (; p != end; ++p) {
    const std::uint64_t digit = static_cast<unsigned char>(*p) - std::uint64_t{'0'};
    if (digit > 9) break;
    value = (10 * value) + digit;
  }
  return p;
}

// Adds the exponent at `p`, such as "e-07", to `exponent`, and gives its end; `p` if it has no digits.
inline const char* scan_exponent(const char* p, const char* end, long long& exponent) {
  const char* digits = p + 1;
  const bool negative = digits != end && *digits == '-';
  if (digits != end && (negative || *digits == '+')) ++digits;
  long long size = 0;
  const char* q = digits;
  for (; q != end && is_digit(*q); ++q) size = std::min(10 * size + (*q - '0'), 1LL << 40);
  exponent += negative ? -size : size;
  return q == digits ? p : q;
}

// Reads a finite number at `p` into `value` and gives its end, or null if there is none. A `mark` of 0 admits no
// fraction. std::from_chars cannot do this alone: it takes no decimal comma, and libc++ 19 lacks it for double.
inline const char* scan_number(const char* p, const char* end, char mark, double& value) {
  static constexpr std::array<double, 23> powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                                 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (p == end) return nullptr;
  const int negative = static_cast<int>(*p == '-');
  const char* const begin = p + negative + static_cast<int>(*p == '+');
  std::uint64_t mantissa = 0;
  p = scan_digits(begin, end, mantissa);
  auto digits = p - begin;
  long long exponent = 0;
  if (p != end && *p == mark) {
    const char* const fraction = p + 1;
    p = scan_digits(fraction, end, mantissa);
    digits += p - fraction;
    exponent = fraction - p;
  }
  if (digits == 0) return nullptr;
  const auto digits_size = static_cast<std::size_t>(p - begin);
  if (p != end && (*p == 'e' || *p == 'E')) p = scan_exponent(p, end, exponent);

  // Such a mantissa and power are exact as doubles, so one operation rounds correctly (Clinger 1990).
  if (digits <= 19 && mantissa < (1ULL << 53) && exponent >= -22 && exponent <= 22) {
    const auto whole = static_cast<double>(static_cast<std::int64_t>(mantissa));
    value = exponent <= 0 ? whole / powers[-exponent] : whole * powers[exponent];
  } else {
    value = round_decimal({begin, p}, digits_size, exponent);
    if (std::isinf(value)) return nullptr;
  }
  value *= 1 - (2 * negative);
  return p;
}

}  // namespace detail

// The whole of `text` as a finite number, with this decimal mark.
inline std::optional<double> to_number(std::string_view text, char mark = '.') {
  double value = 0;
  const char* const begin = text.data();
  const char* const end = begin + text.size();
  if (text.empty() || detail::scan_number(begin, end, mark, value) != end) return std::nullopt;
  return value;
}

namespace detail {

inline bool is_number(std::string_view text) { return to_number(text) || to_number(text, ','); }

// The numbers among the texts, with either decimal mark.
inline std::vector<double> numbers_in(std::span<const std::string> texts) {
  std::vector<double> numbers;
  for (const std::string& text : texts) {
    const char mark = text.find(',') == std::string::npos ? '.' : ',';
    if (const std::optional<double> number = to_number(text, mark)) numbers.push_back(*number);
  }
  return numbers;
}

// A count or an index; one too large for any table gives 10^18.
inline std::optional<std::size_t> to_count(std::string_view text) {
  const std::optional<double> value = to_number(text);
  if (!value || *value < 0 || !is_whole(*value)) return std::nullopt;
  return static_cast<std::size_t>(std::min(*value, std::min(1e18, static_cast<double>(SIZE_MAX))));
}

inline bool is_infinity(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return same_but_for_case(text, "inf") || same_but_for_case(text, "infinity");
}

// Whether text that is no number was meant as one, as 1,234.5 or 12% or (4) is. A date or a range was not.
inline bool resembles_number(std::string_view text) {
  if (is_infinity(text) || is_number(text)) return true;
  const std::string_view inner = text.size() > 2 ? text.substr(1, text.size() - 2) : "";
  return has_digit(text) && std::none_of(text.begin(), text.end(), is_letter) &&
         inner.find_first_of("-/:_") == std::string_view::npos &&
         static_cast<std::size_t>(std::count_if(text.begin(), text.end(), is_ascii)) + 3 >= text.size();
}

// Why a cell that should hold a number does not.
inline std::string number_fault(std::string_view text) {
  const std::string cell = in_quotes(text);
  if (is_infinity(text)) return cell + " is infinite; write NA for a missing value";
  double ignored = 0;
  if (!text.empty() && is_digit(text.back()) && is_digit(text[text[0] == '-' ? 1 : 0]) &&
      scan_number(text.data(), text.data() + text.size(), '.', ignored) == nullptr)
    return cell + " is too large for a double";
  if (is_number(text)) return cell + " has another decimal mark than the numbers before it; use one mark throughout";
  if (!resembles_number(text)) return cell + " is not a number; write NA for a missing value";
  return cell + " is not a plain number; write it like -1234.5, without thousands separators or symbols";
}

}  // namespace detail
}  // namespace bitflock
