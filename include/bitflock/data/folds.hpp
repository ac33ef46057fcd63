// Ways to divide samples for cross-validation and hold-out testing.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/data/unit_table.hpp"

namespace bitflock {

// A partition of the samples into two or more folds, none of them empty.
class Folds {
 public:
  // Any whole numbers from 0 up will do: the folds are renumbered 0, 1, ... in increasing order.
  template <LabelRange R = std::vector<int>>
    requires std::integral<detail::ItemOf<R>>
  explicit Folds(const R& fold_of_each_sample, std::vector<std::string> notes = {}) : notes_(std::move(notes)) {
    adopt(detail::encode(fold_of_each_sample));
  }

  std::size_t count() const { return tests_.size(); }
  std::size_t samples() const { return fold_of_.size(); }
  const std::vector<std::size_t>& fold_of_each_sample() const { return fold_of_; }

  // The samples inside and outside a fold, in increasing order.
  const std::vector<std::size_t>& test(std::size_t fold) const { return tests_.at(fold); }
  std::vector<std::size_t> train(std::size_t fold) const {
    if (fold >= count()) throw std::out_of_range(detail::concatenate("fold ", fold, " of ", count()));
    std::vector<std::size_t> rest = detail::first_indices(samples());
    std::erase_if(rest, [&](std::size_t sample) { return fold_of_[sample] == fold; });
    return rest;
  }

  // What a user should know about how the folds were made, a sentence each.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  void adopt(const detail::Coding& numbers) {
    detail::require_option(numbers.names.empty() || numbers.names[0][0] != '-',
                           "folds: a fold number cannot be negative");
    detail::require_option(numbers.names.size() >= 2, "folds: the samples must fall in at least two folds");
    fold_of_.resize(numbers.codes.size());
    tests_.resize(numbers.names.size());
    for (std::size_t i = 0; i < samples(); ++i) {
      fold_of_[i] = static_cast<std::size_t>(numbers.codes[i]);
      tests_[fold_of_[i]].push_back(i);
    }
  }

  std::vector<std::size_t> fold_of_;
  std::vector<std::vector<std::size_t>> tests_;
  std::vector<std::string> notes_;
};

// One division into samples to learn from and samples to test on, each in increasing order.
struct Split {
  std::vector<std::size_t> train{};
  std::vector<std::size_t> test{};
  std::vector<std::string> notes{};
};

namespace detail {

inline void require_whole_groups(const Dataset& data, const Folds& folds) {
  if (folds.samples() != data.samples()) {
    throw DataError(concatenate("the folds are for ", folds.samples(), " samples, but the data has ", data.samples()));
  }
  const std::vector<int>& groups = data.groups();
  std::vector<std::size_t> fold_of(data.group_names().size());
  for (std::size_t i = 0; i < groups.size(); ++i) fold_of[groups[i]] = folds.fold_of_each_sample()[i];
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (fold_of[groups[i]] == folds.fold_of_each_sample()[i]) continue;
    throw DataError(concatenate("the given folds split group ", data.group_names()[groups[i]],
                                data.groups_from().empty() ? "" : " of ", data.groups_from(),
                                ", so it would be tested on what was learnt from it. Keep each group in one fold, or "
                                "let the folds be drawn; or, if the rows are independent, say so with --no-groups"));
  }
}

inline bool are_batches(const Folds& folds, const Dataset& data) {
  return count_distinct(data.batches()) > 1 &&
         folds.fold_of_each_sample() == Folds{data.batches()}.fold_of_each_sample();
}

// As many of `count` folds as some class can reach, with notes on the classes that cannot.
inline std::size_t reachable_folds(const Dataset& data, const UnitTable& units, std::size_t count,
                                   std::vector<std::string>& notes) {
  const char* noun = units.size() == data.samples() ? "samples" : "independent groups of samples";
  std::size_t most = 2;
  for (const std::size_t reach : units.reach()) most = std::max(most, reach);
  if (most < count)
    notes.push_back(concatenate("using ", most, " folds instead of ", count, ": no class has more ", noun));
  count = std::min(count, most);
  for (std::size_t c = 0; c < data.classes(); ++c) {
    const std::size_t reach = units.reach()[c];
    if (reach == 0 || reach >= count) continue;
    notes.push_back(concatenate("class ", data.class_names()[c], " has fewer ", noun, " (", reach,
                                ") than there are folds (", count, "), so some folds lack it"));
  }
  return count;
}

// Large units first, while there is room to even them out; then class by class; then at random.
inline std::vector<std::size_t> dealing_order(const Dataset& data, const UnitTable& units, Stream stream) {
  const std::vector<std::size_t> classes = classes_by_appearance(data.labels(), data.classes());
  std::vector<std::size_t> rank(data.classes());
  for (std::size_t k = 0; k < classes.size(); ++k) rank[classes[k]] = k;
  std::vector<std::array<std::size_t, 4>> keys(units.size());
  for (std::size_t unit = 0; unit < keys.size(); ++unit) {
    keys[unit] = {data.samples() - units.samples(unit).size(), rank[units.shares(unit)[0].label],
                  static_cast<std::size_t>(stream.next()), unit};
  }
  std::sort(keys.begin(), keys.end());
  std::vector<std::size_t> order(keys.size());
  std::transform(keys.begin(), keys.end(), order.begin(), [](const auto& key) { return key.back(); });
  return order;
}

}  // namespace detail

// Folds with the classes in nearly equal shares. A unit, such as a group, is never divided. There are
// fewer than `count` folds, with a note, if no class is large enough to reach them all.
inline Folds stratified_folds(const Dataset& data, std::size_t count, std::uint64_t seed = 1) {
  if (count < 2) throw std::invalid_argument(detail::concatenate("folds: the count must be at least 2, not ", count));
  const detail::UnitTable units{data};
  std::vector<std::string> notes = units.notes();
  count = detail::reachable_folds(data, units, count, notes);

  // Each unit goes where its classes are scarcest, and of those folds to the smallest.
  const std::vector<std::size_t> totals = data.class_counts();
  std::vector<double> filled(count * totals.size());  // the fraction of each class that each fold holds
  std::vector<std::size_t> sizes(count);
  std::vector<int> fold_of(data.samples());
  for (const std::size_t unit : detail::dealing_order(data, units, Stream{seed})) {
    std::size_t best = 0;
    double least = HUGE_VAL;
    for (std::size_t fold = 0; fold < count; ++fold) {
      double overlap = 0;
      for (const auto [label, n] : units.shares(unit))
        overlap += filled[(label * count) + fold] * static_cast<double>(n);
      if (overlap < least || (overlap == least && sizes[fold] < sizes[best])) best = fold;
      least = std::min(least, overlap);
    }
    for (const auto [label, n] : units.shares(unit)) {
      filled[(label * count) + best] += static_cast<double>(n) / static_cast<double>(totals[label]);
    }
    sizes[best] += units.samples(unit).size();
    for (const std::size_t sample : units.samples(unit)) fold_of[sample] = static_cast<int>(best);
  }
  return Folds{fold_of, std::move(notes)};
}

// Stratified folds that keep together the samples with the same value in `groups`.
template <LabelRange R = std::vector<int>>
Folds grouped_folds(Dataset data, const R& groups, std::size_t count, std::uint64_t seed = 1) {
  return stratified_folds(data.set_groups(groups), count, seed);
}

// A fold for each batch of the data, in the order of batch_names().
inline Folds batch_folds(const Dataset& data) {
  if (detail::count_distinct(data.batches()) < 2) throw DataError("holding out batches needs at least two of them");
  return Folds{data.batches()};
}

// A fold for each sample; a unit, such as a group, counts as one sample.
inline Folds leave_one_out(const Dataset& data) {
  const detail::UnitTable units{data};
  std::vector<std::string> notes = units.notes();
  std::vector<int> fold_of(data.samples());
  for (std::size_t fold = 0; fold < units.size(); ++fold) {
    for (const std::size_t sample : units.samples(fold)) fold_of[sample] = static_cast<int>(fold);
  }
  return Folds{fold_of, std::move(notes)};
}

namespace detail {

// How many samples of each class to hold out: one at a time from the class that is furthest below its share, so
// that the total is the rounded fraction. A class of two or more appears on both sides.
inline std::vector<std::size_t> hold_out_quotas(const Dataset& data, double fraction) {
  const std::vector<std::size_t> totals = data.class_counts();
  const std::vector<std::size_t> classes = classes_by_appearance(data.labels(), data.classes());
  std::vector<std::size_t> quotas(totals.size());
  auto left = std::llround(fraction * static_cast<double>(data.samples()));
  for (std::size_t c = 0; c < totals.size(); ++c) {
    if (totals[c] < 2) continue;
    const auto share = static_cast<std::size_t>(fraction * static_cast<double>(totals[c]));
    quotas[c] = std::clamp<std::size_t>(share, 1, totals[c] - 1);
    left -= static_cast<long long>(quotas[c]);
  }
  const auto lack = [&](std::size_t c) {
    return quotas[c] + 1 < totals[c] ? (fraction * static_cast<double>(totals[c])) - static_cast<double>(quotas[c]) : 0;
  };
  for (; left > 0; --left) {
    std::size_t neediest = classes[0];
    for (const std::size_t c : classes) {
      if (lack(c) > lack(neediest)) neediest = c;
    }
    if (lack(neediest) > 0) ++quotas[neediest];
  }
  return quotas;
}

}  // namespace detail

// Holds out about `test_fraction` of each class. A unit, such as a group, is never divided.
inline Split stratified_split(const Dataset& data, double test_fraction, std::uint64_t seed = 1) {
  if (!(test_fraction > 0 && test_fraction < 1)) throw std::invalid_argument("test_fraction must lie between 0 and 1");
  const detail::UnitTable units{data};
  std::vector<std::string> notes = units.notes();
  const std::vector<std::size_t> quotas = detail::hold_out_quotas(data, test_fraction);
  std::vector<std::size_t> in_training = units.reach();
  std::vector<std::size_t> held(quotas.size());
  std::vector<std::size_t> order = detail::first_indices(units.size());
  Stream{seed}.shuffle(order);

  Split split{.notes = std::move(notes)};
  for (const std::size_t unit : order) {
    double gain = 0;  // the fall in the squared distance from the quotas
    bool untested = false;
    bool spare = true;
    for (const auto [label, n] : units.shares(unit)) {
      const double lack = static_cast<double>(quotas[label]) - static_cast<double>(held[label]);
      gain += static_cast<double>(n) * ((2 * lack) - static_cast<double>(n));
      untested = untested || held[label] == 0;
      spare = spare && in_training[label] > 1;
    }
    const bool hold = spare && (untested || gain > 0);
    std::vector<std::size_t>& side = hold ? split.test : split.train;
    for (const std::size_t sample : units.samples(unit)) side.push_back(sample);
    if (!hold) continue;
    for (const auto [label, n] : units.shares(unit)) {
      held[label] += n;
      --in_training[label];
    }
  }
  if (split.test.empty()) throw DataError("no sample can be held out without taking a whole class from training");
  std::sort(split.train.begin(), split.train.end());
  std::sort(split.test.begin(), split.test.end());
  return split;
}

}  // namespace bitflock
