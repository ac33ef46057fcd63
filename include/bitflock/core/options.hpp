// The options of a run: when it stops, who watches it, and where it is saved.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "bitflock/core/mask.hpp"
#include "bitflock/core/opt_in.hpp"
#include "bitflock/core/result.hpp"

namespace bitflock {

// The run ends when any given rule is met. If none is given, the engine's default applies.
struct Stop {
  std::optional<std::size_t> iterations{};
  std::optional<std::size_t> evaluations{};
  std::optional<std::size_t> patience{};  // iterations in a row without a better score
  std::optional<double> target{};         // a score that is good enough
  std::optional<double> seconds{};        // checked between iterations

  friend bool operator==(const Stop&, const Stop&) = default;
};

// A run after one of its iterations.
struct Progress {
  const Mask& best;  // of size 0 until a score is valid
  double score = 0;
  std::size_t iterations = 0;
  std::size_t evaluations = 0;
  double seconds = 0;
  std::optional<double> fraction{};         // of the nearest limit on iterations, evaluations or time
  std::optional<StopReason> stop_reason{};  // set after the last iteration
};

// A function of a Progress. It returns nothing, or a bool: false stops the run.
class Observer {
 public:
  Observer() = default;

  template <std::invocable<const Progress&> Function>
    requires(!std::same_as<Function, Observer>)
  Observer(Function function)
      : function_([call = std::move(function)](const Progress& progress) mutable {
          if constexpr (std::is_void_v<std::invoke_result_t<Function&, const Progress&>>) {
            call(progress);
            return true;
          } else {
            return static_cast<bool>(call(progress));
          }
        }) {}

  explicit operator bool() const { return static_cast<bool>(function_); }
  bool operator()(const Progress& progress) const { return !function_ || function_(progress); }

 private:
  std::function<bool(const Progress&)> function_;
};

namespace detail {
class CheckpointStore;

// Defined in opt_in_code.hpp.
struct BySizeTable;
struct NoisyTable;
struct InFlightTable;
template <class>
struct BySizeCode;
template <class>
struct NoisyCode;
template <class>
struct InFlightCode;
}  // namespace detail

// Where a run is saved. checkpoint_file makes one; the default saves nothing.
using Checkpoint = std::shared_ptr<const detail::CheckpointStore>;

struct RunOptions {
  std::uint64_t seed = 0;
  Stop stop{};
  std::size_t threads = 1;  // 0 means one for each core. With more than one, the fitness must be thread-safe.
  std::vector<Mask> starting_masks{};
  Observer observer{};               // called after each iteration, on the calling thread
  std::size_t cache_size = 1 << 18;  // scores remembered, at about 56 bytes each
  Checkpoint checkpoint{};
  detail::OptIn<bool, detail::BySizeTable, detail::BySizeCode> best_by_size{};
  detail::OptIn<bool, detail::NoisyTable, detail::NoisyCode> noisy{};  // the fitness gives another score on each call
  // The most calls under way at once. With 0, a batch of calls begins only when the whole of the last has ended.
  detail::OptIn<std::size_t, detail::InFlightTable, detail::InFlightCode> in_flight{};
  std::vector<ScoredMask> known_scores{};  // searched from, and never paid for
};

}  // namespace bitflock
