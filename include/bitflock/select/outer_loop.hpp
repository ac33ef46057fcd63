// The one loop over outer folds, for select_features, compare and hold_out. No step sees the samples that test it.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

#include "bitflock/core/executor.hpp"
#include "bitflock/select/outer_folds.hpp"
#include "bitflock/select/panel.hpp"

namespace bitflock {

// A method's answers for the test samples of one fold.
struct FoldPrediction {
  std::vector<int> classes{};
  Eigen::MatrixXd scores{};  // optional: a row for each sample, a column for each class; higher is more likely

  template <class Archive>
  void serialize(Archive& archive) {
    archive(classes, scores);
  }
};

namespace detail {

struct OuterOutcome {
  Panel panel{};
  std::vector<FoldPrediction> predictions{};  // the method's, and then any baselines'

  template <class Archive>
  void serialize(Archive& archive) {
    archive(panel, predictions);
  }
};

// Learns from a split's training rows, and predicts its test rows.
using FoldJob = std::function<OuterOutcome(const Split&, Stream)>;

class OuterLoop {
 public:
  // Keeps a reference to the executor. `progress` gets the fraction that is done of so many passes.
  template <Executor E>
  explicit OuterLoop(const E& executor, std::function<void(double)> progress = {}, std::size_t passes = 1)
      : map_([&executor](std::size_t count, const Task& task) { return executor.map(count, task); }),
        progress_(std::move(progress)),
        passes_(passes) {}

  // One pass, with an outcome for each fold. So many `final_fits` follow, which learn from all samples.
  std::vector<OuterOutcome> operator()(const OuterFolds& outer, const FoldJob& job, std::uint64_t seed,
                                       std::size_t final_fits = 0) {
    const std::size_t tasks = outer.size() + final_fits;
    const std::thread::id caller = std::this_thread::get_id();
    std::vector<OuterOutcome> outcomes = map_(tasks, [&](std::size_t i, std::size_t /*worker*/) {
      if (std::this_thread::get_id() == caller) report(static_cast<double>(i) / static_cast<double>(tasks));
      if (i >= outer.size())
        return job({first_indices(outer.data().samples())}, Stream{seed}.fork(0, i - outer.size()));
      return job({outer.train(i), outer.test(i)}, Stream{seed}.fork(1, i));
    });
    report(1);
    ++done_;
    return outcomes;
  }

 private:
  using Task = std::function<OuterOutcome(std::size_t index, std::size_t worker)>;

  void report(double of_pass) const {
    if (progress_) progress_((static_cast<double>(done_) + of_pass) / static_cast<double>(passes_));
  }

  std::function<std::vector<OuterOutcome>(std::size_t, const Task&)> map_;
  std::function<void(double)> progress_;
  std::size_t passes_;
  std::size_t done_ = 0;
};

}  // namespace detail
}  // namespace bitflock
