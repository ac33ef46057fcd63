// Tells from a table itself whether it holds sequencing counts, and in which columns.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bitflock/core/text.hpp"
#include "bitflock/data/dataset.hpp"

namespace bitflock {
namespace detail {

// A short heading that names a fact about the patient or the specimen, such as "age" or "Weight (kg)".
inline bool names_a_trait(std::string_view heading) {
  static constexpr std::array<std::string_view, 18> traits{"age",   "sex",    "gender", "bmi",    "weight", "height",
                                                           "stage", "grade",  "size",   "smoker", "dose",   "score",
                                                           "years", "months", "days",   "rin",    "purity", "smoking"};
  constexpr std::size_t longest_heading = 24;
  if (heading.size() > longest_heading) return false;
  const std::string lower = lower_case(heading);
  for (std::size_t start = 0, end = 0; start < lower.size(); start = end + 1) {
    end = std::min(lower.find_first_of(" _.(/", start), lower.size());
    if (std::find(traits.begin(), traits.end(), lower.substr(start, end - start)) != traits.end()) return true;
  }
  return false;
}

// One pass over some columns. Missing and negative cells are left out.
struct CountSummary {
  Eigen::ArrayXd totals;  // of each sample
  double positive = 0;    // the number of cells above 0
  double whole = 0;       // of those, the whole numbers
  double small = 0;       // and the whole numbers below 10
  double largest = 0;
  bool negative = false;
  double at_largest = 0;  // the number of cells with that value

  CountSummary(const Eigen::MatrixXd& x, std::span<const std::size_t> columns)
      : totals(Eigen::ArrayXd::Zero(x.rows())) {
    for (const std::size_t column : columns) {
      for (Eigen::Index sample = 0; sample < x.rows(); ++sample) {
        const double cell = x(sample, column);
        negative = negative || cell < 0;
        if (!(cell > 0)) continue;
        totals[sample] += cell;
        positive += 1;
        whole += is_whole(cell) ? 1 : 0;
        small += is_whole(cell) && cell < 10 ? 1 : 0;
        if (cell >= largest) at_largest = cell > largest ? 1 : at_largest + 1;
        largest = std::max(largest, cell);
      }
    }
  }

  // Small fractions, but not shares of a whole, which add up to 1 or 100.
  bool look_logged() const {
    constexpr double largest_logarithm = 32;
    const bool shares = largest <= 1 || ((totals - 100).abs() < 5).all();
    return 2 * whole < positive && largest < largest_logarithm && !shares;
  }

  bool could_be_counts() const { return !negative && !look_logged(); }
};

// Pearson's dispersion of a column about its share of each sample's total. Sampling alone gives counts 1, and real
// differences add to it.
inline double dispersion(const Eigen::MatrixXd& x, std::size_t column, const Eigen::ArrayXd& totals) {
  double share = 0;
  for (const double cell : x.col(column)) share += cell > 0 ? cell : 0;
  share /= totals.sum();
  double sum = 0;
  for (Eigen::Index sample = 0; sample < x.rows(); ++sample) {
    const double expected = share * totals[sample];
    const double surplus = x(sample, column) - expected;
    sum += expected > 0 && !std::isnan(surplus) ? surplus * surplus / expected : 1;
  }
  return sum / static_cast<double>(x.rows() - 1);
}

}  // namespace detail

// The columns that are counts, given that the table is one of counts. The others are named like a trait, have no
// number in their name where nearly all are ids of one series, or hold fractions where nearly all hold whole numbers.
inline std::vector<std::size_t> count_columns(const Dataset& data) {
  constexpr std::size_t stem = 3;  // the letters that ids of one series share, such as ENS or OTU
  const auto nearly_all = [&](std::ptrdiff_t count) {
    return 10 * static_cast<std::size_t>(count) >= 9 * data.features();
  };
  const auto numbered = [](const std::string& name) { return name.find_first_of("0123456789") != std::string::npos; };
  const std::vector<std::string>& names = data.feature_names();
  const bool series = nearly_all(std::count_if(names.begin(), names.end(), [&](const std::string& name) {
    return numbered(name) && name.compare(0, stem, names[names.size() / 2], 0, stem) == 0;
  }));
  std::vector<bool> whole;
  for (const auto& column : data.x().colwise()) {
    whole.push_back(
        std::all_of(column.begin(), column.end(), [](double v) { return std::isnan(v) || detail::is_whole(v); }));
  }
  const bool whole_table = nearly_all(std::count(whole.begin(), whole.end(), true));

  std::vector<std::size_t> columns;
  for (std::size_t j = 0; j < data.features(); ++j) {
    const bool trait = !names.empty() && (detail::names_a_trait(names[j]) || (series && !numbered(names[j])));
    if (!trait && (whole[j] || !whole_table)) columns.push_back(j);
  }
  return columns;
}

enum class CountEvidence : std::uint8_t {
  none,
  doubtful,  // they could be counts: few features, estimates with fractions, or no small values
  evident,
};

// Whether `columns` hold counts from libraries, rather than other whole numbers such as intensities, pixels or codes.
inline CountEvidence count_evidence(const Dataset& data, std::span<const std::size_t> columns) {
  constexpr std::size_t fewest_possible = 8;  // features
  constexpr std::size_t fewest_evident = 20;
  constexpr double shallowest_library = 300;
  constexpr double most_at_ceiling = 4;  // an instrument or a scale has a top value, and a count has none
  constexpr double long_tail = 4;        // the largest cell over the mean one
  const Eigen::MatrixXd& x = data.x();
  const auto negative = [&](std::size_t column) { return (x.col(column).array() < 0).any(); };
  if (columns.size() < fewest_possible || data.samples() < 2) return CountEvidence::none;
  if (std::any_of(columns.begin(), columns.end(), negative)) return CountEvidence::none;

  const detail::CountSummary cells{x, columns};
  const auto size = static_cast<double>(columns.size());
  const bool whole = cells.whole == cells.positive;
  const bool estimated = cells.whole > cells.positive / 5 && cells.small > 0;  // as by RSEM, Salmon or kallisto
  if (!whole && !estimated) return CountEvidence::none;
  if (cells.totals.mean() < shallowest_library || cells.at_largest > most_at_ceiling) return CountEvidence::none;

  // Few counts vary less than sampling makes them; and if they vary much more, they have a long tail.
  const double steady = std::exp(-4 * std::sqrt(2 / static_cast<double>(data.samples() - 1))) * 0.7;
  double too_steady = 0;
  double loose = 0;
  for (const std::size_t column : columns) {
    const double dispersion = detail::dispersion(x, column, cells.totals);
    too_steady += dispersion < steady && x.col(column).mean() > 1 ? 1 : 0;
    loose += dispersion > 3 ? 1 : 0;
  }
  const bool tailed = cells.largest > long_tail * cells.totals.mean() / size;
  if (too_steady > size / 8 || (loose > size / 2 && !tailed)) return CountEvidence::none;

  const bool reaches_low = cells.small > cells.positive / 200 || loose < size / 2;
  return whole && reaches_low && columns.size() >= fewest_evident ? CountEvidence::evident : CountEvidence::doubtful;
}

}  // namespace bitflock
