// What the run loop needs of the place where it is saved. checkpoint.hpp has the one that is a file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bitflock/core/any_state.hpp"
#include "bitflock/core/best_score.hpp"
#include "bitflock/core/host.hpp"
#include "bitflock/core/ledger.hpp"
#include "bitflock/core/run_settings.hpp"

namespace bitflock {

struct CheckpointOptions {
  double every_seconds = 10;  // it also saves when the run stops, or the fitness throws
  // Scores some saved masks once more, and refuses the file if the fitness has changed. Off with the cache.
  bool verify = true;
};

namespace detail {

struct SavedRun {
  std::uint64_t format = 0;
  bool same_arithmetic = true;  // false if other kernels gave its scores, which may then differ slightly
  std::string body{};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(format, same_arithmetic, body);
  }
};

// Saves a run to its checkpoint, and resumes it from there. recorder.hpp has the only one.
template <Goal G>
class AnyRecorder {
 public:
  using Answer = typename G::Answer;
  using State = AnyState<Answer>;
  using Start = std::function<std::unique_ptr<State>(std::span<const Mask> starting_masks)>;

  AnyRecorder() = default;
  AnyRecorder(const AnyRecorder&) = delete;
  AnyRecorder& operator=(const AnyRecorder&) = delete;
  virtual ~AnyRecorder() = default;

  // Brings a new ledger to where the saved run was, if there is one, and gives the engine's state.
  virtual std::unique_ptr<State> resume(const RunSettings& settings, const Host<Answer>& host, Ledger<G>& ledger,
                                        const Start& start) = 0;
  // Answers what it can of a batch that has just opened, from the calls that were paid for before.
  virtual void replay(OpenBatch<Answer>& batch) = 0;
  virtual void note_answer(const OpenBatch<Answer>& batch, std::size_t request) = 0;
  virtual void note_closing(const OpenBatch<Answer>& batch) = 0;
  [[nodiscard]] virtual bool wants_snapshot() const = 0;
  // Only between a tell and an ask.
  virtual void take_snapshot(Ledger<G>& ledger, State& state) = 0;
  // At any time.
  virtual void save(const RunSettings& settings) const = 0;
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
  // For the usual goal, so that only programs that make a store compile it.
  [[nodiscard]] virtual std::unique_ptr<AnyRecorder<BestScore>> recorder() const = 0;

  const CheckpointOptions options;
};

}  // namespace detail
}  // namespace bitflock
