// Sixteen standard problems, written from their definitions in the PBO suite (Doerr et al. 2020) and in Goldman and
// Punch 2015. Each instance has its bits shuffled and flipped at random, so position and density tell nothing.
// reference.csv holds scores for these very instances, so the order in which random numbers are drawn must stay.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "problems.hpp"

namespace problems::structured {

using Plain = std::function<int(const Bits&)>;

// SplitMix64.
struct Random {
  std::uint64_t state;

  std::uint64_t next() {
    std::uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  int below(int n) { return static_cast<int>(next() % n); }
};

inline int length(const Bits& x) { return static_cast<int>(x.size()); }
inline int ones(const Bits& x, int first, int count) { return std::accumulate(&x[first], &x[first] + count, 0); }

// The sum of score(first bit) over whole blocks of the given width.
template <class Score>
int over_blocks(const Bits& x, int width, Score score) {
  int sum = 0;
  for (int first = 0; first + width <= length(x); first += width) sum += score(first);
  return sum;
}

inline int one_max(const Bits& x) { return ones(x, 0, length(x)); }
inline int leading_ones(const Bits& x) { return static_cast<int>(std::find(x.begin(), x.end(), 0) - x.begin()); }

inline int neutral(const Bits& x) {
  return over_blocks(x, 3, [&](int i) { return ones(x, i, 3) / 2; });
}

// One flip changes at least three of a block's four outputs.
inline int epistasis(const Bits& x) {
  return over_blocks(x, 4, [&](int i) {
    const int parity = ones(x, i, 4) & 1;
    return parity + (parity ^ x[i]) + (parity ^ x[i + 1]) + (parity ^ x[i + 2]);
  });
}

inline int rugged(const Bits& x) {
  const int count = one_max(x);
  return count == length(x) ? count : count / 5 * 5 + 4 - count % 5;
}

inline int trap(const Bits& x) {
  return over_blocks(x, 5, [&](int i) { return ones(x, i, 5) == 5 ? 5 : 4 - ones(x, i, 5); });
}

inline int hiff(const Bits& x) {
  int sum = 0;
  for (int width = 2; width <= length(x); width *= 2) {
    sum += over_blocks(x, width, [&](int i) { return std::equal(&x[i], &x[i] + width - 1, &x[i + 1]) ? width : 0; });
  }
  return sum;
}

// Each edge is two nodes and a weight.
inline Plain cut(std::vector<std::array<int, 3>> edges) {
  return [edges = std::move(edges)](const Bits& x) {
    int sum = 0;
    for (const auto& [a, b, weight] : edges) sum += weight * (x[a] ^ x[b]);
    return sum;
  };
}

// On a ring, with K = 5.
inline Plain nk(int n, Random& random) {
  std::vector<int> table(64 * n);
  for (int& value : table) value = random.below(1000);
  return [=](const Bits& x) {
    int window = 0;
    for (int i = n - 5; i < n; ++i) window = 2 * window + x[i];
    return over_blocks(x, 1, [&](int i) { return table[64 * i + (window = (2 * window + x[i]) & 63)]; });
  };
}

inline Plain max_sat(int n, Random& random) {
  std::vector<std::array<std::pair<int, int>, 3>> clauses(n * 427 / 100);
  for (auto& clause : clauses) {
    for (auto& literal : clause) literal = {random.below(n), random.below(2)};
  }
  return [=](const Bits& x) {
    const auto holds = [&](const std::pair<int, int>& literal) { return x[literal.first] ^ literal.second; };
    int sum = 0;
    for (const auto& [a, b, c] : clauses) sum += holds(a) | holds(b) | holds(c);
    return sum;
  };
}

// Numbers of ten bits in Gray code.
inline Plain rastrigin() {
  std::vector<int> wave(1024);
  for (int i = 0; i < 1024; ++i) {
    const double v = -5.12 + i * 0.01;
    wave[i ^ (i >> 1)] = -static_cast<int>(std::lround(100 * (10 + v * v - 10 * std::cos(2 * std::numbers::pi * v))));
  }
  return [=](const Bits& x) {
    const auto append = [](int code, int bit) { return 2 * code + bit; };
    return over_blocks(x, 10, [&](int i) { return wave[std::accumulate(&x[i], &x[i] + 10, 0, append)]; });
  };
}

inline int independent_set(const Bits& x) {
  const int half = length(x) / 2;
  int edges = 0;
  for (int i = 0; i + 1 < half; ++i) edges += (x[i] + x[half + i]) * (x[i + 1] + x[half + i + 1]);
  return one_max(x) - length(x) * edges;
}

inline Plain queens(int side) {
  return [=](const Bits& x) {
    std::vector<int> lines(6 * side);
    int clashes = 0;
    for (int i = 0; i < length(x); ++i) {
      if (x[i] == 0) continue;
      const int row = i / side;
      const int column = i % side;
      for (const int line : {row, side + column, 2 * side + row + column, 5 * side + row - column}) {
        clashes += lines[line]++ > 0 ? 1 : 0;
      }
    }
    return one_max(x) - side * clashes;
  };
}

// Each item has five weights and a profit that follows them, as in Chu and Beasley 1998.
inline Plain knapsacks(int n, Random& random) {
  std::vector<std::array<int, 6>> items(n);
  std::array<int, 5> total{};
  for (auto& item : items) {
    for (int k = 0; k < 5; ++k) total[k] += item[k] = 1 + random.below(1000);
    item[5] = std::accumulate(item.begin(), item.end(), 0) / 5 + random.below(500);
  }
  return [=](const Bits& x) {
    std::array<int, 6> used{};
    for (int i = 0; i < n; ++i) {
      for (int k = 0; k < 6; ++k) used[k] += x[i] * items[i][k];
    }
    int excess = 0;
    for (int k = 0; k < 5; ++k) excess += std::max(used[k] - total[k] / 4, 0);
    return excess > 0 ? -excess : used[5];
  };
}

inline Problem disguise(Plain plain, int n, Random& random) {
  std::vector<int> places(n);
  std::iota(places.begin(), places.end(), 0);
  for (int i = n - 1; i > 0; --i) std::swap(places[i], places[random.below(i + 1)]);
  Bits x(n);
  for (const int place : places) x[place] = static_cast<std::uint8_t>(random.below(2));
  return [=, plain = std::move(plain), last = Mask(n), changed = std::vector<std::size_t>{}](const Mask& mask) mutable {
    mask.differences(last, changed);
    for (const std::size_t bit : changed) x[places[bit]] ^= 1;
    last = mask;
    return plain(x);
  };
}

// One instance of each problem, by name. `bits` is a square and a multiple of 20.
inline std::vector<std::pair<std::string, Problem>> make(std::size_t bits, std::size_t instance) {
  const auto n = static_cast<int>(bits);
  const auto side = static_cast<int>(std::lround(std::sqrt(n)));
  Random random{instance * 7919 + side};
  std::vector<std::pair<std::string, Problem>> all;
  const auto add = [&](const char* name, Plain plain) {
    all.emplace_back(name, disguise(std::move(plain), n, random));
  };
  add("onemax", one_max);
  add("leading-ones", leading_ones);
  add("neutral", neutral);
  add("epistasis", epistasis);
  add("rugged", rugged);
  add("trap", trap);
  add("hiff", hiff);
  std::vector<std::array<int, 3>> ring, glass, graph;
  for (int i = 0; i < n; ++i) {
    ring.push_back({i, (i + 1) % n, -1});
    glass.push_back({i, i / side * side + (i + 1) % side, 2 * random.below(2) - 1});
    glass.push_back({i, (i + side) % n, 2 * random.below(2) - 1});
    for (int k = 0; k < 4; ++k) graph.push_back({i, random.below(n), 1 + random.below(9)});
  }
  add("ising-ring", cut(ring));
  add("spin-glass", cut(glass));
  add("max-cut", cut(graph));
  add("nk", nk(n, random));
  add("max-sat", max_sat(n, random));
  add("rastrigin", rastrigin());
  add("independent-set", independent_set);
  add("queens", queens(side));
  add("knapsacks", knapsacks(n, random));
  return all;
}

}  // namespace problems::structured
