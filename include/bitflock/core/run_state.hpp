// Everything that a run consists of, as Search drives it and a checkpoint saves it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "bitflock/core/any_state.hpp"
#include "bitflock/core/ledger.hpp"
#include "bitflock/core/options.hpp"
#include "bitflock/core/space.hpp"

namespace bitflock {

class Search;

namespace detail {

// What the run loop can do for a Search. Any may be empty.
struct Services {
  std::function<double(const Mask&)> score{};
  // Each runs a task in one process, and gives its result in all that share the run. They must agree on the clock, the
  // observer's answer and the checkpoint file.
  std::function<double(Search&, double (*task)(Search&))> share_number{};
  std::function<std::string(const std::function<std::string()>& task)> share_bytes{};
};

struct Run {
  Space space;
  RunOptions options;
  Direction direction;
  Services services;
  Ledger ledger{options.cache_size, options.best_by_size};
  std::unique_ptr<AnyState> state{};
  std::string engine_settings{};  // empty if the engine cannot be saved
  std::size_t stalled = 0;        // iterations since the last gain
  std::size_t idle = 0;           // iterations since the last evaluation
};

}  // namespace detail
}  // namespace bitflock
