// A linear fitness of 120 bits, each worth plus or minus 1, with normal noise added to each call.
#include <cmath>
#include <cstdio>

#include <bitflock/swarm.hpp>

namespace bf = bitflock;

namespace {

constexpr std::size_t bits = 120;
constexpr std::uint64_t seeds = 50;

void report(const char* name, double deviation, bf::RunOptions options) {
  double wrong_bits = 0;
  double mean_error = 0;
  double worst_error = 0;
  for (options.seed = 0; options.seed < seeds; ++options.seed) {
    bf::Stream random{1000 + options.seed};
    const bf::Mask optimum = bf::Domain{{.bits = bits}}.random_mask(bits / 2, random);
    const auto truth = [&](const bf::Mask& mask) {
      return 2 * static_cast<double>(mask.count_common(optimum)) - static_cast<double>(mask.count());
    };
    const bf::Result result =
        bf::maximize([&](const bf::Mask& mask) { return truth(mask) + deviation * random.normal(); }, bits, options);
    wrong_bits += (truth(optimum) - truth(result.best)) / seeds;
    const double error = std::abs(result.score - truth(result.best));
    mean_error += error / seeds;
    worst_error = std::max(worst_error, error);
  }
  std::printf("| %g | %s | %.2f | %.2f | %.2f |\n", deviation, name, wrong_bits, mean_error, worst_error);
}

}  // namespace

int main() {
  std::printf("| Noise | Options | Wrong bits | Error of the score, mean | Worst |\n|--:|---|--:|--:|--:|\n");
  for (const double deviation : {3.0, 10.0}) {
    report("`noisy = true`", deviation, {.noisy = true});
    report("`cache_size = 0`", deviation, {.cache_size = 0});
  }
}
