// What the run loop needs of the place where it is saved. checkpoint.hpp has the one that is a file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bitflock/core/options.hpp"
#include "bitflock/core/space.hpp"

namespace bitflock {

struct CheckpointOptions {
  double every_seconds = 10;  // it also saves when the run stops, or the fitness throws
  // Scores some saved masks once more, and refuses the file if the fitness has changed. Off with the cache.
  bool verify = true;
};

namespace detail {

// A run as it was asked for.
struct RunSettings {
  Space space;
  RunOptions options;
  Direction direction;
  std::string_view goal;
  std::string engine{};  // its settings(), if there is a checkpoint
};

struct SavedRun {
  std::uint64_t format = 0;
  bool same_arithmetic = true;  // false if other kernels gave its scores, which may then differ slightly
  std::string body{};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(format, same_arithmetic, body);
  }
};

class CheckpointStore {
 public:
  explicit CheckpointStore(CheckpointOptions given) : options(given) {}
  CheckpointStore(const CheckpointStore&) = delete;
  CheckpointStore& operator=(const CheckpointStore&) = delete;
  virtual ~CheckpointStore() = default;

  // Nothing if no run is saved. Throws DataError if the saved one is damaged or has other settings.
  [[nodiscard]] virtual std::optional<SavedRun> load(const RunSettings& settings) const = 0;
  virtual void store(const RunSettings& settings, std::string_view body) const = 0;
  [[nodiscard]] virtual std::string name() const = 0;

  const CheckpointOptions options;
};

}  // namespace detail
}  // namespace bitflock
