// How a swarm chooses its particles when it is given more starting masks than it has places.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/fitness.hpp"

namespace bitflock::detail {

// Keeps the `count` items with the highest scores, in their order. Of equal scores the earlier stays.
template <class Item>
void keep_best(std::vector<Item>& items, std::span<const Score> scores, std::size_t count) {
  if (items.size() <= count) return;
  std::vector<double> values;
  for (const Score& score : scores) values.push_back(score.value);
  const auto last = values.begin() + static_cast<std::ptrdiff_t>(count - 1);
  std::nth_element(values.begin(), last, values.end(), std::greater{});
  auto ties = std::count(values.begin(), last + 1, *last);
  std::vector<Item> kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (scores[i].value > *last || (scores[i].value == *last && ties-- > 0)) kept.push_back(std::move(items[i]));
  }
  items = std::move(kept);
}

}  // namespace bitflock::detail
