// How the flock sets itself while it runs: which moves to make, how far, and how large a loss to accept.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "bitflock/core/random.hpp"
#include "bitflock/swarm/geometric/sampling.hpp"

namespace bitflock::detail {

// Shares the moves between flips and swaps, by the squares of their recent rates of success.
class SwapShare {
 public:
  void record(bool swap, bool success) {
    Tally& tally = swap ? swaps_ : flips_;
    tally.tries += 1;
    tally.successes += success ? 1 : 0;
  }

  // Forgets over about two passes over the bits.
  void fade(std::size_t moves, std::size_t bits) {
    const double kept = 1 - static_cast<double>(moves) / static_cast<double>(2 * bits + min_iterations * moves);
    for (Tally* tally : {&flips_, &swaps_}) *tally = {tally->tries * kept, tally->successes * kept};
  }

  [[nodiscard]] double value() const {
    const double odds = swaps_.rate() / 2 / flips_.rate();  // a swap changes two bits, and teaches less of each
    return std::clamp(odds * odds / (1 + odds * odds), least, most);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(flips_.tries, flips_.successes, swaps_.tries, swaps_.successes);
  }

 private:
  static constexpr double least = 0.03;              // enough to notice when swaps begin to pay
  static constexpr double most = 0.5;                // only flips change the size
  static constexpr std::size_t min_iterations = 32;  // of memory, however few the bits
  static constexpr double prior_tries = 3;           // an untried kind is taken to succeed once in ten
  static constexpr double prior_successes = 0.3;

  struct Tally {
    double tries = 0;
    double successes = 0;
    [[nodiscard]] double rate() const { return (successes + prior_successes) / (tries + prior_tries); }
  };

  Tally flips_;
  Tally swaps_;
};

// How many bits a flip changes. Several at once pay in two cases: on a slope, if single flips could not reach every
// bit within the budget, and on a plateau.
class Stride {
 public:
  [[nodiscard]] std::size_t bits() const { return static_cast<std::size_t>(std::max(on_slope_, on_plateau_)); }

  void record(double score, double leader_score) {
    if (score != leader_score) on_slope_ *= score > leader_score ? slope.success : slope.failure;
    on_plateau_ *= score >= leader_score ? plateau.success : plateau.failure;
  }

  void limit(double free_bits, double budget) {
    on_slope_ = std::clamp(on_slope_, 1.0, std::max(free_bits / (budget + 1), 1.0));
    on_plateau_ = std::clamp(on_plateau_, 1.0, std::max(free_bits / min_leaps_a_pass, 1.0));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(on_slope_, on_plateau_);
  }

 private:
  struct Factors {
    double success;
    double failure;
  };
  static constexpr Factors slope{1.02, 0.99};     // balance when one leap in three gains
  static constexpr Factors plateau{1.01, 0.92};   // balance when nine leaps in ten lose nothing
  static constexpr double min_leaps_a_pass = 32;  // longer ones would jump over a plateau's exits

  double on_slope_ = 1;
  double on_plateau_ = 1;
};

// Tells when a climb is over: when whole passes over the bits bring next to none of the gains that the first brought.
class Patience {
 public:
  void record_gain(std::size_t swept, std::size_t free_bits) {
    first_gains_ += swept < free_bits ? 1 : 0;
    fruitful_moves_ += std::exchange(moves_, 0);
    choices_ = 0;
    if (++gains_ <= first_gains_ / negligible) return;
    gains_ = 0;
    swept_at_restart_ = swept;
  }
  void record_move(bool choice) { ++(choice ? choices_ : moves_); }
  void restart(std::size_t swept) {
    moves_ = fruitful_moves_ = choices_ = gains_ = 0;
    swept_at_restart_ = swept;
  }

  [[nodiscard]] std::size_t moves_in_vain() const { return moves_; }
  // The moves of this climb up to its last gain.
  [[nodiscard]] std::size_t fruitful_moves() const { return fruitful_moves_; }
  [[nodiscard]] std::size_t choices_in_vain() const { return choices_; }
  [[nodiscard]] std::size_t swept_in_vain(std::size_t swept) const { return swept - swept_at_restart_; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(first_gains_, gains_, moves_, fruitful_moves_, choices_, swept_at_restart_);
  }

 private:
  static constexpr std::size_t negligible = 50;  // a fiftieth of the first pass's gains; annealing finds those too

  std::size_t first_gains_ = 0;
  std::size_t gains_ = 0;
  std::size_t moves_ = 0;
  std::size_t fruitful_moves_ = 0;
  std::size_t choices_ = 0;
  std::size_t swept_at_restart_ = 0;
};

// One spell of annealing. What is left of it falls with its own evaluations, or with the run's budget if that ends
// sooner. The temperature follows that to the power of 3/2, so more time is spent cold, where fine losses are settled.
class Cooling {
 public:
  [[nodiscard]] bool active() const { return left_ > 0; }

  [[nodiscard]] double spent() const { return spent_; }

  // In units of the typical loss.
  [[nodiscard]] double temperature() const {
    return active() ? heat_ * std::lerp(last_heat, 1.0, left_ * std::sqrt(left_)) : 0;
  }

  // The spell takes the whole budget if that would not hold two.
  void begin(double heat, double length, double bits, double budget) {
    heat_ = heat;
    reserve_ = std::min(max_reserve * budget, reserve_a_bit * bits);
    budget_ = budget - reserve_;
    length_ = budget < 2 * length ? budget_ : length;
    spent_ = 0;
    left_ = 1;
  }

  void spend(double evaluations, double budget) {
    spent_ += evaluations;
    left_ = std::min(1 - spent_ / length_, (budget - reserve_) / budget_);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(heat_, reserve_, budget_, length_, spent_, left_);
  }

 private:
  static constexpr double last_heat = 0.1;  // of the first; below it next to no loss is accepted
  // The run ends in a climb, which takes about two passes over the bits.
  static constexpr double reserve_a_bit = 2;
  static constexpr double max_reserve = 0.15;

  double heat_ = 0;
  double reserve_ = 0;
  double budget_ = 0;
  double length_ = 0;
  double spent_ = 0;
  double left_ = 0;  // from 1 to 0
};

// Adds random mutations to the moves while most of them only repeat masks that the cache knows.
class Escape {
 public:
  void record(double novel_share, std::size_t capacity) {
    novelty_ += smoothing * (novel_share - novelty_);
    const double furthest = std::clamp(2 * static_cast<double>(capacity), 2.0, max_reach);
    reach_ = std::clamp(reach_ * (novelty_ < min_novelty ? 1 + step : 1 - step), resting_reach, furthest);
  }

  // Half the moves stay small, so that the climb goes on.
  std::size_t mutations(Stream& random) const {
    return reach_ >= 1 && random.chance(0.5) ? any_magnitude(static_cast<std::size_t>(reach_), random) : 0;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(novelty_, reach_);
  }

 private:
  static constexpr double min_novelty = 0.4;    // under the half of the moves that mutations can make new
  static constexpr double smoothing = 0.2;      // a mean over about five iterations
  static constexpr double step = 0.1;           // the reach doubles or halves in about seven iterations
  static constexpr double resting_reach = 0.5;  // so a short lull causes no mutation
  static constexpr double max_reach = 64;       // no cache holds all masks this near

  double novelty_ = 1;
  double reach_ = resting_reach;
};

}  // namespace bitflock::detail
