// What a selector gives, and the limits that it keeps to.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "bitflock/select/panel_svm.hpp"

namespace bitflock {

struct PanelLimits {
  std::optional<std::size_t> max_features{};
  std::vector<std::size_t> required{};  // both in rising order
  std::vector<std::size_t> forbidden{};
  std::size_t covariates = 0;  // so many of the last columns are covariates: they are required, and so is one feature
};

// How a search went. Histories hold the best search score after each iteration; a filter has none.
struct SearchTrace {
  std::size_t candidates = 0;
  std::size_t evaluations = 0;
  std::vector<double> history{};
  std::vector<std::vector<double>> clans{};
  std::vector<double> united{};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(candidates, evaluations, history, clans, united);
  }
};

struct Panel {
  std::vector<std::size_t> features{};
  double search_score = 0;
  SearchTrace trace{};
  std::optional<PanelSvm> svm{};  // a classifier that was chosen with it, and takes the place of the pipeline's

  template <class Archive>
  void serialize(Archive& archive) {
    archive(features, search_score, trace, svm);
  }
};

}  // namespace bitflock
