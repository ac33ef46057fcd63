// Correlation-based feature selection (Hall, 1999): the merit of a subset, as a Fitness, with Weka's conventions.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/mask.hpp"
#include "bitflock/core/space.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/matrix.hpp"
#include "bitflock/fitness/cfs_redundancy.hpp"
#include "bitflock/fitness/discrete_features.hpp"

namespace bitflock {

// For m features, with SU the symmetrical uncertainty of their MDL bins:
//   merit = sum of SU(feature, class) / sqrt(m + 2 x sum over pairs of SU(feature, feature)).
// It never changes after construction, so threads may share it, and copies are cheap.
class Cfs {
  using Features = std::shared_ptr<const detail::DiscreteFeatures>;

 public:
  static constexpr std::size_t min_size = 1;

  // What one thread remembers of the subsets it has scored. It changes the time taken, never the merit.
  class Workspace {
    friend Cfs;
    Workspace(Features features, std::size_t pairs) : features_(std::move(features)), redundancy_(*features_, pairs) {}

    Features features_;
    detail::Redundancy redundancy_;
    detail::Redundancy::Members members_;
  };

  explicit Cfs(const Dataset& data) : features_(std::make_shared<const detail::DiscreteFeatures>(data)) {}

  Workspace workspace() const { return {features_, informative().size() * informative().size() / 2}; }

  double operator()(const Mask& mask) const {
    Workspace once(features_, 0);
    return (*this)(mask, once);
  }

  double operator()(const Mask& mask, Workspace& memory) const {
    if (memory.features_ != features_) throw std::invalid_argument("this workspace was made by another Cfs");
    std::vector<std::size_t>& members = memory.members_;
    find_members(mask, members);
    if (members.empty()) return 0;
    detail::FixedSu relevance = 0;
    for (const std::size_t slot : members) relevance += features_->relevance(slot);

    // Every pair with an uninformative feature in it has an SU of zero, which counts as 1.
    const auto all = static_cast<double>(mask.count());
    const auto informative = static_cast<double>(members.size());
    const double trivial = all + all * (all - 1) - informative * (informative - 1);
    return to_double(relevance) / std::sqrt(trivial + 2 * to_double(memory.redundancy_(members)));
  }

  // The features that discretisation leaves with two bins or more, ascending. Adding any other never raises a merit.
  const std::vector<std::size_t>& informative() const { return features_->informative(); }

  // Hall's step after the search. The other features are visited by falling SU with the class, and each joins unless
  // its SU with a member is greater than that. None joins that `space` forbids or has no room for.
  Mask with_locally_predictive(Mask mask, const Space& space = {}) const {
    std::vector<std::size_t> members;
    find_members(mask, members);
    const bool has_uninformative = members.size() < mask.count();  // its SU of 1 keeps out all but a perfect feature
    const Mask forbidden(mask.size(), space.forbidden);
    detail::PairCache su(*features_, 0);
    for (const std::size_t slot : slots_by_relevance()) {
      const std::size_t feature = informative()[slot];
      const detail::FixedSu relevance = features_->relevance(slot);
      if (mask.count() >= space.max_size || (has_uninformative && relevance < detail::su_one)) break;
      if (mask[feature] || forbidden[feature]) continue;
      if (std::any_of(members.begin(), members.end(), [&](std::size_t other) { return su(slot, other) > relevance; })) {
        continue;
      }
      mask.set(feature);
      members.push_back(slot);
    }
    return mask;
  }

 private:
  static double to_double(detail::FixedSu su) { return static_cast<double>(su) / static_cast<double>(detail::su_one); }

  void find_members(const Mask& mask, std::vector<std::size_t>& members) const {
    if (mask.size() != features_->features()) {
      throw std::invalid_argument("the mask has " + std::to_string(mask.size()) + " bits, but the data has " +
                                  std::to_string(features_->features()) + " features");
    }
    std::size_t count = 0;
    if (mask.count() <= informative().size()) {
      members.resize(mask.count());
      for (const std::size_t feature : mask.ones()) {
        members[count] = features_->slot(feature);
        count += members[count] != detail::DiscreteFeatures::no_slot;
      }
    } else {
      members.resize(informative().size());
      for (std::size_t slot = 0; slot < members.size(); ++slot) {
        members[count] = slot;
        count += mask[informative()[slot]];
      }
    }
    members.resize(count);
  }

  std::vector<std::size_t> slots_by_relevance() const {
    Eigen::VectorXd relevance(informative().size());
    for (Eigen::Index slot = 0; slot < relevance.size(); ++slot)
      relevance[slot] = to_double(features_->relevance(slot));
    return top_indices(relevance, informative().size());
  }

  Features features_;
};

}  // namespace bitflock
