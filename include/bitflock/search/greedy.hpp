// Greedy search with the rules of Weka's GreedyStepwise. Forward, it starts from no bits, adds the best bit while that
// gains, and gives ties to the lowest index. Backward, it starts from all bits, drops the worst while that loses
// nothing, and gives ties to the highest index.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/engine.hpp"
#include "bitflock/core/options.hpp"

namespace bitflock {

struct Greedy {
  bool backward = false;

  class State;
  [[nodiscard]] State start(const Domain& domain, Stream stream, std::span<const Mask> starting_masks) const;
  [[nodiscard]] std::string settings() const { return "Greedy" + to_bytes(backward); }
  // None: it runs to its natural end.
  [[nodiscard]] static Stop default_stop() { return {}; }
};

// If the size limits rule out the first mask, random bits stand in for the first choices, and each step replaces one.
// With starting masks, the search goes on from the best of them.
class Greedy::State {
 public:
  State(const Greedy& options, const Domain& domain, Stream stream, std::span<const Mask> starting_masks)
      : backward_(options.backward),
        end_(backward_ ? domain.required() : domain.allowed()),
        last_size_(backward_ ? domain.min_size() : domain.max_size()),
        base_(backward_ ? domain.allowed() : domain.required()),
        openings_(starting_masks.begin(), starting_masks.end()) {
    detail::require_option(domain.groups().empty(), "Greedy cannot search a space with one_of");
    if (!openings_.empty()) return;
    const Mask first = base_;
    domain.repair(base_, stream);
    base_.differences(first, stand_ins_);
    if (stand_ins_.empty()) {
      openings_.push_back(base_);
    } else {
      begin_step();
    }
  }

  Batch ask(const Budget& budget) {
    if (!openings_.empty()) return {openings_};
    // A choice that the budget had no room for would count as tried, and a resumed run would pass over it.
    const std::size_t count = std::min({batch_size, choices_.size() - next_, budget.evaluations_left});
    masks_.resize(std::max(count, masks_.size()));
    for (std::size_t i = 0; i < count; ++i) (masks_[i] = base_).flip(choices_[next_ + i]);
    thresholds_.assign(count, best_score_);
    return {{masks_.data(), count}, thresholds_};
  }

  void tell(std::span<const Score> scores) {
    if (!openings_.empty()) {
      const auto best =
          std::max_element(scores.begin(), scores.end(), [](Score a, Score b) { return a.value < b.value; });
      base_ = openings_[static_cast<std::size_t>(best - scores.begin())];
      best_score_ = best->value;
      openings_.clear();
      return begin_step();
    }
    for (const Score score : scores) {
      if (score.value > best_score_ || (backward_ && best_choice_ == none && score.value == best_score_)) {
        best_score_ = score.value;
        best_choice_ = choices_[next_];
      }
      ++next_;
    }
    if (next_ < choices_.size()) return;
    finished_ = best_choice_ == none;
    if (finished_) return;
    base_.flip(best_choice_);
    begin_step();
  }

  [[nodiscard]] bool finished() const { return finished_; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(base_, openings_, stand_ins_, choices_, next_, best_choice_, best_score_, finished_);
  }

 private:
  static constexpr std::size_t batch_size = 256;  // a step may take several iterations, which bounds its memory
  static constexpr std::size_t none = Mask::max_bits;

  void begin_step() {
    next_ = 0;
    best_choice_ = none;
    if (!stand_ins_.empty()) {
      best_choice_ = stand_ins_.back();
      best_score_ = worst_score;
      base_.flip(best_choice_);
      stand_ins_.pop_back();
    }
    finished_ = base_.count() == last_size_;
    base_.differences(end_, choices_);
    if (backward_) std::reverse(choices_.begin(), choices_.end());
  }

  bool backward_;
  Mask end_;  // where the search would end without size limits
  std::size_t last_size_;
  Mask base_;
  std::vector<Mask> openings_;
  std::vector<std::size_t> stand_ins_;
  std::vector<std::size_t> choices_;  // the bits that this step can flip; of equals, the first wins
  std::size_t next_ = 0;
  std::size_t best_choice_ = none;
  double best_score_ = worst_score;
  bool finished_ = false;
  std::vector<Mask> masks_;
  std::vector<double> thresholds_;
};

inline Greedy::State Greedy::start(const Domain& domain, Stream stream, std::span<const Mask> starting_masks) const {
  return {*this, domain, stream, starting_masks};
}

}  // namespace bitflock
