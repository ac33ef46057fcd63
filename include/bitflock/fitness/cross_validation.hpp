// The wrapper fitness: how well a classifier does in cross-validation on the features that a mask picks.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <atomic>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "bitflock/core/fitness.hpp"
#include "bitflock/core/mask.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/folds.hpp"
#include "bitflock/fitness/cross_validation_fit.hpp"
#include "bitflock/fitness/cross_validation_plan.hpp"
#include "bitflock/fitness/cross_validation_svm.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/svm.hpp"

namespace bitflock {

// One cross-validation in full. For a mask that a search chose on these samples, every figure is optimistic.
struct CrossValidationReport {
  double score = 0;  // in the chosen metric
  double accuracy = 0;
  double balanced_accuracy = 0;
  double majority_baseline = 0;     // the largest class's share of the samples
  std::vector<int> predictions{};   // class codes, each from the fold that left its sample out
  std::size_t step_limit_hits = 0;  // the two-class fits that stopped short of the optimum
};

namespace detail {

// All of CrossValidation that does not depend on the classifier's type.
class Validator {
 public:
  struct Workspace {
    std::vector<std::size_t> features;
    Tally tally;
    SvmValidator::Workspace svm;
  };

  Validator(Dataset&& data, Folds&& folds, CrossValidationOptions options, FitAndPredict&& fit)
      : plan_(std::move(data), std::move(folds), options), costs_(plan_, options.metric), fit_(std::move(fit)) {}

  void use_shortcuts(const SvmSettings& settings) {
    settings.validate(plan_.data.labels());
    if (SvmValidator::fits(plan_)) svm_.emplace(plan_, settings);
  }

  const ValidationPlan& plan() const { return plan_; }
  std::size_t step_limit_hits() const { return step_limit_hits_; }
  Direction direction() const { return hinge() ? Direction::minimize : Direction::maximize; }

  Score score(const Mask& mask, Workspace& space, Threshold threshold) const {
    if (mask.size() != plan_.data.features()) {
      throw std::invalid_argument(
          concatenate("the mask has ", mask.size(), " bits, but the data has ", plan_.data.features(), " features"));
    }
    space.features.clear();
    for (const std::size_t feature : mask.ones()) space.features.push_back(feature);
    Tally& tally = space.tally;
    tally.predictions.resize(plan_.data.samples());
    tally.errors.assign(costs_.kinds(), 0);
    tally.hinge = 0;
    tally.step_limit_hits = 0;

    const bool shortcut = svm_ && mask.count() > 0 && svm_->start(space.features, space.svm);
    const bool may_stop = threshold.direction == direction() && threshold.excludes(hinge() ? HUGE_VAL : 0);
    const std::size_t folds = plan_.folds.count();
    Score score;
    for (std::size_t fold = 0; fold < folds && score.exact;) {
      const std::size_t end = std::min(folds, fold + (shortcut ? svm_->batch(may_stop) : 1));
      if (shortcut) {
        svm_->run(fold, end, space.svm, tally);
      } else if (mask.count() == 0 || present_classes(plan_.training_counts[fold]) == 1) {
        guess_majority(fold, tally);
      } else {
        fit_fold(fold, space.features, tally);
      }
      for (; fold < end; ++fold) count_errors(costs_, plan_.folds.test(fold), tally.predictions, tally.errors);
      score.value = hinge() ? tally.hinge / contests() : costs_.score(tally.errors);
      score.exact = fold == folds || !may_stop || !threshold.excludes(score.value);
    }
    if (tally.step_limit_hits > 0) step_limit_hits_ += tally.step_limit_hits;
    return score;
  }

  // Borrows a workspace, of which there are as many as there have been simultaneous calls.
  Score score(const Mask& mask, Threshold threshold) const {
    std::unique_ptr<Workspace> space;
    if (const std::lock_guard lock(mutex_); !spares_.empty()) {
      space = std::move(spares_.back());
      spares_.pop_back();
    }
    if (!space) space = std::make_unique<Workspace>();
    const Score result = score(mask, *space, threshold);
    const std::lock_guard lock(mutex_);
    spares_.push_back(std::move(space));
    return result;
  }

  CrossValidationReport report(const Mask& mask) const {
    Workspace space;
    const double value = score(mask, space, {}).value;
    const auto measured = [&](Metric metric) {
      const ErrorCosts costs(plan_, metric);
      std::vector<std::size_t> errors(costs.kinds());
      for (std::size_t fold = 0; fold < plan_.folds.count(); ++fold) {
        count_errors(costs, plan_.folds.test(fold), space.tally.predictions, errors);
      }
      return costs.score(errors);
    };
    const auto majority = static_cast<double>(*std::max_element(plan_.counts.begin(), plan_.counts.end()));
    return {value,
            measured(Metric::accuracy),
            measured(Metric::balanced_accuracy),
            majority / static_cast<double>(plan_.data.samples()),
            space.tally.predictions,
            space.tally.step_limit_hits};
  }

 private:
  bool hinge() const { return plan_.options.metric == Metric::hinge_loss; }

  double contests() const { return static_cast<double>(plan_.data.samples() * (present_classes(plan_.counts) - 1)); }

  void count_errors(const ErrorCosts& costs, const std::vector<std::size_t>& samples,
                    const std::vector<int>& predictions, std::vector<std::size_t>& errors) const {
    for (const std::size_t i : samples) errors[costs.kind_of(i)] += predictions[i] != plan_.data.labels()[i] ? 1 : 0;
  }

  // With no features to go on, the larger class wins each contest with a margin of 1, as an SVM would have it.
  void guess_majority(std::size_t fold, Tally& tally) const {
    const std::vector<std::size_t>& counts = plan_.training_counts[fold];
    for (const std::size_t i : plan_.folds.test(fold)) {
      tally.predictions[i] = static_cast<int>(std::max_element(counts.begin(), counts.end()) - counts.begin());
      tally.hinge += hinge_against_all(plan_, fold, i, [&](std::size_t a, std::size_t b) {
        return static_cast<double>(counts[a] > counts[b]) - static_cast<double>(counts[a] < counts[b]);
      });
    }
  }

  void fit_fold(std::size_t fold, std::span<const std::size_t> features, Tally& tally) const {
    const std::vector<std::size_t> train = plan_.folds.train(fold);
    const std::vector<std::size_t>& test = plan_.folds.test(fold);
    const std::vector<int> labels = gather(plan_.data.labels(), train);
    const FoldOutcome outcome = fit_(plan_.cells(train, features), labels, plan_.cells(test, features));
    const std::size_t classes = present_classes(plan_.training_counts[fold]);
    if (outcome.predictions.size() != test.size() ||
        (hinge() && (row_count(outcome.decision_values) != test.size() ||
                     column_count(outcome.decision_values) != pair_count(classes)))) {
      throw std::invalid_argument(
          "classifier: it must give a prediction for each sample, and any decision values for "
          "each sample and pair of classes");
    }
    const std::vector<std::size_t>& counts = plan_.training_counts[fold];
    std::vector<std::size_t> place(counts.size());  // of each class among those trained
    for (std::size_t c = 1; c < counts.size(); ++c) place[c] = place[c - 1] + (counts[c - 1] > 0 ? 1 : 0);
    tally.step_limit_hits += outcome.step_limit_hits;
    for (std::size_t k = 0; k < test.size(); ++k) {
      tally.predictions[test[k]] = outcome.predictions[k];
      if (!hinge()) continue;
      tally.hinge += hinge_against_all(plan_, fold, test[k], [&](std::size_t a, std::size_t b) {
        return outcome.decision_values(k, pair_index(place[a], place[b], classes));
      });
    }
  }

  ValidationPlan plan_;
  ErrorCosts costs_;
  FitAndPredict fit_;
  std::optional<SvmValidator> svm_;
  mutable std::atomic<std::size_t> step_limit_hits_ = 0;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Workspace>> spares_;
};

}  // namespace detail

// The score is a pure function of the mask, and any number of threads may ask for it at once (if the classifier's
// `fit` allows that, as the built-in ones do). Copies are cheap. A missing cell counts as its feature's mean, and an
// empty mask scores as a guess of the largest class.
template <Classifier C>
class CrossValidation {
 public:
  using Workspace = detail::Validator::Workspace;
  static constexpr std::size_t min_size = 1;

  CrossValidation(Dataset data, const C& classifier, Folds folds, CrossValidationOptions options = {}) {
    auto validator =
        std::make_shared<detail::Validator>(std::move(data), std::move(folds), options,
                                            detail::fit_and_predict(classifier, options.metric == Metric::hinge_loss));
    if constexpr (std::same_as<C, Svm<Linear>> || std::same_as<C, Svm<Rbf>>) {
      validator->use_shortcuts(detail::settings_of(classifier));
    }
    validator_ = std::move(validator);
  }

  double operator()(const Mask& mask) const { return validator_->score(mask, {}).value; }
  double operator()(const Mask& mask, Workspace& space) const { return validator_->score(mask, space, {}).value; }

  // Stops once the folds so far put the threshold out of reach.
  Score operator()(const Mask& mask, Threshold threshold) const { return validator_->score(mask, threshold); }
  Score operator()(const Mask& mask, Workspace& space, Threshold threshold) const {
    return validator_->score(mask, space, threshold);
  }

  Workspace workspace() const { return {}; }
  CrossValidationReport report(const Mask& mask) const { return validator_->report(mask); }

  // Whether the metric is one to maximise or to minimise. A search in the other direction is refused.
  Direction direction() const { return validator_->direction(); }
  const Folds& folds() const { return validator_->plan().folds; }

  // The two-class fits that stopped short of the optimum, over all calls on this object and its copies.
  std::size_t step_limit_hits() const { return validator_->step_limit_hits(); }

 private:
  std::shared_ptr<const detail::Validator> validator_;
};

}  // namespace bitflock
