// One particle's walk: annealing through a Walker, in sweeps over the bits, with no mask copied or hashed on the way.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/result.hpp"
#include "bitflock/core/walker.hpp"
#include "bitflock/swarm/geometric/bit_memory.hpp"
#include "bitflock/swarm/geometric/move.hpp"

namespace bitflock::detail {

// What all walks of a run share.
struct Terrain {
  Terrain(Domain space, Stream random) : domain(std::move(space)), log_uniforms(table_size + block) {
    for (std::size_t rank = 0; rank < domain.free_count() && has_free_moves(domain); ++rank) {
      free.push_back(static_cast<std::uint32_t>(domain.free_bit(rank)));
    }
    for (const std::vector<std::size_t>& group : domain.groups()) sweep_length += 2 * (group.size() - 1);
    sweep_length += free.size();
    for (double& value : log_uniforms) value = std::log(1 - random.uniform());
  }

  // A logarithm would cost more than the rest of a step, so each block of steps reads a table from a random place.
  static constexpr std::size_t table_size = 2048;  // 16 kB, for the processor's first cache
  static constexpr std::size_t block = 256;

  Domain domain;
  std::vector<std::uint32_t> free;
  std::size_t sweep_length = 0;  // in evaluations
  std::vector<double> log_uniforms;
};

// A stretch of a walk. The temperature changes linearly from sweep to sweep.
struct Leg {
  std::size_t evaluations = 0;
  double first_temperature = 0;
  double last_temperature = 0;
  std::size_t climb = 0;  // the last so many evaluations accept no loss
};

struct Walked {
  ScoredMask last;  // the scores are the start's plus the gains
  ScoredMask best;  // at the end of a sweep
  std::size_t evaluations = 0;
  double distance = 0;      // the sum of the steps' sizes, which bounds the rounding in the scores
  double typical_loss = 0;  // in the last sweep, if that was a climb and met a loss

  template <class Archive>
  void serialize(Archive& archive) {
    archive(last, best, evaluations, distance, typical_loss);
  }
};

template <Walker W>
class Walk {
 public:
  // The walker stands on `start`. Its gains are multiplied by `sign`.
  Walk(W walker, double sign, const ScoredMask& start, const Terrain& terrain, Stream random)
      : walker_(std::move(walker)),
        sign_(sign),
        terrain_(terrain),
        random_(random),
        bits_(start.mask.size()),
        size_(start.mask.count()),
        start_score_(start.score) {
    for (const std::size_t bit : start.mask.ones()) bits_[bit] = Bit::set;
  }

  Walked run(const Leg& leg) {
    const Domain& domain = terrain_.domain;
    const bool limited = domain.max_size() - domain.min_size() < domain.free_count();
    std::vector<Bit> best = bits_;
    double best_gained = 0;
    left_ = leg.evaluations;
    for (std::size_t before = 0; left_ > 0 && left_ != before;) {
      before = left_;
      const double ahead = static_cast<double>(left_) / static_cast<double>(leg.evaluations);
      temperature_ = left_ > leg.climb ? std::lerp(leg.last_temperature, leg.first_temperature, ahead) : 0;
      measuring_ = left_ <= std::min(leg.climb, std::max(2 * terrain_.sweep_length, min_sample));
      limited || measuring_ ? sweep_with_care() : sweep_freely();
      sweep_groups();
      if (gained_ <= best_gained) continue;
      best_gained = gained_;
      best = bits_;
    }
    return {.last = {to_mask(bits_), start_score_ + gained_},
            .best = {to_mask(best), start_score_ + best_gained},
            .evaluations = leg.evaluations - left_,
            .distance = distance_,
            .typical_loss = typical_loss()};
  }

 private:
  enum class Bit : std::uint8_t { clear, set };  // not a char, whose stores would make the compiler reload the walker

  static constexpr std::size_t min_sample = 64;  // of steps, for a median loss
  // One tie in ten is refused, as ln 0.9 is about -0.1. If all were taken, sweeps would go round in circles.
  static constexpr double tie_limit = -0.1;

  // Metropolis's rule, for the logarithm of a uniform number. NaN is refused.
  static bool passes(double gain, double temperature, double log_uniform) {
    return gain >= temperature * log_uniform && (gain != 0 || log_uniform < tie_limit);
  }

  // The tight loop.
  void sweep_freely() {
    const std::size_t count = std::min(terrain_.free.size(), left_);
    const double sign = sign_;
    const double temperature = temperature_;
    for (std::size_t first = 0; first < count; first += Terrain::block) {
      const double* log_uniform = &terrain_.log_uniforms[random_.below(Terrain::table_size)];
      for (const std::size_t bit : std::span{terrain_.free}.subspan(first, std::min(Terrain::block, count - first))) {
        const double gain = sign * static_cast<double>(walker_.gain(bit));
        if (!passes(gain, temperature, *log_uniform++)) continue;
        flip(bit);
        record(gain);
      }
    }
    left_ -= count;
  }

  // Measures losses, and keeps the size limits: a bit that they hold is swapped with a random one of the other value.
  void sweep_with_care() {
    const Domain& domain = terrain_.domain;
    std::array<std::vector<std::uint32_t>, 2> by_value;  // each may also hold bits that have changed since
    for (const std::uint32_t bit : terrain_.free) by_value[is_set(bit)].push_back(bit);
    for (const std::uint32_t bit : terrain_.free) {
      if (left_ == 0) return;
      const bool set = is_set(bit);
      if (size_ != (set ? domain.min_size() : domain.max_size())) {
        if (!accepts(gain(bit), set ? Move::drop : Move::add)) continue;
        flip(bit);
      } else {
        const std::uint32_t other = draw(by_value[!set], !set);
        // The limit that holds this bit leaves room for the other's flip, unless the size is fixed. Then the drop
        // comes first, so a walker is never above max_size.
        const bool bit_first = set && domain.min_size() == domain.max_size();
        if (!try_pair(bit_first ? bit : other, bit_first ? other : bit, Move::swap)) continue;
        by_value[set].push_back(other);
      }
      by_value[!set].push_back(bit);
    }
  }

  void sweep_groups() {
    for (const std::vector<std::size_t>& group : terrain_.domain.groups()) {
      std::size_t chosen = *std::ranges::find_if(group, [&](std::size_t bit) { return is_set(bit); });
      for (const std::size_t bit : group) {
        if (bit != chosen && try_pair(chosen, bit, Move::choice)) chosen = bit;
      }
    }
  }

  // A random one of these bits that has the value. Others that it meets are removed.
  std::uint32_t draw(std::vector<std::uint32_t>& bits, bool value) {
    for (;; bits.pop_back()) {
      std::swap(bits[random_.below(bits.size())], bits.back());
      if (is_set(bits.back()) == value) return bits.back();
    }
  }

  // Flips both bits or neither.
  bool try_pair(std::size_t first, std::size_t second, Move::Kind kind) {
    if (left_ < 2) return false;
    const double first_gain = gain(first);
    if (!std::isfinite(first_gain)) return false;
    flip(first);
    const bool taken = accepts(first_gain + gain(second), kind);
    flip(taken ? second : first);
    return taken;
  }

  double gain(std::size_t bit) {
    --left_;
    return sign_ * static_cast<double>(walker_.gain(bit));
  }

  bool accepts(double gain, Move::Kind kind) {
    if (measuring_ && gain < 0 && std::isfinite(gain)) losses_[kind].push_back(-gain);
    const bool taken = passes(gain, temperature_, terrain_.log_uniforms[random_.below(Terrain::table_size)]);
    if (taken) record(gain);
    return taken;
  }

  void record(double gain) {
    gained_ += gain;
    distance_ += std::abs(gain);
  }

  void flip(std::size_t bit) {
    walker_.flip(bit);
    const bool set = is_set(bit);
    bits_[bit] = set ? Bit::clear : Bit::set;
    size_ = set ? size_ - 1 : size_ + 1;
  }

  [[nodiscard]] bool is_set(std::size_t bit) const { return bits_[bit] == Bit::set; }

  // The least of the kinds' medians, since one kind may mostly run into a penalty.
  double typical_loss() {
    double least = 0;
    for (std::vector<double>& losses : losses_) {
      if (!losses.empty()) least = least == 0 ? median_of(losses) : std::min(least, median_of(losses));
    }
    return least;
  }

  static Mask to_mask(const std::vector<Bit>& bits) {
    Mask mask(bits.size());
    std::vector<std::uint64_t> words(mask.word_count());
    for (std::size_t i = 0; i < bits.size(); ++i) words[i / 64] |= static_cast<std::uint64_t>(bits[i]) << i % 64;
    mask.assign_words(words);
    return mask;
  }

  W walker_;
  double sign_;
  const Terrain& terrain_;
  Stream random_;
  std::vector<Bit> bits_;
  std::size_t size_;
  double start_score_;
  double gained_ = 0;
  double distance_ = 0;
  double temperature_ = 0;
  std::size_t left_ = 0;  // evaluations
  bool measuring_ = false;
  std::array<std::vector<double>, Move::choice + 1> losses_;  // by kind
};

}  // namespace bitflock::detail
