// Finds the samples that must stay on one side of every split, lest a classifier be tested on what it has seen.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/dataset.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/data/matrix.hpp"

namespace bitflock::detail {

// Disjoint sets of samples, each named by its first member.
class SampleSets {
 public:
  explicit SampleSets(std::size_t samples) : parent_(first_indices(samples)) {}

  // Says whether the two were apart.
  bool join(std::size_t a, std::size_t b) {
    a = first(a);
    b = first(b);
    parent_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

  // The sets, in the order of their first members.
  Buckets sets() {
    std::vector<std::size_t> set_of(parent_.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < parent_.size(); ++i) set_of[i] = first(i) == i ? count++ : set_of[first(i)];
    return {set_of, count};
  }

 private:
  BITFLOCK_NOINLINE std::size_t first(std::size_t i) {
    while (parent_[i] != i) i = parent_[i] = parent_[parent_[i]];
    return i;
  }

  std::vector<std::size_t> parent_;
};

// Sets of samples, with the classes that each holds.
class Blocks {
 public:
  struct Share {
    std::size_t label;
    std::size_t count;
  };

  BITFLOCK_NOINLINE Blocks(SampleSets& sets, const Dataset& data)
      : sets_(sets.sets()), shares_(data.samples()), share_ends_(sets_.size() + 1), reach_(data.classes()) {
    for (std::size_t block = 0, end = 0; block < size(); share_ends_[++block] = end) {
      for (const std::size_t sample : samples(block)) {
        const auto label = static_cast<std::size_t>(data.labels()[sample]);
        std::size_t k = share_ends_[block];
        while (k < end && shares_[k].label != label) ++k;
        if (k == end) ++reach_[shares_[end++].label = label];
        ++shares_[k].count;
      }
      largest_ = std::max(largest_, samples(block).size());
    }
  }

  std::size_t size() const { return sets_.size(); }
  std::size_t largest() const { return largest_; }
  std::span<const std::size_t> samples(std::size_t block) const { return sets_[block]; }
  std::span<const Share> shares(std::size_t block) const {
    return {shares_.data() + share_ends_[block], share_ends_[block + 1] - share_ends_[block]};
  }
  const std::vector<std::size_t>& reach() const { return reach_; }  // how many blocks hold each class

 private:
  Buckets sets_;
  std::vector<Share> shares_;
  std::vector<std::size_t> share_ends_;
  std::vector<std::size_t> reach_;
  std::size_t largest_ = 0;
};

// Joins equal rows, and counts the joins. Each column splits the sets of rows that are still tied, so distinct rows
// cost a column or two.
inline std::size_t join_identical_rows(const Eigen::MatrixXd& x, SampleSets& sets) {
  const std::size_t n = row_count(x);
  std::vector<std::size_t> tied = first_indices(n);
  std::vector<std::size_t> twin(n);  // the first row that equals this one so far
  std::vector<std::size_t> before(n);
  std::vector<int> has_twin(n);
  for (std::size_t j = 0; j < column_count(x) && !tied.empty(); ++j) {
    const auto key = [column = column_of(x, j)](std::size_t row) {
      return std::isnan(column[row]) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(column[row] + 0.0);  // -0 is 0
    };
    std::vector<std::size_t> slots(std::bit_ceil(2 * tied.size()));  // open addressing: a row plus one, or 0
    for (const std::size_t row : tied) {
      before[row] = twin[row];
      std::size_t place = mix(mix(key(row)) + before[row]) & (slots.size() - 1);
      while (slots[place] != 0 && (key(slots[place] - 1) != key(row) || before[slots[place] - 1] != before[row])) {
        place = (place + 1) & (slots.size() - 1);
      }
      if (slots[place] == 0) slots[place] = row + 1;
      twin[row] = slots[place] - 1;
      has_twin[row] = has_twin[twin[row]] = twin[row] != row ? 1 : 0;
    }
    std::size_t left = 0;
    for (const std::size_t row : tied) {
      tied[left] = row;
      left += static_cast<std::size_t>(has_twin[row]);
    }
    tied.resize(left);
  }
  std::size_t joins = 0;
  for (const std::size_t row : tied) joins += sets.join(twin[row], row) ? 1 : 0;
  return joins;
}

// At least two blocks: the groups, further joined by identical rows if that leaves enough to make folds of. Says in
// `notes`, unless that is null, what became of identical rows.
inline Blocks indivisible_blocks(const Dataset& data, std::size_t folds, std::vector<std::string>* notes = nullptr) {
  if (!data.labelled()) refuse<DataError>("the samples need class labels to be divided");
  SampleSets sets(data.samples());
  std::vector<std::size_t> member(data.group_names().size());
  for (std::size_t i = 0; i < data.groups().size(); ++i) member[data.groups()[i]] = i;
  for (std::size_t i = 0; i < data.groups().size(); ++i) sets.join(i, member[data.groups()[i]]);
  Blocks grouped{sets, data};
  if (grouped.size() < 2) refuse<DataError>("one sample, or one group of samples, cannot be divided");

  const std::size_t repeats = join_identical_rows(data.x(), sets);
  if (repeats == 0) return grouped;
  Blocks joined{sets, data};
  constexpr std::size_t fewest_useful_folds = 5;
  bool enough = joined.size() >= std::min(folds, fewest_useful_folds) && 2 * joined.largest() <= data.samples();
  for (std::size_t c = 0; c < data.classes(); ++c)
    enough = enough && (joined.reach()[c] > 1 || grouped.reach()[c] <= 1);

  if (notes != nullptr) {
    notes->push_back(
        concatenate(repeats, repeats == 1 ? " row repeats another; " : " rows repeat another; ",
                    enough ? "identical rows are kept on one side of every split"
                           : "too few distinct rows remain to keep identical rows on one side of every split"));
  }
  return std::move(enough ? joined : grouped);
}

}  // namespace bitflock::detail
