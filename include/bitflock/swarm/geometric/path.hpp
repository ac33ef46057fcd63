// A row of free bits, along which a survey walks. Point k of a path is its base mask with the first k places flipped.
//
// A few "near" bits come first. The others follow in the order of their indices xor a random key, which scrambles them
// and yet lets a point be made a word at a time. A place whose bit is not on the path changes nothing.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/mask.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/core/space.hpp"
#include "bitflock/swarm/geometric/move.hpp"

namespace bitflock::detail {

class Path {
 public:
  Path() = default;

  // Takes every free bit, and none as near.
  Path(const Mask& base, const Domain& domain, Stream& random)
      : base_(base), far_(base.word_count()), key_(random.below(std::bit_ceil(base.size()))) {
    std::vector<std::uint64_t> required(far_.size());
    domain.allowed().copy_words(far_);
    domain.required().copy_words(required);
    for (std::size_t i = 0; i < far_.size(); ++i) far_[i] &= ~required[i];
    for (const std::vector<std::size_t>& group : domain.groups()) {
      for (const std::size_t bit : group) remove(bit);
    }
  }

  // Must come before bring_near().
  void remove(std::size_t bit) { far_[bit / 64] &= ~(std::uint64_t{1} << bit % 64); }

  // Puts a bit of the path at a random place among the near ones.
  void bring_near(std::size_t bit, Stream& random) {
    if (!is_far(bit)) return;
    remove(bit);
    near_.push_back(bit);
    std::swap(near_.back(), near_[random.below(near_.size())]);
  }

  // Removes the bits that would take a point past a size limit, with the subject's bits flipped or not.
  void keep_size_limits(std::span<const std::size_t> subject, const Domain& domain) {
    const auto after = [&](std::size_t size, std::size_t bit) { return base_[bit] ? size - 1 : size + 1; };
    std::size_t without = base_.count();
    std::size_t with = without;
    for (const std::size_t bit : subject) with = after(with, bit);
    const auto step = [&](std::size_t bit) {
      if (!allows_size(domain, after(without, bit)) || !allows_size(domain, after(with, bit))) return false;
      without = after(without, bit);
      with = after(with, bit);
      return true;
    };
    for (const std::size_t bit : std::exchange(near_, {})) {
      if (step(bit)) near_.push_back(bit);
    }
    for (std::size_t place = near_.size(); place < length(); ++place) {
      if (is_far(bit_at(place)) && !step(bit_at(place))) remove(bit_at(place));
    }
  }

  [[nodiscard]] std::size_t near_length() const { return near_.size(); }
  [[nodiscard]] std::size_t length() const { return near_.size() + std::bit_ceil(base_.size()); }
  [[nodiscard]] std::size_t bit_at(std::size_t place) const {
    return place < near_.size() ? near_[place] : (place - near_.size()) ^ key_;
  }

  void make_point(std::size_t places, Mask& point) const {
    point = base_;
    const std::size_t whole_words = places > near_.size() ? (places - near_.size()) / 64 : 0;
    if (whole_words > 0) {
      std::vector<std::uint64_t> words(far_.size());
      base_.copy_words(words);
      for (std::size_t i = 0; i < words.size(); ++i) words[i] ^= (i ^ key_ / 64) < whole_words ? far_[i] : 0;
      point.assign_words(words);
    }
    for (std::size_t place = 0; place < std::min(places, near_.size()); ++place) point.flip(near_[place]);
    for (std::size_t place = near_.size() + 64 * whole_words; place < places; ++place) {
      if (is_far(bit_at(place))) point.flip(bit_at(place));
    }
  }

  // Whether a place changes the mask.
  [[nodiscard]] bool has_bit_at(std::size_t place) const { return place < near_.size() || is_far(bit_at(place)); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(base_, near_, far_, key_);
  }

 private:
  [[nodiscard]] bool is_far(std::size_t bit) const {
    return bit < base_.size() && (far_[bit / 64] >> bit % 64 & 1) != 0;
  }

  Mask base_;
  std::vector<std::size_t> near_;
  std::vector<std::uint64_t> far_;
  std::size_t key_ = 0;
};

}  // namespace bitflock::detail
