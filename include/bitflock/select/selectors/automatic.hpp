// The default selector: the linear route, unless the training samples show that the nonlinear one predicts better.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "bitflock/data/folds.hpp"
#include "bitflock/data/thinning.hpp"
#include "bitflock/data/units.hpp"
#include "bitflock/fitness/rankings.hpp"
#include "bitflock/select/selectors/neighbour_search.hpp"
#include "bitflock/select/selectors/route_trial.hpp"
#include "bitflock/select/selectors/separation_search.hpp"
#include "bitflock/select/selectors/shortlist.hpp"

namespace bitflock {

// A panel of the nonlinear route names its RBF SVM, and one of the linear route names none.
struct Automatic {
  static constexpr std::size_t fewest_units = 80;    // with fewer, a lead in the trial is mostly luck
  static constexpr std::size_t most_samples = 2000;  // more would cost time, and seldom change the answer
  static constexpr std::size_t inner_folds = 3;
  static constexpr double least_gain = 0.01;    // less is not worth the loss of a linear model's weights
  static constexpr std::size_t free_size = 20;  // the most that the nonlinear route adds, if the user gave no size

  std::function<Panel(const SelectionTask&, const Shortlist&)> nonlinear = NeighbourSearch{};

  Panel operator()(const SelectionTask& task) const {
    Panel linear = SeparationSearch{}(task);
    if (task.uneven_noise || task.training.samples() < fewest_units) return linear;
    SelectionTask part = task;
    part.training = thinned(with_units(task.training));
    if (detail::count_distinct(part.training.units()) < fewest_units) return linear;

    const std::size_t size = task.limits.max_features
                                 ? task.size()
                                 : std::max(linear.features.size(), task.limits.required.size() + free_size);
    const Shortlist list = Shortlist::of(part, linear.features, size);
    // Without a sign of interaction the list holds nothing new. Among very few features the swarm needs no sign.
    if (list.interacting == 0 && task.training.features() > Shortlist::spare) return linear;

    const std::optional<detail::RbfSetting> setting = winning_setting(part, linear.features.size(), size);
    if (!setting) return linear;
    Panel panel = nonlinear(part, list);
    if (task.untransformed && gaps_tell_the_class(task.untransformed().columns(panel.features))) return linear;
    panel.svm = setting->for_size(panel.features.size());
    return panel;
  }

 private:
  static Dataset thinned(const Dataset& data) {
    if (data.samples() <= most_samples) return data;
    return data.rows(thin_rows(data, detail::first_indices(data.samples()), most_samples / data.classes()));
  }

  // Missing cells are filled with one value, which narrows the spread of the class that has more of them.
  static bool gaps_tell_the_class(const Dataset& panel) {
    constexpr double telling_f = 10;  // p is below 0.002
    return f_statistics(panel.x().array().isNaN().cast<double>(), panel.labels()).maxCoeff() > telling_f;
  }

  // Runs both routes anew in each inner fold, since a panel always looks good on the samples that chose it. The
  // nonlinear one wins if it ends ahead by a standard error. The trial ends early once it has no lead.
  std::optional<detail::RbfSetting> winning_setting(const SelectionTask& task, std::size_t linear_size,
                                                    std::size_t size) const {
    const Folds folds = stratified_folds(task.training, inner_folds, task.stream.fork(4).next());
    detail::RouteTrial trial{task.training};
    std::optional<detail::Lead> lead;
    for (std::size_t fold = 0; fold < folds.count(); ++fold) {
      const Split split{folds.train(fold), folds.test(fold)};
      SelectionTask inner{task.training.rows(split.train), task.limits, NeighbourSearch::budget(size) / 2,
                          task.stream.fork(5, fold)};
      if (task.evaluations) inner.evaluations = std::min(task.evaluations, inner.evaluations);
      if (detail::count_distinct(inner.training.labels()) < 2) return std::nullopt;

      const std::vector<std::size_t> linear = forward_selection(inner, linear_size);
      trial.add(split, task.classifier, linear, nonlinear(inner, Shortlist::of(inner, linear, size)).features);
      lead = trial.lead();
      if (lead->gain <= 0) return std::nullopt;
    }
    if (!lead || lead->gain <= std::max(lead->standard_error, least_gain)) return std::nullopt;
    return lead->setting;
  }

  // The linear route's start, which its swarm improves too little to matter in the trial.
  static std::vector<std::size_t> forward_selection(const SelectionTask& task, std::size_t size) {
    const auto candidates = detail::Candidates::of(task, pairwise_prior, size);
    return detail::gather(candidates.features, Separation{candidates.data}.forward(size, candidates.space.required));
  }
};

}  // namespace bitflock
