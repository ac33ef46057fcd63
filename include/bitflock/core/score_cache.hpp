// Remembers scores by the fingerprints of their masks, so that its memory does not grow with the number of bits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "bitflock/core/mask.hpp"

namespace bitflock::detail {

class ScoreCache {
 public:
  static constexpr std::size_t max_size = std::size_t{1} << 30;

  // A new entry knows only that the score is at most infinity.
  struct Entry {
    Fingerprint key{};
    double value = std::numeric_limits<double>::infinity();  // the score if exact, else an upper bound
    bool exact = false;
    std::uint32_t request = 0;  // while the mask is being scored, its place in the batch, from 1

    template <class Archive>
    void serialize(Archive& archive) {
      archive(key, value, exact);
    }
  };

  // Makes room for `count` more entries, by forgetting everything if they would pass `limit`.
  void prepare(std::size_t count, std::size_t limit) {
    std::size_t size = std::max<std::size_t>(slots_.size(), 1024);
    if (entries_.size() + count > limit) {
      entries_.clear();
      slots_.clear();
    }
    while (size < 2 * (entries_.size() + count)) size *= 4;
    if (size == slots_.size()) return;
    slots_.assign(size, 0);
    for (std::size_t i = 0; i < entries_.size(); ++i) slot(entries_[i].key) = static_cast<std::uint32_t>(i + 1);
  }

  // The index of a key's entry, which is added if it is new.
  std::size_t find_or_add(const Fingerprint& key) {
    std::uint32_t& found = slot(key);
    if (found == 0) {
      entries_.push_back({key});
      found = static_cast<std::uint32_t>(entries_.size());
    }
    return found - 1;
  }

  Entry& operator[](std::size_t index) { return entries_[index]; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(entries_);
    if (archive.reading()) slots_.clear();
  }

 private:
  std::uint32_t& slot(const Fingerprint& key) {
    for (auto place = static_cast<std::size_t>(key.low);; ++place) {
      std::uint32_t& found = slots_[place & (slots_.size() - 1)];
      if (found == 0 || entries_[found - 1].key == key) return found;
    }
  }

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> slots_;  // open addressing: an entry's index plus one, or 0
};

}  // namespace bitflock::detail
