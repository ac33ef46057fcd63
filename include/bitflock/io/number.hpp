// Decimal numbers in data files, correctly rounded and whatever the locale.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "bitflock/core/attributes.hpp"
#include "bitflock/io/text.hpp"

namespace bitflock::detail {

// The ways in which R, pandas, spreadsheets, Weka, SAS and GEO write a missing cell.
inline constexpr std::array<std::string_view, 14> missing_spellings{"",    "NA",  "?",    "NaN",  "nan",  "NAN",  "na",
                                                                    "N/A", "n/a", "#N/A", "null", "NULL", "<NA>", "."};

inline bool is_missing(std::string_view text) {
  return std::find(missing_spellings.begin(), missing_spellings.end(), text) != missing_spellings.end();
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

// Eight bytes of text, tested and converted at once as one integer: a branch on each digit would be mispredicted about
// once a number.
struct EightBytes {
  static constexpr std::uint64_t each = 0x0101010101010101;
  // Whether eight bytes and one more follow the next `skipped`.
  static bool fit(const char* p, const char* end, int skipped = 0) {
    return std::endian::native == std::endian::little && end - p > 8 + skipped;
  }

  explicit EightBytes(const char* p) {
    std::memcpy(&bytes, p, 8);
    bytes ^= '0' * each;
  }

  // The top bit of each byte that is no digit. Those after a byte outside ASCII may be marked too.
  std::uint64_t others() const { return (bytes | (bytes + 0x76 * each)) & (0x80 * each); }
  int leading_digits() const { return std::countr_zero(others()) / 8; }

  // Of the first such character, or 8.
  int place_of(char c) const {
    const std::uint64_t rest = bytes ^ (static_cast<unsigned char>(c ^ '0') * each);
    return std::countr_zero((rest - each) & ~rest & (0x80 * each)) / 8;
  }

  // The number that the first `count` bytes spell.
  std::uint64_t value(int count) const {
    std::uint64_t digits = (bytes << (32 - 4 * count)) << (32 - 4 * count);
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
    return (digits * 10'000 + (digits >> 32)) & 0xFFFFFFFF;
  }

  std::uint64_t bytes = 0;
};

// A minus or none, and then up to eight digits and decimal marks, of which at most one is a mark, and not the first.
// Eight bytes must be readable after the sign.
BITFLOCK_INLINE bool scan_short_number(const char* p, const char* stop, char mark, double& value) {
  static constexpr double divisors[2][8]{{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7},
                                         {-1e0, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7}};
  const auto negative = static_cast<std::size_t>(*p == '-');
  p += negative;
  EightBytes text(p);
  if (stop - p > 8 || (text.bytes & 0xFF) > 9) return false;
  text.bytes <<= 8 * (8 - (stop - p));
  unsigned decimals = 0;
  if (const std::uint64_t others = text.others(); others != 0) {
    decimals = 7 - (static_cast<unsigned>(std::countr_zero(others)) / 8);
    if ((others & (others - 1)) != 0 || *(stop - 1 - decimals) != mark) return false;
    text.bytes = ((text.bytes & ((others >> 7) - 1)) << 8) | (text.bytes & ~((others << 1) - 1));
  }
  value = static_cast<double>(static_cast<std::int64_t>(text.value(8))) / divisors[negative][decimals];
  return true;
}

// Appends the digits at `p` to `value`, and gives their end.
inline const char* scan_digits(const char* p, const char* end, std::uint64_t& value) {
  static constexpr std::array<std::uint64_t, 9> powers{1,       10,        100,        1'000,      10'000,
                                                       100'000, 1'000'000, 10'000'000, 100'000'000};
  while (EightBytes::fit(p, end)) {
    const EightBytes text(p);
    const int count = text.leading_digits();
    value = value * powers[count] + text.value(count);
    p += count;
    if (count < 8) return p;
  }
  for (; p != end && is_digit(*p); ++p) value = 10 * value + static_cast<std::uint64_t>(*p - '0');
  return p;
}

struct Digits {
  const char* end;
  const char* mark;     // null if there is none
  std::uint64_t value;  // without the mark; it wraps past 19 digits
};

// Digits with at most one decimal mark. A mark among the first eight bytes is cut out, so one conversion does both
// parts.
BITFLOCK_INLINE Digits scan_mantissa(const char* p, const char* end, char mark) {
  if (EightBytes::fit(p, end)) {
    EightBytes text(p);
    if (const int whole = text.leading_digits(); whole < 8) {
      if (p[whole] != mark) return {p + whole, nullptr, text.value(whole)};
      const std::uint64_t before = (std::uint64_t{1} << (8 * whole)) - 1;
      text.bytes = (text.bytes & before) | (EightBytes(p + 1).bytes & ~before);
      const int count = text.leading_digits();
      std::uint64_t value = text.value(count);
      const char* const stop = count < 8 ? p + 1 + count : scan_digits(p + 9, end, value);
      return {stop, p + whole, value};
    }
  }
  std::uint64_t value = 0;
  p = scan_digits(p, end, value);
  if (p == end || *p != mark) return {p, nullptr, value};
  const char* const stop = scan_digits(p + 1, end, value);
  return {stop, p, value};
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

// mantissa / power for a mantissa of up to 63 bits, as a quotient and the correction that its exact remainder gives.
// False if the result is too near a tie to be sure of its rounding.
inline bool divide_long(std::uint64_t mantissa, double power, double& value) {
  const auto high = static_cast<double>(static_cast<std::int64_t>(mantissa & ~std::uint64_t{0x3FF}));
  const double quotient = high / power;
  const double correction = (std::fma(-quotient, power, high) + static_cast<int>(mantissa & 0x3FF)) / power;
  value = quotient + correction * (1 + 0x1p-48);
  return value == quotient + correction * (1 - 0x1p-48);
}

// Reads a finite number at `p` into `value` and gives its end, or null if there is none. A `mark` of 0 admits no
// fraction. Digits below 2^53 and powers of ten up to 10^22 are exact as doubles, so one multiplication or division
// rounds most numbers correctly (Clinger 1990).
inline const char* scan_number(const char* p, const char* end, char mark, double& value) {
  static constexpr std::array<double, 23> powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                                 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  static constexpr std::array<double, 2> signs{1, -1};  // a branch on the sign would be unpredictable
  if (p == end) return nullptr;
  const bool negative = *p == '-';
  const char* const begin = p + static_cast<int>(negative) + static_cast<int>(*p == '+');
  const auto [stop, point, mantissa] = scan_mantissa(begin, end, mark);
  p = stop;
  const auto digits = p - begin - (point == nullptr ? 0 : 1);
  long long exponent = point == nullptr ? 0 : point + 1 - p;
  if (digits == 0) return nullptr;
  const auto digits_size = static_cast<std::size_t>(p - begin);
  if (p != end && (*p == 'e' || *p == 'E')) p = scan_exponent(p, end, exponent);

  const bool small = digits <= 19 && exponent >= -22 && exponent <= 22;
  if (small && mantissa < (1ULL << 53)) {
    value = static_cast<double>(static_cast<std::int64_t>(mantissa));
    value = exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
  } else if (!small || exponent > 0 || mantissa >> 63 != 0 || !divide_long(mantissa, powers[-exponent], value)) {
    value = round_decimal({begin, p}, digits_size, exponent);
    if (std::isinf(value)) return nullptr;
  }
  value *= signs[negative];
  return p;
}

// The whole of `text` as a finite number.
inline std::optional<double> to_number(std::string_view text, char mark = '.') {
  double value = 0;
  const char* const begin = text.data();
  const char* const end = begin + text.size();
  if (text.empty() || scan_number(begin, end, mark, value) != end) return std::nullopt;
  return value;
}

inline bool is_number(std::string_view text) { return to_number(text) || to_number(text, ','); }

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

}  // namespace bitflock::detail
