// The options of select_features.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "bitflock/core/mask.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/folds.hpp"
#include "bitflock/learn/transform.hpp"

namespace bitflock {

enum class Method : std::uint8_t {
  automatic,  // MultiPso<> on the Separation of the most relevant features
  mpso,       // the wrappers: all features, scored by the SVM's cross-validated balanced accuracy
  bpso,
  random,
  ftest,
  rfe,
  cfs_pso,
  cfs_greedy,
  cfs_evolutionary,
  cfs_mrmr,
};

inline constexpr std::array<std::string_view, 10> method_names{
    "auto", "mpso", "bpso", "random", "ftest", "rfe", "cfs-pso", "cfs-greedy", "cfs-evolutionary", "cfs-mrmr"};

constexpr std::string_view to_string(Method method) { return method_names[static_cast<std::size_t>(method)]; }

inline Method method_named(std::string_view name) {
  const auto found = std::find(method_names.begin(), method_names.end(), name);
  if (found != method_names.end()) return static_cast<Method>(found - method_names.begin());
  std::string message = "method '" + std::string(name) + "' is not one of";
  for (const std::string_view known : method_names) message.append(" ").append(known);
  throw std::invalid_argument(message);
}

// The SVM that turns a panel into predictions. It weighs the classes equally.
struct PanelSvm {
  enum class Kernel : std::uint8_t { linear, rbf };
  Kernel kernel = Kernel::linear;
  std::optional<double> c{};      // linear: 0.5 / panel size; RBF: 1
  std::optional<double> gamma{};  // RBF: 1 / panel size
};

struct SelectOptions {
  static constexpr std::size_t largest_panel = 1000;
  static constexpr std::size_t most_classes = 100;  // the work grows with the number of pairs

  std::optional<std::size_t> max_features{};  // without it, the training samples decide the size
  Method method = Method::automatic;

  std::vector<Folds> folds{};  // the outer folds of each repeat; without them, `repeats` times `fold_count` are drawn
  std::size_t fold_count = 10;
  std::size_t repeats = 3;
  std::size_t permutations = 0;      // label shuffles for a p-value; each costs a whole run
  std::vector<std::size_t> sizes{};  // panel sizes for a curve of accuracy against size; each costs a whole run
  bool baselines = true;

  std::uint64_t seed = 1;
  std::optional<std::size_t> threads{};  // one for each core; one in all if `prior` or `fitness` is given

  std::vector<std::size_t> required{};  // features that every panel holds
  std::vector<std::size_t> forbidden{};
  std::optional<std::size_t> evaluations{};  // the budget of each search

  std::optional<bool> counts{};  // whether to take log counts per million first; without it, for evident counts
  Transform transform = Transform::blend;
  PanelSvm svm{};

  // Both serve auto, mpso, bpso and random, and are called in each fold with its transformed training samples.
  // The prior gives each feature a relevance of 0 or more; the most relevant become the candidates.
  std::function<Eigen::VectorXd(const Dataset& training)> prior{};
  // This gives the Fitness to maximise over masks of the candidates.
  std::function<std::function<double(const Mask&)>(const Dataset& candidates)> fitness{};

  // Called on the calling thread, with the fraction of the work that is done. It may throw to stop the run.
  std::function<void(double fraction)> progress{};
};

}  // namespace bitflock
