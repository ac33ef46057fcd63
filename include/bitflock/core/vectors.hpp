// Sizing a vector without the code that resize and assign bring along, which is slow to compile for each type.
#pragma once

#include <cstddef>
#include <vector>

#include "bitflock/core/attributes.hpp"

namespace bitflock::detail {

// Replaces the contents by `size` new values.
template <class T, class Allocator>
BITFLOCK_NOINLINE void renew(std::vector<T, Allocator>& values, std::size_t size) {
  std::vector<T, Allocator>(size).swap(values);
}

}  // namespace bitflock::detail
