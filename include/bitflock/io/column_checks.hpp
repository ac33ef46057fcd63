// Checks that no column of a delimited table is passed over as text, or taken as data, by mistake.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "bitflock/data/dataset.hpp"
#include "bitflock/io/grid.hpp"
#include "bitflock/io/roles.hpp"

namespace bitflock::detail {

// A text column is damaged data, not an annotation, if all of it is like 1,234.5 or 12%, or if it has measurements
// among texts like "<LOD".
inline void require_plain_text(const Grid& grid, const Roles& roles, std::size_t column) {
  if (roles.heading(column) != Heading::other || (column == 0 && column == roles.name_column())) return;
  std::optional<std::size_t> first;
  bool all_numeric = true;
  std::size_t fractions = 0;
  for (const std::size_t row : roles.rows()) {
    if (grid.is_text(row, column)) {
      first = first.value_or(row);
      all_numeric = all_numeric && resembles_number(grid.text(row, column));
    } else if (const double number = grid.number(row, column); !std::isnan(number) && !is_whole(number)) {
      ++fractions;
    }
  }
  if (first && (all_numeric || 20 * fractions >= roles.rows().size())) {
    grid.fail(*first, column, number_fault(grid.text(*first, column)) + ", or leave the column out with --exclude");
  }
}

// Names as one argument of --exclude, if a shell would take them as they are.
inline std::string as_argument(const Strings& names) {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ",") + name;
  const auto plain = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '.' || c == ',' || c == '-'; };
  return list.size() <= 200 && std::all_of(list.begin(), list.end(), plain) ? list : "NAME,...";
}

// Numeric columns that text cuts off from the largest block of numbers, as with an age among clinical notes.
struct Strays {
  Places numeric{};
  Places text{};

  std::string message(const Strings& names) const {
    const Strings strays = gather(names, numeric);
    return "it is ambiguous whether the numeric columns " + listed(strays, 20) +
           " are data, since they stand among text annotations. Leave them out with --exclude " + as_argument(strays) +
           ", or keep them by excluding the text between: --exclude " + as_argument(gather(names, text));
  }
};

// Both lists of columns are in increasing order.
inline std::optional<Strays> find_strays(const Places& values, Places texts) {
  if (values.empty()) return std::nullopt;
  std::erase_if(texts, [&](std::size_t column) { return column < values.front() || column > values.back(); });
  if (texts.empty()) return std::nullopt;
  const auto block_of = [&](std::size_t column) {
    return std::lower_bound(texts.begin(), texts.end(), column) - texts.begin();
  };
  std::vector<std::size_t> sizes(texts.size() + 1);
  for (const std::size_t column : values) ++sizes[block_of(column)];
  const auto largest = std::max_element(sizes.rbegin(), sizes.rend()).base() - 1 - sizes.begin();
  Strays strays{values, texts};
  std::erase_if(strays.numeric, [&](std::size_t column) { return block_of(column) == largest; });
  return strays;
}

}  // namespace bitflock::detail
