// Finds rows that are copies of one another, exact or nearly, as when one specimen was measured several times.
//
// A row's k nearest neighbours are its copies if the next one is much further away, by a margin that chance does not
// explain. Among independent points, with d(j) the distance to the j-th neighbour, the terms j log(d(j + 1) / d(j)) are
// independent and share one exponential distribution, whatever the dimension. So with t terms after the k-th,
//   P(the k-th term is this large) = (1 + term / sum of the t)^-t.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/random.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/data/row_sketch.hpp"

namespace bitflock::detail {

// The neighbours that stand apart from all the others.
struct CloseNeighbours {
  std::vector<std::size_t> rows{};
  double gap = 1;  // the ratio of the squared distances on its two sides
  double p = 1;    // of so wide a gap by chance
};

inline constexpr float least_gap = 1.7F;  // copies then share over 40% of their variance

// Whether a gap follows one of the `most` smallest distances. Most rows have none, and this shows it without a sort.
inline bool has_gap(const Eigen::ArrayXf& distances, std::size_t most) {
  for (float reached = distances.minCoeff();;) {
    std::size_t within = 0;
    float furthest = 0;
    for (const float distance : distances) {
      const bool near = distance < least_gap * reached;
      within += static_cast<std::size_t>(near);
      furthest = std::max(furthest, static_cast<float>(near) * distance);
    }
    if (within > most) return false;
    if (!(furthest > reached)) return true;
    reached = furthest;
  }
}

// Takes the squared distance from one row to each of `rows`; that to itself is the largest.
inline CloseNeighbours close_neighbours(const Eigen::ArrayXf& distances, std::span<const std::size_t> rows) {
  constexpr std::size_t most_copies = 100;
  constexpr std::size_t most_terms = 24;  // in the yardstick for a gap
  // A set of over a quarter of the rows is a kind of sample, not one specimen.
  const std::size_t most = std::min(most_copies, std::max<std::size_t>(rows.size() / 4, 1) - 1);
  if (!has_gap(distances, most)) return {};

  std::vector<std::pair<double, std::size_t>> others;
  others.reserve(rows.size());
  for (std::size_t k = 0; k < rows.size(); ++k) others.emplace_back(distances[k], rows[k]);
  std::sort(others.begin(), others.end());
  others.pop_back();
  const auto gap_after = [&](std::size_t k) { return others[k].first / others[k - 1].first; };
  const auto term = [&](std::size_t k) { return static_cast<double>(k) * std::log(gap_after(k)); };

  std::size_t k = 1;
  for (std::size_t j = 2; j <= most; ++j) k = gap_after(j) > gap_after(k) ? j : k;
  const std::size_t terms = std::min(most_terms, others.size() - 1 - k);
  double yardstick = 0;
  for (std::size_t j = k + 1; j <= k + terms; ++j) yardstick += term(j);
  // Each k is a test of its own, and the weights 1 / (k (k + 1)) add up to 1.
  const double p = static_cast<double>(k * (k + 1)) * std::pow(1 + (term(k) / yardstick), -static_cast<double>(terms));
  CloseNeighbours found{std::vector<std::size_t>(k), gap_after(k), p};
  for (std::size_t j = 0; j < k; ++j) found.rows[j] = others[j].second;
  return found;
}

// Compares all pairs of `rows`, if they are at most `most_rows`. More are first halved across a random direction, which
// seldom parts two copies. Keeps each row's best finding.
inline void search_neighbours(const RowSketch& sketch, std::span<std::size_t> rows, std::size_t most_rows,
                              Stream& stream, std::vector<CloseNeighbours>& found) {
  if (rows.size() > most_rows) {
    Eigen::VectorXf direction(sketch.points.rows());
    for (float& part : direction) part = static_cast<float>(stream.normal());
    std::vector<std::pair<double, std::size_t>> along;
    for (const std::size_t row : rows) along.emplace_back(direction.dot(sketch.points.col(row)), row);
    std::sort(along.begin(), along.end());
    for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = along[k].second;
    search_neighbours(sketch, rows.first(rows.size() / 2), most_rows, stream, found);
    search_neighbours(sketch, rows.subspan(rows.size() / 2), most_rows, stream, found);
    return;
  }
  Eigen::ArrayXXf distances(rows.size(), rows.size());
  for (std::size_t a = 0; a < rows.size(); ++a) {
    distances(a, a) = RowSketch::far;
    for (std::size_t b = 0; b < a; ++b) {
      distances(b, a) = distances(a, b) = (sketch.points.col(rows[a]) - sketch.points.col(rows[b])).squaredNorm();
    }
  }
  constexpr float resolution = 5;  // in steps, so that rows which differ in three discrete cells make no gap
  for (std::size_t a = 0; a < rows.size(); ++a) {
    const float floor = std::max(resolution * sketch.squared_steps[rows[a]], 1 / RowSketch::far);
    CloseNeighbours close = close_neighbours(distances.col(a) + floor, rows);
    if (close.p < found[rows[a]].p) found[rows[a]] = std::move(close);
  }
}

using RowPairs = std::vector<std::pair<std::size_t, std::size_t>>;

// Chance would not repeat every row the same few times, however narrow the data. Nothing if the rows are not so.
inline RowPairs evenly_repeated(const RowSketch& sketch) {
  constexpr std::ptrdiff_t most_times = 5;
  const auto point = [&](std::size_t row) { return sketch.points.col(row); };
  std::vector<std::size_t> rows = first_indices(static_cast<std::size_t>(sketch.points.cols()));
  const auto times = std::count_if(rows.begin(), rows.end(), [&](std::size_t row) { return point(row) == point(0); });
  if (times < 2 || times > most_times || std::ssize(rows) < 5 * times || std::ssize(rows) % times != 0) return {};

  std::sort(rows.begin(), rows.end(), [&](std::size_t a, std::size_t b) {
    const auto size = sketch.points.rows();
    return std::lexicographical_compare(point(a).data(), point(a).data() + size, point(b).data(),
                                        point(b).data() + size);
  });
  RowPairs pairs;
  for (std::size_t k = 1; k < rows.size(); ++k) {
    const bool same = point(rows[k]) == point(rows[k - 1]);
    if (same != (k % times != 0)) return {};
    if (same) pairs.emplace_back(rows[k - 1], rows[k]);
  }
  return pairs;
}

// The pairs of rows of which each takes the other for a copy.
inline RowPairs near_copies(const Eigen::MatrixXd& x) {
  constexpr std::size_t pair_budget = 4'000'000;  // beyond it, time grows in proportion to the rows
  constexpr std::size_t fewest_compared = 100;
  constexpr double false_discovery_rate = 0.01;
  if (x.size() == 0) return {};
  const auto n = static_cast<std::size_t>(x.rows());
  const RowSketch sketch{x};
  RowPairs pairs = evenly_repeated(sketch);
  const std::size_t most_rows = std::max(pair_budget / n, fewest_compared);
  std::vector<CloseNeighbours> found(n);
  std::vector<std::size_t> rows = first_indices(n);
  Stream stream;
  search_neighbours(sketch, rows, most_rows, stream, found);
  if (n > most_rows) search_neighbours(sketch, rows, most_rows, stream, found);  // for the copies that were parted

  // Benjamini and Hochberg's rule: where many rows have copies, each needs less proof.
  std::vector<double> ordered(n);
  std::transform(found.begin(), found.end(), ordered.begin(), [](const CloseNeighbours& close) { return close.p; });
  std::sort(ordered.begin(), ordered.end());
  std::size_t accepted = n;
  const auto bar = [&] { return false_discovery_rate * static_cast<double>(accepted) / static_cast<double>(n); };
  while (accepted > 0 && ordered[accepted - 1] > bar()) --accepted;

  // A narrow gap shows replicates in a study that is built of them. Here and there, it shows a small subtype.
  constexpr double wide_gap = 4;
  const double gap_needed = 5 * accepted >= n ? least_gap : wide_gap;
  for (std::size_t a = 0; a < n; ++a) {
    if (found[a].p > bar() || found[a].gap < gap_needed) continue;
    for (const std::size_t b : found[a].rows) {
      if (std::count(found[b].rows.begin(), found[b].rows.end(), a) > 0) pairs.emplace_back(a, b);
    }
  }
  return pairs;
}

}  // namespace bitflock::detail
