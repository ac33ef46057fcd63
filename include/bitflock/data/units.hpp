// The one decision on which samples belong together. Folds, shuffles and intervals all count these units, not rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/text.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/data/near_copies.hpp"

namespace bitflock {
namespace detail {

// Disjoint sets of samples, each named by its first member.
class SampleSets {
 public:
  explicit SampleSets(std::size_t samples) : parent_(first_indices(samples)) {}

  void join(std::size_t a, std::size_t b) {
    a = first(a);
    b = first(b);
    parent_[std::max(a, b)] = std::min(a, b);
  }

  // Joins the samples of equal code.
  template <class Code>
  void join_equal(const std::vector<Code>& codes) {
    if (codes.empty()) return;
    std::vector<std::size_t> member(*std::max_element(codes.begin(), codes.end()) + 1);
    for (std::size_t i = 0; i < codes.size(); ++i) member[codes[i]] = i;
    for (std::size_t i = 0; i < codes.size(); ++i) join(i, member[codes[i]]);
  }

  // Each sample's set. The sets are numbered from 0, in the order of their first members.
  std::vector<std::size_t> codes() {
    std::vector<std::size_t> set_of(parent_.size());
    for (std::size_t i = 0, count = 0; i < parent_.size(); ++i) set_of[i] = first(i) == i ? count++ : set_of[first(i)];
    return set_of;
  }

 private:
  std::size_t first(std::size_t i) {
    while (parent_[i] != i) i = parent_[i] = parent_[parent_[i]];
    return i;
  }

  std::vector<std::size_t> parent_;
};

template <class Code>
std::size_t count_distinct(std::vector<Code> codes) {
  std::sort(codes.begin(), codes.end());
  return static_cast<std::size_t>(std::unique(codes.begin(), codes.end()) - codes.begin());
}

// Breaks up the sets that have another cause than one specimen or subject: one that is the whole of a class, and a
// large one that is the whole of a batch or a mix of classes.
inline std::vector<std::size_t> specimens_only(std::vector<std::size_t> set_of, const Dataset& data) {
  constexpr std::size_t large = 6;
  std::map<std::size_t, std::vector<std::size_t>> sets;
  for (std::size_t i = 0; i < set_of.size(); ++i) sets[set_of[i]].push_back(i);
  const std::vector<std::size_t> class_sizes = data.class_counts();
  const std::vector<std::size_t> batch_sizes = class_counts(data.batches());
  for (const auto& [set, members] : sets) {
    if (members.size() < 2) continue;
    const std::vector<std::size_t> classes = class_counts(gather(data.labels(), members), data.classes());
    const std::vector<std::size_t> batches = class_counts(gather(data.batches(), members), batch_sizes.size());
    const auto holds_all = [](const std::vector<std::size_t>& own, const std::vector<std::size_t>& sizes) {
      return !std::equal(own.begin(), own.end(), sizes.begin(),
                         [](std::size_t here, std::size_t all) { return here < all || all < 2; });
    };
    const bool mixed = data.labelled() && 4 * std::ranges::max(classes) < 3 * members.size();
    if (!holds_all(classes, class_sizes) && (members.size() < large || !(mixed || holds_all(batches, batch_sizes))))
      continue;
    for (const std::size_t i : members) set_of[i] = set_of.size() + i;
  }
  return set_of;
}

inline void group_by_repeated_ids(Dataset& data) {
  const std::vector<std::string>& ids = data.sample_names();
  const Coding coding = encode(ids);
  if (coding.names.size() == ids.size()) return;
  // Ids that are the names of the classes say nothing of subjects.
  if (coding.names.size() <= data.classes()) return;
  std::vector<std::string> groups = ids;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i].empty()) groups[i] = concatenate("(sample ", i + 1, ")");
  }
  if (count_distinct(groups) < ids.size()) data.set_groups(groups, "sample id");
}

}  // namespace detail

// The same data with its units settled, if they are not yet. A unit is a group, or without groups the samples that
// share an id; and with these go their copies, exact or near. Parts and transforms of the result keep its units.
inline Dataset with_units(Dataset data) {
  if (!data.units().empty()) return data;
  if (data.groups().empty()) detail::group_by_repeated_ids(data);
  detail::SampleSets copies{data.samples()};
  for (const auto& [a, b] : detail::near_copies(data.x())) copies.join(a, b);

  detail::SampleSets units{data.samples()};
  units.join_equal(data.groups());
  units.join_equal(detail::specimens_only(copies.codes(), data));
  data.set_units(units.codes());
  return data;
}

// The number of independent units in data whose units are settled.
inline std::size_t unit_count(const Dataset& data) { return detail::count_distinct(data.units()); }

// What those units rest on, a sentence for each reason. Nothing if every sample stands alone.
inline std::vector<std::string> unit_notes(const Dataset& data) {
  using detail::concatenate;
  const std::size_t groups = data.groups().empty() ? data.samples() : detail::count_distinct(data.groups());
  const std::size_t units = unit_count(data);
  std::vector<std::string> notes;
  if (groups < data.samples()) {
    notes.push_back(concatenate("the ", data.samples(), " samples fall in ", groups, " groups",
                                data.groups_from().empty() ? "" : " by ", data.groups_from(),
                                ", and each is kept on one side of every split"));
  }
  if (units < groups) {
    notes.push_back(concatenate("some samples are near copies of others, which leaves ", units,
                                " independent ones; near and identical rows are kept on one side of every split"));
  }
  return notes;
}

}  // namespace bitflock
