// Minimum-redundancy, maximum-relevance ranking (Ding and Peng, 2005).
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "bitflock/data/dataset.hpp"
#include "bitflock/fitness/correlation.hpp"
#include "bitflock/fitness/discrete_features.hpp"
#include "bitflock/fitness/rankings.hpp"

namespace bitflock {

// How the next feature is chosen, given those already ranked.
enum class MrmrForm {
  f_correlation,       // F statistic over mean absolute correlation
  mutual_information,  // information about the class, minus mean information about the ranked; on MDL bins
};

namespace detail {

// Yields an mRMR ranking one feature at a time.
class MrmrRanker {
 public:
  MrmrRanker(const Dataset& data, MrmrForm form) : candidates_(data.features()) {
    if (!data.labelled()) throw DataError("mRMR needs class labels, and the data has none");
    const Eigen::VectorXd relevance = form == MrmrForm::f_correlation ? use_correlation(data) : use_information(data);
    for (std::size_t feature = 0; feature < data.features(); ++feature) {
      candidates_[feature].relevance = relevance[feature];
    }
    favourites_ = top_indices(relevance, favourite_count);
  }

  // Takes a feature out of the running. If `ranked`, later features are still compared with it.
  void settle(std::size_t feature, bool ranked) {
    candidates_[feature].settled = true;
    if (!ranked) return;
    ranked_.push_back(feature);
    one_over_ranked_ = 1 / static_cast<double>(ranked_.size());
  }

  // Ties go to the more relevant feature, then to the lower index. Features of no relevance come last.
  std::optional<std::size_t> next() {
    Leader leader;
    for (const std::size_t feature : favourites_) challenge(leader, feature);
    for (std::size_t feature = 0; feature < candidates_.size(); ++feature) challenge(leader, feature);
    if (leader.feature) settle(*leader.feature, true);
    return leader.feature;
  }

 private:
  struct Candidate {
    double relevance = 0;
    double redundancy = 0;  // summed over the first `pairs` ranked features
    std::size_t pairs = 0;
    bool settled = false;
  };
  struct Leader {
    std::optional<std::size_t> feature{};
    double score = -HUGE_VAL;
  };

  static constexpr std::size_t favourite_count = 64;
  // Keeps the quotient finite for uncorrelated features.
  static constexpr double least_correlation = 1e-3;

  double score(const Candidate& candidate) const {
    if (candidate.relevance <= 0) return std::numeric_limits<double>::lowest();
    const double mean = candidate.redundancy * one_over_ranked_;
    if (!correlations_) return candidate.relevance - mean;
    return candidate.relevance / std::max(mean, least_correlation);
  }

  void add_pairs(std::size_t feature, Candidate& candidate) {
    if (correlations_) {
      const std::size_t first =
          std::exchange(candidate.pairs, std::min(candidate.pairs + Correlations::batch, ranked_.size()));
      candidate.redundancy = correlations_->add(candidate.redundancy, feature, ranked_, first, candidate.pairs);
    } else if (const std::size_t other = bins_->slot(ranked_[candidate.pairs++]); other != DiscreteFeatures::no_slot) {
      candidate.redundancy += std::max(0.0, bins_->between(bins_->slot(feature), other, table_).mutual);
    }
  }

  // Redundancy only grows as pairs are added, so a partial sum bounds the score. Most pairs are never needed.
  void challenge(Leader& leader, std::size_t feature) {
    Candidate& candidate = candidates_[feature];
    if (candidate.settled) return;
    double bound = score(candidate);
    while (bound >= leader.score && candidate.pairs < ranked_.size() && candidate.relevance > 0) {
      add_pairs(feature, candidate);
      bound = score(candidate);
    }
    if (bound > leader.score ||
        (bound == leader.score && candidate.relevance > candidates_[*leader.feature].relevance)) {
      leader = {feature, bound};
    }
  }

  Eigen::VectorXd use_correlation(const Dataset& data) {
    correlations_.emplace(data);
    return f_statistics(data.x(), data.labels());
  }

  Eigen::VectorXd use_information(const Dataset& data) {
    const DiscreteFeatures& features = bins_.emplace(data);
    Eigen::VectorXd relevance = Eigen::VectorXd::Zero(data.x().cols());
    for (const std::size_t feature : features.informative()) {
      relevance[feature] = features.with_class(features.slot(feature)).mutual;
    }
    return relevance;
  }

  std::vector<Candidate> candidates_;
  std::vector<std::size_t> favourites_;  // the most relevant go first, to set a high score for the rest to reach
  std::vector<std::size_t> ranked_;
  double one_over_ranked_ = 0;
  std::optional<Correlations> correlations_;  // one or the other, by the form
  std::optional<DiscreteFeatures> bins_;
  DiscreteFeatures::Table table_;
};

}  // namespace detail

// The first `count` features of the ranking, best first; all of them if there are fewer.
inline std::vector<std::size_t> mrmr_ranking(const Dataset& data, std::size_t count,
                                             MrmrForm form = MrmrForm::f_correlation) {
  detail::MrmrRanker ranker(data, form);
  std::vector<std::size_t> ranking(std::min(count, data.features()));
  for (std::size_t& feature : ranking) feature = *ranker.next();
  return ranking;
}

}  // namespace bitflock
