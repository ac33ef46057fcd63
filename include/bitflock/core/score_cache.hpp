// Remembers answers by the fingerprints of their masks, so that its memory does not grow with the number of bits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "bitflock/core/mask.hpp"

namespace bitflock::detail {

inline constexpr std::size_t max_cache_size = std::size_t{1} << 30;

template <class Answer>
class ScoreCache {
 public:
  static constexpr std::size_t settled = std::numeric_limits<std::size_t>::max();

  struct Entry {
    Fingerprint key{};
    Answer answer{};
    std::size_t request = settled;  // while the mask is being scored, the id of that request

    template <class Archive>
    void serialize(Archive& archive) {
      archive(key, answer, request);
    }
  };

  // Makes room for `count` more entries. If they would pass `limit`, it forgets all that are not being scored.
  void prepare(std::size_t count, std::size_t limit) {
    const bool full = entries_.size() + count > limit;
    if (full) std::erase_if(entries_, [](const Entry& entry) { return entry.request == settled; });
    if (full || slots_.size() < 2 * (entries_.size() + count)) index(entries_.size() + count);
  }

  // Null if the key is not there.
  Entry* find(const Fingerprint& key) {
    const std::uint32_t found = slots_.empty() ? 0 : slot(key);
    return found != 0 ? &entries_[found - 1] : nullptr;
  }

  // Adds a new key, for which `prepare` has made room.
  Entry& add(const Fingerprint& key) {
    slot(key) = static_cast<std::uint32_t>(entries_.size() + 1);
    return entries_.emplace_back(Entry{key});
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(entries_);
    if (archive.reading()) index(entries_.size());
  }

 private:
  void index(std::size_t room) {
    std::size_t size = std::max<std::size_t>(slots_.size(), 1024);
    while (size < 2 * room) size *= 4;
    slots_.assign(size, 0);
    for (std::size_t i = 0; i < entries_.size(); ++i) slot(entries_[i].key) = static_cast<std::uint32_t>(i + 1);
  }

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
