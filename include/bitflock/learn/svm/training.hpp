// Trains one SVM for each pair of classes, and assembles the model.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/learn/classifier.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm/model.hpp"
#include "bitflock/learn/svm/settings.hpp"
#include "bitflock/learn/svm/solvers.hpp"

namespace bitflock::detail {

class SvmTrainer {
 public:
  SvmTrainer(const SvmSettings& settings, const Eigen::MatrixXd& x, std::span<const int> labels)
      : table_(x), index_(labels), class_of_(labels.size()) {
    settings.validate(index_.labels);
    for (std::size_t c = 0; c < index_.size(); ++c) {
      costs_.push_back(settings.cost(index_.labels[c], index_.members[c].size(), labels.size(), index_.size()));
      for (const std::size_t i : index_.members[c]) class_of_[i] = static_cast<int>(c);
    }
    model_.classes = index_.labels;
    model_.precedence = classes_by_appearance(class_of_, index_.size());
    model_.means = table_.means();
    model_.gamma = settings.gamma_for(table_.features());
  }

  SvmModel train() && {
    const auto classes = static_cast<Eigen::Index>(index_.size());
    const auto pairs = static_cast<Eigen::Index>(pair_count(index_.size()));
    const bool linear = model_.gamma == 0;
    model_.bias.resize(pairs);
    if (linear) model_.weights.setZero(model_.means.size(), pairs);
    beta_.setZero(std::ssize(class_of_), classes - 1);
    PairSolver solve{table_, model_.gamma};
    for (std::size_t a = 0; a < index_.size(); ++a) {
      for (std::size_t b = a + 1; b < index_.size(); ++b) train_pair(a, b, solve);
    }
    const Support support = find_support();
    if (linear) {
      add_weights(support);
    } else {
      keep_vectors(support);
    }
    return std::move(model_);
  }

 private:
  // The samples that some pair needs, class by class.
  struct Support {
    std::vector<std::size_t> samples{};
    std::vector<std::size_t> counts{};  // of each class
    Eigen::MatrixXd beta{};             // their rows of beta_
  };

  void train_pair(std::size_t a, std::size_t b, PairSolver& solve) {
    const std::vector<std::size_t>& first = index_.members[a];
    const std::vector<std::size_t>& second = index_.members[b];
    PairProblem problem{std::vector<std::size_t>(first.size() + second.size())};
    std::merge(first.begin(), first.end(), second.begin(), second.end(), problem.rows.begin());
    for (const std::size_t i : problem.rows) {
      problem.bounds.push_back(std::cmp_equal(class_of_[i], a) ? costs_[a] : -costs_[b]);
    }

    const PairSolution solution = solve(problem);
    const std::size_t pair = pair_index(a, b, index_.size());
    model_.bias[pair] = solution.bias;
    model_.step_limit_hits += solution.optimal ? 0 : 1;
    for (std::size_t j = 0; j < solution.weights.size(); ++j) model_.weights(j, pair) = solution.weights[j];
    for (std::size_t k = 0; k < solution.beta.size(); ++k) {
      const double beta = solution.beta[k];
      if (beta * problem.bounds[k] > 0) beta_(problem.rows[k], beta > 0 ? b - 1 : a) = beta;
    }
  }

  Support find_support() const {
    Support support{.counts = std::vector<std::size_t>(index_.size())};
    for (std::size_t c = 0; c < index_.size(); ++c) {
      for (const std::size_t i : index_.members[c]) {
        if (beta_.cols() == 0 || beta_.row(i).isZero(0)) continue;
        support.samples.push_back(i);
        ++support.counts[c];
      }
    }
    support.beta = rows_of(beta_, support.samples);
    return support;
  }

  // w = sum beta_i x_i, on a block of features at a time. The bias then takes in the centring.
  void add_weights(const Support& support) {
    constexpr std::size_t block = 32;
    const std::size_t features = table_.features();
    const std::vector<SupportRun> runs = support_runs(support.counts);
    simd::Buffer<double> cells(support.samples.size() * block);  // one sample after another
    for (std::size_t first = 0; first < features && !cells.empty(); first += block) {
      const std::size_t count = std::min(block, features - first);
      for (std::size_t j = 0; j < count; ++j) table_.write(first + j, support.samples, &cells[j], block);
      for (const SupportRun& run : runs) {
        add_columns(&model_.weights(first, run.pair), count, {&cells[run.begin * block], block},
                    column_of(support.beta, run.opponent) + run.begin, run.end - run.begin);
      }
    }
    for (Eigen::Index p = 0; p < model_.bias.size(); ++p) {
      model_.bias[p] -= dot(column_of(model_.weights, p), model_.means.data(), features);
    }
  }

  void keep_vectors(const Support& support) {
    RbfSupport& kept = model_.support;
    kept.counts = support.counts;
    kept.coefficients = support.beta.cast<float>();
    kept.vectors.setZero(support.beta.rows() + Eigen::Index{RbfTable::padding}, model_.means.size());
    for (std::size_t j = 0; j < table_.features(); ++j) table_.write(j, support.samples, &kept.vectors(0, j));
  }

  CentredTable table_;
  ClassIndex index_;
  std::vector<int> class_of_;  // each sample
  std::vector<double> costs_;  // of each class
  Eigen::MatrixXd beta_;       // of each sample, against each class but its own
  SvmModel model_;
};

}  // namespace bitflock::detail
