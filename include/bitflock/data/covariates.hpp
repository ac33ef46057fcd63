// Turns covariates into numeric columns, in the same way for training samples and for new ones.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/dataset.hpp"

namespace bitflock::detail {

// A number gives one column. A category gives one of 0 and 1 for each value, named NAME=VALUE; of two, only the second.
class CovariateCoding {
 public:
  CovariateCoding() = default;

  explicit CovariateCoding(const Dataset& training) {
    constexpr std::size_t most_categories = 50;
    for (const auto& [name, numbers, categories] : training.covariates()) {
      Known& known = known_.emplace_back(Known{name});
      for (const double number : numbers) {
        known.low = std::fmin(known.low, number);
        known.high = std::fmax(known.high, number);
      }
      if (numbers.empty()) known.categories = encode(categories).names;
      std::erase(known.categories, "");
      if (!(known.low < known.high) && known.categories.size() < 2) {
        throw DataError("covariate " + name + " does not vary among the samples, so it cannot be used");
      }
      if (known.categories.size() > std::min(most_categories, training.samples() / 2)) {
        throw DataError(concatenate("covariate ", name, " has ", known.categories.size(), " categories in ",
                                    training.samples(), " samples; is it an id, or a number with some text among it?"));
      }
    }
  }

  std::vector<std::string> names() const {
    std::vector<std::string> names;
    names.reserve(known_.size());
    for (const Known& known : known_) names.push_back(known.name);
    return names;
  }

  std::vector<std::string> column_names() const {
    std::vector<std::string> names;
    for (const Known& known : known_) {
      if (known.categories.empty()) names.push_back(known.name);
      for (std::size_t k = known.first_coded(); k < known.categories.size(); ++k) {
        names.push_back(known.name + "=" + known.categories[k]);
      }
    }
    return names;
  }

  // Throws DataError if a covariate is absent, has an unknown category, or seems to be in other units.
  Dataset operator()(const Dataset& data) const {
    std::vector<std::string> names = column_names();
    Eigen::MatrixXd x(data.samples(), names.size());
    Eigen::Index column = 0;
    for (const Known& known : known_) {
      const auto given = std::find_if(data.covariates().begin(), data.covariates().end(), [&](const Covariate& one) {
        return lower_case(one.name) == lower_case(known.name);
      });
      if (given == data.covariates().end())
        throw DataError("the data lacks the covariate " + known.name + ", which the model needs");
      const Eigen::MatrixXd coded = known.categories.empty() ? known.as_numbers(*given) : known.as_indicators(*given);
      x.middleCols(column, coded.cols()) = coded;
      column += coded.cols();
    }
    return Dataset{std::move(x)}.set_feature_names(std::move(names));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(known_);
  }

 private:
  struct Known {
    std::string name{};
    std::vector<std::string> categories{};  // none for a number
    double low = NAN;                       // a number's range
    double high = NAN;

    std::size_t first_coded() const { return categories.size() == 2 ? 1 : 0; }

    Eigen::MatrixXd as_numbers(const Covariate& given) const {
      if (given.numbers.empty()) throw DataError("covariate " + name + " must be a number, as in the training data");
      const Eigen::Map<const Eigen::ArrayXd> numbers(given.numbers.data(), std::ssize(given.numbers));
      const double width = high - low;
      if (2 * (numbers < low - width || numbers > high + width).count() > numbers.size()) {
        throw DataError("covariate " + name + " is far outside its training range of " + number_text(low) + " to " +
                        number_text(high) + "; is it in other units?");
      }
      return numbers.matrix();
    }

    Eigen::MatrixXd as_indicators(const Covariate& given) const {
      if (given.categories.empty())
        throw DataError("covariate " + name + " must be a category, as in the training data");
      Eigen::MatrixXd x = Eigen::MatrixXd::Zero(std::ssize(given.categories), std::ssize(categories));
      for (Eigen::Index i = 0; i < x.rows(); ++i) {
        const std::string& value = given.categories[i];
        auto found = std::find(categories.begin(), categories.end(), value);
        const auto but_for_case = [&](const std::string& known) { return lower_case(known) == lower_case(value); };
        if (found == categories.end()) found = std::find_if(categories.begin(), categories.end(), but_for_case);
        if (found != categories.end()) {
          x(i, found - categories.begin()) = 1;
        } else if (value.empty()) {
          x.row(i).setConstant(NAN);
        } else {
          throw DataError("covariate " + name + " has the value '" + value + "', which no training sample had");
        }
      }
      return x.rightCols(categories.size() - first_coded());
    }

    template <class Archive>
    void serialize(Archive& archive) {
      archive(name, categories, low, high);
    }
  };

  std::vector<Known> known_;
};

}  // namespace bitflock::detail
