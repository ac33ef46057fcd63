// The groups of Space::one_of, in each of which exactly one bit is set.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/mask.hpp"
#include "bitflock/core/random.hpp"

namespace bitflock::detail {

class Choices {
 public:
  using Group = std::vector<std::size_t>;

  Choices() = default;

  // A group whose choice is already made leaves no group behind: its bit becomes required, and its others forbidden.
  Choices(const std::vector<Group>& one_of, Mask& required, Mask& allowed) {
    Mask seen(allowed.size());
    for (std::size_t i = 0; i < one_of.size(); ++i) {
      const auto require = [i](bool sound, std::string_view fault) {
        if (!sound) throw std::invalid_argument(concatenate("one_of[", i, "] ", fault));
      };
      std::size_t required_count = 0;
      for (const std::size_t bit : one_of[i]) {
        require(bit < seen.size(), "holds an index that is not below bits");
        require(!seen[bit], "repeats a bit of its own or of an earlier group");
        seen.set(bit);
        required_count += required[bit] ? 1 : 0;
      }
      require(required_count <= 1, "holds more than one required bit");
      Group open;
      for (const std::size_t bit : one_of[i]) {
        if (required_count == 1 && !required[bit]) allowed.reset(bit);
        if (allowed[bit]) open.push_back(bit);
      }
      require(!open.empty(), "holds no bit that may be set");
      if (open.size() == 1) {
        required.set(open[0]);
        continue;
      }
      group_of_.resize(seen.size(), ungrouped);
      for (const std::size_t bit : open) group_of_[bit] = static_cast<std::uint32_t>(groups_.size());
      bits_ += open.size();
      groups_.push_back(std::move(open));
    }
  }

  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
  [[nodiscard]] std::size_t bits() const { return bits_; }  // in all groups

  [[nodiscard]] std::optional<std::size_t> group_of(std::size_t bit) const {
    if (groups_.empty() || group_of_[bit] == ungrouped) return std::nullopt;
    return group_of_[bit];
  }

  [[nodiscard]] bool hold_in(const Mask& mask) const {
    return std::ranges::all_of(groups_, [&](const Group& group) {
      return std::ranges::count_if(group, [&](std::size_t bit) { return mask[bit]; }) == 1;
    });
  }

  // Leaves each group one of its set bits, at random, or draws one by the prior, which may be empty.
  void repair(Mask& mask, std::span<const double> prior, Stream& stream) const {
    for (const Group& group : groups_) {
      const bool any_set = std::ranges::any_of(group, [&](std::size_t bit) { return mask[bit]; });
      std::size_t kept = group[0];
      double total = 0;
      for (const std::size_t bit : group) {
        if (any_set && !mask[bit]) continue;
        const double weight = any_set || prior.empty() ? 1 : prior[bit];
        total += weight;
        if (total == weight || stream.chance(weight / total)) kept = bit;
      }
      for (const std::size_t bit : group) mask.set(bit, bit == kept);
    }
  }

 private:
  static constexpr std::uint32_t ungrouped = std::numeric_limits<std::uint32_t>::max();

  std::vector<Group> groups_;
  std::vector<std::uint32_t> group_of_;  // by bit; empty without groups
  std::size_t bits_ = 0;
};

}  // namespace bitflock::detail
