// The masks that a search may visit: Space as the caller states it, and Domain as engines use it.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "bitflock/core/alias_table.hpp"
#include "bitflock/core/choices.hpp"
#include "bitflock/core/error.hpp"
#include "bitflock/core/mask.hpp"
#include "bitflock/core/random.hpp"

namespace bitflock {

inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

struct Space {
  std::size_t bits = 0;
  std::size_t min_size = 0;  // the fewest and the most set bits, required ones included
  std::size_t max_size = unlimited;
  std::vector<std::size_t> required{};
  std::vector<std::size_t> forbidden{};
  std::vector<double> prior{};  // one weight for each bit: how readily it is tried. Empty means equal weights.
  // Exactly one bit of each group is set. Those bits do not count towards min_size and max_size.
  std::vector<std::vector<std::size_t>> one_of{};
};

// A checked Space, with random moves that keep within it. A bit is "free" unless it is required, forbidden or in a
// group.
class Domain {
 public:
  // Throws std::invalid_argument, naming the field, if the space is malformed or holds no mask.
  explicit Domain(const Space& space) : min_size_(space.min_size), max_size_(space.max_size), prior_(space.prior) {
    using detail::require_option;
    require_option(space.bits > 0 && space.bits <= Mask::max_bits, "bits must be from 1 to 2147483647");
    require_option(max_size_ > 0 || !space.one_of.empty(), "max_size must be at least 1");
    require_option(min_size_ <= max_size_, "min_size exceeds max_size");
    required_ = Mask(space.bits);
    allowed_ = required_;
    allowed_.assign_words(std::vector<std::uint64_t>(allowed_.word_count(), ~std::uint64_t{0}));
    for (const std::size_t bit : space.required) {
      require_option(bit < space.bits, "required holds an index that is not below bits");
      required_.set(bit);
    }
    for (const std::size_t bit : space.forbidden) {
      require_option(bit < space.bits, "forbidden holds an index that is not below bits");
      if (required_[bit]) throw std::invalid_argument(detail::concatenate("bit ", bit, " is required and forbidden"));
      allowed_.reset(bit);
    }
    choices_ = detail::Choices{space.one_of, required_, allowed_};
    min_size_ = std::min(min_size_, space.bits + 1) + space.one_of.size();
    max_size_ = std::min(max_size_, space.bits) + space.one_of.size();
    require_option(fixed_count() <= max_size_, "required holds more bits than max_size");
    require_option(min_size_ <= fixed_count() + free_count(), "min_size exceeds the number of bits that may be set");
    if (has_prior()) scale_prior();
    index_free_bits();
  }

  // The part whose free bits are all set in `part`, which must leave room for min_size(). Groups stay whole.
  [[nodiscard]] Domain within(const Mask& part) const {
    Domain smaller = *this;
    for (std::size_t rank = 0; rank < free_count(); ++rank) smaller.allowed_.set(free_bit(rank), part[free_bit(rank)]);
    smaller.index_free_bits();
    return smaller;
  }

  [[nodiscard]] std::size_t bits() const { return allowed_.size(); }
  // Bounds on mask.count(), so with one bit for each group. Both can be reached.
  [[nodiscard]] std::size_t min_size() const { return min_size_; }
  [[nodiscard]] std::size_t max_size() const { return max_size_; }
  [[nodiscard]] const Mask& required() const { return required_; }
  [[nodiscard]] const Mask& allowed() const { return allowed_; }

  [[nodiscard]] std::size_t free_count() const { return allowed_.count() - required_.count() - choices_.bits(); }
  // The set bits of any mask that are not free.
  [[nodiscard]] std::size_t fixed_count() const { return required_.count() + groups().size(); }
  [[nodiscard]] bool is_free(std::size_t bit) const { return allowed_[bit] && !required_[bit] && !group_of(bit); }
  [[nodiscard]] std::size_t free_bit(std::size_t rank) const { return free_.empty() ? rank : free_[rank]; }
  [[nodiscard]] std::size_t rank_of(std::size_t free_bit) const {
    if (free_.empty()) return free_bit;
    return static_cast<std::size_t>(std::lower_bound(free_.begin(), free_.end(), free_bit) - free_.begin());
  }
  // The most free bits that can be set at once.
  [[nodiscard]] std::size_t capacity() const { return max_size_ - fixed_count(); }

  [[nodiscard]] bool has_prior() const { return !prior_.empty(); }

  // The groups of one_of that leave a choice, each with the bits that may be chosen.
  [[nodiscard]] const std::vector<std::vector<std::size_t>>& groups() const { return choices_.groups(); }
  [[nodiscard]] std::optional<std::size_t> group_of(std::size_t bit) const { return choices_.group_of(bit); }
  // A group's set bit.
  [[nodiscard]] std::size_t chosen(const Mask& mask, std::size_t group) const {
    return *std::ranges::find_if(groups()[group], [&](std::size_t bit) { return mask[bit]; });
  }
  // Sets a bit of a group in place of the chosen one.
  void choose(Mask& mask, std::size_t bit) const {
    mask.reset(chosen(mask, *group_of(bit)));
    mask.set(bit);
  }
  // A clear bit of a group, drawn evenly.
  std::size_t pick_alternative(const Mask& mask, std::size_t group, Stream& stream) const {
    const std::vector<std::size_t>& members = groups()[group];
    const std::size_t bit = members[stream.below(members.size() - 1)];
    return mask[bit] ? members.back() : bit;
  }

  [[nodiscard]] bool contains(const Mask& mask) const {
    if (mask.size() != bits() || mask.count() < min_size_ || mask.count() > max_size_) return false;
    return (allowed_.count() == bits() || mask.count_common(allowed_) == mask.count()) &&
           (required_.count() == 0 || mask.count_common(required_) == required_.count()) && choices_.hold_in(mask);
  }

  [[nodiscard]] bool has_free_one(const Mask& mask) const { return mask.count() > fixed_count(); }
  [[nodiscard]] bool has_free_zero(const Mask& mask) const { return mask.count() < fixed_count() + free_count(); }

  // A free bit that is set. The mask must have one.
  std::size_t pick_one(const Mask& mask, Stream& stream) const {
    for (int attempt = 0; attempt < attempts; ++attempt) {
      const std::size_t bit = mask.nth_one(stream.below(mask.count()));
      if (!required_[bit] && !group_of(bit)) return bit;
    }
    return pick_free(mask, true, stream);
  }

  // A free bit that is clear, drawn by the prior. The mask must have one.
  std::size_t pick_zero(const Mask& mask, Stream& stream) const {
    // The later attempts ignore the prior, whose weight may all lie on bits that are set.
    for (int attempt = 0; attempt < 2 * attempts; ++attempt) {
      const std::size_t bit =
          free_bit(has_prior() && attempt < attempts ? ranks_by_prior_.draw(stream) : stream.below(free_count()));
      if (!mask[bit]) return bit;
    }
    return pick_free(mask, false, stream);
  }

  // A random mask of the given size, or of the nearest size that the limits allow.
  [[nodiscard]] Mask random_mask(std::size_t size, Stream& stream) const {
    Mask mask = required_;
    size = std::clamp(size, min_size_, max_size_);
    const std::size_t ones = size - fixed_count();
    if (!has_prior() && ones > 4 + mask.word_count()) scatter(mask, ones, stream);
    choices_.repair(mask, prior_, stream);
    resize(mask, size, stream);
    return mask;
  }
  // A random mask whose size is uniform over the allowed sizes.
  [[nodiscard]] Mask random_mask(Stream& stream) const {
    return random_mask(min_size_ + stream.below(max_size_ - min_size_ + 1), stream);
  }

  // Leaves each group one set bit, and sets or clears random free bits until the size is within the limits.
  void repair(Mask& mask, Stream& stream) const {
    choices_.repair(mask, prior_, stream);
    resize(mask, std::clamp(mask.count(), min_size_, max_size_), stream);
  }

  // Switches a group's choice, or flips a random free bit, and a second one the other way if the size limits need it.
  void mutate(Mask& mask, Stream& stream) const {
    // Under a tight cap nearly every bit is clear, and uniform choice would never shrink a mask.
    const std::size_t places = capacity() == 0 ? 0 : std::min(free_count(), 2 * capacity() + 1);
    if (places + groups().size() == 0) return;
    const std::size_t place = stream.below(places + groups().size());
    if (place >= places) return choose(mask, pick_alternative(mask, place - places, stream));
    const bool clear = place < mask.count() - fixed_count();
    const bool at_limit = mask.count() == (clear ? min_size_ : max_size_);
    if (!at_limit) {
      mask.flip(clear ? pick_one(mask, stream) : pick_zero(mask, stream));
    } else if (has_free_one(mask) && has_free_zero(mask)) {
      const std::size_t leaving = pick_one(mask, stream);
      mask.set(pick_zero(mask, stream));
      mask.reset(leaving);
    }
  }

  // Flips each free bit with the given chance. A cap under half the free bits would turn that into noise, so it then
  // makes as many mutations as for twice the cap's bits, and one at least. A group switches with that chance for each
  // of its clear bits.
  void mutate_each(Mask& mask, double chance, Stream& stream) const {
    if (chance == 0) return;
    for (std::size_t group = 0; group < groups().size(); ++group) {
      const auto alternatives = static_cast<double>(groups()[group].size() - 1);
      if (stream.chance(chance * alternatives)) choose(mask, pick_alternative(mask, group, stream));
    }
    const bool capped = 2 * capacity() < free_count();
    const auto length = static_cast<double>(capped ? 2 * capacity() : free_count());
    const auto gap = [&] { return std::floor(std::log(1 - stream.uniform()) / std::log1p(-chance)); };
    double rank = gap();
    if (capped && rank >= length) mutate(mask, stream);
    while (rank < length) {
      if (capped) {
        mutate(mask, stream);
      } else {
        mask.flip(free_bit(static_cast<std::size_t>(rank)));
      }
      rank += 1 + gap();
    }
    repair(mask, stream);
  }

 private:
  static constexpr int attempts = 16;  // random draws, before all the candidates are listed

  void scale_prior() {
    detail::require_option(prior_.size() == bits(), "prior must have one weight for each bit");
    double largest = 0;
    for (const double weight : prior_) {
      detail::require_option(weight >= 0 && std::isfinite(weight), "prior must be finite and not negative");
      largest = std::max(largest, weight);
    }
    detail::require_option(largest > 0, "prior must have a positive weight");
    // The floor keeps every bit within reach, and every sum of weights positive.
    for (double& weight : prior_) weight = std::max(weight / largest, 1e-30);
  }

  void index_free_bits() {
    min_size_ = std::max(min_size_, fixed_count());
    max_size_ = std::min(max_size_, fixed_count() + free_count());
    if (free_count() < bits()) free_ = free_bits(required_, false);
    if (!has_prior()) return;
    std::vector<double> weights(free_count());
    for (std::size_t rank = 0; rank < weights.size(); ++rank) weights[rank] = prior_[free_bit(rank)];
    ranks_by_prior_ = detail::AliasTable{std::move(weights)};
  }

  // Sets about `ones` free bits, a word at a time: each binary digit of the density joins one more random word.
  void scatter(Mask& mask, std::size_t ones, Stream& stream) const {
    const int digits = std::min(static_cast<int>(std::bit_width(free_count())), 10);
    const std::uint64_t density = ((std::uint64_t{ones} << digits) - 1) / free_count();
    const std::size_t count = mask.word_count();
    std::vector<std::uint64_t> words(2 * count);
    required_.copy_words({words.data(), count});
    allowed_.copy_words({words.data() + count, count});
    for (std::size_t i = 0; i < count; ++i) {
      std::uint64_t word = 0;
      for (int digit = 0; digit < digits; ++digit) {
        word = (density >> digit & 1) != 0 ? word | stream.next() : word & stream.next();
      }
      words[i] |= word & words[count + i];
    }
    mask.assign_words({words.data(), count});
  }

  // The free bits that are set in a mask, or those that are clear.
  [[nodiscard]] std::vector<std::size_t> free_bits(const Mask& mask, bool set) const {
    std::vector<std::size_t> found;
    mask.differences(set ? required_ : allowed_, found);
    std::erase_if(found, [this](std::size_t bit) { return group_of(bit).has_value(); });
    return found;
  }

  std::size_t pick_free(const Mask& mask, bool set, Stream& stream) const {
    const std::vector<std::size_t> candidates = free_bits(mask, set);
    return candidates[stream.below(candidates.size())];
  }

  void resize(Mask& mask, std::size_t size, Stream& stream) const {
    // Picking bits one at a time is cheapest until few are left to pick from, or very many must go.
    while (mask.count() < size && 8 * (fixed_count() + free_count() - mask.count()) > free_count()) {
      mask.set(pick_zero(mask, stream));
    }
    while (mask.count() > size && mask.count() <= size + 32) mask.reset(pick_one(mask, stream));
    if (mask.count() == size) return;
    for (auto candidates = free_bits(mask, mask.count() > size); mask.count() != size; candidates.pop_back()) {
      std::swap(candidates[stream.below(candidates.size())], candidates.back());
      mask.flip(candidates.back());
    }
  }

  Mask required_;
  Mask allowed_;
  std::size_t min_size_;
  std::size_t max_size_;
  std::vector<std::size_t> free_;  // empty when every bit is free
  std::vector<double> prior_;
  detail::AliasTable ranks_by_prior_;
  detail::Choices choices_;
};

}  // namespace bitflock
