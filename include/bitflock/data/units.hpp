// The one decision on which samples belong together. Folds, shuffles and intervals all count these units, not rows.
#pragma once

#include <algorithm>
#include <cstddef>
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

// Breaks up each set that holds the whole of a class. Samples that are alike, or named alike, in just the way of their
// class are no sign of one specimen.
inline std::vector<std::size_t> without_whole_classes(std::vector<std::size_t> set_of, const Dataset& data) {
  const std::size_t n = data.samples();
  const std::size_t several = n + 1;
  std::vector<std::size_t> set_of_class(data.classes(), n);
  for (std::size_t i = 0; i < data.labels().size(); ++i) {
    std::size_t& set = set_of_class[data.labels()[i]];
    set = set == n || set == set_of[i] ? set_of[i] : several;
  }
  std::vector<bool> whole(several + 1);
  for (const std::size_t set : set_of_class) whole[set] = true;
  for (std::size_t i = 0; i < n; ++i) {
    if (whole[set_of[i]]) set_of[i] = n + i;
  }
  return set_of;
}

inline void group_by_repeated_ids(Dataset& data) {
  const std::vector<std::string>& ids = data.sample_names();
  const Coding coding = encode(ids);
  if (coding.names.size() == ids.size()) return;
  const std::vector<std::size_t> set_of = without_whole_classes({coding.codes.begin(), coding.codes.end()}, data);
  std::vector<std::string> groups = ids;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i].empty() || set_of[i] >= ids.size()) groups[i] += concatenate(" (sample ", i + 1, ")");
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
  units.join_equal(detail::without_whole_classes(copies.codes(), data));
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
