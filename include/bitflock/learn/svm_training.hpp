// Trains one SVM for each pair of classes, with the solver that suits the data's shape, and assembles the model.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/core/vectors.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm_decomposition.hpp"
#include "bitflock/learn/svm_dual.hpp"
#include "bitflock/learn/svm_kernel.hpp"
#include "bitflock/learn/svm_model.hpp"
#include "bitflock/learn/svm_primal.hpp"
#include "bitflock/learn/svm_settings.hpp"
#include "bitflock/learn/svm_wide.hpp"
#include "bitflock/learn/symmetric.hpp"

namespace bitflock::detail {

inline constexpr std::size_t primal_limit = 512;  // features

// Whether the primal solver, whose steps cost features^2 a sample, beats a kernel matrix.
constexpr bool suits_primal(std::size_t samples, std::size_t features) {
  return features <= primal_limit && samples > std::clamp<std::size_t>(8 * features, 512, gram_limit);
}

// Whether a kernel matrix costs many passes over the data, and the samples have room to be nearly orthogonal.
constexpr bool suits_wide(std::size_t samples, std::size_t features) {
  return samples >= 256 && features >= 20 * samples;
}

template <SvmKernel Kernel>
class SvmTrainer {
 public:
  SvmTrainer(const SvmSettings& settings, const Eigen::MatrixXd& x, std::span<const int> labels)
      : x_{x.data(), row_count(x)}, samples_(row_count(x)), features_(column_count(x)), index_(labels) {
    settings.validate(index_.labels);
    model_.classes = index_.labels;
    model_.gamma = settings.gamma_for(features_);
    model_.means.resize(x.cols());
    for (std::size_t j = 0; j < features_; ++j) {
      const Moments m = moments(x_(j), samples_);
      model_.means.data()[j] = m.mean;
      variance_ += m.variance;
    }
    for (std::size_t c = 0; c < index_.size(); ++c) {
      costs_.push_back(settings.cost(index_.labels[c], index_.members[c].size(), samples_, index_.size()));
    }
    for (std::size_t i = 0; model_.precedence.size() < index_.size(); ++i) {
      const std::size_t c = index_.class_of(labels[i]);
      if (index_.members[c][0] == i) model_.precedence.push_back(c);
    }
  }

  SvmModel train() && {
    const auto pairs = static_cast<Eigen::Index>(pair_count(index_.size()));
    model_.bias.resize(pairs);
    renew(expansions_, pair_count(index_.size()));
    if (linear) model_.weights.resize(model_.means.size(), pairs);
    for (std::size_t a = 0; a < index_.size(); ++a) {
      for (std::size_t b = a + 1; b < index_.size(); ++b) train_pair(a, b);
    }
    if constexpr (linear) {
      collect_weights();
    } else {
      collect_support();
    }
    return std::move(model_);
  }

 private:
  struct Expansion {  // the non-zero beta of one pair
    std::size_t pair = 0;
    std::vector<std::size_t> samples{};
    std::vector<double> beta{};
  };

  static constexpr bool linear = std::same_as<Kernel, Linear>;

  bool all_rows() const { return rows_.size() == samples_; }

  void train_pair(std::size_t a, std::size_t b) {
    pair_ = pair_index(a, b, index_.size());
    const std::vector<std::size_t>& first = index_.members[a];
    const std::vector<std::size_t>& second = index_.members[b];
    rows_.resize(first.size() + second.size());
    bounds_.resize(rows_.size());
    for (std::size_t k = 0, i = 0, j = 0; k < rows_.size(); ++k) {
      const bool positive = j == second.size() || (i < first.size() && first[i] < second[j]);
      rows_[k] = positive ? first[i++] : second[j++];
      bounds_[k] = positive ? costs_[a] : -costs_[b];
    }
    model_.step_limit_hits += solve() ? 0 : 1;
  }

  // False if the step limit comes first.
  bool solve() {
    if constexpr (linear) {
      if (suits_primal(rows_.size(), features_)) return solve_primal();
      if (all_rows() && suits_wide(samples_, features_) && solve_in_passes()) return true;
    }
    const std::size_t most = std::max(gram_limit, features_);
    return rows_.size() <= most ? solve_dual(samples_ <= most) : solve_by_decomposition();
  }

  // Feature j of the given samples, centred, so that an offset costs no precision.
  template <class T>
  BITFLOCK_NOINLINE void write(std::size_t j, const std::vector<std::size_t>& samples, T* out) const {
    const double mean = model_.means.data()[j];
    if (&samples == &rows_ && all_rows()) return recentre(x_(j), samples_, mean, 1, out);
    const double* column = x_(j);
    for (const std::size_t i : samples) *out++ = static_cast<T>(std::isnan(column[i]) ? 0 : column[i] - mean);
  }

  // With `share`, the pairs take their kernel matrices from one for all samples.
  bool solve_dual(bool share) {
    const bool part = share && !all_rows();
    if (!part || whole_.size() == 0) {
      (part ? whole_ : gram_)
          .compute(part ? samples_ : rows_.size(), features_, model_.gamma, [&](std::size_t j, float* out) {
            share ? recentre(x_(j), samples_, model_.means.data()[j], 1, out) : write(j, rows_, out);
          });
    }
    if (part) gram_.assign(whole_, rows_);
    dual_.reset(gram_);
    for (std::size_t k = 0; k < rows_.size(); ++k) dual_.include(k, bounds_[k]);
    bool solved = dual_.solve(svm_tolerance);
    if constexpr (linear) {
      solved = solved && dual_.precise();  // not so with features of very different sizes, or a huge C
      if (!solved && std::min(rows_.size(), features_) <= primal_limit) return solve_primal();
    }
    std::vector<double> beta(rows_.size());
    for (std::size_t k = 0; k < rows_.size(); ++k) beta[k] = dual_.beta(k);
    keep(beta, dual_.bias());
    return solved;
  }

  bool solve_in_passes() {
    const auto bias = solve_wide(x_, {model_.means.data(), features_}, variance_, bounds_, model_.weights.data());
    model_.bias[0] = bias.value_or(0);
    return bias.has_value();
  }

  bool solve_by_decomposition() {
    const std::size_t stride = panel_stride(rows_.size());
    simd::Buffer<float> panel(stride * features_);
    for (std::size_t j = 0; j < features_; ++j) write(j, rows_, panel.data() + (j * stride));
    DecompositionSolver solver({panel.data(), rows_.size(), stride}, features_, model_.gamma, bounds_);
    const bool solved = solver.solve();
    keep(solver.beta(), solver.bias());
    return solved;
  }

  bool solve_primal() {
    const std::size_t n = rows_.size();
    const std::size_t stride = panel_stride(2 * n) / 2;
    const std::size_t dimensions = std::min(n, features_);
    simd::Buffer<double> columns(stride * (dimensions + 1));
    if (dimensions < features_) {
      write_coordinates(columns.data(), stride);
    } else {
      for (std::size_t j = 0; j < features_; ++j) write(j, rows_, columns.data() + (j * stride));
    }
    std::fill_n(columns.data() + (dimensions * stride), n, 1.0);
    PrimalSolver solver({columns.data(), stride}, dimensions, bounds_);
    const bool solved = solver.solve(variance_);
    model_.bias.data()[pair_] = solver.bias();
    if (dimensions < features_) {
      keep(solver.beta(), solver.bias());
    } else {
      std::copy(solver.weights().begin(), solver.weights().end(), model_.weights.data() + (pair_ * features_));
    }
    return solved;
  }

  // Wide data as n coordinates a sample with the same inner products: the Cholesky factor of its kernel matrix.
  void write_coordinates(double* out, std::size_t stride) const {
    const std::size_t n = rows_.size();
    Symmetric products;
    products.reset(n);
    std::vector<double> column(n);
    for (std::size_t j = 0; j < features_; ++j) {
      write(j, rows_, column.data());
      for (std::size_t i = 0; i < n; ++i) add_columns(&products(i, i), n - i, {&column[i], 0}, &column[i], 1);
    }
    products.factorize();
    for (std::size_t j = 0; j < n; ++j) std::copy_n(&products(j, j), n - j, out + (j * stride) + j);
  }

  BITFLOCK_NOINLINE void keep(const std::vector<double>& beta, double bias) {
    model_.bias.data()[pair_] = bias;
    Expansion& expansion = expansions_[kept_++];
    expansion.pair = pair_;
    for (std::size_t k = 0; k < beta.size(); ++k) {
      if (!(beta[k] * bounds_[k] > 0)) continue;
      expansion.samples.push_back(rows_[k]);
      expansion.beta.push_back(beta[k]);
    }
  }

  // Lists the support vectors class by class, and renumbers the expansions' samples as places in that list.
  std::vector<std::size_t> list_support(std::vector<std::size_t>& counts) {
    std::vector<std::size_t> place(samples_);
    for (const Expansion& expansion : expansions_) {
      for (const std::size_t i : expansion.samples) place[i] = 1;
    }
    std::vector<std::size_t> support;
    for (const std::vector<std::size_t>& members : index_.members) {
      counts.push_back(0);
      for (const std::size_t i : members) {
        if (place[i] == 0) continue;
        place[i] = support.size();
        support.push_back(i);
        ++counts.back();
      }
    }
    for (Expansion& expansion : expansions_) {
      for (std::size_t& i : expansion.samples) i = place[i];
    }
    return support;
  }

  // w = sum beta_i x_i. The bias then takes in the centring.
  void collect_weights() {
    if (kept_ > 0 && !(index_.size() == 2 && weigh_by_columns(expansions_[0]))) weigh_by_rows();
    for (Eigen::Index p = 0; p < model_.bias.size(); ++p) {
      model_.bias[p] -= dot(model_.weights.data() + (p * model_.weights.rows()), model_.means.data(), features_);
    }
  }

  // For one pair, straight from the data. False if a cell is missing.
  bool weigh_by_columns(const Expansion& e) {
    std::vector<double> beta(samples_);
    double sum = 0;
    for (std::size_t k = 0; k < e.beta.size(); ++k) sum += beta[e.samples[k]] = e.beta[k];
    dots(x_, features_, beta.data(), samples_, model_.weights.data());
    for (std::size_t j = 0; j < features_; ++j) {
      model_.weights.data()[j] -= model_.means.data()[j] * sum;
      if (std::isnan(model_.weights.data()[j])) return false;
    }
    return true;
  }

  // For any number, on blocks of the support vectors turned to lie by rows.
  void weigh_by_rows() {
    constexpr std::size_t block = 32;
    std::vector<std::size_t> counts;
    const std::vector<std::size_t> support = list_support(counts);
    simd::Buffer<double> rows(support.size() * block);
    for (std::size_t first = 0; first < features_; first += block) {
      const std::size_t count = std::min(block, features_ - first);
      for (std::size_t j = 0; j < count; ++j) {
        const double* column = x_(first + j);
        const double mean = model_.means.data()[first + j];
        for (std::size_t s = 0; s < support.size(); ++s) {
          rows[(s * block) + j] = std::isnan(column[support[s]]) ? 0 : column[support[s]] - mean;
        }
      }
      for (const Expansion& e : std::span(expansions_).first(kept_)) {
        double* out = model_.weights.data() + (e.pair * features_) + first;
        const auto row = [cells = rows.data(), samples = e.samples.data()](std::size_t k) {
          return cells + (samples[k] * block);
        };
        simd::dispatch<AddColumns<false>>(out, count, row, e.beta.data(), e.beta.size());
      }
    }
  }

  void collect_support() {
    RbfSupport& out = model_.support;
    const std::vector<std::size_t> support = list_support(out.counts);
    const std::size_t stride = support.size() + RbfTable::overreach;
    out.vectors.resize(static_cast<Eigen::Index>(stride), model_.means.size());
    for (std::size_t j = 0; j < features_; ++j) {
      write(j, support, out.vectors.data() + (j * stride));
      std::fill_n(out.vectors.data() + (j * stride) + support.size(), RbfTable::overreach, 0.0F);
    }
    out.coefficients.resize(static_cast<Eigen::Index>(support.size()), static_cast<Eigen::Index>(index_.size() - 1));
    std::fill_n(out.coefficients.data(), out.coefficients.size(), 0.0F);
    auto e = expansions_.begin();
    for (std::size_t a = 0; a < index_.size(); ++a) {
      for (std::size_t b = a + 1; b < index_.size(); ++b, ++e) {
        for (std::size_t k = 0; k < e->beta.size(); ++k) {
          const std::size_t opponent = e->beta[k] > 0 ? b - 1 : a;  // counted among the other classes
          out.coefficients.data()[(opponent * support.size()) + e->samples[k]] = static_cast<float>(e->beta[k]);
        }
      }
    }
  }

  Strided<double> x_;
  std::size_t samples_;
  std::size_t features_;
  ClassIndex index_;
  double variance_ = 0;  // summed over the features
  std::vector<double> costs_;
  SvmModel model_;
  std::vector<Expansion> expansions_;
  std::size_t kept_ = 0;  // of the expansions; the primal solver needs none
  Gram whole_;

  // The pair in hand: its samples in increasing order, and y C for each.
  std::size_t pair_ = 0;
  std::vector<std::size_t> rows_;
  std::vector<double> bounds_;
  Gram gram_;
  DualSolver dual_;
};

}  // namespace bitflock::detail
