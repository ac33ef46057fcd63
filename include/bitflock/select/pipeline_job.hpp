// Runs a pipeline, and its baselines, in one outer fold.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "bitflock/select/baselines.hpp"
#include "bitflock/select/outer_loop.hpp"
#include "bitflock/select/presets.hpp"
#include "bitflock/select/study.hpp"

namespace bitflock::detail {

// A FoldJob. Copies are cheap, and may be given other labels or limits.
struct PipelineJob {
  Dataset data;  // the features, and then the covariates' columns
  Pipeline pipeline;
  PanelLimits limits;
  std::optional<std::size_t> evaluations;
  bool baselines;
  bool uneven_noise;              // shallow counts stay noisier than deep ones when they are normalised
  AnyClassifier wide_classifier;  // for more features than samples, where a hard margin beats a panel's soft one
  std::function<AnyTransform::Parts(const Split&)> transform;

  PipelineJob(const Study& study, const SelectOptions& options, const Threads& threads)
      : data(study.data.beside(study.covariates(study.data))),
        pipeline(pipeline_of(options)),
        limits(limits_of(options, study.data)),
        evaluations(options.evaluations),
        baselines(options.baselines),
        uneven_noise(!study.counted.empty() && totals_differ_by_class(study.given, study.counted)),
        wide_classifier(options.pipeline.classifier
                            ? pipeline.classifier
                            : PanelSvm{options.svm.kernel, options.svm.c.value_or(1), options.svm.gamma}),
        transform(pipeline.transform.of_splits(data.x(), threads)) {
    limits.covariates = data.features() - study.data.features();
    for (std::size_t column = study.data.features(); column < data.features(); ++column)
      limits.required.push_back(column);
    if (options.max_features) limit_to(*options.max_features);
  }

  // Covariates do not count towards the size.
  void limit_to(std::size_t size) { limits.max_features = std::min(size, data.features()) + limits.covariates; }

  OuterOutcome operator()(const Split& split, Stream stream) const {
    AnyTransform::Parts parts = transform(split);
    SelectionTask task{
        data.rows(split.train, std::move(parts.train)), limits,      evaluations, stream, pipeline.classifier,
        [&] { return data.rows(split.train); },         uneven_noise};
    const std::vector<int>& labels = task.training.labels();
    if (std::count(labels.begin(), labels.end(), labels[0]) == std::ssize(labels)) {  // as shuffled labels can leave it
      return {.predictions = {{std::vector<int>(split.test.size(), labels[0])}}};
    }
    OuterOutcome outcome{pipeline.selector(task)};
    const std::vector<std::size_t> inputs = outcome.panel.features;
    outcome.panel.features.resize(inputs.size() - limits.covariates);
    if (split.test.empty()) return outcome;
    outcome.panel.trace = {};

    const auto add = [&](const std::vector<std::size_t>& features, const AnyClassifier& classifier) {
      const Dataset learnt = task.training.columns(features);
      Eigen::MatrixXd scores = classifier(learnt.x(), labels).scores(columns_of(parts.test, features), data.classes());
      outcome.predictions.push_back({highest_scoring(scores), std::move(scores)});
    };
    add(inputs, pipeline.classifier_for(outcome.panel));
    if (!baselines) return outcome;

    const std::vector<std::size_t> all = Domain{task.space(unlimited)}.allowed().indices();
    add(all, all.size() > labels.size() ? wide_classifier : pipeline.classifier);
    task.limits.max_features = inputs.size();
    std::vector<std::size_t> top = FTest{}(task);
    std::sort(top.begin(), top.end());
    add(top, pipeline.classifier);
    if (limits.covariates > 0)
      add({inputs.end() - static_cast<std::ptrdiff_t>(limits.covariates), inputs.end()},
          pipeline.classifier_for(outcome.panel));
    return outcome;
  }
};

}  // namespace bitflock::detail
