// Tells whether a resumed run still has the fitness that it was saved with, by scoring some of its masks again.
//
// The best mask alone cannot show that: a knapsack's best packing keeps its value when the capacity is raised. Its
// neighbours, and a sample of the whole run, can.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/host.hpp"
#include "bitflock/core/ledger.hpp"
#include "bitflock/core/random.hpp"

namespace bitflock::detail {

template <Goal G>
class FitnessCheck {
 public:
  using Answer = typename G::Answer;

  // Keeps an even sample of the run's requests, by reservoir sampling.
  void witness(std::size_t id, const Mask& mask, const Answer& answer) {
    const std::size_t place = id < sample_size ? id : Stream{id}.below(id + 1);
    if (place >= sample_size) return;
    if (place >= masks_.size()) return add(mask, answer);
    masks_[place] = mask;
    answers_[place] = answer;
  }

  [[nodiscard]] bool empty() const { return masks_.empty(); }

  // Throws DataError if the fitness has changed.
  void verify(Ledger<G>& ledger, const Host<Answer>& host, bool same_arithmetic) const {
    const FitnessCheck chosen = choose_masks(ledger);
    if (chosen.empty()) return;
    const auto now = host.score(chosen.masks_);
    std::size_t changed = 0;
    for (std::size_t i = 0; i < now.size(); ++i) {
      const Answer answer = ledger.goal.accept(*now[i], worst_score);
      changed += agrees(chosen.answers_[i], answer, same_arithmetic ? rounding : solver_tolerance) ? 0 : 1;
    }
    if (changed <= (same_arithmetic ? 0 : now.size() / masks_per_outlier)) return;
    throw DataError(concatenate("the fitness has changed: of ", now.size(), " saved masks, it gives ", changed,
                                " another score now; verify = false accepts that"));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(masks_, answers_);
    Archive::require(masks_.size() == answers_.size());
  }

 private:
  static constexpr std::size_t sample_size = 32;
  // The check's cost stays a small part of what the run has spent.
  static constexpr std::size_t evaluations_per_check = 32;
  static constexpr std::size_t fewest_checks = 4;
  static constexpr std::size_t most_neighbours = 256;
  // Relative differences that are no change. With other kernels a solver stops at a slightly different point, and now
  // and then that tips a prediction.
  static constexpr double rounding = 1e-9;
  static constexpr double solver_tolerance = 1e-3;
  static constexpr std::size_t masks_per_outlier = 16;

  void add(const Mask& mask, const Answer& answer) {
    masks_.push_back(mask);
    answers_.push_back(answer);
  }

  // The best mask, those one flip away that the cache knows, and the sample.
  FitnessCheck choose_masks(Ledger<G>& ledger) const {
    const std::size_t quota = std::max(ledger.counts.evaluations / evaluations_per_check, fewest_checks);
    FitnessCheck chosen;
    const auto add_if_known = [&](const Mask& mask) {
      if (const Answer* known = ledger.recall(mask)) chosen.add(mask, *known);
    };
    Mask mask = ledger.goal.leader().mask;
    add_if_known(mask);
    for (std::size_t bit = 0; bit < mask.size() && chosen.masks_.size() <= std::min(quota, most_neighbours); ++bit) {
      mask.flip(bit);
      add_if_known(mask);
      mask.flip(bit);
    }
    for (std::size_t i = 0; i < std::min(quota, masks_.size()); ++i) chosen.add(masks_[i], answers_[i]);
    return chosen;
  }

  static bool agrees(const Answer& saved, const Answer& now, double tolerance) {
    if constexpr (std::same_as<Answer, Score>) {
      if (!saved.exact && !(now.value > saved.value)) return true;  // only a bound was saved
    }
    if (!is_valid<G>(saved) || !is_valid<G>(now)) return is_valid<G>(saved) == is_valid<G>(now);
    return std::ranges::equal(G::numbers(saved), G::numbers(now), [&](double a, double b) {
      return a == b || std::abs(a - b) <= tolerance * std::min(std::abs(a), std::abs(b));
    });
  }

  std::vector<Mask> masks_;
  std::vector<Answer> answers_;
};

}  // namespace bitflock::detail
