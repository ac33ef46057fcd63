// The weight of a violation, which swings so that a search crosses the border of the feasible masks again and again.
//
// While the weight falls, the bits that buy the least for their cost give way first. While it rises, those that buy the
// most come back first. So each swing tears down a part of the mask and rebuilds it greedily.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace bitflock::detail::stand_ins {

class Penalty {
 public:
  enum class Turn {
    none,
    at_top,  // the rebuilding is over
    stuck,   // the falling weight has moved nothing: the mask must be shaken
  };

  // Whether a step has ever changed the violation.
  [[nodiscard]] bool matters() const { return steps_seen_ > 0; }

  // In the value's units for one of the violation's.
  [[nodiscard]] double weight() const {
    return pressure_ * (value_changes_ > 0 ? value_changes_ / violation_changes_ : 1);
  }

  // The first steps that change the violation give the weight its scale, so that units do not matter.
  void observe(double value_change, double violation_change) {
    if (steps_seen_ == steps_for_scale || violation_change == 0 || !std::isfinite(value_change + violation_change))
      return;
    ++steps_seen_;
    value_changes_ += std::abs(value_change);
    violation_changes_ += std::abs(violation_change);
  }

  // Time passes in sweeps over the bits. `deep` says whether the mask has moved far enough since the last top.
  Turn advance(double sweeps, bool feasible, bool deep) {
    pressure_ = std::clamp(pressure_ * std::exp((rising_ ? rate : -rate) * sweeps), 1 / widest_swing, widest_swing);
    sweeps_ += sweeps;
    feasible_sweeps_ = feasible ? feasible_sweeps_ + sweeps : 0;
    const bool arrived = rising_ ? feasible_sweeps_ >= 1 : deep && !feasible;
    if (!arrived && sweeps_ < longest_swing) return Turn::none;
    rising_ = !rising_;
    sweeps_ = feasible_sweeps_ = 0;
    return !rising_ ? Turn::at_top : arrived ? Turn::none : Turn::stuck;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(pressure_, rising_, sweeps_, feasible_sweeps_, steps_seen_, value_changes_, violation_changes_);
  }

 private:
  static constexpr double rate = 0.25;         // of the weight's logarithm, in a sweep
  static constexpr double longest_swing = 32;  // sweeps, in which the weight changes 3,000-fold
  static constexpr double widest_swing = 1e6;
  static constexpr std::size_t steps_for_scale = 64;

  double pressure_ = 1;
  bool rising_ = true;
  double sweeps_ = 0;  // since the last turn
  double feasible_sweeps_ = 0;
  std::size_t steps_seen_ = 0;
  double value_changes_ = 0;
  double violation_changes_ = 0;
};

}  // namespace bitflock::detail::stand_ins
