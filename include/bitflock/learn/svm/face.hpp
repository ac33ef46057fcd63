// Newton steps for the SVM's dual on one face of its box: a chosen set F of variables moves, and the rest stay.
//
// The step d solves   [ 0  1'             ] [ bias ]   [ 0   ]
//                     [ 1  K_FF + ridge I ] [ d    ] = [ g_F ].
// The inverse of that matrix is kept, and a variable joins or leaves by one rank-one update. The ridge makes a singular
// face solvable: the step along a flat direction is then merely long, and ends at a bound.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm/gram.hpp"

namespace bitflock::detail {

// Each member has a slot; slot 0 is the bias. A member that leaves turns its row and column of the inverse to zero, so
// the slot can stay in place, with steps of zero, until another takes it.
class Face {
 public:
  void clear() {
    slot_of_.clear();
    sample_of_.clear();
    vacant_.clear();
    cells_.clear();
    stride_ = 0;
  }

  // Of each slot; for a vacant one, its last member.
  std::span<const std::size_t> samples() const { return sample_of_; }

  // Does nothing for a member.
  void admit(std::size_t sample, const Gram& gram) {
    if (slot_of_.empty()) {
      slot_of_.resize(gram.stride());
      sample_of_.resize(1);
    }
    if (slot_of_[sample] != 0) return;
    const float* kernel = gram.row(sample);
    const double ridge = (relative_ridge * gram.largest()) + least_ridge;
    const std::size_t slot = take_slot(sample);
    if (members() == 1) {
      inverse(0)[0] = -(kernel[sample] + ridge);
      inverse(0)[slot] = inverse(slot)[0] = 1;
      return;
    }
    // With k the new column and t = inverse k, the inverse gains (t - e)(t - e)' / (K_jj - k't).
    double* column = vector(input);
    for (std::size_t s = 1; s < slots(); ++s) column[s] = kernel[sample_of_[s]];
    column[0] = 1;
    const double schur = kernel[sample] + ridge - multiply(update);
    vector(update)[slot] = -1;
    add_outer(1 / std::max(schur, ridge));
  }

  // Does nothing for a sample that is no member.
  void release(std::size_t sample) {
    if (slot_of_.empty() || slot_of_[sample] == 0) return;
    if (members() == 1) return clear();
    leave(slot_of_[sample]);
  }

  // Describes a slot for the next step: its gradient, and how far its variable may fall (<= 0) and rise (>= 0).
  void prepare(std::size_t slot, double gradient, double fall, double rise) {
    vector(input)[slot] = gradient;
    vector(lowest)[slot] = fall;
    vector(highest)[slot] = rise;
  }

  // Walks to the optimum of the face. A variable that meets a bound stays there and leaves, and the walk goes on with
  // the rest. Returns the move of each slot.
  const double* step() {
    vector(input)[0] = 0;
    multiply(direction);
    for (bool first = true; members() > 1; first = false) {
      const std::size_t blocked = simd::dispatch<Walk>(*this, first);
      if (blocked == 0) break;
      leave(blocked);
    }
    return vector(moved);
  }

 private:
  static constexpr double relative_ridge = 2e-6;  // above the rounding errors of the kernel matrix
  static constexpr double least_ridge = 1e-30;    // for a kernel matrix of zeros

  // `occupied` is 1 for a member's slot and otherwise 0, which wipes out the rounding errors left in a vacant one.
  enum Vector : std::uint8_t { input, update, direction, moved, lowest, highest, occupied, vectors };

  std::size_t slots() const { return sample_of_.size(); }
  std::size_t members() const { return slots() - 1 - vacant_.size(); }
  double* vector(Vector which) { return cells_.data() + (which * stride_); }
  double* inverse(std::size_t slot) { return cells_.data() + ((vectors + slot) * stride_); }

  std::size_t take_slot(std::size_t sample) {
    std::size_t slot = slots();
    if (vacant_.empty()) {
      if (slot >= stride_) widen();
      sample_of_.push_back(0);
    } else {
      slot = vacant_.back();
      vacant_.pop_back();
    }
    slot_of_[sample] = slot;
    sample_of_[slot] = sample;
    vector(occupied)[slot] = 1;
    return slot;
  }

  // Moves the rows apart in place, last first.
  void widen() {
    const std::size_t old = stride_;
    stride_ = simd::padded<double>(old + (old / 4) + 1);
    cells_.resize((vectors + stride_) * stride_);
    for (std::size_t row = vectors + old; row-- > 0;) {
      double* to = cells_.data() + (row * stride_);
      if (row > 0) std::copy_backward(cells_.data() + (row * old), cells_.data() + ((row + 1) * old), to + old);
      std::fill(to + old, to + stride_, 0.0);
    }
  }

  // With h the slot's row, the inverse loses h h' / h_slot, and the direction its part along h.
  void leave(std::size_t slot) {
    add_outer(simd::dispatch<TakeRow>(*this, slot));
    vector(occupied)[slot] = 0;
    slot_of_[sample_of_[slot]] = 0;
    vacant_.push_back(slot);
  }

  // Copies a slot's row h into `update`, takes h out of the direction, and returns -1 / h_slot.
  struct TakeRow {
    template <std::size_t Bytes>
    BITFLOCK_INLINE static double run(Face& f, std::size_t slot) {
      using P = simd::Pack<double, Bytes>;
      const double* const row = f.inverse(slot);
      double* const d = f.vector(direction);
      double* const u = f.vector(update);
      const double scale = -1 / row[slot];
      const P share = P::all(d[slot] * scale);
      for (std::size_t s = 0, end = f.slots(); s < end; s += P::width) {
        P::load(row + s).store(u + s);
        mul_add(P::load(row + s), share, P::load(d + s)).store(d + s);
      }
      return scale;
    }
  };

  // product = inverse input. Returns input' product.
  double multiply(Vector product) { return simd::dispatch<Multiply>(*this, vector(product)); }
  struct Multiply {
    template <std::size_t Bytes>
    BITFLOCK_INLINE static double run(Face& f, double* product) {
      using P = simd::Pack<double, Bytes>;
      const double* const x = f.vector(input);
      const std::size_t end = (f.slots() + P::width - 1) / P::width * P::width;
      std::fill_n(product, end, 0.0);
      AddColumns<true>::run<Bytes>(product, end, Strided<double>{f.inverse(0), f.stride_}, x, f.slots());
      P sum = P::all(0);
      for (std::size_t s = 0; s < end; s += P::width) sum = mul_add(P::load(x + s), P::load(product + s), sum);
      return sum.sum();
    }
  };

  // inverse += scale update update'
  void add_outer(double scale) { simd::dispatch<AddOuter>(*this, scale); }
  struct AddOuter {
    template <std::size_t Bytes>
    BITFLOCK_INLINE static void run(Face& f, double scale) {
      using P = simd::Pack<double, Bytes>;
      const double* const u = f.vector(update);
      const std::size_t rows = f.slots();
      const std::size_t stride = f.stride_;
      double* const first = f.inverse(0);
      // Strips of a few registers, so that a large inverse is read by whole cache lines and a small one in one loop.
      constexpr std::size_t strip = std::max<std::size_t>(8 / P::width, 1);
      for (std::size_t s = 0; s < rows; s += strip * P::width) {
        P parts[strip];
        BITFLOCK_UNROLL
        for (std::size_t p = 0; p < strip; ++p) parts[p] = P::load(u + s + (p * P::width)) * P::all(scale);
        double* cell = first + s;
        for (std::size_t r = 0; r < rows; ++r, cell += stride) {
          const P factor = P::all(u[r]);
          BITFLOCK_UNROLL
          for (std::size_t p = 0; p < strip; ++p) {
            mul_add(parts[p], factor, P::load(cell + (p * P::width))).store(cell + (p * P::width));
          }
        }
      }
    }
  };

  // Follows the direction to its end, and returns 0, or to the first bound, and returns that slot.
  struct Walk {
    template <std::size_t Bytes>
    BITFLOCK_INLINE static std::size_t run(Face& f, bool first) {
      using P = simd::Pack<double, Bytes>;
      double* const d = f.vector(direction);
      double* const moves = f.vector(moved);
      const double* const present = f.vector(occupied);
      const std::size_t end = f.slots();
      const P kept = P::all(first ? 0 : 1);  // the first walk of a step forgets the last step's moves
      const P zero = P::all(0);
      // These floors keep the quotient finite, and far beyond 1 for a slot that does not move.
      const P least_room = P::all(1e-100);
      const P least_step = P::all(1e-120);
      constexpr std::uint64_t slot_bits = 0xffff;
      simd::Highest<double, Bytes> nearest(slot_bits);  // of -room / |step|
      for (std::size_t s = 0; s < end; s += P::width) {
        const P step = P::load(d + s) * P::load(present + s);
        const P so_far = P::load(moves + s) * kept;
        const P room =
            if_less(step, zero, so_far - P::load(f.vector(lowest) + s), P::load(f.vector(highest) + s) - so_far);
        nearest.add(max(room, least_room) / min(min(step, zero - step), zero - least_step));
      }
      const auto [slot, reach] = nearest.found();
      const P fraction = min(P::all(-reach), P::all(1));
      for (std::size_t s = 0; s < end; s += P::width) {
        const P step = P::load(d + s) * P::load(present + s);
        mul_add(step, fraction, P::load(moves + s) * kept).store(moves + s);
        (step * (P::all(1) - fraction)).store(d + s);
      }
      return -reach < 1 ? slot : 0;
    }
  };

  std::vector<std::size_t> slot_of_;
  std::vector<std::size_t> sample_of_;
  std::vector<std::size_t> vacant_;
  std::size_t stride_ = 0;
  simd::Buffer<double> cells_;  // the vectors, then the rows of the inverse
};

}  // namespace bitflock::detail
