// Geometric PSO (Moraglio, Di Chio and Poli 2007) as Weka's PSOSearch runs it. Each bit stays, copies the leader or
// copies the personal best, and then may flip.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/engine.hpp"
#include "bitflock/core/options.hpp"
#include "bitflock/swarm/swarm_memory.hpp"

namespace bitflock {

struct WekaPso {
  std::size_t particles = 20;
  double social = 0.33;     // the chance that a bit copies the leader
  double cognitive = 0.34;  // the chance that it copies the personal best
  double mutation = 0.01;   // the chance that it then flips

  class State;
  [[nodiscard]] State start(const Domain& domain, Stream stream, std::span<const Mask> starting_masks) const;
  [[nodiscard]] std::string settings() const { return "WekaPso" + to_bytes(particles, social, cognitive, mutation); }
  // The first swarm and 20 moves.
  [[nodiscard]] static Stop default_stop() { return {.iterations = 21}; }
};

class WekaPso::State {
 public:
  State(const WekaPso& options, const Domain& domain, Stream stream, std::span<const Mask> starting_masks)
      : options_(options),
        domain_(domain),
        stream_(stream),
        swarm_(options.particles, starting_masks, [&](std::size_t i) {
          Stream random = stream.fork(i, 0);
          return domain.random_mask(random);
        }) {
    detail::require_option(options.social >= 0 && options.cognitive >= 0 && options.social + options.cognitive <= 1,
                           "social and cognitive must not be negative, and must add up to at most 1");
    detail::require_option(detail::is_probability(options.mutation), "mutation must be from 0 to 1");
  }

  Batch ask(const Budget& /*budget*/) {
    for (std::size_t i = 0; swarm_.iteration > 0 && i < swarm_.size(); ++i) move(i);
    return swarm_.batch();
  }

  void tell(std::span<const Score> scores) { swarm_.tell(scores); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(swarm_);
  }

 private:
  void move(std::size_t i) {
    Stream random = stream_.fork(i, swarm_.iteration);
    Mask& position = swarm_.positions[i];
    position.differences(swarm_.personal_bests[swarm_.global_leader], from_leader_);
    position.differences(swarm_.personal_bests[i], from_best_);
    // Both loops must see the same draw for a bit.
    const auto draw = [&](std::size_t bit) { return random.fork(bit).uniform(); };
    for (const std::size_t bit : from_leader_) {
      if (draw(bit) < options_.social) position.flip(bit);
    }
    for (const std::size_t bit : from_best_) {
      if (draw(bit) >= 1 - options_.cognitive) position.flip(bit);
    }
    domain_.repair(position, random);
    domain_.mutate_each(position, options_.mutation, random);
  }

  WekaPso options_;
  Domain domain_;
  Stream stream_;
  detail::SwarmMemory swarm_;
  std::vector<std::size_t> from_leader_;
  std::vector<std::size_t> from_best_;
};

inline WekaPso::State WekaPso::start(const Domain& domain, Stream stream, std::span<const Mask> starting_masks) const {
  return {*this, domain, stream, starting_masks};
}

}  // namespace bitflock
