// One method in a comparison: a built-in Method, or the caller's own search and classifier.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/attributes.hpp"
#include "bitflock/core/options.hpp"
#include "bitflock/core/result.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/transform.hpp"
#include "bitflock/select/held_out.hpp"
#include "bitflock/select/select_features.hpp"

namespace bitflock {

// One run of a method.
struct Trial {
  std::vector<std::size_t> features{};  // chosen from all samples
  double search_score = 0;              // of those features
  HeldOut held_out{};                   // from the same method, run again inside each outer fold
};

class Contender {
 public:
  // Searches the training samples. It should pass the options, which hold the seed and the budget, on to `maximize`.
  using FeatureSearch = std::function<Result(const Dataset& training, const RunOptions& options)>;

  // Runs select_features. The comparison sets the folds, seed, threads and budget; greedy search runs to its end.
  BITFLOCK_LAZY
  Contender(Method method, SelectOptions options = {})
      : name_(to_string(method)), thread_safe_(!options.prior && !options.fitness) {
    options.method = method;
    options.threads = 1;
    options.baselines = false;
    options.progress = nullptr;
    run_ = [shared = std::move(options)](const Dataset& data, const Folds& folds, const RunOptions& run) {
      SelectOptions own = shared;
      own.folds = {folds};
      own.seed = run.seed;
      own.evaluations = own.method == Method::cfs_greedy ? std::nullopt : run.stop.evaluations;
      Selection selection = select_features(data, own);
      return Trial{{selection.features.begin(), selection.features.end()},
                   selection.search_score,
                   std::move(selection.held_out)};
    };
  }

  // The classifier gets the chosen features as z-scores of the training samples.
  template <Classifier C>
  Contender(std::string name, FeatureSearch search, C classifier) : name_(std::move(name)) {
    run_ = [find = std::move(search), classifier](const Dataset& data, const Folds& folds, const RunOptions& run) {
      const auto predict = [&](const Dataset& training, const Eigen::MatrixXd& test, std::uint64_t seed) {
        const std::vector<std::size_t> features = find(training, {.seed = seed, .stop = run.stop}).best.indices();
        const Eigen::MatrixXd x = detail::columns_of(training.x(), features);
        const FittedTransform z_scores{x, Transform::z_score};
        return classifier.fit(z_scores(x), training.labels()).predict(z_scores(detail::columns_of(test, features)));
      };
      const Result from_all = find(data, run);
      return Trial{from_all.best.indices(), from_all.score, hold_out(data, {folds}, predict, run.seed)};
    };
  }

  const std::string& name() const { return name_; }
  bool thread_safe() const { return thread_safe_; }  // known to be: it holds none of the caller's code

  Trial operator()(const Dataset& data, const Folds& folds, const RunOptions& run) const {
    return run_(data, folds, run);
  }

 private:
  std::string name_;
  bool thread_safe_ = false;
  std::function<Trial(const Dataset&, const Folds&, const RunOptions&)> run_;
};

}  // namespace bitflock
