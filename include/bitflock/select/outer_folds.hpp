// The outer folds of a study, checked against its independent units.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/random.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/folds.hpp"
#include "bitflock/data/units.hpp"

namespace bitflock {

// Stratified folds, drawn anew for each repeat.
inline std::vector<Folds> repeated_folds(const Dataset& data, std::size_t count, std::size_t repeats,
                                         std::uint64_t seed = 1) {
  if (repeats == 0 || repeats > 10'000) throw std::invalid_argument("repeats must be from 1 to 10000");
  const Dataset settled = with_units(data);
  std::vector<Folds> folds;
  folds.reserve(repeats);
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
    folds.push_back(stratified_folds(settled, count, Stream{seed}.fork(repeat).next()));
  }
  return folds;
}

namespace detail {

// The folds of all repeats in one list. Folds that split a group are refused. Those that only part a sample from its
// copies stand, since their maker could not know of them, but the copies are then not learnt from. So do batches, which
// may well split a patient.
class OuterFolds {
 public:
  OuterFolds(const Dataset& data, std::vector<Folds> repeats) : data_(with_units(data)), repeats_(std::move(repeats)) {
    if (!data.labelled()) throw DataError("held-out scores need class labels");
    if (repeats_.empty()) throw std::invalid_argument("folds: at least one repeat is needed");
    for (std::size_t repeat = 0; repeat < repeats_.size(); ++repeat) {
      if (!detail::are_batches(repeats_[repeat], data_)) require_whole_groups(data_, repeats_[repeat]);
      for (std::size_t fold = 0; fold < repeats_[repeat].count(); ++fold) places_.emplace_back(repeat, fold);
    }
  }

  const Dataset& data() const { return data_; }  // with its units settled
  const std::vector<Folds>& repeats() const { return repeats_; }
  bool are_batches() const { return repeats_.size() == 1 && detail::are_batches(repeats_[0], data_); }
  std::size_t size() const { return places_.size(); }
  std::size_t repeat(std::size_t i) const { return places_[i].first; }
  const std::vector<std::size_t>& test(std::size_t i) const { return repeats_[repeat(i)].test(places_[i].second); }

  std::vector<std::size_t> train(std::size_t i) const {
    const std::vector<std::size_t>& unit_of = data_.units();
    std::vector<bool> tested(*std::max_element(unit_of.begin(), unit_of.end()) + 1);
    for (const std::size_t sample : test(i)) tested[unit_of[sample]] = true;
    std::vector<std::size_t> rows = first_indices(data_.samples());
    std::erase_if(rows, [&](std::size_t sample) { return tested[unit_of[sample]]; });
    if (!rows.empty()) return rows;
    throw DataError(
        "the given folds test copies of all the samples that one of them learns from. Keep each sample's copies in its "
        "fold, or let the folds be drawn; or, if the rows are independent, say so with --no-groups");
  }

  void require_two_classes_to_learn() const {
    for (std::size_t i = 0; i < size(); ++i) {
      const std::vector<int> labels = gather(data_.labels(), train(i));
      if (std::count(labels.begin(), labels.end(), labels[0]) < std::ssize(labels)) continue;
      throw DataError("one fold leaves only class " + data_.class_names()[labels[0]] + " to learn from; " +
                      (are_batches()
                           ? "class and batch cannot be told apart unless each class is in at least two batches"
                           : "each class needs samples in at least two folds or groups"));
    }
  }

 private:
  Dataset data_;
  std::vector<Folds> repeats_;
  std::vector<std::pair<std::size_t, std::size_t>> places_;
};

}  // namespace detail
}  // namespace bitflock
