// What earlier steps tell of the next, so that a search can pass over hopeless ones without a call.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "bitflock/core/stand_ins/steps.hpp"

namespace bitflock::detail::stand_ins {

// Learns what setting each bit adds to one number, such as a value or a violation, and how far that can be trusted.
class BitEffects {
 public:
  explicit BitEffects(std::size_t bits) : bits_(bits) {}

  [[nodiscard]] double worth(std::size_t bit) const { return bit != Step::none ? bits_[bit].worth : 0; }
  [[nodiscard]] double expected(Step step) const { return worth(step.in) - worth(step.out); }

  // How far off `expected` may well be: as far as of late, and by a typical change for each bit that is not yet known.
  [[nodiscard]] double error(Step step) const {
    return surprise_ + typical_change_ * (doubt(step.in) + doubt(step.out));
  }

  [[nodiscard]] double typical_change() const { return typical_change_; }

  // A swap shows only the difference of two worths. As in a Kalman filter, the more doubted bit takes more of the news.
  void learn(Step step, double change) {
    if (!std::isfinite(change) || step.empty()) return;
    const double news = change - expected(step);
    const double doubts = doubt(step.in) + doubt(step.out);
    ++changes_;
    typical_change_ += (std::abs(change) - typical_change_) / std::min(changes_, memory);
    if (doubts < 1) surprise_ += (std::abs(news) - surprise_) / memory;
    const double in_share = step.out == Step::none  ? 1
                            : step.in == Step::none ? 0
                            : doubts == 0           ? 0.5
                                                    : doubt(step.in) / doubts;
    if (step.in != Step::none) bits_[step.in].correct(news * in_share, in_share);
    if (step.out != Step::none) bits_[step.out].correct(-news * (1 - in_share), 1 - in_share);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(bits_, changes_, typical_change_, surprise_);
  }

 private:
  static constexpr double memory = 64;  // steps, in the running means

  struct Effect {
    double worth = 0;
    double doubt = 1;

    void correct(double amount, double share) {
      worth += amount;
      doubt *= 1 - share;
    }

    template <class Archive>
    void serialize(Archive& archive) {
      archive(worth, doubt);
    }
  };

  [[nodiscard]] double doubt(std::size_t bit) const { return bit != Step::none ? bits_[bit].doubt : 0; }

  std::vector<Effect> bits_;
  double changes_ = 0;
  double typical_change_ = 0;
  double surprise_ = 0;
};

}  // namespace bitflock::detail::stand_ins
