// The Hessian of the primal solver's loss: the sum of C_i x_i x_i' / width over the rows on the rounded part of the
// hinge. Few rows enter or leave that part in one step, so it is updated rather than made anew.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/random.hpp"
#include "bitflock/core/simd.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/symmetric.hpp"

namespace bitflock::detail {

class PrimalHessian {
 public:
  struct Rows {
    Strided<double> x;
    std::size_t columns;
    std::span<const double> bounds;  // y C of each row
    const double* beta;              // of each row; it changes between updates
    double width;
  };

  // Unless it must be `exact`, a sample of the rows gives a good enough estimate.
  void reset(const Rows& rows, bool exact) {
    rows_ = rows;
    restart(exact ? 1 : 1 + (rows.bounds.size() / (3 * enough())));
  }

  // Catches up with beta. Says whether any row had changed its zone.
  bool update() {
    const bool changed = update_sampled_rows();
    while (spacing_ > 1 && rounded_ < enough() / 2) {
      restart(std::max<std::size_t>(spacing_ * rounded_ / enough(), 1));
      update_sampled_rows();
    }
    return changed;
  }

  const Symmetric& matrix() const { return matrix_; }

 private:
  enum class Zone : std::uint32_t { at_zero, rounded, at_bound };

  // So many rows on the rounded part make a fair estimate.
  std::size_t enough() const { return 64 + (12 * rows_.columns); }

  void restart(std::size_t spacing) {
    matrix_.reset(rows_.columns);
    zones_.assign(rows_.bounds.size(), Zone::at_zero);
    crossed_rows_.resize(zones_.size());
    rounded_rows_.resize(zones_.size());
    spacing_ = spacing;
  }

  // Lists the rows without branches, since their zones are close to random.
  bool update_sampled_rows() {
    bool changed = false;
    std::size_t crossed = 0;  // into or out of the rounded part
    rounded_ = 0;
    for (std::size_t start = 0; start + spacing_ <= zones_.size(); start += spacing_) {
      // An irregular place in each stretch, since the classes may alternate.
      const std::size_t k = start + static_cast<std::size_t>(((mix(start) >> 32) * spacing_) >> 32);
      const double beta = rows_.beta[k];
      const auto zone = static_cast<Zone>(int{beta != 0} + int{beta == rows_.bounds[k]});
      const Zone last = std::exchange(zones_[k], zone);
      crossed_rows_[crossed] = rounded_rows_[rounded_] = k;
      crossed += (zone == Zone::rounded) != (last == Zone::rounded) ? 1 : 0;
      rounded_ += zone == Zone::rounded ? 1 : 0;
      changed |= zone != last;
    }
    if (rounded_ < crossed) {
      matrix_.reset(rows_.columns);
      add({rounded_rows_.data(), rounded_});
    } else {
      add({crossed_rows_.data(), crossed});
    }
    return changed;
  }

  // Adds those of the rows that are on the rounded part, and takes the others away.
  void add(std::span<const std::size_t> rows) {
    using P = simd::Pack<double, simd::baseline_bytes>;
    constexpr std::size_t block = 128;
    constexpr std::size_t stride = simd::column_stride<double>(block);
    cells_.resize(2 * rows_.columns * stride);
    double* const weighted = &cells_[rows_.columns * stride];
    const double scale = static_cast<double>(spacing_) / rows_.width;
    for (std::size_t first = 0; first < rows.size(); first += block) {
      const std::span<const std::size_t> picked = rows.subspan(first, std::min(block, rows.size() - first));
      std::array<double, block> weights{};
      for (std::size_t p = 0; p < picked.size(); ++p) {
        weights[p] = std::copysign(scale * rows_.bounds[picked[p]], zones_[picked[p]] == Zone::rounded ? 1.0 : -1.0);
      }
      for (std::size_t j = 0; j < rows_.columns; ++j) {
        gather_into({&cells_[j * stride], picked.size()}, rows_.x(j), picked);
        for (std::size_t p = 0; p < simd::padded<double>(picked.size()); p += P::width) {
          (P::load(&weights[p]) * P::load(&cells_[(j * stride) + p])).store(weighted + (j * stride) + p);
        }
      }
      matrix_.add_products({cells_.data(), stride}, {weighted, stride}, picked.size());
    }
  }

  Rows rows_{};
  std::vector<Zone> zones_;  // of each row, at the last update
  std::size_t spacing_ = 1;  // one row in so many is sampled
  std::size_t rounded_ = 0;  // how many of those are on the rounded part
  std::vector<std::size_t> crossed_rows_;
  std::vector<std::size_t> rounded_rows_;
  simd::Buffer<double> cells_;  // a block of rows, and then the same times their weights
  Symmetric matrix_;
};

}  // namespace bitflock::detail
