// An engine's batch from its ask to its tell: the requests that it makes of the fitness, and their answers so far.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/mask.hpp"

namespace bitflock::detail {

template <class Answer>
class OpenBatch {
 public:
  struct Request {
    std::size_t place = 0;  // of its mask
    double threshold = 0;
    Answer answer{};

    template <class Archive>
    void serialize(Archive& archive) {
      archive(place, threshold, answer);
    }
  };

  std::size_t first_id = 0;         // a run numbers its requests from 0
  std::size_t proposed = 0;         // the engine's masks
  std::size_t spent_by_engine = 0;  // Batch::evaluations
  bool of_engine = true;            // false if it scores masks again, for the contest of a noisy run
  std::vector<Fingerprint> keys;    // with a cache, of the proposed masks that the budget has room for
  std::vector<Request> requests;

  void clear() {
    keys.clear();
    requests.clear();
    owners_.clear();
    waiting_ = 0;
  }

  // All requests are added before any is answered.
  void add(const Mask& mask, double threshold) {
    if (masks_.size() == waiting_) masks_.emplace_back();
    masks_[waiting_] = mask;
    owners_.push_back(waiting_);
    requests.push_back({waiting_++, threshold});
  }

  [[nodiscard]] bool holds(std::size_t id) const { return id >= first_id && id - first_id < requests.size(); }
  [[nodiscard]] const Mask& mask(std::size_t request) const { return masks_[requests[request].place]; }
  [[nodiscard]] bool is_waiting(std::size_t request) const { return requests[request].place < waiting_; }

  // The masks that have no answer yet, and the id of the request that each belongs to.
  [[nodiscard]] std::span<const Mask> waiting() const { return {masks_.data(), waiting_}; }
  [[nodiscard]] std::size_t id_at(std::size_t place) const { return first_id + owners_[place]; }

  // The last waiting mask takes the place of the answered one.
  void answer(std::size_t request, Answer given) {
    requests[request].answer = std::move(given);
    const std::size_t place = requests[request].place;
    if (place == --waiting_) return;
    std::swap(requests[request].place, requests[owners_[waiting_]].place);
    std::swap(masks_[place], masks_[waiting_]);
    std::swap(owners_[place], owners_[waiting_]);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(first_id, proposed, spent_by_engine, of_engine, keys, requests, masks_, owners_, waiting_);
  }

 private:
  std::vector<Mask> masks_;  // the waiting ones first. Old ones stay, so that copying into them allocates nothing.
  std::vector<std::size_t> owners_;
  std::size_t waiting_ = 0;
};

}  // namespace bitflock::detail
