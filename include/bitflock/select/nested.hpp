// Runs a selection method inside each outer fold, so that no step ever sees the samples that test it.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "bitflock/core/attributes.hpp"
#include "bitflock/core/executor.hpp"
#include "bitflock/learn/calibration.hpp"
#include "bitflock/learn/transform.hpp"
#include "bitflock/select/held_out.hpp"
#include "bitflock/select/methods.hpp"

namespace bitflock::detail {

struct OuterFit {
  Choice panel{};
  FoldPrediction of_panel{};
  FoldPrediction of_majority{};  // the baselines
  FoldPrediction of_all{};
  FoldPrediction of_ftest{};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(panel, of_panel, of_majority, of_all, of_ftest);
  }
};

// Selects and fits on `train`, and predicts `test`, which may be empty.
BITFLOCK_LAZY
OuterFit run_fold(const Dataset& data, const SplitTransformer<>& transformer, const Split& split,
                  const SelectOptions& options, Stream stream) {
  SplitTransformer<>::Parts parts = transformer(split.train, split.test);
  const Dataset z = data.rows(split.train, std::move(parts.train));
  const std::vector<std::size_t> counts = z.class_counts();
  const auto majority = static_cast<int>(std::max_element(counts.begin(), counts.end()) - counts.begin());
  // Shuffled labels can leave one class to learn from.
  if (counts[majority] == z.samples()) return {.of_panel = {std::vector<int>(split.test.size(), majority)}};
  OuterFit outcome{choose_panel(data, split.train, z, options, stream)};
  if (split.test.empty()) return outcome;

  const auto predict_with = [&](const std::vector<std::size_t>& features, const PanelSvm& svm) {
    if (features.size() == z.features()) return classify(fit_svm(svm, z.x(), z.labels()), parts.test, z.classes());
    const SvmModel model = fit_svm(svm, columns_of(z.x(), features), z.labels());
    return classify(model, columns_of(parts.test, features), z.classes());
  };
  outcome.panel.trace = {};
  outcome.of_panel = predict_with(outcome.panel.features, options.svm);
  if (!options.baselines) return outcome;

  const std::vector<std::size_t> all = Domain{panel_space(z, options, unlimited)}.allowed().indices();
  // With more features than samples the usual hard margin does better than a panel's soft one.
  PanelSvm wide = options.svm;
  if (!wide.c && all.size() > z.samples()) wide.c = 1;
  const bool same_as_panel = all.size() == outcome.panel.features.size() && wide.c == options.svm.c;
  outcome.of_all = same_as_panel ? outcome.of_panel : predict_with(all, wide);
  std::vector<std::size_t> top = ftest_features(z, options, outcome.panel.features.size());
  std::sort(top.begin(), top.end());
  outcome.of_ftest = top == outcome.panel.features ? outcome.of_panel : predict_with(top, options.svm);
  // A fold's own largest class is the one that its test samples lack, which would put the baseline below chance.
  const std::vector<std::size_t> totals = data.class_counts();
  outcome.of_majority.classes.assign(split.test.size(),
                                     static_cast<int>(std::max_element(totals.begin(), totals.end()) - totals.begin()));
  return outcome;
}

// The outcomes of one pass over the outer folds.
struct Nested {
  Dataset data;
  OuterFolds outer;
  std::vector<OuterFit> folds{};

  BITFLOCK_LAZY
  HeldOut held_out(FoldPrediction OuterFit::* which = &OuterFit::of_panel) const {
    return pool_predictions(data, outer, [&](std::size_t i) -> const FoldPrediction& { return folds[i].*which; });
  }

  // Fitted to held-out scores, which show the optimism that selection adds; training scores would not.
  BITFLOCK_LAZY
  Calibration calibration() const {
    Eigen::MatrixXd scores(data.samples() * outer.repeats().size(), data.classes());
    std::vector<int> truth;
    for (std::size_t i = 0; i < outer.size(); ++i) {
      const Eigen::MatrixXd& of_fold = folds[i].of_panel.scores;
      const std::span<const double> cells = cells_of(of_fold);
      if (!std::isfinite(std::reduce(cells.data(), cells.data() + cells.size())))
        continue;  // it lacked a class to learn
      for (std::size_t c = 0; c < column_count(of_fold); ++c) {
        std::copy_n(column_of(of_fold, c), of_fold.rows(), column_of(scores, c) + truth.size());
      }
      for (const std::size_t sample : outer.test(i)) truth.push_back(data.labels()[sample]);
    }
    return {rows_of(scores, first_indices(truth.size())), truth, outer.repeats().size()};
  }
};

// Shares one sorting of the columns, one executor and one count of progress among several passes.
template <Executor E>
class NestedRunner {
 public:
  NestedRunner(const Dataset& data, const SelectOptions& options, const E& executor)
      : executor_(executor),
        threads_(threads_beside(executor)),
        transformer_(data.x(), options.transform, threads_),
        passes_(1 + options.permutations + options.sizes.size()) {}

  // `data` may have other labels than the constructor's. With `final_fit`, one more outcome follows those of the
  // folds: the panel from all samples.
  Nested operator()(const Dataset& data, OuterFolds outer, const SelectOptions& options, bool final_fit) {
    Nested nested{data, std::move(outer)};
    const std::size_t folds = nested.outer.size();
    const std::size_t tasks = folds + (final_fit ? 1 : 0);
    const std::thread::id caller = std::this_thread::get_id();
    nested.folds = executor_.map(tasks, [&](std::size_t i, std::size_t /*worker*/) {
      if (std::this_thread::get_id() == caller) report(options, static_cast<double>(i) / static_cast<double>(tasks));
      const Stream root{options.seed};
      if (i == folds) return run_fold(data, transformer_, {first_indices(data.samples())}, options, root);
      return run_fold(data, transformer_, {nested.outer.train(i), nested.outer.test(i)}, options, root.fork(1, i));
    });
    report(options, 1);
    ++done_;
    return nested;
  }

  // For the steps that every process of the executor does for itself.
  const Threads& local_threads() const { return threads_; }

 private:
  static Threads threads_beside(const E& executor) {
    if constexpr (std::same_as<E, Threads>) return executor;
    return Threads{executor.workers()};
  }

  void report(const SelectOptions& options, double of_pass) const {
    if (options.progress) options.progress((static_cast<double>(done_) + of_pass) / static_cast<double>(passes_));
  }

  const E& executor_;
  Threads threads_;
  SplitTransformer<> transformer_;
  std::size_t passes_;
  std::size_t done_ = 0;
};

}  // namespace bitflock::detail
