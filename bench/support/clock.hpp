// The CPU clocks that the benchmarks share.
#pragma once

#include <ctime>

namespace bench {

// By default, of all threads together.
inline double cpu_seconds(clockid_t clock = CLOCK_PROCESS_CPUTIME_ID) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + (1e-9 * static_cast<double>(time.tv_nsec));
}

// Of the calling thread. Unlike the process's clock, it stays fine-grained under a CPU limit or timer.
inline double thread_cpu_seconds() { return cpu_seconds(CLOCK_THREAD_CPUTIME_ID); }

}  // namespace bench
