// Continuous PSO on bit indices, after Ng, Neoh, Htike and Wang (2017). A position is a few real coordinates, each
// rounded to the index of a free bit; repeats collapse.
//
//   v = inertia v + cognitive r1 (personal_best - x) + social r2 (leader - x)      (1)
//   x = x + v                                                                      (2)
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/engine.hpp"
#include "bitflock/swarm/swarm_memory.hpp"

namespace bitflock {

// The default weights are Clerc and Kennedy's (2002) constriction values.
struct IndexPso {
  std::size_t particles = 10;
  double inertia = 0.7298;
  double cognitive = 1.49618;
  double social = 1.49618;
  Topology topology = Topology::global;
  std::size_t coordinates = 0;  // 0 means as many as max_size allows, or 5 if there is no cap

  class State;
  [[nodiscard]] State start(const Domain& domain, Stream stream, std::span<const Mask> starting_masks) const;
  [[nodiscard]] std::string settings() const {
    return "IndexPso" + to_bytes(particles, inertia, cognitive, social, topology, coordinates);
  }
};

class IndexPso::State {
 public:
  State(const IndexPso& options, const Domain& domain, Stream stream, std::span<const Mask> starting_masks)
      : options_(options),
        domain_(domain),
        stream_(stream),
        swarm_(options.particles, starting_masks, [&](std::size_t) { return domain.required(); }) {
    detail::check_weights(options.inertia, options.cognitive, options.social);
    detail::require_option(domain.groups().empty(), "IndexPso cannot keep one_of; the default engine can");
    const std::size_t required = domain.required().count();
    std::size_t length = options.coordinates;
    if (length == 0) length = domain.capacity() < domain.free_count() ? domain.capacity() : 5;
    length = std::clamp(length, domain.min_size() - required, domain.capacity());
    for (const Mask& mask : starting_masks) length = std::max(length, mask.count() - required);

    std::vector<std::size_t> given;
    for (std::size_t i = 0; i < swarm_.size(); ++i) {
      Stream random = stream_.fork(i, 0);
      swarm_.positions[i].differences(domain.required(), given);
      Particle& particle = particles_.emplace_back();
      for (std::size_t d = 0; d < length; ++d) {
        const std::size_t bit = given.empty() ? domain.pick_zero(domain.required(), random) : given[d % given.size()];
        particle.position.push_back(static_cast<double>(domain.rank_of(bit)));
        particle.velocity.push_back((random.uniform() * last_rank() - particle.position.back()) / 2);
      }
      particle.personal_best = particle.position;
      if (i >= starting_masks.size()) round_position(i, random);
    }
  }

  Batch ask(const Budget& /*budget*/) {
    for (std::size_t i = 0; swarm_.iteration > 0 && i < swarm_.size(); ++i) move(i);
    return swarm_.batch();
  }

  void tell(std::span<const Score> scores) {
    for (std::size_t i = 0; i < swarm_.size(); ++i) {
      if (swarm_.improves(i, scores[i])) particles_[i].personal_best = particles_[i].position;
    }
    detail::keep_best(particles_, scores, swarm_.places);
    swarm_.tell(scores);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(swarm_, particles_);
  }

 private:
  struct Particle {
    std::vector<double> position;
    std::vector<double> velocity;
    std::vector<double> personal_best;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(position, velocity, personal_best);
    }
  };

  [[nodiscard]] double last_rank() const { return static_cast<double>(domain_.free_count()) - 1; }

  void move(std::size_t i) {
    Stream random = stream_.fork(i, swarm_.iteration);
    Particle& particle = particles_[i];
    const std::vector<double>& leader = particles_[swarm_.leader(i, options_.topology)].personal_best;
    for (std::size_t d = 0; d < particle.position.size(); ++d) {
      double& x = particle.position[d];
      double& v = particle.velocity[d];
      v = options_.inertia * v + options_.cognitive * random.uniform() * (particle.personal_best[d] - x);
      v += options_.social * random.uniform() * (leader[d] - x);
      x += v;
      if (x >= 0 && x <= last_rank()) continue;
      x = std::clamp(x, 0.0, last_rank());
      v = -std::clamp(v, -last_rank(), last_rank()) / 2;
    }
    round_position(i, random);
    // A swarm that has closed in on its leader would propose nothing new, and leave its budget unspent.
    if (particle.position.empty() || swarm_.positions[i] != swarm_.personal_bests[i]) return;
    const std::size_t d = random.below(particle.position.size());
    particle.position[d] = static_cast<double>(domain_.rank_of(domain_.pick_zero(domain_.required(), random)));
    round_position(i, random);
  }

  void round_position(std::size_t i, Stream& random) {
    Mask& mask = swarm_.positions[i] = domain_.required();
    for (const double x : particles_[i].position) mask.set(domain_.free_bit(static_cast<std::size_t>(std::lround(x))));
    domain_.repair(mask, random);
  }

  IndexPso options_;
  Domain domain_;
  Stream stream_;
  detail::SwarmMemory swarm_;
  std::vector<Particle> particles_;
};

inline IndexPso::State IndexPso::start(const Domain& domain, Stream stream,
                                       std::span<const Mask> starting_masks) const {
  return {*this, domain, stream, starting_masks};
}

}  // namespace bitflock
