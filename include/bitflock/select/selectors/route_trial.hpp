// Scores the linear and the nonlinear route on samples that took no part in choosing either panel.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/data/folds.hpp"
#include "bitflock/select/any_classifier.hpp"
#include "bitflock/select/panel_svm.hpp"

namespace bitflock::detail {

struct RbfSetting {
  double c;
  double sharpness;  // gamma times the panel's size

  PanelSvm for_size(std::size_t size) const {
    return {PanelSvm::Kernel::rbf, c, sharpness / static_cast<double>(size)};
  }
};

// From nearly linear to nearly a nearest-neighbour rule. A wide kernel needs a high C to bend; a narrow one does not.
inline constexpr std::array<RbfSetting, 6> rbf_settings{{{1, 0.25}, {64, 0.15}, {2, 0.75}, {8, 1}, {2, 2}, {2, 4}}};

// How far the best of the settings is ahead of the linear route, in balanced accuracy.
struct Lead {
  RbfSetting setting;
  double gain;
  double standard_error;
};

// Collects, fold by fold, which samples each route gets right.
class RouteTrial {
 public:
  // Keeps a reference to the samples, whose units must be settled.
  explicit RouteTrial(const Dataset& data) : data_(data) {}

  void add(const Split& split, const AnyClassifier& linear, std::span<const std::size_t> linear_panel,
           std::span<const std::size_t> nonlinear_panel) {
    const std::vector<int> baseline = hits(split, linear, linear_panel);
    for (std::size_t s = 0; s < rbf_settings.size(); ++s) {
      const std::vector<int> rival = hits(split, rbf_settings[s].for_size(nonlinear_panel.size()), nonlinear_panel);
      for (std::size_t i = 0; i < rival.size(); ++i) gains_[s].push_back(rival[i] - baseline[i]);
    }
    tested_.insert(tested_.end(), split.test.begin(), split.test.end());
  }

  // Of equal settings, the smoothest. It needs at least one fold.
  Lead lead() const {
    Lead best = lead_of(0);
    for (std::size_t s = 1; s < rbf_settings.size(); ++s) {
      if (const Lead other = lead_of(s); other.gain > best.gain) best = other;
    }
    return best;
  }

 private:
  // 1 for each test sample that is called right, and 0 for the others.
  std::vector<int> hits(const Split& split, const AnyClassifier& classifier, std::span<const std::size_t> panel) const {
    const Dataset columns = data_.columns(panel);
    const Dataset train = columns.rows(split.train);
    const Dataset test = columns.rows(split.test);
    std::vector<int> calls = highest_scoring(classifier(train.x(), train.labels()).scores(test.x(), data_.classes()));
    for (std::size_t i = 0; i < calls.size(); ++i) calls[i] = calls[i] == test.labels()[i] ? 1 : 0;
    return calls;
  }

  // The samples of a unit tend to be right or wrong together, so their deviations are added before they are squared.
  Lead lead_of(std::size_t setting) const {
    const std::vector<int> labels = gather(data_.labels(), tested_);
    const std::vector<std::size_t> counts = class_counts(labels);
    const auto classes = static_cast<std::size_t>(std::ssize(counts) - std::count(counts.begin(), counts.end(), 0));
    const auto weight = [&](std::size_t i) { return 1 / static_cast<double>(classes * counts[labels[i]]); };
    const std::vector<int>& gains = gains_[setting];
    double gain = 0;
    for (std::size_t i = 0; i < gains.size(); ++i) gain += weight(i) * gains[i];

    const std::vector<std::size_t>& units = data_.units();
    Eigen::VectorXd deviations = Eigen::VectorXd::Zero(*std::max_element(units.begin(), units.end()) + 1);
    for (std::size_t i = 0; i < gains.size(); ++i) deviations[units[tested_[i]]] += weight(i) * (gains[i] - gain);
    return {rbf_settings[setting], gain, deviations.norm()};
  }

  const Dataset& data_;
  std::vector<std::size_t> tested_;
  std::array<std::vector<int>, rbf_settings.size()>
      gains_;  // for each of those: 1 if only the RBF SVM is right, 0, or -1
};

}  // namespace bitflock::detail
