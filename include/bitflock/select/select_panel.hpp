// The panel alone, for a caller who tests it elsewhere.
#pragma once

#include "bitflock/core/executor.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/select/pipeline_job.hpp"
#include "bitflock/select/study.hpp"

namespace bitflock {

// The panel that select_features gives for the same options, without its outer folds, and so without any estimate of
// accuracy. It is one search, on the calling thread.
inline Panel select_panel(const Dataset& data, const SelectOptions& options = {}) {
  const detail::Study study{data, options.counts, options.folds};
  const detail::PipelineJob job{study, options, Threads{}};
  return job({detail::first_indices(data.samples())}, Stream{options.seed}.fork(0, 0)).panel;
}

}  // namespace bitflock
