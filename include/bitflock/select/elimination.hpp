// Recursive feature elimination (Guyon, Weston, Barnhill and Vapnik 2002).
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "bitflock/core/attributes.hpp"
#include "bitflock/core/space.hpp"
#include "bitflock/fitness/rankings.hpp"
#include "bitflock/select/panel_classifier.hpp"

namespace bitflock::detail {

// Refits a linear SVM and drops the features of least squared weight: 30% at a time down to 40, then one at a time.
BITFLOCK_LAZY
std::vector<std::size_t> eliminate_features(const Dataset& z, const Domain& domain, PanelSvm svm) {
  constexpr std::size_t one_at_a_time = 40;
  svm.kernel = PanelSvm::Kernel::linear;
  std::vector<std::size_t> kept = domain.allowed().indices();
  while (kept.size() > domain.max_size()) {
    const SvmModel model = kept.size() == z.features() ? fit_svm(svm, z.x(), z.labels())
                                                       : fit_svm(svm, columns_of(z.x(), kept), z.labels());
    Eigen::VectorXd weights = filled_vector(kept.size(), 0);
    for (std::size_t k = 0; k < kept.size(); ++k) {
      for (Eigen::Index pair = 0; pair < model.weights.cols(); ++pair)
        weights[k] += model.weights(k, pair) * model.weights(k, pair);
      if (domain.required()[kept[k]]) weights[k] = HUGE_VAL;
    }
    const std::size_t fewer =
        kept.size() > one_at_a_time ? std::max(kept.size() * 7 / 10, one_at_a_time) : kept.size() - 1;
    kept = gather(kept, top_indices(weights, std::max(fewer, domain.max_size())));
    std::sort(kept.begin(), kept.end());
  }
  return kept;
}

}  // namespace bitflock::detail
