// Finds a model's features among the columns of new data.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/dataset.hpp"

namespace bitflock::detail {

// By name, and a repeated name by its occurrence. If either side has no names, by position.
class FeatureMatch {
 public:
  FeatureMatch() = default;

  FeatureMatch(const Dataset& training, std::span<const std::size_t> wanted)
      : width_(training.features()), names_(gather(training.feature_names(), wanted)) {
    Columns columns = columns_by_name(training.feature_names(), names_, as_given);
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      Place& place = places_.emplace_back(Place{.index = wanted[k]});
      if (names_.empty()) continue;
      const std::vector<std::size_t>& alike = columns[names_[k]];
      place.occurrence =
          static_cast<std::size_t>(std::lower_bound(alike.begin(), alike.end(), wanted[k]) - alike.begin());
      place.occurrences = alike.size();
    }
  }

  std::size_t size() const { return places_.size(); }
  std::size_t width() const { return width_; }
  const std::vector<std::string>& names() const { return names_; }

  // The column of each wanted feature.
  std::vector<std::size_t> find(const Dataset& data) const {
    if (names_.empty() || data.feature_names().empty()) return by_position(data);
    Columns exact = columns_by_name(data.feature_names(), names_, as_given);
    Columns any_case;
    std::vector<std::size_t> found;
    std::vector<std::string> absent;
    for (std::size_t k = 0; k < size(); ++k) {
      const std::vector<std::size_t>* alike = &exact[names_[k]];
      if (alike->empty()) {
        if (any_case.empty()) any_case = columns_by_name(data.feature_names(), names_, lower_case);
        alike = &any_case[lower_case(names_[k])];
      }
      if (alike->empty()) {
        absent.push_back(names_[k]);
      } else if (alike->size() != places_[k].occurrences) {
        throw DataError("the data has " + std::to_string(alike->size()) + " features named " + names_[k] +
                        ", but the training data had " + std::to_string(places_[k].occurrences) +
                        ", so the one that the model needs cannot be told");
      } else {
        found.push_back((*alike)[places_[k].occurrence]);
      }
    }
    if (!absent.empty()) refuse(absent);
    return found;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(width_, names_, places_);
    if (archive.reading()) {
      Archive::require(names_.empty() || names_.size() == size());
      for (const Place& place : places_) Archive::require(place.index < width_ && place.occurrence < place.occurrences);
    }
  }

 private:
  using Columns = std::unordered_map<std::string, std::vector<std::size_t>>;

  struct Place {
    std::size_t index = 0;
    std::size_t occurrence = 0;
    std::size_t occurrences = 1;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(index, occurrence, occurrences);
    }
  };

  static std::string as_given(std::string_view name) { return std::string(name); }

  static Columns columns_by_name(const std::vector<std::string>& all, const std::vector<std::string>& wanted,
                                 std::string (*key)(std::string_view)) {
    Columns columns;
    for (const std::string& name : wanted) columns.try_emplace(key(name));
    for (std::size_t j = 0; j < all.size(); ++j) {
      if (const auto entry = columns.find(key(all[j])); entry != columns.end()) entry->second.push_back(j);
    }
    return columns;
  }

  std::vector<std::size_t> by_position(const Dataset& data) const {
    if (data.features() != width_) {
      throw DataError("the data has " + std::to_string(data.features()) + " features, but the model was trained on " +
                      std::to_string(width_) + "; without names on both sides, features are matched by position");
    }
    std::vector<std::size_t> found;
    found.reserve(size());
    for (const Place& place : places_) found.push_back(place.index);
    return found;
  }

  [[noreturn]] static void refuse(const std::vector<std::string>& absent) {
    constexpr std::size_t most_shown = 10;
    std::string message = "the data lacks features that the model needs: " + absent.front();
    for (std::size_t k = 1; k < std::min(absent.size(), most_shown); ++k) message += ", " + absent[k];
    if (absent.size() > most_shown) message += " and " + std::to_string(absent.size() - most_shown) + " more";
    throw DataError(message);
  }

  std::size_t width_ = 0;
  std::vector<std::string> names_;  // of the wanted features
  std::vector<Place> places_;
};

}  // namespace bitflock::detail
