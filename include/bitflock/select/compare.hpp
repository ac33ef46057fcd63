// A fair comparison of selection methods: repeated trials with the same folds, seeds and budget, and tests of the gaps.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/executor.hpp"
#include "bitflock/select/contender.hpp"
#include "bitflock/select/paired_folds.hpp"
#include "bitflock/select/pipeline_job.hpp"
#include "bitflock/select/statistics.hpp"
#include "bitflock/select/study.hpp"

namespace bitflock {

struct CompareOptions {
  static constexpr std::size_t most_trials = 10'000;

  std::size_t trials = 10;
  std::size_t evaluations = 3000;  // the budget of each search
  // Partitions into outer folds, which the trials take in turn. With just one, only the search varies between trials.
  // Without any, each trial draws its own `fold_count` folds.
  std::vector<Folds> folds{};
  std::size_t fold_count = 10;
  Metric metric = Metric::balanced_accuracy;  // the held-out score: this or accuracy
  std::uint64_t seed = 1;
  std::optional<std::size_t> threads{};  // one for each core; one in all if a contender holds the caller's code
  std::function<void(double fraction)> progress{};  // called on the calling thread; it may throw to stop the run
};

// One run of a method.
struct Trial {
  std::vector<std::size_t> features{};  // chosen from all samples
  double search_score = 0;              // of those features
  HeldOut held_out{};                   // from the same method, run again inside each outer fold
};

struct MethodResults {
  std::string name{};
  std::vector<Trial> trials{};
  Summary size{};
  Summary search_score{};  // optimistic, and on the scale of the method's own fitness
  Summary held_out{};
};

// `first` and `second` index Comparison::methods.
struct PairTests {
  std::size_t first = 0;
  std::size_t second = 0;
  VarianceTest search_variance{};
  VarianceTest held_out_variance{};
  MeanTest held_out_mean{};
};

struct Comparison {
  std::vector<MethodResults> methods{};
  std::vector<PairTests> pairs{};    // each method with each later one; no p is adjusted for their number
  std::vector<Folds> folds{};        // trial t used folds[t % folds.size()]
  std::vector<std::string> notes{};  // what the user should know about the data and the folds, a sentence each

  const PairTests& pair(std::size_t first, std::size_t second) const {
    detail::require_option(first < second && second < methods.size(),
                           "pair needs two indices of methods, in rising order");
    return *std::find_if(pairs.begin(), pairs.end(),
                         [&](const PairTests& p) { return p.first == first && p.second == second; });
  }
};

namespace detail {

// The numbers behind a method's summaries and tests.
struct MethodScores {
  std::vector<double> sizes{};
  std::vector<double> search{};
  std::vector<double> held_out{};
  std::vector<double> splits{};  // of each fold of each partition, averaged over the trials that used the partition
};

inline MethodScores scores_of(const std::vector<Trial>& trials, std::size_t partitions, Metric metric) {
  MethodScores scores;
  for (const Trial& trial : trials) {
    scores.sizes.push_back(static_cast<double>(trial.features.size()));
    scores.search.push_back(trial.search_score);
    scores.held_out.push_back(metric == Metric::accuracy ? trial.held_out.accuracy : trial.held_out.balanced_accuracy);
  }
  // Trials on one partition test the same samples, so together they make one pair for each fold, not one pair each.
  for (std::size_t partition = 0; partition < partitions; ++partition) {
    std::vector<std::vector<double>> of_fold(trials[partition].held_out.folds.size());
    for (std::size_t t = partition; t < trials.size(); t += partitions) {
      const std::vector<double> shares = fold_shares(trials[t].held_out, metric != Metric::accuracy);
      for (std::size_t fold = 0; fold < shares.size(); ++fold) of_fold[fold].push_back(shares[fold]);
    }
    for (const std::vector<double>& shares : of_fold) scores.splits.push_back(summarise(shares).mean);
  }
  return scores;
}

// Each repeat is a trial. `outcomes` ends with one from all samples for each.
inline std::vector<Trial> trials_of(const OuterFolds& outer, std::span<const OuterOutcome> outcomes) {
  std::vector<Trial> trials;
  std::span<const OuterOutcome> left = outcomes;
  for (const Folds& folds : outer.repeats()) {
    const Panel& panel = outcomes[outer.size() + trials.size()].panel;
    trials.push_back({panel.features, panel.search_score, pool_predictions({outer.data(), {folds}}, left)});
    left = left.subspan(folds.count());
  }
  return trials;
}

inline void add_statistics(Comparison& comparison, Metric metric) {
  const std::size_t partitions = comparison.folds.size();
  std::vector<MethodScores> scores;
  for (MethodResults& method : comparison.methods) {
    scores.push_back(scores_of(method.trials, partitions, metric));
    method.size = summarise(scores.back().sizes);
    method.search_score = summarise(scores.back().search);
    method.held_out = summarise(scores.back().held_out);
  }
  const double folds = static_cast<double>(scores.front().splits.size()) / static_cast<double>(partitions);
  for (std::size_t a = 0; a < scores.size(); ++a) {
    for (std::size_t b = a + 1; b < scores.size(); ++b) {
      comparison.pairs.push_back({a, b, variance_test(scores[a].search, scores[b].search),
                                  variance_test(scores[a].held_out, scores[b].held_out),
                                  mean_test(scores[a].splits, scores[b].splits, 1 / (folds - 1))});
    }
  }
}

}  // namespace detail

// The result is the same on any number of threads, and a method's trials do not depend on the other contenders.
inline Comparison compare(const Dataset& data, const std::vector<Contender>& contenders,
                          const CompareOptions& options = {}) {
  using detail::require_option;
  require_option(!contenders.empty(), "contenders must hold at least one method");
  require_option(options.trials >= 2 && options.trials <= CompareOptions::most_trials,
                 "trials must be from 2 to 10000");
  require_option(options.evaluations > 0, "evaluations must be at least 1");
  require_option(options.metric != Metric::hinge_loss, "metric must be accuracy or balanced_accuracy");

  // The first contender's view of the data settles the units for all.
  const detail::Study study{data, contenders.front().options().counts, options.folds};
  Comparison comparison{.folds = options.folds, .notes = study.notes()};
  if (options.folds.empty())
    comparison.folds = repeated_folds(study.data, options.fold_count, options.trials, options.seed);
  while (comparison.folds.size() > options.trials) comparison.folds.pop_back();
  for (const std::string& note : comparison.folds.front().notes()) comparison.notes.push_back(note);

  const auto own_code = [](const Contender& contender) { return contender.options().holds_own_code(); };
  const Threads threads{options.threads.value_or(std::any_of(contenders.begin(), contenders.end(), own_code) ? 1 : 0)};
  detail::OuterLoop loop{threads, options.progress, contenders.size()};
  std::vector<Folds> of_trials;
  of_trials.reserve(options.trials);
  for (std::size_t trial = 0; trial < options.trials; ++trial)
    of_trials.push_back(comparison.folds[trial % comparison.folds.size()]);
  const detail::OuterFolds outer{study.data, of_trials};
  outer.require_two_classes_to_learn();

  for (const Contender& contender : contenders) {
    detail::PipelineJob job{detail::Study{study.given, contender.options().counts}, contender.options(), threads};
    job.evaluations = options.evaluations;
    job.baselines = false;
    comparison.methods.push_back(
        {contender.name(), detail::trials_of(outer, loop(outer, job, options.seed, options.trials))});
  }
  detail::add_statistics(comparison, options.metric);
  return comparison;
}

}  // namespace bitflock
