// Checkpoints: a run saves itself to a file, and resumes from it with the result of an unbroken run.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/atomic_file.hpp"
#include "bitflock/core/attributes.hpp"
#include "bitflock/core/envelope.hpp"
#include "bitflock/core/error.hpp"
#include "bitflock/core/options.hpp"
#include "bitflock/core/run_state.hpp"
#include "bitflock/core/simd.hpp"

namespace bitflock {

struct CheckpointOptions {
  double every_seconds = 10;  // it also saves when the run stops
  // Scores the saved best mask once more, and refuses the file if the fitness has changed. Off with the cache.
  bool verify = true;
};

namespace detail {

BITFLOCK_LAZY
class CheckpointFile {
 public:
  CheckpointFile(std::filesystem::path path, CheckpointOptions options) : path_(std::move(path)), options_(options) {
    require_option(options.every_seconds >= 0, "every_seconds must not be negative");
  }

  void save(Run& run) const {
    Archive writer;
    transfer(run, writer);
    const std::string heading = to_bytes(settings(run), std::string(to_string(vector_path())));
    write_atomically(path_, seal(kind, version, heading + writer.take()));
  }

  void resume(Run& run) const {
    require_option(!run.engine_settings.empty(), "checkpoint needs an engine with settings() and serialize()");
    const std::optional<std::string> bytes = once(run, [this]() -> std::optional<std::string> {
      require_writable(path_);
      if (!std::filesystem::is_regular_file(path_)) return std::nullopt;
      return read_bytes(path_);
    });
    if (!bytes) return;
    try {
      Archive reader{unseal(kind, version, *bytes)};
      check_settings(run, reader);
      transfer(run, reader);
      if (options_.verify && run.options.cache_size > 0 && run.services.score != nullptr) check_fitness(run);
    } catch (const DataError& error) {
      throw DataError("cannot resume from checkpoint '" + path_.string() + "': " + error.what());
    }
  }

 private:
  static constexpr std::string_view kind = "checkpoint";
  static constexpr std::uint64_t version = 1;
  static constexpr std::array setting_names{"direction", "space",          "engine",     "seed",
                                            "stop",      "starting_masks", "cache_size", "best_by_size"};

  template <class Task>
  static std::invoke_result_t<Task> once(const Run& run, Task task) {
    if (run.services.sharing == nullptr) return task();
    std::invoke_result_t<Task> value{};
    from_bytes(run.services.sharing->bytes([&] { return to_bytes(task()); }), value);
    return value;
  }

  // The time limit, the threads and the observer are left out: a resumed run may change them.
  static std::vector<std::uint64_t> settings(const Run& run) {
    const auto sum = [](const auto&... values) { return checksum(to_bytes(values...)); };
    const Space& space = run.space;
    const Stop& stop = run.options.stop;
    return {sum(run.direction),
            sum(space.bits, space.min_size, space.max_size, space.required, space.forbidden, space.prior),
            sum(run.engine_settings),
            sum(run.options.seed),
            sum(stop.iterations, stop.evaluations, stop.patience, stop.target),
            sum(run.options.starting_masks),
            sum(run.options.cache_size),
            sum(run.options.best_by_size)};
  }

  static void transfer(Run& run, Archive& archive) {
    archive(run.ledger, run.stalled, run.idle);
    run.state->serialize(archive);
  }

  static void check_settings(const Run& run, Archive& reader) {
    std::vector<std::uint64_t> saved;
    std::string saved_path;
    reader(saved, saved_path);
    const std::vector<std::uint64_t> current = settings(run);
    Archive::require(saved.size() == current.size());
    for (std::size_t i = 0; i < saved.size(); ++i) {
      if (saved[i] == current[i]) continue;
      throw DataError(std::string("it was saved with other settings: ") + setting_names[i] + " differs");
    }
    if (saved_path != to_string(vector_path())) {
      throw DataError("it was saved on the vector path " + saved_path + ", which set_vector_path can choose");
    }
  }

  static void check_fitness(const Run& run) {
    const Findings& result = run.ledger.findings();
    if (result.best.size() == 0) return;
    const double saved = run.direction == Direction::maximize ? result.score : -result.score;
    const double now = once(run, [&] { return run.services.score(run.services.fitness, result.best); });
    if (now == saved || std::abs(now - saved) <= 1e-9 * std::abs(saved)) return;
    throw DataError("the fitness gives its best mask another score now; verify = false accepts that");
  }

  std::filesystem::path path_;
  CheckpointOptions options_;
};

}  // namespace detail

// For RunOptions::checkpoint. The run resumes from `path` if that file exists. It throws DataError if the file is
// damaged or comes from other settings, and std::system_error at once if it could not write there.
BITFLOCK_LAZY
Checkpoint checkpoint_file(std::filesystem::path path, CheckpointOptions options = {}) {
  const detail::CheckpointFile<> file{std::move(path), options};
  return {[file](detail::Run& run) { file.resume(run); }, [file](detail::Run& run) { file.save(run); },
          options.every_seconds};
}

}  // namespace bitflock
