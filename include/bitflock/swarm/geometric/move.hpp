// A particle's way from the flock's leader to its own position.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bitflock/core/mask.hpp"
#include "bitflock/core/space.hpp"

namespace bitflock::detail {

inline bool allows_size(const Domain& domain, std::size_t size) {
  return size >= domain.min_size() && size <= domain.max_size();
}

// Whether the size limits let a mask flip this free bit alone.
inline bool can_flip(const Domain& domain, const Mask& mask, std::size_t bit) {
  return mask.count() != (mask[bit] ? domain.min_size() : domain.max_size());
}

// Whether masks of the domain can differ in their free bits.
inline bool has_free_moves(const Domain& domain) {
  return domain.capacity() > 0 && domain.min_size() < domain.fixed_count() + domain.free_count();
}

struct Move {
  // The small moves come first. A choice switches one group of Space::one_of.
  enum Kind : std::uint8_t { add, drop, swap, choice, leap, merge, escape };

  Kind kind = add;
  std::vector<std::size_t> on{};
  std::vector<std::size_t> off{};
  double tolerance = 0;  // the loss at which it is still accepted
  double gain = 0;

  [[nodiscard]] bool is_small() const { return kind <= choice; }

  void clear(Kind new_kind) {
    kind = new_kind;
    on.clear();
    off.clear();
  }

  void flip(std::size_t bit, const Mask& leader) { (leader[bit] ? off : on).push_back(bit); }

  // Changes nothing, and gives false, if the mask no longer suits the move.
  bool apply(Mask& mask, const Domain& domain) const {
    const auto is_set = [&](std::size_t bit) { return mask[bit]; };
    if (std::ranges::any_of(on, is_set) || !std::ranges::all_of(off, is_set)) return false;
    if (!allows_size(domain, mask.count() + on.size() - off.size())) return false;
    for (const std::size_t bit : off) mask.flip(bit);
    for (const std::size_t bit : on) mask.flip(bit);
    return true;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kind, on, off, tolerance, gain);
  }
};

}  // namespace bitflock::detail
