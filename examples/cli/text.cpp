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

std::string percent(double fraction, int decimals) { return fixed(100 * fraction, decimals) + "%"; }

std::string shortened(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;  // not inside a UTF-8 sequence
  return std::string(text.substr(0, bytes)) + "…";
}

std::string aligned(const Rows& rows) {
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
      text.append(k == 0 ? 2 : 2 + padding, ' ').append(printable(row[k])).append(k == 0 ? padding : 0, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

Rows class_rows(const bitflock::Metrics& metrics, const std::vector<std::string>& classes) {
  Rows rows{{"true class", "recall", "precision", "F1"}};
  for (std::size_t c = 0; c < classes.size(); ++c) {
    rows.front().push_back("called " + classes[c]);
    const auto counts = metrics.confusion.row(static_cast<Eigen::Index>(c));
    if (counts.sum() == 0) continue;
    rows.push_back({classes[c], percent(metrics.recall[c]), percent(metrics.precision[c]), percent(metrics.f1[c])});
    for (const int count : counts) rows.back().push_back(std::to_string(count));
  }
  return rows;
}

Json metrics_json(const bitflock::Metrics& metrics, const std::vector<std::string>& classes) {
  Json json{
      {"accuracy", metrics.accuracy}, {"balanced_accuracy", metrics.balanced_accuracy}, {"macro_f1", metrics.macro_f1}};
  if (metrics.auc) json["auc"] = *metrics.auc;
  for (std::size_t c = 0; c < classes.size(); ++c) {
    json["classes"][classes[c]] = {
        {"recall", metrics.recall[c]}, {"precision", metrics.precision[c]}, {"f1", metrics.f1[c]}};
    const auto counts = metrics.confusion.row(static_cast<Eigen::Index>(c));
    json["confusion"].push_back(std::vector<int>(counts.begin(), counts.end()));
  }
  return json;
}

}  // namespace cli
