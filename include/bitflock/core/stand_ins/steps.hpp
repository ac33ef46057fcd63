// Where the stand-ins begin, and their smallest moves within a domain.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/core/engine.hpp"
#include "bitflock/core/space.hpp"

namespace bitflock::detail::stand_ins {

inline double exponential(Stream& stream) { return -std::log(1 - stream.uniform()); }

// From 1 to `limit`, with each power of two about as likely as another.
inline std::size_t log_uniform(std::size_t limit, Stream& stream) {
  return static_cast<std::size_t>(std::pow(static_cast<double>(limit) + 1, stream.uniform()));
}

// What the budget has left, with batches of a given size. Infinite if there is no limit.
inline double evaluations_left(const Budget& budget, std::size_t batch_size) {
  const auto amount = [](std::size_t left) { return left == unlimited ? HUGE_VAL : static_cast<double>(left); };
  return std::min(amount(budget.evaluations_left), amount(budget.iterations_left) * static_cast<double>(batch_size));
}

// Sets a bit, clears one, or does both: a swap, or a switch of a group's choice.
struct Step {
  static constexpr std::size_t none = Mask::max_bits;

  std::size_t in = none;
  std::size_t out = none;

  [[nodiscard]] bool empty() const { return in == none && out == none; }
  [[nodiscard]] std::size_t size_after(const Mask& mask) const {
    return mask.count() + (in != none ? 1 : 0) - (out != none ? 1 : 0);
  }

  // Changes nothing, and gives false, if the step does not suit the mask.
  bool apply(Mask& mask, const Domain& domain) const {
    if ((in != none && mask[in]) || (out != none && !mask[out])) return false;
    if (size_after(mask) < domain.min_size() || size_after(mask) > domain.max_size()) return false;
    if (out != none) mask.flip(out);
    if (in != none) mask.flip(in);
    return true;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(in, out);
  }
};

// Draws steps by sweeping the bits in a shuffled order. Random draws would take ln(bits) times as long to reach them
// all.
class StepSource {
 public:
  StepSource(const Domain& domain, Stream stream) {
    domain.allowed().differences(domain.required(), order_);
    stream.shuffle(order_);
  }

  [[nodiscard]] std::size_t bits() const { return order_.size(); }

  // There must be one.
  std::size_t next_bit() { return order_[visits_++ % order_.size()]; }

  // A step for the sweep's next bit: a swap if that is wanted or the size limits need it. The bit that a swap clears is
  // the one of the least worth(bit) among a few. The step is empty if the bit cannot change.
  template <class Worth>
  Step draw(const Domain& domain, const Mask& mask, bool swap, Worth worth, Stream& stream) {
    if (order_.empty()) return {};
    const bool has_one = domain.has_free_one(mask);
    const bool has_zero = domain.has_free_zero(mask);
    const std::size_t bit = has_one && stream.chance(set_share) ? domain.pick_one(mask, stream)
                            : has_zero && domain.has_prior() && stream.chance(prior_share)
                                ? domain.pick_zero(mask, stream)
                                : next_bit();
    if (const auto group = domain.group_of(bit)) {
      return {mask[bit] ? domain.pick_alternative(mask, *group, stream) : bit, domain.chosen(mask, *group)};
    }
    const bool at_limit = mask.count() == (mask[bit] ? domain.min_size() : domain.max_size());
    if ((at_limit || swap) && has_one && has_zero) {
      return mask[bit] ? Step{domain.pick_zero(mask, stream), bit}
                       : Step{bit, weak_member(domain, mask, worth, stream)};
    }
    if (at_limit) return {};
    return mask[bit] ? Step{.out = bit} : Step{.in = bit};
  }

  // A step that clears a random one of the mask's bits, whatever the size limits. Empty if none can be cleared.
  static Step draw_clearing(const Domain& domain, const Mask& mask, Stream& stream) {
    if (mask.count() == domain.required().count()) return {};
    const std::size_t place = stream.below(mask.count() - domain.required().count());
    if (place >= domain.groups().size()) return {.out = domain.pick_one(mask, stream)};
    return {domain.pick_alternative(mask, place, stream), domain.chosen(mask, place)};
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(visits_);
  }

 private:
  static constexpr double set_share = 0.1;     // a sweep alone would seldom meet the set bits of a sparse mask
  static constexpr double prior_share = 0.75;  // the sweep makes sure of the other bits
  static constexpr std::size_t most_rivals = 8;

  template <class Worth>
  static std::size_t weak_member(const Domain& domain, const Mask& mask, Worth worth, Stream& stream) {
    std::size_t weakest = domain.pick_one(mask, stream);
    for (std::size_t rivals = stream.below(most_rivals); rivals > 0; --rivals) {
      const std::size_t rival = domain.pick_one(mask, stream);
      if (worth(rival) < worth(weakest)) weakest = rival;
    }
    return weakest;
  }

  std::vector<std::size_t> order_;
  std::size_t visits_ = 0;
};

// The masks to begin with: the starting masks, the smallest mask, the largest, and then masks of every density.
class Openings {
 public:
  explicit Openings(std::span<const Mask> starting_masks) : given_(starting_masks.begin(), starting_masks.end()) {}

  [[nodiscard]] bool remain() const { return used_ < given_.size() + fewest_random; }

  Mask next(const Domain& domain, Stream& stream) {
    if (used_ < given_.size()) return given_[used_++];
    const std::size_t number = used_++ - given_.size();
    const std::size_t most = domain.capacity();
    const std::size_t free_ones = number < 2        ? number * most
                                  : number % 2 == 0 ? stream.below(most + 1)
                                                    : log_uniform(most, stream);
    return domain.random_mask(domain.fixed_count() + free_ones, stream);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(used_);
  }

 private:
  static constexpr std::size_t fewest_random = 8;

  std::vector<Mask> given_;
  std::size_t used_ = 0;
};

// The share of recent masks that were new to the cache. As it falls, moves stray further, until the space is exhausted.
class Novelty {
 public:
  void observe(const Budget& budget, std::size_t last_batch_size) {
    if (last_batch_size == 0) return;
    share_ += rate * (static_cast<double>(budget.novel_masks) / static_cast<double>(last_batch_size) - share_);
  }

  // Says whether it has mutated the mask.
  bool stray(Mask& mask, const Domain& domain, Stream& stream) const {
    if (!stream.chance(most_strays * (1 - share_) * (1 - share_))) return false;
    for (std::size_t left = log_uniform(share_ < nearly_none ? long_stray : short_stray, stream); left > 0; --left)
      domain.mutate(mask, stream);
    return true;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(share_);
  }

 private:
  static constexpr double rate = 0.1;
  static constexpr double most_strays = 0.3;
  static constexpr double nearly_none = 0.05;
  static constexpr std::size_t short_stray = 3;  // mutations
  static constexpr std::size_t long_stray = 32;

  double share_ = 1;
};

}  // namespace bitflock::detail::stand_ins
