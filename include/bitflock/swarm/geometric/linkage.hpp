// Which bits belong together. Two bits are linked if the effect of flipping one depends on the other. Only the links
// that were found are stored, so memory grows with the bits and not with their pairs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bitflock/core/mask.hpp"

namespace bitflock::detail {

class Linkage {
 public:
  struct Node {
    std::vector<std::size_t> links{};
    bool surveyed = false;
    std::size_t misses = 0;  // surveys in a row that found no link

    template <class Archive>
    void serialize(Archive& archive) {
      archive(links, surveyed, misses);
    }
  };

  // Must come before any other call. A run that never needs links has no memory for them.
  void prepare(std::size_t bits) { nodes_ = std::vector<Node>(bits); }

  const Node& operator[](std::size_t bit) const { return nodes_[bit]; }

  void record_survey(std::size_t bit, const std::vector<std::size_t>& found) {
    Node& node = nodes_[bit];
    node.surveyed = true;
    node.misses = found.empty() ? node.misses + 1 : 0;
    for (const std::size_t other : found) {
      if (std::ranges::find(node.links, other) != node.links.end()) continue;
      node.links.push_back(other);
      nodes_[other].links.push_back(bit);
    }
  }

  // In a sum of small parts, a flip's effect keeps its value unless a linked bit changes. In a product, or any rising
  // function of such a sum, only its sign is that steady. The surveys vote on which kind of score this is.
  [[nodiscard]] bool seems_a_sum() const { return votes_for_sum_ >= 0; }
  void vote(bool sum) { votes_for_sum_ = std::min(votes_for_sum_ + (sum ? 1 : -1), max_lead); }

  // Splits some bits into the sets that their links join.
  [[nodiscard]] std::vector<std::vector<std::size_t>> components(const std::vector<std::size_t>& bits) const {
    std::vector<std::vector<std::size_t>> sets;
    Mask left(nodes_.size(), bits);
    for (const std::size_t first : bits) {
      if (!left[first]) continue;
      left.reset(first);
      std::vector<std::size_t>& set = sets.emplace_back(1, first);
      for (std::size_t next = 0; next < set.size(); ++next) {
        for (const std::size_t other : nodes_[set[next]].links) {
          if (left[other]) set.push_back(other);
          left.reset(other);
        }
      }
    }
    return sets;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(nodes_, votes_for_sum_);
  }

 private:
  static constexpr int max_lead = 8;  // outvotes a few bits with very many links, but not a score that has changed kind

  std::vector<Node> nodes_;
  int votes_for_sum_ = 0;
};

}  // namespace bitflock::detail
