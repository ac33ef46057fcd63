// The run loop, as ask and tell, for a fitness that lives elsewhere. maximize, minimize and pareto drive it.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "bitflock/core/best_feasible.hpp"
#include "bitflock/core/best_score.hpp"
#include "bitflock/core/front.hpp"
#include "bitflock/core/loop.hpp"
#include "bitflock/core/opt_in_code.hpp"

namespace bitflock {

// One call of the fitness that a search wants.
struct Call {
  std::size_t id = 0;
  Mask mask{};
  Threshold threshold{};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(id, mask, threshold);
  }
};

// Search, ConstrainedSearch and ParetoSearch<N> differ in what they are told: a Score or a number, a Constrained, or a
// std::array<double, N>.
template <detail::Goal G>
class BasicSearch {
 public:
  using Answer = typename G::Answer;

  // Takes maximize's arguments, but for the fitness. `options.threads` plays no part.
  template <class E>
  BasicSearch(Space space, const E& engine, RunOptions options = {}, Direction direction = Direction::maximize,
              detail::Host<Answer> host = {})
      : loop_({std::move(space), std::move(options), direction, G::name}, std::move(host)) {
    if constexpr (detail::Starter<E>::template check<Answer>()) loop_.begin(engine);
  }

  [[nodiscard]] bool done() const { return loop_.done(); }

  // The masks to score next: at least one until done(), and the same ones until they are told.
  [[nodiscard]] std::span<const Mask> ask() const {
    if (done()) return {};
    return batches().size() == 1 ? batches().front().waiting() : waiting().masks;
  }

  // For a fitness that can stop early: the threshold of ask()[index].
  [[nodiscard]] Threshold threshold(std::size_t index) const { return loop_.threshold(id_at(index)); }

  // Takes one score for each mask of ask(), in its order.
  void tell(std::span<const Answer> scores) { tell(std::vector<std::optional<Answer>>(scores.begin(), scores.end())); }
  void tell(std::span<const double> values)
    requires std::same_as<Answer, Score>
  {
    std::vector<std::optional<Score>> scores;
    for (const double value : values) scores.emplace_back(Score{value});
    tell(scores);
  }
  // The masks that get nothing are asked for again, perhaps in another order.
  void tell(const std::vector<std::optional<Answer>>& scores) {
    if (done()) throw std::logic_error("tell was called on a search that is done");
    if (scores.size() != ask().size()) {
      throw std::invalid_argument(detail::concatenate("got ", scores.size(), " scores for ", ask().size(), " masks"));
    }
    const std::optional<Waiting> asked = std::exchange(waiting_, std::nullopt);
    // From the last, since an answer moves only later masks of its batch.
    for (std::size_t index = scores.size(); index-- > 0;) {
      if (scores[index]) loop_.answer(asked ? asked->ids[index] : id_at(index), *scores[index]);
    }
    loop_.advance();
  }

  // A call that has not been handed out yet. Nothing if the search must first be told more, or is done.
  std::optional<Call> next_call() {
    if (done()) return std::nullopt;
    for (const Open& batch : batches()) {
      for (next_id_ = std::max(next_id_, batch.first_id); batch.holds(next_id_);) {
        const std::size_t id = next_id_++;
        if (batch.is_waiting(id - batch.first_id))
          return Call{id, batch.mask(id - batch.first_id), loop_.threshold(id)};
      }
    }
    return std::nullopt;
  }

  // Takes the score of one call, in any order. One that comes after done() can still be saved.
  void tell(std::size_t id, const Answer& score) {
    waiting_.reset();
    loop_.answer(id, score);
    loop_.advance();
    if (loop_.is_time_to_save()) loop_.save();  // a slow call may keep the next iteration waiting for long
  }
  void tell(std::size_t id, double value)
    requires std::same_as<Answer, Score>
  {
    tell(id, Score{value});
  }

  // Writes the checkpoint now, if there is one, with every score that has been told.
  void save() { loop_.save(); }

  // The result so far; its stop_reason means nothing until done(). Throws std::runtime_error if no score was valid, and
  // NoFeasibleMask if no mask was feasible.
  [[nodiscard]] auto result() const { return loop_.result(); }

 private:
  using Open = detail::OpenBatch<Answer>;

  struct Waiting {
    std::vector<Mask> masks;
    std::vector<std::size_t> ids;
  };

  [[nodiscard]] std::span<const Open> batches() const { return loop_.open_batches(); }

  [[nodiscard]] std::size_t id_at(std::size_t index) const {
    return batches().size() == 1 ? batches().front().id_at(index) : waiting().ids[index];
  }

  // Several open batches are asked for as one. It is listed only on demand, since a caller of next_call never needs it.
  const Waiting& waiting() const {
    if (waiting_) return *waiting_;
    Waiting& all = waiting_.emplace();
    for (const Open& batch : batches()) {
      for (std::size_t place = 0; place < batch.waiting().size(); ++place) {
        all.masks.push_back(batch.waiting()[place]);
        all.ids.push_back(batch.id_at(place));
      }
    }
    return all;
  }

  detail::Loop<G> loop_;
  std::size_t next_id_ = 0;
  mutable std::optional<Waiting> waiting_;
};

using Search = BasicSearch<detail::BestScore>;
using ConstrainedSearch = BasicSearch<detail::BestFeasible>;
template <std::size_t N>
using ParetoSearch = BasicSearch<detail::BestFront<N>>;

}  // namespace bitflock
