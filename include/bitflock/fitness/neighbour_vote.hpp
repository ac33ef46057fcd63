// A smooth fitness for feature subsets that assumes no shape of the classes: how well neighbours predict each sample.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <stdexcept>
#include <vector>

#include "bitflock/core/mask.hpp"
#include "bitflock/core/simd.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/data/thinning.hpp"
#include "bitflock/data/units.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm/kernel.hpp"

namespace bitflock {

// The leave-one-out likelihood of a Parzen classifier. With the k chosen features standardised, class c gives sample i
//   vote(i, c) = the mean, over its samples j outside i's unit, of exp(-sharpness |x_i - x_j|^2 / sqrt(k)).
// Smoothing favours a compact class, so each class's votes are divided by its mean share of them, which does the work
// of an intercept. The score is the geometric mean of the share that a sample's own class then has. Both means weigh
// the classes equally. It runs from about 1 / classes for noise up to 1.
//
// It stands in for an RBF SVM: it has the same kernel, but needs no fit, and has no steps for a search to climb by
// luck. A feature of noise blurs the neighbourhoods, and so lowers the score. Beyond about 300 features no
// sample is near another, and the score is flat.
class NeighbourVote {
 public:
  static constexpr std::size_t min_size = 1;
  static constexpr double sharpness = 1.2;         // distances spread as sqrt(k), so one value serves every size
  static constexpr double doubt = 0.04;            // the part of a vote that is shared evenly, which bounds a loss
  static constexpr std::size_t most_judged = 400;  // every sample votes, but only about so many are voted on

  struct Workspace {
    detail::simd::Buffer<float> voters{};  // the chosen features alone
    detail::simd::Buffer<float> judged{};
    detail::simd::Buffer<float> kernel{};  // between the judged samples and a block of voters
    Eigen::ArrayXXf votes{};               // a row for each judged sample, and a column for each class
    Eigen::ArrayXXf shares{};
    Eigen::ArrayXf totals{};
  };

  explicit NeighbourVote(const Dataset& samples) : features_(samples.features()), class_sizes_(samples.class_counts()) {
    const Dataset data = with_units(samples);
    classes_present_ = class_sizes_.size() - std::count(class_sizes_.begin(), class_sizes_.end(), 0);
    if (classes_present_ < 2) throw DataError("NeighbourVote needs samples of at least two classes");
    const std::vector<std::size_t> voters = thin_rows(data, detail::first_indices(data.samples()), data.samples());
    const std::vector<std::size_t> judged = thin_rows(data, voters, (most_judged / classes_present_) + 1);
    voters_ = {data, voters};
    judged_ = {data, judged};
    labels_ = detail::gather(data.labels(), judged);
    find_kin(data, voters, judged);
  }

  static Workspace workspace() { return {}; }

  double operator()(const Mask& mask) const {
    Workspace scratch;
    return (*this)(mask, scratch);
  }

  double operator()(const Mask& mask, Workspace& scratch) const {
    if (mask.size() != features_) {
      throw std::invalid_argument(
          detail::concatenate("the mask has ", mask.size(), " bits for ", features_, " features"));
    }
    if (classes_judged_ < 2) return 1 / static_cast<double>(classes_present_);
    cast_votes(mask, scratch);
    Eigen::ArrayXXf& shares = scratch.shares;
    shares = scratch.votes.topRows(labels_.size()) * per_voter_;
    scratch.totals = shares.rowwise().sum();
    for (auto of_class : shares.colwise()) {
      of_class /= scratch.totals;
      if (const float mean = (of_class * weights_).sum(); mean > 0) of_class /= mean;
    }
    scratch.totals = shares.rowwise().sum();

    const double even_share = 1 / static_cast<double>(classes_judged_);
    double log_score = 0;
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      const double own_share = shares(i, labels_[i]) / scratch.totals[i];
      log_score += weights_[i] * std::log(((1 - doubt) * own_share) + (doubt * even_share));
    }
    return std::exp(log_score);
  }

 private:
  static constexpr std::size_t block = 16;  // voters at a time, so that their kernel values stay in the nearest cache

  // Some samples, standardised, in the layout of the SVM's kernel functions.
  struct Samples {
    std::size_t stride = 0;
    detail::simd::Buffer<float> cells{};

    Samples() = default;
    Samples(const Dataset& data, std::span<const std::size_t> rows)
        : stride(detail::simd::column_stride(rows.size() + block)), cells(stride * data.features()) {
      std::vector<double> column(rows.size());
      for (std::size_t j = 0; j < data.features(); ++j) {
        const detail::Moments all = detail::moments(data.x().col(j).data(), data.samples());
        const double scale = all.variance > 0 ? 1 / std::sqrt(all.variance) : 0;
        detail::gather_into(column, data.x().col(j).data(), rows);
        detail::recentre(column.data(), rows.size(), all.mean, scale, &cells[j * stride]);
      }
    }

    void copy_features(const Mask& mask, detail::simd::Buffer<float>& out) const {
      out.resize(mask.count() * stride);
      float* next = out.data();
      for (const std::size_t j : mask.ones()) next = std::copy_n(&cells[j * stride], stride, next);
    }
  };

  // A class of a single unit cannot be predicted. It has no weight and no vote, or a search would only flee from it.
  void find_kin(const Dataset& data, std::span<const std::size_t> voters, std::span<const std::size_t> judged) {
    const std::vector<std::size_t> judged_units = detail::gather(data.units(), judged);
    const std::vector<std::size_t> judged_counts = detail::class_counts(labels_);
    kin_.resize(voters.size());
    per_voter_.setZero(judged.size(), class_sizes_.size());
    weights_.setZero(judged.size());
    for (std::size_t i = 0; i < judged.size(); ++i) {
      std::vector<std::size_t> strangers = class_sizes_;
      for (std::size_t v = 0; v < voters.size(); ++v) {
        if (data.units()[voters[v]] != judged_units[i]) continue;
        kin_[v].push_back(i);
        --strangers[data.labels()[voters[v]]];
      }
      for (std::size_t c = 0; c < strangers.size(); ++c) {
        if (strangers[c] > 0) per_voter_(i, c) = 1 / static_cast<float>(strangers[c]);
      }
      if (strangers[labels_[i]] > 0) weights_[i] = 1 / static_cast<float>(judged_counts[labels_[i]]);
    }
    for (std::size_t i = 0; i < judged.size(); ++i) {
      if (weights_[i] == 0) per_voter_.col(labels_[i]).setZero();
    }
    classes_judged_ = static_cast<std::size_t>(std::lround(weights_.sum()));
    weights_ /= std::max(weights_.sum(), 1.0F);
  }

  // Sums the kernel over each class's voters.
  void cast_votes(const Mask& mask, Workspace& scratch) const {
    const std::size_t size = mask.count();
    const std::size_t rows = detail::simd::padded(labels_.size());
    const double gamma = sharpness / std::sqrt(static_cast<double>(std::max(size, min_size)));
    voters_.copy_features(mask, scratch.voters);
    judged_.copy_features(mask, scratch.judged);
    scratch.kernel.resize(block * rows);
    scratch.votes.setZero(rows, class_sizes_.size());
    std::array<float, block> ones{};
    ones.fill(1);

    float* const kernel = scratch.kernel.data();
    std::size_t first = 0;
    for (std::size_t c = 0; c < class_sizes_.size(); ++c) {
      for (const std::size_t end = first + class_sizes_[c]; first < end;) {
        const std::size_t count = std::min(block, end - first);
        detail::sum_pairs<true>({scratch.judged.data(), rows, judged_.stride},
                                {scratch.voters.data() + first, count, voters_.stride}, size,
                                {kernel, rows, false, false});
        detail::decay(kernel, count * rows, gamma);
        for (std::size_t v = 0; v < count; ++v) {
          for (const std::size_t i : kin_[first + v]) kernel[(v * rows) + i] = 0;
        }
        detail::add_columns(&scratch.votes(0, c), rows, {kernel, rows}, ones.data(), count);
        first += count;
      }
    }
  }

  std::size_t features_;
  std::vector<std::size_t> class_sizes_;
  std::size_t classes_present_ = 0;
  std::size_t classes_judged_ = 0;  // those of more than one unit
  Samples voters_;                  // all samples, class by class
  Samples judged_;
  std::vector<std::vector<std::size_t>> kin_;  // for each voter, the judged samples of its own unit
  std::vector<int> labels_;                    // of the judged samples, like the next two
  Eigen::ArrayXf weights_;
  Eigen::ArrayXXf per_voter_;  // one over the number of voters of each class
};

}  // namespace bitflock
