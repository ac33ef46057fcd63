// The error for bad data and damaged files. Bad options throw std::invalid_argument instead.
#pragma once

#include <cstddef>
#include <cstdio>
#include <stdexcept>

#include "bitflock/core/attributes.hpp"
#include "bitflock/core/text.hpp"

namespace bitflock {

class DataError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

// Throws a message in which each %zu stands for a number. Joining strings at each check would be slow to compile.
template <class Error = std::invalid_argument>
[[noreturn]] BITFLOCK_NOINLINE void refuse(const char* format, std::size_t first = 0, std::size_t second = 0) {
  char message[256];
  std::snprintf(message, sizeof message, format, first, second);
  throw Error(message);
}

inline void require_option(bool sound, const char* message) {
  if (!sound) throw std::invalid_argument(message);
}

}  // namespace detail
}  // namespace bitflock
