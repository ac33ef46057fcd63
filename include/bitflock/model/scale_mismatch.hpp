// Words the refusal of data on another scale: the features that show it, and the likely cause.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "bitflock/core/text.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/model/training_values.hpp"

namespace bitflock::detail {

class ScaleMismatch {
 public:
  ScaleMismatch(std::span<const TrainingValues> trained, const Dataset& data) {
    for (std::size_t j = 0; j < trained.size(); ++j) {
      const TrainingValues here{{std::vector<double>(data.x().col(j).begin(), data.x().col(j).end())}};
      if (trained[j].varies() && !std::isnan(here.median())) pairs_.push_back({data.feature_name(j), trained[j], here});
    }
  }

  std::string message() const {
    constexpr std::size_t most_shown = 3;
    const auto range = [](const TrainingValues& of) { return rounded(of.low()) + " to " + rounded(of.high()); };
    std::string text = "the data is not on the scale that the model was trained on: ";
    for (std::size_t k = 0; k < std::min(pairs_.size(), most_shown); ++k) {
      text += concatenate(k > 0 ? "; " : "", pairs_[k].name, " is ", range(pairs_[k].here), ", and was ",
                          range(pairs_[k].trained));
    }
    return text + ". " + likely_cause() +
           ". Process it as the training data was; or, for a cohort with a like mix of classes, use --align";
  }

 private:
  struct Pair {
    std::string name;
    TrainingValues trained;
    TrainingValues here;
  };

  static std::string rounded(double value) { return number_text(value, std::chars_format::general, 3); }

  // The median over the features.
  double typical(double (*figure)(const Pair&)) const {
    std::vector<double> figures(pairs_.size());
    std::transform(pairs_.begin(), pairs_.end(), figures.begin(), figure);
    return quantile(sorted_present(figures), 0.5);
  }

  std::string likely_cause() const {
    constexpr double largest_logarithm = 25;
    const double high = typical([](const Pair& p) { return p.here.high(); });
    const double high_before = typical([](const Pair& p) { return p.trained.high(); });
    const double gain = typical([](const Pair& p) { return p.here.spread() / p.trained.spread(); });
    const double ratio = typical([](const Pair& p) { return p.here.median() / p.trained.median(); });
    const double shift = typical([](const Pair& p) { return p.here.median() - p.trained.median(); });
    const bool centred = typical([](const Pair& p) { return std::abs(p.here.median()) / p.here.spread(); }) < 0.7;

    if (gain == 0) return "The values do not vary, as if they were placeholders";
    if (centred && std::abs(typical([](const Pair& p) { return p.here.spread(); }) - 0.75) < 0.25) {
      return "The values look like z-scores";
    }
    if (high_before < largest_logarithm && gain > 10) return "The values look unlogged, or are in other units";
    if (high < largest_logarithm && gain < 0.1) return "The values look logged, or are in other units";
    if (std::abs(std::log(gain)) > 0.4 && std::abs(gain / ratio - 1) < 0.5) {
      return "The values are about " + rounded(ratio) +
             " times as large, as with other units or another base of logarithm";
    }
    return "The values are shifted by about " + rounded(shift) + ", as by another normalisation, batch or platform";
  }

  std::vector<Pair> pairs_;
};

}  // namespace bitflock::detail
