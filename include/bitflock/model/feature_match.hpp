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
#include "bitflock/data/names.hpp"

namespace bitflock::detail {

// By name, loosely if need be. If either side has no names, by position.
class FeatureMatch {
 public:
  using Columns = std::vector<std::size_t>;

  // Where a wanted feature stood in the training data, and which it was of the features that had its name.
  struct Place {
    std::size_t index = 0;
    std::size_t occurrence = 0;
    std::size_t occurrences = 1;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(index, occurrence, occurrences);
    }
  };

  FeatureMatch() = default;

  FeatureMatch(const Dataset& training, std::span<const std::size_t> wanted)
      : width_(training.features()), names_(gather(training.feature_names(), wanted)) {
    Index index = columns_by_name(training.feature_names(), as_given);
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      Place& place = places_.emplace_back(Place{.index = wanted[k]});
      if (names_.empty()) continue;
      const Columns& alike = index[names_[k]];
      place.occurrence =
          static_cast<std::size_t>(std::lower_bound(alike.begin(), alike.end(), wanted[k]) - alike.begin());
      place.occurrences = alike.size();
    }
  }

  std::size_t size() const { return places_.size(); }
  std::size_t width() const { return width_; }
  const std::vector<std::string>& names() const { return names_; }
  const Place& place(std::size_t k) const { return places_[k]; }
  bool by_name(const Dataset& data) const { return !names_.empty() && !data.feature_names().empty(); }

  // For each wanted feature, the columns that could be it: none, one, or several of one name.
  std::vector<Columns> candidates(const Dataset& data) const {
    std::vector<Columns> found(size());
    if (!by_name(data)) {
      for (std::size_t k = 0; k < size() && data.features() == width_; ++k) found[k] = {places_[k].index};
      return found;
    }
    Index exact = columns_by_name(data.feature_names(), as_given);
    Index loose;
    for (std::size_t k = 0; k < size(); ++k) {
      found[k] = exact[names_[k]];
      if (!found[k].empty()) continue;
      if (loose.empty()) loose = columns_by_name(data.feature_names(), loose_name);
      found[k] = loose[loose_name(names_[k])];
    }
    return found;
  }

  // Throws DataError if one of these wanted features has no candidate.
  void require(const Dataset& data, const std::vector<Columns>& found, std::span<const std::size_t> wanted) const {
    if (!by_name(data) && data.features() != width_) {
      throw DataError(concatenate("the data has ", data.features(), " features, but the model was trained on ", width_,
                                  "; without names on both sides, features are matched by position"));
    }
    constexpr std::size_t most_shown = 10;
    std::string absent;
    std::size_t count = 0;
    for (const std::size_t k : wanted) {
      if (found[k].empty() && count++ < most_shown) absent += (count > 1 ? ", " : "") + names_[k];
    }
    if (count > most_shown) absent += concatenate(" and ", count - most_shown, " more");
    if (count > 0) throw DataError("the data lacks features that the model needs: " + absent);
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
  using Index = std::unordered_map<std::string, Columns>;

  static std::string as_given(std::string_view name) { return std::string(name); }

  Index columns_by_name(const std::vector<std::string>& all, std::string (*key)(std::string_view)) const {
    Index index;
    for (const std::string& name : names_) index.try_emplace(key(name));
    for (std::size_t j = 0; j < all.size(); ++j) {
      if (const auto entry = index.find(key(all[j])); entry != index.end()) entry->second.push_back(j);
    }
    return index;
  }

  std::size_t width_ = 0;
  std::vector<std::string> names_;  // of the wanted features
  std::vector<Place> places_;
};

}  // namespace bitflock::detail
