// What the classic swarms share: each particle's position and personal best, and who leads it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/core/engine.hpp"
#include "bitflock/swarm/keep_best.hpp"

namespace bitflock {

// Whom a particle follows: the best of the whole swarm, or the best of itself and its two neighbours.
enum class Topology { global, ring };

namespace detail {

inline void check_weights(double inertia, double cognitive, double social) {
  require_option(inertia >= 0 && inertia <= 2, "inertia must be from 0 to 2");
  require_option(cognitive >= 0 && cognitive <= 100, "cognitive must be from 0 to 100");
  require_option(social >= 0 && social <= 100, "social must be from 0 to 100");
}

struct SwarmMemory {
  std::vector<Mask> positions;
  std::vector<Mask> personal_bests;
  std::vector<double> best_scores;
  std::size_t global_leader = 0;
  std::size_t iteration = 0;
  std::size_t places;  // the swarm's size after its first iteration

  // Starting masks take the first places, and place(i) fills the others. If there are more masks than places, the
  // first iteration scores them all and the best stay.
  template <class Place>
  SwarmMemory(std::size_t particles, std::span<const Mask> starting_masks, Place place)
      : positions(starting_masks.begin(), starting_masks.end()), places(particles) {
    require_option(particles > 0 && particles <= max_population, "particles must be from 1 to 1000000");
    while (positions.size() < particles) positions.push_back(place(positions.size()));
    personal_bests = positions;
    best_scores.assign(positions.size(), worst_score);
  }

  [[nodiscard]] std::size_t size() const { return positions.size(); }

  // A particle needs no exact score below its personal best.
  [[nodiscard]] Batch batch() const { return {positions, best_scores}; }

  // Ties are accepted, so that the swarm can cross plateaus.
  [[nodiscard]] bool improves(std::size_t particle, Score score) const { return score.value >= best_scores[particle]; }

  void tell(std::span<const Score> scores) {
    for (std::size_t i = 0; i < size(); ++i) {
      if (!improves(i, scores[i])) continue;
      personal_bests[i] = positions[i];
      best_scores[i] = scores[i].value;
      if (best_scores[i] > best_scores[global_leader]) global_leader = i;
    }
    if (size() > places) {
      keep_best(positions, scores, places);
      keep_best(personal_bests, scores, places);
      keep_best(best_scores, scores, places);
      global_leader = static_cast<std::size_t>(std::ranges::max_element(best_scores) - best_scores.begin());
    }
    ++iteration;
  }

  [[nodiscard]] std::size_t leader(std::size_t particle, Topology topology) const {
    if (topology == Topology::global) return global_leader;
    const auto lower = [this](std::size_t a, std::size_t b) { return best_scores[a] < best_scores[b]; };
    return std::max({particle, (particle + 1) % size(), (particle + size() - 1) % size()}, lower);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(positions, personal_bests, best_scores, global_leader, iteration);
  }
};

}  // namespace detail
}  // namespace bitflock
