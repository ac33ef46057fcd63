// Checkpoints: a run saves itself to a file, and resumes from it with the result of an unbroken run.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/atomic_file.hpp"
#include "bitflock/core/best_score.hpp"
#include "bitflock/core/checkpoint_store.hpp"
#include "bitflock/core/envelope.hpp"
#include "bitflock/core/error.hpp"
#include "bitflock/core/recorder.hpp"
#include "bitflock/core/simd.hpp"

namespace bitflock {
namespace detail {

// The payload is a checksum of each setting, the name of the vector path, and the body that recorder.hpp writes.
template <Goal Usual>
class CheckpointFile final : public CheckpointStore {
 public:
  CheckpointFile(std::filesystem::path path, CheckpointOptions given)
      : CheckpointStore(given), path_(std::move(path)) {}

  [[nodiscard]] std::optional<SavedRun> load(const RunSettings& settings) const override {
    require_writable(path_);
    if (!std::filesystem::is_regular_file(path_)) return std::nullopt;
    const std::string bytes = read_bytes(path_);
    Archive reader{unseal(kind, version, bytes)};
    const std::uint64_t format = sealed_version(kind, bytes);
    std::vector<std::uint64_t> sums;
    std::string path_name;
    reader(sums, path_name);
    check_settings(sums, settings, format);
    return SavedRun{format, format == version && path_name == to_string(vector_path()), std::string(reader.unread())};
  }

  void store(const RunSettings& settings, std::string_view body) const override {
    std::vector<std::uint64_t> sums;
    for (const Setting& setting : lasting_settings(settings)) sums.push_back(checksum(setting.bytes));
    write_atomically(path_, seal(kind, version, to_bytes(sums, std::string(to_string(vector_path()))).append(body)));
  }

  [[nodiscard]] std::unique_ptr<AnyRecorder<Usual>> recorder() const override {
    return std::make_unique<Recorder<Usual>>();
  }

  [[nodiscard]] std::string name() const override { return path_.string(); }

 private:
  static constexpr std::string_view kind = "checkpoint";
  static constexpr std::uint64_t version = 2;

  struct Setting {
    std::string_view name;
    std::string bytes;
  };

  // What a resumed run must share with the saved one. Its stop rules, threads and observer may change.
  static std::vector<Setting> lasting_settings(const RunSettings& run) {
    const Space& space = run.space;
    return {
        {"direction", to_bytes(run.direction)},
        {"space", to_bytes(space.bits, space.min_size, space.max_size, space.required, space.forbidden, space.prior)},
        {"seed", to_bytes(run.options.seed)},
        {"starting_masks", to_bytes(run.options.starting_masks)},
        {"cache_size", to_bytes(run.options.cache_size)},
        {"best_by_size", to_bytes(bool{run.options.best_by_size})},
        {"one_of", to_bytes(space.one_of)},
        {"noisy", to_bytes(bool{run.options.noisy})},
        {"in_flight", to_bytes(std::size_t{run.options.in_flight})},
        {"known_scores", to_bytes(run.options.known_scores)},
        {"the kind of fitness", std::string(run.goal)},
        {"engine", run.engine}};
  }

  static void check_settings(std::vector<std::uint64_t> sums, const RunSettings& run, std::uint64_t format) {
    const std::vector<Setting> settings = lasting_settings(run);
    if (format == 1) {
      // Its third and fifth sums are of the engine and the stop rules. Any engine can take over from it.
      Archive::require(sums.size() == 8);
      sums = {sums[0], sums[1], sums[3], sums[5], sums[6], sums[7]};
      const std::vector<Setting> defaults = lasting_settings({{}, {}, {}, BestScore::name, run.engine});
      while (sums.size() < defaults.size()) sums.push_back(checksum(defaults[sums.size()].bytes));
    }
    Archive::require(sums.size() == settings.size());
    for (std::size_t i = 0; i < sums.size(); ++i) {
      if (sums[i] == checksum(settings[i].bytes)) continue;
      throw DataError(concatenate("it was saved with other settings: ", settings[i].name, " differs"));
    }
  }

  std::filesystem::path path_;
};

}  // namespace detail

// For RunOptions::checkpoint. The run resumes from `path` if that file exists. It throws DataError if the file is
// damaged or comes from other settings or another fitness, and std::system_error at once if it could not write there.
template <std::convertible_to<std::filesystem::path> Path = std::filesystem::path>
Checkpoint checkpoint_file(Path path, CheckpointOptions options = {}) {
  detail::require_option(options.every_seconds >= 0, "every_seconds must not be negative");
  return std::make_shared<const detail::CheckpointFile<detail::BestScore>>(std::move(path), options);
}

}  // namespace bitflock
