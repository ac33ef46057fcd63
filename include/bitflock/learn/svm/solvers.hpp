// Which solver fits a pair of classes, and why. All reach the same optimum.
//
//   dual.hpp           Up to 2,048 samples, or fewer samples than features. The kernel matrix then fits in memory, and
//                      once it is known, the number of features costs nothing more.
//   primal.hpp         Linear, with many samples for each feature: its time is linear in the samples. It works in
//                      double precision, so it also redoes a linear fit for which single precision was too coarse.
//   decomposition.hpp  The rest, whose kernel matrix would be too large. It runs the dual solver on a part at a time.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "bitflock/core/simd.hpp"
#include "bitflock/data/matrix.hpp"
#include "bitflock/learn/columns.hpp"
#include "bitflock/learn/svm/decomposition.hpp"
#include "bitflock/learn/svm/dual.hpp"
#include "bitflock/learn/svm/gram.hpp"
#include "bitflock/learn/svm/primal.hpp"
#include "bitflock/learn/symmetric.hpp"

namespace bitflock::detail {

// Whether the primal solver, whose steps cost features^2 a sample, beats a kernel matrix.
constexpr bool suits_primal(std::size_t samples, std::size_t features) {
  constexpr std::size_t most_features = 512;
  constexpr std::size_t fewest_samples = 512;
  constexpr std::size_t samples_per_feature = 8;
  return features <= most_features &&
         samples > std::clamp(samples_per_feature * features, fewest_samples, Gram::most_samples);
}

// The training table as the solvers see it: centred, so that an offset costs no precision, with 0 for a missing cell.
class CentredTable {
 public:
  // Keeps a reference to x.
  explicit CentredTable(const Eigen::MatrixXd& x) : x_(x), means_(x.cols()) {
    for (std::size_t j = 0; j < features(); ++j) {
      const Moments of = moments(column_of(x, j), samples());
      means_[j] = of.mean;
      total_variance_ += of.variance;
    }
  }

  std::size_t samples() const { return row_count(x_); }
  std::size_t features() const { return column_count(x_); }
  const Eigen::VectorXd& means() const { return means_; }
  double total_variance() const { return total_variance_; }

  // One feature of every sample.
  template <class T>
  void write(std::size_t feature, T* out) const {
    recentre(column_of(x_, feature), samples(), means_[feature], 1, out);
  }

  // One feature of some samples, `step` apart.
  template <class T>
  void write(std::size_t feature, std::span<const std::size_t> rows, T* out, std::size_t step = 1) const {
    const double* column = column_of(x_, feature);
    const double mean = means_[feature];
    for (std::size_t k = 0; k < rows.size(); ++k) {
      out[k * step] = static_cast<T>(std::isnan(column[rows[k]]) ? 0 : column[rows[k]] - mean);
    }
  }

 private:
  const Eigen::MatrixXd& x_;
  Eigen::VectorXd means_;
  double total_variance_ = 0;
};

struct PairProblem {
  std::vector<std::size_t> rows{};  // the samples of the two classes, in increasing order
  std::vector<double> bounds{};     // y C of each, with y = 1 for the first class and -1 for the second
};

// The decision function for centred samples. It has either weights or beta.
struct PairSolution {
  std::vector<double> weights{};  // of each feature
  std::vector<double> beta{};     // y alpha of each of the problem's rows
  double bias = 0;
  bool optimal = false;  // false if the step limit came first, or rounding errors hid the optimum
};

// Solves the pairs of one table, one after another.
class PairSolver {
 public:
  // A `gamma` of zero stands for the linear kernel.
  PairSolver(const CentredTable& table, double gamma) : table_(table), gamma_(gamma) {}

  PairSolution operator()(const PairProblem& pair) {
    const bool linear = gamma_ == 0;
    if (linear && suits_primal(pair.rows.size(), table_.features())) return solve_primal(pair);
    PairSolution solution = fits_gram(pair.rows.size()) ? solve_dual(pair) : solve_by_decomposition(pair);
    if (linear && !solution.optimal) return solve_primal(pair);
    return solution;
  }

 private:
  // A kernel matrix may be as large as the data, or else of a fixed size.
  bool fits_gram(std::size_t samples) const { return samples <= std::max(Gram::most_samples, table_.features()); }

  template <class T>
  void write(const PairProblem& pair, std::size_t feature, T* out) const {
    if (pair.rows.size() == table_.samples()) return table_.write(feature, out);
    table_.write(feature, pair.rows, out);
  }

  // With several classes, the pairs take their matrices from that of all samples, if it fits.
  const Gram& kernel_matrix(const PairProblem& pair) {
    if (pair.rows.size() == table_.samples() || !fits_gram(table_.samples())) {
      const auto of_pair = [&](std::size_t j, float* out) { write(pair, j, out); };
      gram_.compute(pair.rows.size(), table_.features(), gamma_, of_pair);
      return gram_;
    }
    if (whole_.size() == 0) {
      const auto of_all = [&](std::size_t j, float* out) { table_.write(j, out); };
      whole_.compute(table_.samples(), table_.features(), gamma_, of_all);
    }
    gram_.assign(whole_, pair.rows);
    return gram_;
  }

  PairSolution solve_dual(const PairProblem& pair) {
    dual_.reset(kernel_matrix(pair));
    for (std::size_t k = 0; k < pair.rows.size(); ++k) dual_.include(k, pair.bounds[k]);
    const bool optimal = dual_.solve(svm_tolerance) && (gamma_ > 0 || dual_.precise());
    std::vector<double> beta(pair.rows.size());
    for (std::size_t k = 0; k < beta.size(); ++k) beta[k] = dual_.beta(k);
    return {.beta = beta, .bias = dual_.bias(), .optimal = optimal};
  }

  PairSolution solve_by_decomposition(const PairProblem& pair) const {
    const std::size_t stride = simd::column_stride(pair.rows.size());
    simd::Buffer<float> cells(stride * table_.features());
    for (std::size_t j = 0; j < table_.features(); ++j) write(pair, j, &cells[j * stride]);
    DecompositionSolver solver({cells.data(), pair.rows.size(), stride}, table_.features(), gamma_, pair.bounds);
    const bool optimal = solver.solve();
    return {.beta = solver.beta(), .bias = solver.bias(), .optimal = optimal};
  }

  PairSolution solve_primal(const PairProblem& pair) const {
    const std::size_t n = pair.rows.size();
    const bool wide = n < table_.features();
    const std::size_t dimensions = wide ? n : table_.features();
    const std::size_t stride = simd::column_stride<double>(n);
    simd::Buffer<double> columns(stride * (dimensions + 1));
    if (wide) {
      write_coordinates(pair, columns.data(), stride);
    } else {
      for (std::size_t j = 0; j < dimensions; ++j) write(pair, j, &columns[j * stride]);
    }
    std::fill_n(&columns[dimensions * stride], n, 1.0);
    PrimalSolver solver({columns.data(), stride}, dimensions, pair.bounds);
    const bool optimal = solver.solve(table_.total_variance());
    if (wide) return {.beta = solver.beta(), .bias = solver.bias(), .optimal = optimal};
    return {.weights = solver.weights(), .bias = solver.bias(), .optimal = optimal};
  }

  // Wide data as n coordinates a sample with the same inner products: the Cholesky factor of its kernel matrix.
  void write_coordinates(const PairProblem& pair, double* out, std::size_t stride) const {
    const std::size_t n = pair.rows.size();
    Symmetric products;
    products.reset(n);
    std::vector<double> column(n);
    for (std::size_t j = 0; j < table_.features(); ++j) {
      write(pair, j, column.data());
      for (std::size_t i = 0; i < n; ++i) add_columns(&products(i, i), n - i, {&column[i], 0}, &column[i], 1);
    }
    products.factorize();
    for (std::size_t j = 0; j < n; ++j) std::copy_n(&products(j, j), n - j, out + (j * stride) + j);
  }

  const CentredTable& table_;
  double gamma_;
  Gram whole_;
  Gram gram_;
  DualSolver dual_;
};

}  // namespace bitflock::detail
