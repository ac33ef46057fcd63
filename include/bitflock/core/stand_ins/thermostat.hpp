// The annealer's temperature: none during the first climb, and then falling in spells that are fitted to the budget.
#pragma once

#include <cmath>

namespace bitflock::detail::stand_ins {

class Thermostat {
 public:
  // Temperatures at the start and the end of a spell, in units of a typical bit's worth.
  struct Range {
    double first;
    double last;
  };

  // Follows the median of the worths that it is shown, so that units do not matter.
  void observe(double worth) {
    if (worth == 0) return;
    const double size = std::abs(worth);
    typical_worth_ =
        typical_worth_ == 0 ? size : typical_worth_ * (size > typical_worth_ ? median_step : 1 / median_step);
  }

  void note_record() { record_at_ = spent_; }

  // `sweep` is the evaluations that it takes to try every bit and hear of it, and `left` what the budget still has.
  void spend(double evaluations, double sweep, double left) {
    spent_ += evaluations;
    const bool climbing = spells_ == 0 && spent_ - record_at_ < sweep && spent_ < longest_climb * sweep;
    if (climbing || spent_ < spell_begin_ + spell_length_) return;
    // A run that may end at any time must have cooled off early, and often.
    const double wanted =
        sweep * (std::isinf(left) ? first_open_spell * std::exp2(spells_) : first_spell * (spells_ + 1));
    ++spells_;
    spell_begin_ = spent_;
    spell_length_ = left < 2 * wanted ? left : wanted;
  }

  [[nodiscard]] double temperature(Range range) const {
    const double progress = spells_ == 0 ? 1 : (spent_ - spell_begin_) / spell_length_;
    return progress > 1 - final_climb ? 0 : typical_worth_ * range.first * std::pow(range.last / range.first, progress);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(typical_worth_, spent_, record_at_, spells_, spell_begin_, spell_length_);
  }

 private:
  static constexpr double median_step = 1.05;
  static constexpr double longest_climb = 5;     // sweeps
  static constexpr double first_spell = 100;     // sweeps, as in the default budget; later spells are longer
  static constexpr double first_open_spell = 4;  // sweeps, if no limit is known
  static constexpr double final_climb = 0.03;    // of a spell

  double typical_worth_ = 0;
  double spent_ = 0;
  double record_at_ = 0;
  double spells_ = 0;
  double spell_begin_ = 0;
  double spell_length_ = 0;
};

}  // namespace bitflock::detail::stand_ins
