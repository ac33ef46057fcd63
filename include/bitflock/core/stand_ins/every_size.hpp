// The search for best_by_size. Batches go in turn to the usual search, and to one that improves the best of each size.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/stand_ins/explorer.hpp"

namespace bitflock::detail::stand_ins {

// The best mask of each size, smallest first. A tie replaces, so that the search can cross plateaus.
class SizeElite {
 public:
  static constexpr std::size_t objectives = 1;
  static constexpr bool by_size = true;

  [[nodiscard]] std::span<const ParetoPoint<1>> points() const { return points_; }

  [[nodiscard]] bool would_take(std::size_t size, const std::array<double, 1>& scores) const {
    const auto place = std::ranges::lower_bound(points_, size, {}, size_of);
    return place == points_.end() || size_of(*place) != size || scores > place->scores;
  }

  void take(const Mask& mask, const std::array<double, 1>& scores) {
    const auto place = std::ranges::lower_bound(points_, mask.count(), {}, size_of);
    if (place == points_.end() || size_of(*place) != mask.count()) {
      points_.insert(place, {mask, scores});
    } else if (scores >= place->scores) {
      *place = {mask, scores};
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(points_);
  }

 private:
  static std::size_t size_of(const ParetoPoint<1>& point) { return point.mask.count(); }

  std::vector<ParetoPoint<1>> points_;
};

template <class Usual>
class EverySize {
 public:
  static constexpr bool overlaps = true;  // as far as the usual search does

  EverySize(std::unique_ptr<Usual> usual, std::size_t batch_size, const Domain& domain, Stream stream)
      : usual_(std::move(usual)), sizes_(batch_size, domain, stream.fork(1), {}) {}

  Batch ask(const Budget& budget) {
    const bool usual_turn = asked_++ % 2 == 0;
    const auto half = [](std::size_t left) { return left == unlimited ? left : (left + 1) / 2; };
    // The budget tells of the last batch, which was the other search's.
    const Budget share{std::exchange(novel_masks_, budget.novel_masks), half(budget.evaluations_left),
                       half(budget.iterations_left), budget.batch_limit};
    if (!usual_turn) return sizes_.ask(share);
    const Batch batch = usual_->ask(share);
    usual_masks_.insert(usual_masks_.end(), batch.masks.begin(), batch.masks.end());
    return {batch.masks};  // without thresholds, since a cut-off score cannot enter the elite
  }

  void tell(std::span<const Score> scores) {
    if (told_++ % 2 == 0) {
      usual_->tell(scores);
      for (std::size_t i = 0; i < scores.size(); ++i) sizes_.offer(usual_masks_[i], {scores[i].value});
      usual_masks_.erase(usual_masks_.begin(), usual_masks_.begin() + std::ssize(scores));
    } else {
      std::vector<std::array<double, 1>> values;
      for (const Score score : scores) values.push_back({score.value});
      sizes_.tell(values);
    }
  }

  void serialize(Archive& archive) { archive(*usual_, sizes_, usual_masks_, asked_, told_, novel_masks_); }

 private:
  std::unique_ptr<Usual> usual_;
  Explorer<SizeElite> sizes_;
  std::vector<Mask> usual_masks_;  // whose scores are awaited
  std::size_t asked_ = 0;
  std::size_t told_ = 0;
  std::size_t novel_masks_ = 0;
};

}  // namespace bitflock::detail::stand_ins
