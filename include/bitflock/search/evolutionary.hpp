// A generational evolutionary algorithm with the defaults of Weka's EvolutionarySearch: binary tournaments, one-point
// crossover, bit mutation, and an elite of one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/engine.hpp"
#include "bitflock/core/options.hpp"

namespace bitflock {

struct Evolutionary {
  std::size_t population = 20;
  double crossover = 0.6;  // the chance that two parents exchange their tails
  double mutation = 0.01;  // the chance that a bit flips

  class State;
  [[nodiscard]] State start(const Domain& domain, Stream stream, std::span<const Mask> starting_masks) const;
  [[nodiscard]] std::string settings() const { return "Evolutionary" + to_bytes(population, crossover, mutation); }
  // The first population and 20 generations.
  [[nodiscard]] static Stop default_stop() { return {.iterations = 21}; }
};

class Evolutionary::State {
 public:
  State(const Evolutionary& options, const Domain& domain, Stream stream, std::span<const Mask> starting_masks)
      : options_(options), domain_(domain), stream_(stream), masks_(starting_masks.begin(), starting_masks.end()) {
    using detail::require_option;
    require_option(options.population >= 2 && options.population <= detail::max_population,
                   "population must be from 2 to 1000000");
    require_option(detail::is_probability(options.crossover), "crossover must be from 0 to 1");
    require_option(detail::is_probability(options.mutation), "mutation must be from 0 to 1");
    while (masks_.size() < options.population) masks_.push_back(domain.random_mask(stream_));
  }

  // Tournaments compare any two members, so every score must be exact.
  Batch ask(const Budget& /*budget*/) {
    if (!scores_.empty()) breed();
    return {masks_};
  }

  void tell(std::span<const Score> scores) {
    scores_.clear();
    for (const Score score : scores) scores_.push_back(score.value);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(stream_, masks_, scores_);
  }

 private:
  const Mask& tournament() {
    const std::size_t a = stream_.below(parents_.size());
    const std::size_t b = stream_.below(parents_.size());
    return parents_[scores_[b] > scores_[a] ? b : a];
  }

  void cross(Mask& a, Mask& b) {
    if (a == b) return;
    const std::size_t cut = domain_.allowed().nth_one(stream_.below(domain_.allowed().count()));
    a.differences(b, differences_);
    for (const std::size_t bit : differences_) {
      if (bit <= cut) continue;
      a.flip(bit);
      b.flip(bit);
    }
  }

  void breed() {
    std::swap(masks_, parents_);
    masks_.resize(options_.population);
    masks_[0] = parents_[static_cast<std::size_t>(std::max_element(scores_.begin(), scores_.end()) - scores_.begin())];
    for (std::size_t i = 1; i < masks_.size(); ++i) {
      masks_[i] = tournament();
      if (i % 2 == 0 && stream_.chance(options_.crossover)) cross(masks_[i - 1], masks_[i]);
    }
    for (std::size_t i = 1; i < masks_.size(); ++i) {
      domain_.repair(masks_[i], stream_);
      domain_.mutate_each(masks_[i], options_.mutation, stream_);
    }
  }

  Evolutionary options_;
  Domain domain_;
  Stream stream_;
  std::vector<Mask> masks_;
  std::vector<double> scores_;
  std::vector<Mask> parents_;
  std::vector<std::size_t> differences_;
};

inline Evolutionary::State Evolutionary::start(const Domain& domain, Stream stream,
                                               std::span<const Mask> starting_masks) const {
  return {*this, domain, stream, starting_masks};
}

}  // namespace bitflock
