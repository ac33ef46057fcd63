// Features outside the panel that a model watches, where new data has them. The panel alone cannot tell a shift of all
// values from a cohort of the class that has them high.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/random.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/model/feature_match.hpp"
#include "bitflock/model/scale_check.hpp"

namespace bitflock::detail {

class Witnesses {
 public:
  static constexpr std::size_t fewest = 10;
  static constexpr std::size_t most = 50;

  Witnesses() = default;

  Witnesses(const Dataset& training, std::span<const std::size_t> panel) {
    std::vector<std::size_t> others = first_indices(training.features());
    std::erase_if(others, [&](std::size_t j) { return std::find(panel.begin(), panel.end(), j) != panel.end(); });
    if (others.size() < fewest) return;
    Stream{}.shuffle(others);
    others.resize(std::min(others.size(), most));
    match_ = {training, others};
    scale_ = ScaleCheck{training.columns(others)};
  }

  // As ScaleCheck::outliers. Data that lacks most of them has none.
  std::vector<bool> outliers(const Dataset& data) const {
    const std::vector<FeatureMatch::Columns> candidates = match_.candidates(data);
    const auto found = [&](std::size_t k) { return candidates[k].size() == 1 && match_.place(k).occurrences == 1; };
    const std::vector<std::size_t> all = first_indices(match_.size());
    if (2 * std::count_if(all.begin(), all.end(), found) <= std::ssize(all)) return std::vector<bool>(data.samples());

    Eigen::MatrixXd x = Eigen::MatrixXd::Constant(data.x().rows(), std::ssize(all), NAN);
    std::vector<std::string> names(all.size());
    for (const std::size_t k : all) {
      if (!found(k)) continue;
      x.col(k) = data.x().col(candidates[k].front());
      names[k] = data.feature_name(candidates[k].front());
    }
    return scale_.outliers(Dataset{std::move(x)}.set_feature_names(std::move(names)));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(match_, scale_);
    if (archive.reading()) Archive::require(match_.size() == scale_.size());
  }

 private:
  FeatureMatch match_;
  ScaleCheck scale_;
};

}  // namespace bitflock::detail
