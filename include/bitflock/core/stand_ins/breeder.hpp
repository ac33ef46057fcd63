// The search for a noisy fitness: a population that is wholly replaced, member by member.
//
// A child takes each bit from one of two parents, and each parent is the better of a few members. No score is trusted
// for long, since a member leaves by age however lucky it was. A good bit still spreads, because it lifts the scores of
// all the members that have it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/core/engine.hpp"
#include "bitflock/core/result.hpp"
#include "bitflock/core/stand_ins/steps.hpp"

namespace bitflock::detail::stand_ins {

class Breeder {
 public:
  static constexpr bool overlaps = true;

  Breeder(std::size_t batch_size, const Domain& domain, Stream stream, std::span<const Mask> starting_masks)
      : batch_size_(batch_size), domain_(domain), stream_(stream), openings_(starting_masks) {}

  Batch ask(const Budget& budget) {
    masks_.resize(std::min(batch_size_, budget.batch_limit));
    const auto asked = static_cast<double>(told_ + awaited_.size());
    const double left = evaluations_left(budget, masks_.size());
    if (population_size_ == 0) population_size_ = population_for(left);
    const double mutations = mean_mutations * std::min(1.0, 1 / (settling_share * (1 + asked / left)));
    for (Mask& mask : masks_) {
      if (population_.empty() || told_ + awaited_.size() < population_size_ || openings_.remain()) {
        mask = openings_.next(domain_, stream_);
      } else {
        breed(mask);
        while (stream_.chance(mutations / (1 + mutations))) domain_.mutate(mask, stream_);
      }
      awaited_.push_back(mask);
    }
    return {masks_};
  }

  void tell(std::span<const Score> scores) {
    for (std::size_t i = 0; i < scores.size(); ++i, ++told_) {
      if (population_.size() < population_size_) population_.emplace_back();
      population_[told_ % population_size_] = {std::move(awaited_[i]), scores[i].value};
    }
    awaited_.erase(awaited_.begin(), awaited_.begin() + std::ssize(scores));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(stream_, openings_, population_size_, population_, awaited_, told_);
  }

 private:
  static constexpr std::size_t tournament = 5;
  static constexpr double mean_mutations = 2.5;  // of a child
  static constexpr double settling_share = 0.3;  // of the budget, at its end, in which mutations die away

  // About twice as many members as generations. A budget counts for no more than 1,000 evaluations a bit.
  [[nodiscard]] std::size_t population_for(double budget) const {
    const double useful = std::min(budget, 1000 * static_cast<double>(domain_.allowed().count()));
    return static_cast<std::size_t>(std::clamp(std::sqrt(2 * useful), 8.0, 1000.0));
  }

  const Mask& parent() {
    const ScoredMask* best = &population_[stream_.below(population_.size())];
    for (std::size_t rivals = tournament - 1; rivals > 0; --rivals) {
      const ScoredMask& rival = population_[stream_.below(population_.size())];
      if (rival.score > best->score) best = &rival;
    }
    return best->mask;
  }

  void breed(Mask& child) {
    child = parent();
    child.differences(parent(), differences_);
    for (const std::size_t bit : differences_) {
      if (stream_.chance(0.5)) child.flip(bit);
    }
    domain_.repair(child, stream_);
  }

  std::size_t batch_size_;
  Domain domain_;
  Stream stream_;
  Openings openings_;
  std::size_t population_size_ = 0;
  std::vector<ScoredMask> population_;
  std::vector<Mask> awaited_;  // oldest first
  std::size_t told_ = 0;
  std::vector<Mask> masks_;
  std::vector<std::size_t> differences_;
};

}  // namespace bitflock::detail::stand_ins
