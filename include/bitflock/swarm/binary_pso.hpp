// Kennedy and Eberhart's (1997) binary PSO. Every bit of a particle has a velocity,
//
//   v = clamp(inertia v + cognitive r1 (personal_best - x) + social r2 (leader - x), max_velocity)
//
// which a transfer function turns into the chance that the bit is set (S-shaped) or flipped (V-shaped).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/engine.hpp"
#include "bitflock/core/simd.hpp"
#include "bitflock/swarm/swarm_memory.hpp"
#include "bitflock/swarm/transfer.hpp"
#include "bitflock/swarm/velocity_rule.hpp"

namespace bitflock {
namespace detail {

class BinaryPsoState {
 public:
  BinaryPsoState(std::size_t particles, Topology topology, VelocityRule rule, const Domain& domain, Stream stream,
                 std::span<const Mask> starting_masks)
      : topology_(topology),
        rule_(std::move(rule)),
        domain_(domain),
        stream_(stream),
        swarm_(particles, starting_masks,
               [&](std::size_t i) {
                 Stream random = stream.fork(i, 0);
                 return domain.random_mask(domain.fixed_count() + (domain.free_count() + 1) / 2, random);
               }),
        particles_(swarm_.size()) {
    if (is_capped(domain)) return;
    for (std::vector<std::uint64_t>* words : {&position_, &personal_best_, &leader_, &required_, &allowed_}) {
      words->resize(domain.allowed().word_count());
    }
    domain.required().copy_words(required_);
    domain.allowed().copy_words(allowed_);
    for (Particle& particle : particles_) particle.velocity.resize(64 * position_.size());
  }

  // Under a tight cap, only the bits of a particle, its personal best and its leader have velocities.
  static bool is_capped(const Domain& domain) { return 4 * domain.capacity() < domain.free_count(); }

  Batch ask(const Budget& /*budget*/) {
    for (std::size_t i = 0; swarm_.iteration > 0 && i < swarm_.size(); ++i) {
      Stream random = stream_.fork(i, swarm_.iteration);
      Mask& position = swarm_.positions[i];
      const Mask& personal_best = swarm_.personal_bests[i];
      const Mask& leader = swarm_.personal_bests[swarm_.leader(i, topology_)];
      if (is_capped(domain_)) {
        move_few(particles_[i], position, personal_best, leader, random);
      } else {
        move_all(particles_[i], position, personal_best, leader, random);
      }
      domain_.repair(position, random);
      if (position == personal_best || position == leader) domain_.mutate(position, random);
    }
    return swarm_.batch();
  }

  void tell(std::span<const Score> scores) {
    keep_best(particles_, scores, swarm_.places);
    swarm_.tell(scores);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(swarm_, particles_);
  }

 private:
  struct Particle {
    simd::Buffer<std::int32_t> velocity;
    std::vector<std::size_t> bits;  // under a cap, the bits that `velocity` belongs to

    template <class Archive>
    void serialize(Archive& archive) {
      archive(velocity, bits);
    }
  };

  void move_words(Particle& particle, Stream& random) {
    simd::dispatch<MoveParticle>(rule_, random.next(), position_.size(), particle.velocity.data(), position_.data(),
                                 personal_best_.data(), leader_.data());
  }

  void move_all(Particle& particle, Mask& position, const Mask& personal_best, const Mask& leader, Stream& random) {
    position.copy_words(position_);
    personal_best.copy_words(personal_best_);
    leader.copy_words(leader_);
    move_words(particle, random);
    for (std::size_t i = 0; i < position_.size(); ++i) position_[i] = (position_[i] & allowed_[i]) | required_[i];
    position.assign_words(position_);
  }

  // Packs the bits that have velocities into words, moves those, and unpacks them.
  void move_few(Particle& particle, Mask& position, const Mask& personal_best, const Mask& leader, Stream& random) {
    std::swap(particle, previous_);
    joined_.clear();
    particle.bits.clear();
    std::set_union(personal_best.ones().begin(), personal_best.ones().end(), leader.ones().begin(), leader.ones().end(),
                   std::back_inserter(joined_));
    std::set_union(joined_.begin(), joined_.end(), position.ones().begin(), position.ones().end(),
                   std::back_inserter(particle.bits));
    const std::vector<std::size_t>& bits = particle.bits;
    const auto pack = [&](const Mask& mask, std::vector<std::uint64_t>& words) {
      words.assign((bits.size() + 63) / 64, 0);
      std::size_t k = 0;
      for (const std::size_t bit : mask.ones()) {
        while (bits[k] != bit) ++k;
        words[k / 64] |= std::uint64_t{1} << k % 64;
      }
    };
    pack(position, position_);
    pack(personal_best, personal_best_);
    pack(leader, leader_);

    // A bit without a history starts with the velocity that keeps it as it is.
    particle.velocity.assign(64 * position_.size(), 0);
    for (std::size_t k = 0, old = 0; k < bits.size(); ++k) {
      while (old < previous_.bits.size() && previous_.bits[old] < bits[k]) ++old;
      if (old < previous_.bits.size() && previous_.bits[old] == bits[k]) {
        particle.velocity[k] = previous_.velocity[old];
      } else if (rule_.shape == Shape::s && position[bits[k]]) {
        particle.velocity[k] = VelocityRule::limit;
      }
    }
    move_words(particle, random);

    position = domain_.required();
    for (std::size_t k = 0; k < bits.size(); ++k) {
      if ((position_[k / 64] >> k % 64 & 1) != 0) position.set(bits[k]);
    }
    // The other bits rest at the lowest velocity, where between them they turn on about once in two moves.
    if (random.chance(0.5)) position.set(domain_.pick_zero(position, random));
  }

  Topology topology_;
  VelocityRule rule_;
  Domain domain_;
  Stream stream_;
  SwarmMemory swarm_;
  std::vector<Particle> particles_;

  std::vector<std::uint64_t> position_, personal_best_, leader_, required_, allowed_;
  std::vector<std::size_t> joined_;
  Particle previous_;
};

}  // namespace detail

template <Transfer T = Sigmoid>
struct BinaryPso {
  std::size_t particles = 30;
  // With an S-shaped function, an inertia below 1 lets settled bits decay to coin flips.
  double inertia = T::shape == Shape::s ? 1.0 : 0.5;
  double cognitive = 2;
  double social = 2;
  double max_velocity = 0;  // 0 means ln(free bits) + 1, at which a settled particle changes under one bit a move
  Topology topology = Topology::global;
  T transfer{};

  [[nodiscard]] detail::BinaryPsoState start(const Domain& domain, Stream stream,
                                             std::span<const Mask> starting_masks) const {
    detail::check_weights(inertia, cognitive, social);
    detail::require_option(max_velocity == 0 || (max_velocity >= 0.25 && max_velocity <= 100),
                           "max_velocity must be from 0.25 to 100, or 0");
    const double limit = max_velocity != 0 ? max_velocity : std::log(static_cast<double>(domain.free_count() + 1)) + 1;
    return {particles, topology, {transfer, inertia, cognitive, social, limit}, domain, stream, starting_masks};
  }

  [[nodiscard]] std::string settings() const {
    return "BinaryPso" + to_bytes(particles, inertia, cognitive, social, max_velocity, topology, Shape{T::shape},
                                  static_cast<float>(transfer(0.5)), static_cast<float>(transfer(-2)));
  }
};

}  // namespace bitflock
