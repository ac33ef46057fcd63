// Numbers and tables as people read them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "output.hpp"

namespace cli {

std::string fixed(double value, int decimals);
std::string significant(double value, int digits);
std::string p_text(double p);
std::string percent(double fraction, int decimals = 1);

// At most `bytes` of the text, of which `from_end` are its last, with an ellipsis for any more.
std::string shortened(std::string_view text, std::size_t bytes, std::size_t from_end = 0);

std::vector<std::size_t> indices_below(std::size_t count);

// Rows of cells; the first row is the heading.
using Rows = std::vector<std::vector<std::string>>;

// Indented, with the first column to the left and the others to the right; with `ragged`, the last to the left too.
std::string aligned(const Rows& rows, bool ragged = false);

// A feature's name, and any description.
std::string labelled(const std::string& name, const std::string& description);

}  // namespace cli
