// The middle part of a pipeline: a value that makes a panel of one fold's training samples.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "bitflock/core/random.hpp"
#include "bitflock/core/space.hpp"
#include "bitflock/fitness/separation.hpp"
#include "bitflock/select/any_classifier.hpp"
#include "bitflock/select/panel.hpp"
#include "bitflock/select/panel_size.hpp"

namespace bitflock {

struct SelectionTask {
  static constexpr std::size_t largest_size = 1000;

  Dataset training;  // transformed
  PanelLimits limits{};
  std::optional<std::size_t> evaluations{};  // the budget, if the user set one
  Stream stream{};
  AnyClassifier classifier = PanelSvm{};     // which will get the panel
  std::function<Dataset()> untransformed{};  // the same samples, for a selector that scales them its own way
  bool uneven_noise = false;  // one class is measured more noisily, so a difference in spread is no finding

  // The size to aim for: max_features, or else one that an inner cross-validation chooses, at some cost.
  std::size_t size() const {
    if (limits.max_features) return std::min(*limits.max_features, largest_size);
    return detail::choose_size(training, limits, classifier, stream.fork(0).next());
  }

  // The panels of at most `size` features that keep to the limits.
  Space space(std::size_t size) const {
    return {.bits = training.features(),
            .min_size = limits.covariates + 1,
            .max_size = size,
            .required = limits.required,
            .forbidden = limits.forbidden};
  }
};

// selector(task) gives a Panel, or just the indices of its features.
template <class S>
concept Selector =
    std::copy_constructible<S> && requires(const S& selector, const SelectionTask& task) { Panel{selector(task)}; };

class AnySelector {
 public:
  AnySelector() = default;  // none

  template <class S>
    requires(!std::same_as<S, AnySelector> && Selector<S>)
  AnySelector(S selector)
      : select_([own = std::move(selector)](const SelectionTask& task) { return Panel{own(task)}; }),
        scores_(std::same_as<std::invoke_result_t<const S&, const SelectionTask&>, Panel>) {}

  explicit operator bool() const { return select_ != nullptr; }

  // The features come in rising order. Throws std::invalid_argument for a panel that breaks the limits.
  Panel operator()(const SelectionTask& task) const {
    Panel panel = select_(task);
    std::vector<std::size_t>& features = panel.features;
    std::sort(features.begin(), features.end());
    const std::size_t bits = task.training.features();
    detail::require_option(!features.empty() && features.back() < bits &&
                               std::adjacent_find(features.begin(), features.end()) == features.end(),
                           "a selector must give the indices of one or more features, each once");
    detail::require_option(
        Domain{task.space(task.limits.max_features.value_or(unlimited))}.contains(Mask(bits, features)),
        "the selector's panel breaks max_features, required or forbidden");
    // A filter optimises nothing, so its search score is the Separation of what it chose.
    if (!scores_ && features.size() <= Separation::max_features) {
      const Mask all(features.size(), detail::first_indices(features.size()));
      panel.search_score = Separation::as_fraction(Separation{task.training.columns(features)}(all));
    }
    return panel;
  }

 private:
  std::function<Panel(const SelectionTask&)> select_;
  bool scores_ = false;
};

}  // namespace bitflock
