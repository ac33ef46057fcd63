// Recursive feature elimination (Guyon, Weston, Barnhill and Vapnik 2002).
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "bitflock/select/selector.hpp"

namespace bitflock {

// Refits a linear SVM, and drops the features of least squared weight.
struct Rfe {
  std::optional<double> c{};       // as in PanelSvm
  double share_kept = 0.7;         // in each round
  std::size_t one_at_a_time = 40;  // from this size down

  std::vector<std::size_t> operator()(const SelectionTask& task) const {
    const Domain domain{task.space(task.size())};
    std::vector<std::size_t> kept = domain.allowed().indices();
    while (kept.size() > domain.max_size()) {
      const SvmModel model = PanelSvm{.c = c}.fit(task.training.columns(kept).x(), task.training.labels());
      Eigen::VectorXd weights = model.weights.rowwise().squaredNorm();
      for (std::size_t k = 0; k < kept.size(); ++k) {
        if (domain.required()[kept[k]]) weights[k] = HUGE_VAL;
      }
      const auto share = static_cast<std::size_t>(share_kept * static_cast<double>(kept.size()));
      const std::size_t fewer = std::min(std::max({share, one_at_a_time, domain.max_size()}), kept.size() - 1);
      kept = detail::gather(kept, top_indices(weights, fewer));
      std::sort(kept.begin(), kept.end());
    }
    return kept;
  }
};

}  // namespace bitflock
