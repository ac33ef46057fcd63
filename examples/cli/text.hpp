// Numbers and tables as people read them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "bitflock/learn/metrics.hpp"
#include "output.hpp"

namespace cli {

std::string fixed(double value, int decimals);
std::string significant(double value, int digits);
std::string percent(double fraction, int decimals = 1);

// At most `bytes` of the text, and an ellipsis for any more.
std::string shortened(std::string_view text, std::size_t bytes);

std::vector<std::size_t> indices_below(std::size_t count);

// Rows of cells; the first row is the heading.
using Rows = std::vector<std::vector<std::string>>;

// Indented, with the first column to the left and the others to the right.
std::string aligned(const Rows& rows);

// For each true class, its recall, precision and F1, and its row of the confusion matrix.
Rows class_rows(const bitflock::Metrics& metrics, const std::vector<std::string>& classes);
Json metrics_json(const bitflock::Metrics& metrics, const std::vector<std::string>& classes);

}  // namespace cli
