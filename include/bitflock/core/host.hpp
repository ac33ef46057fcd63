// What maximize can do for a search that a caller of ask and tell cannot.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/mask.hpp"

namespace bitflock::detail {

template <class Answer>
struct Host {
  // Scores masks outside the run's accounts. Empty if the fitness is out of reach.
  std::function<std::vector<std::optional<Answer>>(std::span<const Mask>)> score{};
  // Runs a task in the first of the processes that share the run, and gives its result in all. Empty for one process.
  std::function<std::string(const std::function<std::string()>&)> broadcast{};

  // Processes must agree on the clock, the observer's answer and the checkpoint, so only one looks at them.
  template <class Task>
  std::invoke_result_t<Task> once(Task task) const {
    if (!broadcast) return task();
    std::invoke_result_t<Task> value{};
    from_bytes(broadcast([&] { return to_bytes(task()); }), value);
    return value;
  }
};

}  // namespace bitflock::detail
