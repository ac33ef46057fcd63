// Twenty groups of ten bits, with one of each set and a random linear score.
#include <algorithm>
#include <cstdio>
#include <vector>

#include <bitflock/search.hpp>
#include <bitflock/swarm.hpp>

namespace bf = bitflock;

namespace {

constexpr std::size_t groups = 20;
constexpr std::size_t group_size = 10;
constexpr std::uint64_t instances = 20;

template <bf::Engine E>
void report(const char* name, const E& engine) {
  bf::Space space{.bits = groups * group_size, .one_of = std::vector<std::vector<std::size_t>>(groups)};
  for (std::size_t bit = 0; bit < space.bits; ++bit) space.one_of[bit / group_size].push_back(bit);

  std::size_t solved = 0;
  std::size_t calls = 0;
  std::size_t outside = 0;
  for (std::uint64_t seed = 0; seed < instances; ++seed) {
    bf::Stream random{100 + seed};
    std::vector<double> worths(space.bits);
    for (double& worth : worths) worth = static_cast<double>(random.below(1'000'000));
    double optimum = 0;
    for (auto first = worths.begin(); first != worths.end(); first += group_size)
      optimum += *std::max_element(first, first + group_size);

    const auto fitness = [&](const bf::Mask& mask) {
      double sum = 0;
      std::vector<int> chosen(groups);
      for (const std::size_t bit : mask.ones()) {
        sum += worths[bit];
        ++chosen[bit / group_size];
      }
      outside += chosen == std::vector<int>(groups, 1) ? 0 : 1;
      return sum;
    };
    const bf::Result result =
        bf::maximize(fitness, space, engine, {.seed = seed, .stop = {.evaluations = 20'000, .target = optimum}});
    solved += result.score == optimum ? 1 : 0;
    calls += result.evaluations;
  }
  std::printf("| `%s` | %zu | %zu | %zu |\n", name, solved, calls / instances, outside);
}

}  // namespace

int main() {
  std::printf("| Engine | Optimum found, of %d | Mean calls | Calls outside the groups |\n|---|--:|--:|--:|\n",
              int{instances});
  report("GeometricPso", bf::GeometricPso{});
  report("MultiPso<>", bf::MultiPso<>{});
  report("BinaryPso<>", bf::BinaryPso<>{});
  report("WekaPso", bf::WekaPso{});
  report("Evolutionary", bf::Evolutionary{});
}
