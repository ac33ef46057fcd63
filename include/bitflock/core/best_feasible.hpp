// The goal of a search with constraints: the best feasible mask, and until there is one, the nearest to feasible.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string_view>

#include "bitflock/core/best_score.hpp"
#include "bitflock/core/constrained.hpp"

namespace bitflock::detail {

class BestFeasible {
 public:
  using Answer = Constrained;
  static constexpr std::string_view name = "constrained";

  BestFeasible(const Domain& domain, const RunOptions& options, Direction direction)
      : domain_(domain), direction_(direction), feasible_(domain, options, direction) {
    require_option(!options.noisy && !options.best_by_size,
                   "noisy and best_by_size need a fitness that gives a plain number, not a Constrained");
  }

  static Constrained no_answer() { return {worst_score, std::numeric_limits<double>::infinity()}; }
  static std::array<double, 2> numbers(const Constrained& answer) { return {answer.value, answer.violation}; }

  [[nodiscard]] Constrained accept(Constrained answer, double /*threshold*/) const {
    // It could mean slack or a shortfall, and a wrong guess would pass an infeasible mask.
    require_option(!(answer.violation < 0), "the fitness gave a negative violation: a feasible mask's must be 0");
    require_option(answer.repaired.size() == 0 || domain_.contains(answer.repaired),
                   "the fitness gave a repaired mask outside the space");
    answer.value *= sign_of(direction_);
    return answer;
  }

  bool record(const Mask& asked, const Constrained& answer) {
    const Mask& mask = answer.repaired.size() != 0 ? answer.repaired : asked;
    if (answer.violation == 0) return feasible_.record(mask, {answer.value});
    if (leader().mask.size() != 0 || answer.violation > least_violation_) return false;
    const bool nearer = answer.violation < least_violation_;
    if (nearer) nearest_ = {};
    least_violation_ = answer.violation;
    keep_better(nearest_.mask, nearest_.score, mask, {answer.value});
    return nearer;
  }

  [[nodiscard]] const ScoredMask& leader() const { return feasible_.leader(); }
  [[nodiscard]] bool has_reached(double target) const { return feasible_.has_reached(target); }

  [[nodiscard]] Result result(const RunCounts& counts, StopReason reason) const {
    if (leader().mask.size() == 0 && nearest_.mask.size() != 0) {
      throw NoFeasibleMask{nearest_.mask, sign_of(direction_) * nearest_.score, least_violation_};
    }
    return feasible_.result(counts, reason);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(feasible_, nearest_, least_violation_);
  }

 private:
  Domain domain_;
  Direction direction_;
  BestScore feasible_;
  ScoredMask nearest_;
  double least_violation_ = std::numeric_limits<double>::infinity();
};

}  // namespace bitflock::detail
