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

// Runs a task in one process, and gives its result in all that share the run. They must agree on the clock, the
// observer's answer and the checkpoint file.
class Sharing {
 public:
  virtual double number(Search& search, double (*task)(Search&)) const = 0;
  virtual std::string bytes(const std::function<std::string()>& task) const = 0;

 protected:
  ~Sharing() = default;
};

// What the run loop can do for a Search. Any may be null.
struct Services {
  void* fitness = nullptr;
  double (*score)(void* fitness, const Mask&) = nullptr;
  const Sharing* sharing = nullptr;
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
