// What each mechanism of the default engine earns: the whole engine against itself with that one turned off.
#include <array>
#include <cmath>
#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include <bitflock/swarm.hpp>

#include "paired.hpp"
#include "problems.hpp"
#include "structured_problems.hpp"

namespace bf = bitflock;

namespace {

using bf::detail::Mechanisms;

constexpr std::size_t seeds = 12;

struct Variant {
  const char* name;
  Mechanisms use;

  [[nodiscard]] bf::GeometricPso::State start(const bf::Domain& domain, bf::Stream stream,
                                              std::span<const bf::Mask> starting_masks) const {
    return {0, domain, stream, starting_masks, use};
  }
};

constexpr std::array<Variant, 9> variants{{{"Merges", {.merges = false}},
                                           {"Swaps below the cap", {.swaps = false}},
                                           {"Leaps", {.leaps = false}},
                                           {"Waiting", {.waiting = false}},
                                           {"Escapes", {.escapes = false}},
                                           {"Annealing", {.annealing = false}},
                                           {"Clans", {.clans = false}},
                                           {"Surveys by sign", {.signs = false}},
                                           {"Unions", {.unions = false}}}};

struct Cell {
  std::string name;
  bf::Space space;
  std::size_t calls;
  std::vector<problems::Problem> instances{};
};

// A rising function that makes any sum of parts something else.
problems::Problem squashed(const problems::Problem& problem) {
  return [=](const bf::Mask& mask) { return std::cbrt(problem(mask)); };
}

std::vector<Cell> make_cells() {
  std::vector<Cell> cells;
  const auto add_structured = [&](std::size_t bits, std::size_t calls, bool squash) {
    const std::size_t first = cells.size();
    for (std::size_t seed = 0; seed < seeds; ++seed) {
      std::size_t place = first;
      for (const auto& [name, problem] : problems::structured::make(bits, seed)) {
        if (seed == 0) cells.push_back({(squash ? "cube root of " : "") + name, {.bits = bits}, calls});
        cells[place++].instances.push_back(squash ? squashed(problem) : problem);
      }
    }
  };
  add_structured(100, 1000, false);
  add_structured(100, 10'000, false);
  add_structured(100, 10'000, true);
  add_structured(100, 50'000, false);
  for (const Cell& shape : {Cell{"", {.bits = 20}, 2000}, Cell{"", {.bits = 2000}, 300}, Cell{"", {.bits = 400}, 4800},
                            Cell{"", {.bits = 400, .max_size = 20}, 3000}}) {
    for (const problems::Family& family : problems::families) {
      Cell& cell = cells.emplace_back(shape);
      cell.name = family.name;
      for (std::size_t seed = 0; seed < seeds; ++seed) {
        cell.instances.push_back(family.make(cell.space.bits, bf::Stream{seed}.fork(1000)));
      }
    }
  }
  Cell& needle = cells.emplace_back(Cell{"needle in a slope", {.bits = 11}, 2000});
  for (std::size_t seed = 0; seed < seeds; ++seed) {
    bf::Stream random{seed};
    needle.instances.emplace_back([target = bf::Domain{needle.space}.random_mask(5, random)](const bf::Mask& mask) {
      return mask == target ? 20.0 : static_cast<double>(mask.count());
    });
  }
  return cells;
}

std::vector<double> run(const Cell& cell, const Variant& variant) {
  return bf::Threads{0}.map(seeds, [&](std::size_t seed, std::size_t /*worker*/) {
    return bf::maximize(cell.instances[seed], cell.space, variant, {.seed = seed, .stop = {.evaluations = cell.calls}})
        .score;
  });
}

}  // namespace

int main() {
  const std::vector<Cell> cells = make_cells();
  std::vector<std::vector<double>> whole;
  whole.reserve(cells.size());
  for (const Cell& cell : cells) whole.push_back(run(cell, {"", {}}));

  std::printf("%zu cells of %zu seeds.\n\n", cells.size(), seeds);
  std::printf("| Mechanism | Cells better | Cells worse | Clearest gain (bits, calls) | With | Without |\n");
  std::printf("|---|--:|--:|---|--:|--:|\n");
  for (const Variant& variant : variants) {
    bench::Tally tally;
    std::vector<bench::Paired> pairs(cells.size());
    std::size_t clearest = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::vector<double> scores = run(cells[i], variant);
      for (std::size_t seed = 0; seed < seeds; ++seed) pairs[i].add(whole[i][seed], scores[seed]);
      tally.add(pairs[i].verdict());
      if (pairs[i].lead() > std::fmax(pairs[clearest].lead(), 0)) clearest = i;
    }
    const Cell& cell = cells[clearest];
    std::printf("| %s | %d | %d | %s (%zu, %zu) | %.5g | %.5g |\n", variant.name, tally.ahead, tally.behind,
                cell.name.c_str(), cell.space.bits, cell.calls, pairs[clearest].ours(), pairs[clearest].theirs());
    std::fflush(stdout);
  }
}
