// Saves a run to its checkpoint, and resumes it from there.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bitflock/core/any_state.hpp"
#include "bitflock/core/archive.hpp"
#include "bitflock/core/checkpoint_format1.hpp"
#include "bitflock/core/checkpoint_store.hpp"
#include "bitflock/core/fitness_check.hpp"
#include "bitflock/core/host.hpp"
#include "bitflock/core/journal.hpp"
#include "bitflock/core/ledger.hpp"

namespace bitflock::detail {

// A checkpoint's body is a snapshot of the ledger and the engine, the journal since then, and the fitness check.
template <Goal G>
class Recorder final : public AnyRecorder<G> {
 public:
  using Answer = typename G::Answer;
  using State = AnyState<Answer>;
  using Start = typename AnyRecorder<G>::Start;

  std::unique_ptr<State> resume(const RunSettings& settings, const Host<Answer>& host, Ledger<G>& ledger,
                                const Start& start) override {
    const CheckpointStore& store = *settings.options.checkpoint;
    try {
      const std::optional<SavedRun> saved = host.once([&] { return store.load(settings); });
      if (!saved) return start(settings.first_masks());
      restore(*saved, ledger);
      for (OpenBatch<Answer>& batch : ledger.open_batches()) replay(batch);
      if (store.options.verify && settings.options.cache_size > 0 && host.score) {
        check_.verify(ledger, host, same_arithmetic_);
      }
      std::unique_ptr<State> state = start(founders_.empty() ? settings.first_masks() : founders_);
      if (!engine_snapshot_.empty()) from_bytes(engine_snapshot_, *state);
      return state;
    } catch (const DataError& error) {
      throw DataError("cannot resume from checkpoint '" + store.name() + "': " + error.what());
    }
  }

  void replay(OpenBatch<Answer>& batch) override {
    for (std::size_t i = 0; i < batch.requests.size(); ++i) {
      if (!batch.is_waiting(i)) continue;
      if (const auto answer = journal_.replay(batch.mask(i), batch.requests[i].threshold)) batch.answer(i, *answer);
    }
  }

  void note_answer(const OpenBatch<Answer>& batch, std::size_t request) override {
    const auto& [place, threshold, answer] = batch.requests[request];
    journal_.add(batch.mask(request), threshold, answer);
    if (check_.empty()) check_.witness(0, batch.mask(request), answer);
  }

  void note_closing(const OpenBatch<Answer>& batch) override {
    for (std::size_t i = 0; i < batch.requests.size(); ++i) {
      check_.witness(batch.first_id + i, batch.mask(i), batch.requests[i].answer);
    }
  }

  // A snapshot now and then bounds the journal's memory, at little cost for each answer.
  [[nodiscard]] bool wants_snapshot() const override { return journal_.added() >= longest_journal; }

  void take_snapshot(Ledger<G>& ledger, State& state) override {
    ledger_snapshot_ = to_bytes(ledger);
    engine_snapshot_ = to_bytes(state);
    journal_.forget_settled();
  }

  void save(const RunSettings& settings) const override {
    settings.options.checkpoint->store(settings, to_bytes(*this));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(ledger_snapshot_, engine_snapshot_, journal_, check_, founders_, same_arithmetic_);
  }

 private:
  static constexpr std::size_t longest_journal = std::size_t{1} << 20;

  void restore(const SavedRun& saved, Ledger<G>& ledger) {
    if (saved.format > 1) {
      from_bytes(saved.body, *this);
      if (!ledger_snapshot_.empty()) from_bytes(ledger_snapshot_, ledger);
    } else if constexpr (std::same_as<G, BestScore>) {
      founders_ = read_format1(saved.body, ledger);
      ledger_snapshot_ = to_bytes(ledger);
    }
    same_arithmetic_ = same_arithmetic_ && saved.same_arithmetic;
  }

  std::string ledger_snapshot_;  // each is empty while it is as new
  std::string engine_snapshot_;
  Journal<Answer> journal_;
  FitnessCheck<G> check_;
  std::vector<Mask> founders_;   // what a restarted engine got in place of the starting masks
  bool same_arithmetic_ = true;  // of all the scores so far
};

}  // namespace bitflock::detail
