// Reads the body of a checkpoint of format 1.
//
// Its best masks, history, spent budget and cache carry over. The engine's state, which follows them in the file, does
// not: whichever engine resumes the run starts afresh from the best masks.
#pragma once

#include <cstddef>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/best_score.hpp"
#include "bitflock/core/ledger.hpp"

namespace bitflock::detail {

// Fills a new ledger, and gives the masks to start from, the best one first.
inline std::vector<Mask> read_format1(std::string_view body, Ledger<BestScore>& ledger) {
  ScoredMask best;
  std::vector<ScoredMask> bests_by_size;
  std::vector<std::pair<Fingerprint, Score>> cache;
  std::size_t novel_masks = 0;
  Archive reader{body};
  reader(best, ledger.counts, bests_by_size, cache, novel_masks, ledger.stalled, ledger.idle);

  for (const auto& [key, score] : cache) {
    const bool never_scored = !score.exact && score.value == std::numeric_limits<double>::infinity();
    if (!never_scored) ledger.remember(key, score);
  }
  std::vector<Mask> masks;
  if (best.mask.size() == 0) return masks;
  bests_by_size.insert(bests_by_size.begin(), best);
  for (const auto& [mask, score] : bests_by_size) {
    ledger.goal.record(mask, {score});
    ledger.remember(mask.fingerprint(), {score});
    masks.push_back(mask);
  }
  return masks;
}

}  // namespace bitflock::detail
