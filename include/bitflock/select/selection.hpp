// What select_features gives back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bitflock/data/folds.hpp"
#include "bitflock/select/baselines.hpp"
#include "bitflock/select/effects.hpp"
#include "bitflock/select/model.hpp"

namespace bitflock {

struct SelectedFeature {
  std::size_t index = 0;
  std::string name{};
  double frequency = 0;  // the fraction of the outer folds that chose it too

  // It can stand for its index, as in mask.set(feature).
  operator std::size_t() const { return index; }
  friend bool operator==(const SelectedFeature&, const SelectedFeature&) = default;
};

// How a panel and its classifier were found.
enum class Route : std::uint8_t {
  linear,     // for the pipeline's own classifier
  nonlinear,  // together with an RBF SVM, which the selector chose
};

constexpr std::string_view to_string(Route route) { return route == Route::linear ? "linear" : "nonlinear"; }

struct SizeScore {
  std::size_t max_features = 0;
  HeldOut held_out{};
};

struct Selection {
  std::vector<SelectedFeature> features{};  // chosen from all samples, in the order of the columns
  double search_score = 0;                  // what the search maximised: optimistic, and no estimate of accuracy
  HeldOut held_out{};
  double stability = 0;  // Nogueira's index of the folds' panels
  Model model{};

  std::optional<Baselines> baselines{};
  std::optional<double> p_value{};  // of the balanced accuracy, against shuffled labels
  std::vector<SizeScore> by_size{};

  std::vector<double> frequencies{};                    // of every feature
  std::vector<Folds> folds{};                           // of each repeat
  std::vector<std::vector<std::size_t>> fold_panels{};  // of each fold, like held_out.folds
  std::vector<double> fold_search_scores{};
  SearchTrace search{};                  // that of `features`
  PanelSvm svm{};                        // the settings of the model's SVM, unless the pipeline has another classifier
  std::size_t units = 0;                 // the independent ones among the samples
  std::vector<FeatureEffect> effects{};  // of each of `features`
  Route route = Route::linear;
  double route_agreement = 1;  // the fraction of the outer folds that took it too
  std::vector<std::string> notes{};
};

}  // namespace bitflock
