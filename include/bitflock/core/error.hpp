// The error for bad data and damaged files. Bad options throw std::invalid_argument instead.
#pragma once

#include <stdexcept>

#include "bitflock/core/text.hpp"

namespace bitflock {

class DataError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

inline void require_option(bool sound, const char* message) {
  if (!sound) throw std::invalid_argument(message);
}

}  // namespace detail
}  // namespace bitflock
