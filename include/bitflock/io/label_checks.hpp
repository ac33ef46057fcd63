// Checks that labels are classes: each spelled one way, and no continuous quantity.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/io/study.hpp"
#include "bitflock/io/table.hpp"

namespace bitflock::detail {

// Bytes that are not UTF-8 give arbitrary code points.
inline std::vector<char32_t> code_points(std::string_view text) {
  std::vector<char32_t> points;
  for (const unsigned char byte : text) {
    if (byte >> 6 == 2 && !points.empty()) {
      points.back() = (points.back() << 6) | (byte & 0x3FU);
    } else {
      points.push_back(byte & (byte >= 0xF0 ? 0x07U : byte >= 0xE0 ? 0x0FU : byte >= 0xC0 ? 0x1FU : 0xFFU));
    }
  }
  return points;
}

// Unicode can write an accented letter or a syllable as one character or as several. Two spellings of one word have
// the same outline but different counts of parts, which shows them without Unicode's tables.
struct Outline {
  explicit Outline(std::string_view text) {
    constexpr char32_t accented = U'*';
    std::vector<char32_t> outline;
    for (const char32_t c : code_points(text)) {
      const auto within = [c](char32_t first, char32_t last) { return c >= first && c <= last; };
      const bool follows = !outline.empty();
      ++parts;
      if (follows && within(0x300, 0x36F)) {  // combining accents
        outline.back() = accented;
      } else if (follows && within(0x3099, 0x309A)) {  // the voicing marks of kana
        outline.back() += c - 0x3098;
      } else if (follows && within(0x1161, 0x1175)) {  // a Hangul syllable's vowel, by section 3.12 of the standard
        outline.back() = 0xAC00 + (28 * ((21 * (outline.back() - 0x1100)) + c - 0x1161));
      } else if (follows && within(0x11A8, 0x11C2)) {  // and its last consonant
        outline.back() += c - 0x11A7;
      } else if (c == U'\u212B' || c == U'\u2126') {  // the signs for angstrom and ohm, which stand for letters
        outline.push_back(c == U'\u212B' ? accented : U'\u03A9');
        ++parts;
      } else if (within(0xFF01, 0xFF5E)) {  // ASCII at full width
        outline.push_back(c - 0xFF01 + U'!');
        ++parts;
      } else {
        constexpr std::u32string_view greek_and_cyrillic = U"ΆΈΉΊΌΎΏΐάέήίΰϊϋόύώЁЇЙЎёїйў";
        const bool composed =
            within(0xC0, 0x24F) || within(0x1E00, 0x1FFF) || greek_and_cyrillic.find(c) != std::u32string_view::npos;
        outline.push_back(composed ? accented : c);
      }
    }
    for (const char32_t c : outline) key.append(std::to_string(std::size_t{c})).push_back(' ');
  }

  std::string key;
  std::size_t parts = 0;
};

// Gives +1, 1 and 1.0 the spelling that comes first. Labels that differ only in letter case, a full stop or the
// encoding of their letters may or may not be one class, and are refused.
inline Strings unify_spellings(const Annotation& labels, const std::string& file) {
  const auto fail = [&](const std::string& known, const std::string& label, const std::string& difference) {
    const auto sample = std::find(labels.values.begin(), labels.values.end(), label) - labels.values.begin();
    throw DataError(labels.place_of(sample, file) + ": the labels " + in_quotes(known) + " and " + in_quotes(label) +
                    " differ only in " + difference + "; spell one class one way, or give two classes different names");
  };
  std::unordered_map<std::string, std::string> by_value;
  std::unordered_map<std::string, std::string> by_outline;
  std::unordered_map<std::string, std::string> spelling;
  for (const std::string& label : distinct_values(labels.values)) {
    const std::optional<double> number = to_number(label);
    const std::string word =
        lower_case(label.size() > 1 && label.ends_with('.') ? label.substr(0, label.size() - 1) : label);
    const std::string& known = by_value.try_emplace(number ? number_text(*number) : word, label).first->second;
    if (!number && known.size() != label.size()) fail(known, label, "a full stop");
    if (!number && known != label && label.size() > 1) fail(known, label, "letter case");
    const Outline outline(label);
    const std::string& alike = by_outline.try_emplace(outline.key, label).first->second;
    if (Outline(alike).parts != outline.parts) fail(alike, label, "how Unicode encodes their letters");
    if (number && known != label) spelling.try_emplace(label, known);
  }
  Strings unified = labels.values;
  for (std::string& label : unified) {
    if (const auto found = spelling.find(label); found != spelling.end()) label = found->second;
  }
  return unified;
}

// Numbers are classes if they are few, if they count the classes from 0 or 1, or if each is shared by several samples.
inline void require_discrete(const Annotation& labels, const std::string& file) {
  constexpr std::size_t few = 5;
  if (!is_number(labels.values[0])) return;
  std::vector<double> numbers = numbers_in(labels.values);
  if (numbers.size() < labels.values.size()) return;
  std::sort(numbers.begin(), numbers.end());
  std::size_t levels = 0;
  std::size_t rarest = numbers.size();
  for (auto level = numbers.begin(); level != numbers.end(); ++levels) {
    const auto next = std::upper_bound(level, numbers.end(), *level);
    rarest = std::min<std::size_t>(rarest, next - std::exchange(level, next));
  }
  if (levels <= few) return;
  const StudyRole role = study_role(labels.name);
  const bool quantity = is_quantity(labels.name) || role == StudyRole::survival_time;
  const bool codes = std::all_of(numbers.begin(), numbers.end(), is_whole) && numbers.front() >= 0 &&
                     numbers.front() <= 1 && numbers.back() < 1.5 * static_cast<double>(levels);
  const bool thin = 2 * levels > numbers.size() || (levels > 2 * few && rarest < few);
  if ((quantity && levels > 2 * few) || (thin && (quantity || !codes))) {
    throw DataError(file + ": the outcome " + in_quotes(labels.name) + " is continuous, with " +
                    std::to_string(levels) + " different numbers from " + number_text(numbers.front()) + " to " +
                    number_text(numbers.back()) +
                    ", and bitflock predicts classes. Cut it into ranges first, or, if the numbers are classes, write "
                    "them as words");
  }
}

}  // namespace bitflock::detail
