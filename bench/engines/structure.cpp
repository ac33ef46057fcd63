// The default engine on problems with structure, against the scores in reference.csv: those of P3 (Goldman and Punch's
// own program, with its default settings) and of bitflock 0.1.0. At 100 bits it also meets MultiPso<>.
//
// bench_structure [FIRST_SEED]
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include <bitflock/swarm.hpp>

#include "paired.hpp"
#include "structured_problems.hpp"

namespace bf = bitflock;

namespace {

using Cell = std::tuple<std::string, std::size_t, std::size_t>;  // problem, bits, calls

struct Reference {
  std::size_t instance = 0;
  double p3 = 0;
  double first_release = 0;
};

std::map<Cell, std::vector<Reference>> read_references() {
  std::map<Cell, std::vector<Reference>> cells;
  std::ifstream file{REFERENCE_SCORES};
  for (std::string line; std::getline(file, line);) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream fields{line};
    Cell cell;
    Reference row;
    auto& [problem, bits, calls] = cell;
    if (fields >> problem >> bits >> row.instance >> calls >> row.p3 >> row.first_release) cells[cell].push_back(row);
  }
  return cells;
}

}  // namespace

int main(int argc, char** argv) {
  const std::size_t first_seed = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 0;
  constexpr std::array rivals{"P3", "bitflock 0.1.0", "MultiPso<>"};
  std::array<bench::Tally, rivals.size()> tallies;
  std::printf("Mean best scores. +/-: the default is ahead/behind.\n\n");
  std::printf("| Problem | Bits | Calls | Default | P3 | 0.1.0 | MultiPso<> |\n|---|---|---|---|---|---|---|\n");
  for (const auto& [cell, references] : read_references()) {
    const auto& [name, bits, calls] = cell;
    std::vector<bench::Paired> pairs(bits == 100 ? 3 : 2);
    for (const Reference& reference : references) {
      const auto all = problems::structured::make(bits, reference.instance);
      const problems::Problem& problem = std::ranges::find(all, name, &decltype(all)::value_type::first)->second;
      const bf::RunOptions options{.seed = first_seed + reference.instance, .stop = {.evaluations = calls}};
      const double score = bf::maximize(problem, bits, options).score;
      pairs[0].add(score, reference.p3);
      pairs[1].add(score, reference.first_release);
      if (bits == 100) pairs[2].add(score, bf::maximize(problem, bits, bf::MultiPso<>{}, options).score);
    }
    std::printf("| %s | %zu | %zu | %.6g |", name.c_str(), bits, calls, pairs[0].ours());
    for (std::size_t rival = 0; rival < pairs.size(); ++rival) {
      std::printf(" %.6g%s |", pairs[rival].theirs(), pairs[rival].mark());
      tallies[rival].add(pairs[rival].verdict());
    }
    std::printf("\n");
    std::fflush(stdout);
  }
  std::printf("\n| Against | Ahead | Level | Behind |\n|---|---|---|---|\n");
  for (std::size_t rival = 0; rival < rivals.size(); ++rival) tallies[rival].print(rivals[rival]);
}
