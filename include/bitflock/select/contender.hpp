// One method in a comparison: a name, and the options of its pipeline.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "bitflock/select/presets.hpp"

namespace bitflock {

// The comparison sets the folds, the seed, the threads and the budget.
class Contender {
 public:
  // Searches the transformed training samples. It should pass the options, which hold the seed and the budget, on.
  using FeatureSearch = std::function<Result(const Dataset& training, const RunOptions& options)>;

  Contender(Method method, SelectOptions options = {}) : name_(to_string(method)), options_(std::move(options)) {
    options_.method = method;
  }

  Contender(std::string name, AnySelector selector, SelectOptions options = {})
      : name_(std::move(name)), options_(std::move(options)) {
    options_.pipeline.selector = std::move(selector);
  }

  Contender(std::string name, FeatureSearch search, AnyClassifier classifier) : name_(std::move(name)) {
    options_.pipeline.classifier = std::move(classifier);
    options_.pipeline.selector = [find = std::move(search)](const SelectionTask& task) {
      const Result found =
          find(task.training, {.seed = Stream{task.stream}.next(), .stop = {.evaluations = task.evaluations}});
      return Panel{found.best.indices(), found.score};
    };
  }

  const std::string& name() const { return name_; }
  const SelectOptions& options() const { return options_; }

 private:
  std::string name_;
  SelectOptions options_;
};

}  // namespace bitflock
