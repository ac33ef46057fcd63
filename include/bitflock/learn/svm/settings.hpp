// The SVM's options as its solvers take them, free of the kernel's type.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "bitflock/core/error.hpp"

namespace bitflock::detail {

struct SvmSettings {
  bool rbf = false;
  double c = 1;
  double gamma = 0;
  std::vector<double> class_weights{};
  bool balanced = false;

  void validate(std::span<const int> labels) const {
    const auto positive = [](double value) { return value > 0 && std::isfinite(value); };
    require_option(c > 0 && c <= 1e30, "c must be positive, and at most 1e30");
    require_option(gamma == 0 || positive(gamma), "gamma must be positive, or 0 for 1 / features");
    for (const double weight : class_weights)
      require_option(positive(weight), "class_weights must be positive and finite");
    for (const int label : labels) {
      if (class_weights.empty() || (label >= 0 && label < std::ssize(class_weights))) continue;
      throw std::invalid_argument("class_weights has no entry for class " + std::to_string(label));
    }
  }

  // Zero for the linear kernel.
  double gamma_for(std::size_t features) const {
    if (!rbf) return 0;
    return gamma > 0 ? gamma : 1 / static_cast<double>(features);
  }

  // C for a class with `members` of the training samples.
  double cost(int label, std::size_t members, std::size_t samples, std::size_t classes) const {
    const double weighted = class_weights.empty() ? c : c * class_weights[label];
    return balanced ? weighted * static_cast<double>(samples) / static_cast<double>(classes * members) : weighted;
  }
};

}  // namespace bitflock::detail
