// Numbers and tables as people read them.
#include "text.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>

namespace cli {

namespace {

std::string written(double value, std::chars_format format, int precision) {
  std::string text(400, ' ');  // room for the largest double in full
  text.resize(std::to_chars(text.data(), text.data() + text.size(), value, format, precision).ptr - text.data());
  return text;
}

}  // namespace

std::string fixed(double value, int decimals) { return written(value, std::chars_format::fixed, decimals); }

std::string significant(double value, int digits) { return written(value, std::chars_format::general, digits); }

std::vector<std::size_t> indices_below(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

std::string p_text(double p) { return p < 0.001 ? "p < 0.001" : "p = " + fixed(p, 3); }

std::string percent(double fraction, int decimals) { return fixed(100 * fraction, decimals) + "%"; }

std::string shortened(std::string_view text, std::size_t bytes, std::size_t from_end) {
  if (text.size() <= bytes) return std::string(text);
  const auto inside_letter = [&](std::size_t at) { return at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80; };
  std::size_t head = bytes - from_end;
  std::size_t tail = text.size() - from_end;
  while (inside_letter(head)) --head;
  while (inside_letter(tail)) ++tail;
  return std::string(text.substr(0, head)).append("…").append(text.substr(tail));
}

std::string aligned(const Rows& rows, bool ragged) {
  const auto letters = [](const std::string& utf8) {
    return static_cast<std::size_t>(std::count_if(utf8.begin(), utf8.end(), [](char c) { return (c & 0xC0) != 0x80; }));
  };
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], letters(row[k]));
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k) {
      const std::size_t padding = widths[k] - letters(row[k]);
      const bool left = k == 0 || (ragged && k + 1 == widths.size());
      text.append(left ? 2 : 2 + padding, ' ').append(printable(row[k])).append(left ? padding : 0, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string labelled(const std::string& name, const std::string& description) {
  constexpr std::size_t longest = 40;
  return description.empty() || description == name ? name : name + " (" + shortened(description, longest) + ")";
}

}  // namespace cli
