// The answers that a run has paid for since its last snapshot.
//
// An engine can be saved only between iterations, and not cheaply. So a run that is interrupted saves its last snapshot
// with these answers. Resumed, it goes the same way again, and the journal answers in the fitness's place.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <tuple>
#include <vector>

#include "bitflock/core/mask.hpp"

namespace bitflock::detail {

template <class Answer>
class Journal {
 public:
  void add(const Mask& mask, double threshold, const Answer& answer) {
    entries_.push_back({mask.fingerprint(), threshold, answer});
  }

  // An answer from before the interruption. Each is given once.
  std::optional<Answer> replay(const Mask& mask, double threshold) {
    if (replayable_ == 0) return std::nullopt;
    const Entry wanted{mask.fingerprint(), threshold};
    const auto [first, last] = std::equal_range(entries_.begin(), entries_.begin() + replayable_, wanted);
    const auto unused = std::find_if(first, last, [](const Entry& entry) { return !entry.used; });
    if (unused == last) return std::nullopt;
    unused->used = true;
    return unused->answer;
  }

  [[nodiscard]] std::size_t added() const { return entries_.size() - static_cast<std::size_t>(replayable_); }

  // After a snapshot, only the answers that are still to be replayed are needed.
  void forget_settled() {
    entries_.erase(entries_.begin() + replayable_, entries_.end());
    std::erase_if(entries_, [](const Entry& entry) { return entry.used; });
    replayable_ = std::ssize(entries_);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(entries_);
    if (!archive.reading()) return;
    std::sort(entries_.begin(), entries_.end());
    replayable_ = std::ssize(entries_);
  }

 private:
  struct Entry {
    Fingerprint key{};
    double threshold = 0;
    Answer answer{};
    bool used = false;

    friend bool operator<(const Entry& a, const Entry& b) {
      return std::tie(a.key.low, a.key.high, a.threshold) < std::tie(b.key.low, b.key.high, b.threshold);
    }

    template <class Archive>
    void serialize(Archive& archive) {
      archive(key, threshold, answer);
    }
  };

  std::vector<Entry> entries_;  // those to replay come first, sorted
  std::ptrdiff_t replayable_ = 0;
};

}  // namespace bitflock::detail
