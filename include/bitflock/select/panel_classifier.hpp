// The SVM on a transformed panel, with one score for each class.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <vector>

#include "bitflock/core/attributes.hpp"
#include "bitflock/learn/svm.hpp"
#include "bitflock/select/held_out.hpp"
#include "bitflock/select/options.hpp"

namespace bitflock::detail {

// Calls `use` with the Svm for a panel of this size. The linear kernel's values grow with the size, so C falls with
// it, and the margin stays equally soft.
template <class Use>
auto with_svm(const PanelSvm& svm, std::size_t size, const Use& use) {
  if (svm.kernel == PanelSvm::Kernel::rbf)
    return use(Svm<Rbf>{.c = svm.c.value_or(1), .gamma = svm.gamma.value_or(0), .balanced = true});
  return use(Svm<Linear>{.c = svm.c.value_or(0.5 / static_cast<double>(size)), .balanced = true});
}

BITFLOCK_LAZY
SvmModel fit_svm(const PanelSvm& svm, const Eigen::MatrixXd& z, std::span<const int> labels) {
  return with_svm(svm, column_count(z), [&](const auto& classifier) { return classifier.fit(z, labels); });
}

// A class scores its smallest margin over any other, so one that wins every duel has the only positive score. A class
// that the model never saw scores minus infinity.
inline FoldPrediction classify(const SvmModel& model, const Eigen::MatrixXd& z, std::size_t classes) {
  const Eigen::MatrixXd duels = model.decision_values(z);
  const std::vector<int>& known = model.classes;
  FoldPrediction result{std::vector<int>(row_count(z)), filled_matrix(row_count(z), classes, -HUGE_VAL)};
  for (const int label : known) std::fill_n(column_of(result.scores, label), row_count(z), HUGE_VAL);
  for (std::size_t a = 0; a < known.size(); ++a) {
    for (std::size_t b = a + 1; b < known.size(); ++b) {
      const double* duel = column_of(duels, pair_index(a, b, known.size()));
      double* first = column_of(result.scores, known[a]);
      double* second = column_of(result.scores, known[b]);
      for (std::size_t i = 0; i < row_count(z); ++i) {
        first[i] = std::min(first[i], duel[i]);
        second[i] = std::min(second[i], -duel[i]);
      }
    }
  }
  for (std::size_t i = 0; i < row_count(z); ++i) result.classes[i] = static_cast<int>(highest_in_row(result.scores, i));
  return result;
}

}  // namespace bitflock::detail
