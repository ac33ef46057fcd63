// Reads one file, and prints the CPU seconds, the peak memory in bytes, the shape and the sum. readers.py runs it.
#include <sys/resource.h>

#include <cstdio>
#include <fstream>
#include <string>

#include "../support/clock.hpp"
#include "bitflock/io.hpp"

namespace {

// Linux's getrusage would include the peak of the parent process.
double peak_bytes() {
  std::ifstream status("/proc/self/status");
  double kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> kilobytes) return 1024 * kilobytes;
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: bench_read FILE\n", stderr);
    return 2;
  }
  const double start = bench::cpu_seconds();
  const bitflock::Dataset data = bitflock::read_dataset(argv[1]);
  const double seconds = bench::cpu_seconds() - start;
  std::printf("%.6f %.0f %zu %zu %.17g\n", seconds, peak_bytes(), data.samples(), data.features(), data.x().sum());
}
