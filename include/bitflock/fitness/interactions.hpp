// Finds the features that class means miss: those whose spread, or whose tie to another feature, differs by class.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/svm/kernel.hpp"

namespace bitflock {
namespace detail {

// Tests whether the product of two features' residuals from their class means has the same mean in every class. With
// S_c its sum over class c, which has d_c = samples - 1 degrees of freedom, and V its variance over all classes,
//   chi2 = (the sum of S_c^2 / d_c - (the sum of S_c)^2 / the sum of d_c) / V.
// A feature with itself tests its spread. Two features of an XOR are tied one way in one class, and the other way in
// the other.
class ProductTest {
 public:
  static constexpr float clip = 2;                // in deviations, or a single outlier could make a product
  static constexpr float least_variance = 1e-3F;  // steadies V where products are nearly constant

  ProductTest(const Dataset& standardised, const ClassIndex& index, std::span<const std::size_t> features)
      : index_(index), features_(features.size()) {
    residuals_.setZero(simd::column_stride(features_ + tile), standardised.samples());
    for (std::size_t j = 0; j < features_; ++j) {
      const double* cells = standardised.x().col(features[j]).data();
      Eigen::Index next = 0;
      for (const std::vector<std::size_t>& members : index.members) {
        double sum = 0;
        for (const std::size_t i : members) sum += cells[i];
        const double mean = sum / static_cast<double>(members.size());
        for (const std::size_t i : members) residuals_(j, next++) = static_cast<float>(cells[i] - mean);
      }
    }
    residuals_ = residuals_.min(clip).max(-clip);
    squares_ = residuals_.square();
  }

  // Each feature's chi2 with itself.
  Eigen::ArrayXf spreads() const {
    const auto sum_of_squares = [&](std::size_t first, std::size_t count) -> Eigen::ArrayXXf {
      return squares_.middleCols(first, count).rowwise().sum();
    };
    return chi_squares(sum_of_squares, squares_.square().rowwise().sum()).col(0).head(features_);
  }

  // Each feature's highest chi2 with another.
  Eigen::ArrayXf strongest_ties() const {
    Eigen::ArrayXf strongest = Eigen::ArrayXf::Zero(features_);
    for (std::size_t start = 0; start < features_; start += tile) {
      const std::size_t end = std::min(start + tile, features_);
      // The features of this tile against all up to its end, summed over some samples.
      const auto products = [&](const Eigen::ArrayXXf& cells, std::size_t first, std::size_t count) {
        const auto stride = static_cast<std::size_t>(cells.rows());
        const std::size_t rows = simd::padded(end);
        Eigen::ArrayXXf sums(rows, tile);
        sum_pairs<false>({&cells(0, first), rows, stride}, {&cells(start, first), tile, stride}, count,
                         {sums.data(), rows, false, false});
        return sums;
      };
      const Eigen::ArrayXXf chi2 =
          chi_squares([&](std::size_t first, std::size_t count) { return products(residuals_, first, count); },
                      products(squares_, 0, squares_.cols()));
      for (std::size_t j = std::max<std::size_t>(start, 1); j < end; ++j) {
        const auto with_earlier = chi2.col(j - start).head(j);
        strongest.head(j) = strongest.head(j).max(with_earlier);
        strongest[j] = with_earlier.maxCoeff();
      }
    }
    return strongest;
  }

 private:
  static constexpr std::size_t tile = 32;

  // `sums(first, count)` adds up the products over a run of samples, and `of_squares` has their squares' sums over all.
  template <class Sums>
  Eigen::ArrayXXf chi_squares(const Sums& sums, const Eigen::ArrayXXf& of_squares) const {
    Eigen::ArrayXXf total = Eigen::ArrayXXf::Zero(of_squares.rows(), of_squares.cols());
    Eigen::ArrayXXf between = total;
    std::size_t first = 0;
    for (const std::vector<std::size_t>& members : index_.members) {
      const Eigen::ArrayXXf of_class = sums(first, members.size());
      total += of_class;
      between += of_class.square() * per_freedom(members.size() - 1);
      first += members.size();
    }
    const float pooled = per_freedom(first - index_.size());
    const Eigen::ArrayXXf explained = total.square() * pooled;
    return (between - explained) / ((of_squares - explained) * pooled).max(least_variance);
  }

  static float per_freedom(std::size_t degrees) { return degrees > 0 ? 1 / static_cast<float>(degrees) : 0; }

  const ClassIndex& index_;
  std::size_t features_;
  Eigen::ArrayXXf residuals_;  // a column for each sample, class by class
  Eigen::ArrayXXf squares_;
};

// Roughly -log p: half the square of the normal deviate that Wilson and Hilferty's cube root gives.
inline double surprise(double chi2, std::size_t degrees) {
  const double variance = 2 / (9 * static_cast<double>(degrees));
  const double excess = std::max(std::cbrt(chi2 / static_cast<double>(degrees)) - (1 - variance), 0.0);
  return excess * excess / (2 * variance);
}

}  // namespace detail

// For each feature, the evidence that its spread, or its covariance with one of `paired`, differs between the classes:
// roughly -log p, less the log of the number of tests, so that noise seldom passes 0. Pairs are only formed within
// `paired`, at a cost of samples x paired^2. The features must be standardised, and have no missing cells.
inline Eigen::VectorXd interaction_evidence(const Dataset& standardised, std::span<const std::size_t> paired) {
  constexpr std::size_t block = 128;  // features whose residuals stay in cache
  const detail::ClassIndex index{standardised.labels()};
  if (index.size() < 2) throw DataError("interaction_evidence needs samples of at least two classes");
  const std::vector<std::size_t> all = detail::first_indices(standardised.features());
  const auto evidence_of = [&](float chi2, std::size_t tests) {
    return detail::surprise(chi2, index.size() - 1) - std::log(static_cast<double>(std::max<std::size_t>(tests, 1)));
  };

  Eigen::VectorXd evidence(all.size());
  for (std::size_t first = 0; first < all.size(); first += block) {
    const auto features = std::span{all}.subspan(first, std::min(block, all.size() - first));
    const Eigen::ArrayXf spreads = detail::ProductTest{standardised, index, features}.spreads();
    for (std::size_t j = 0; j < features.size(); ++j) evidence[first + j] = evidence_of(spreads[j], all.size());
  }
  const Eigen::ArrayXf ties = detail::ProductTest{standardised, index, paired}.strongest_ties();
  for (std::size_t j = 0; j < paired.size(); ++j) {
    evidence[paired[j]] = std::max(evidence[paired[j]], evidence_of(ties[j], detail::pair_count(paired.size())));
  }
  return evidence;
}

}  // namespace bitflock
