// When two files mean one feature by names that differ.
#pragma once

#include <string>
#include <string_view>

#include "bitflock/core/text.hpp"

namespace bitflock::detail {

// In lower case, and without the version of an Ensembl id: ENSG00000141510.17 gives ensg00000141510.
inline std::string loose_name(std::string_view name) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t dot = name.find_last_not_of(digits);
  const bool versioned =
      dot != std::string_view::npos && dot > 0 && name[dot] == '.' && digits.find(name[dot - 1]) != digits.npos;
  const std::string lower = lower_case(name);
  return versioned && lower.starts_with("ens") ? lower.substr(0, dot) : lower;
}

}  // namespace bitflock::detail
