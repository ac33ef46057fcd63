// The SVM that turns a panel into predictions, with defaults that follow the panel's size.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "bitflock/core/error.hpp"
#include "bitflock/learn/svm.hpp"

namespace bitflock {

// A Classifier that weighs the classes equally.
struct PanelSvm {
  enum class Kernel : std::uint8_t { linear, rbf };
  Kernel kernel = Kernel::linear;
  std::optional<double> c{};      // linear: 0.5 / panel size; RBF: 1
  std::optional<double> gamma{};  // RBF: 1 / panel size

  // With the defaults filled in. The linear kernel's values grow with the size, so C falls with it, and the margin
  // stays equally soft.
  PanelSvm for_size(std::size_t size) const {
    detail::require_option(!gamma || kernel == Kernel::rbf, "gamma needs the RBF kernel");
    const double inverse = 1 / static_cast<double>(size);
    if (kernel == Kernel::rbf) return {kernel, c.value_or(1), gamma.value_or(inverse)};
    return {kernel, c.value_or(0.5 * inverse)};
  }

  // Calls `use` with the Svm<Linear> or Svm<Rbf> for a panel of this size.
  template <class Use>
  auto visit(std::size_t size, const Use& use) const {
    const PanelSvm set = for_size(size);
    if (kernel == Kernel::rbf) return use(Svm<Rbf>{.c = *set.c, .gamma = *set.gamma, .balanced = true});
    return use(Svm<Linear>{.c = *set.c, .balanced = true});
  }

  SvmModel fit(const Eigen::MatrixXd& x, std::span<const int> labels) const {
    return visit(static_cast<std::size_t>(x.cols()), [&](const auto& svm) { return svm.fit(x, labels); });
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(kernel, c, gamma);
  }

  friend bool operator==(const PanelSvm&, const PanelSvm&) = default;
};

}  // namespace bitflock
