// Skipped tests, in a way that works with Catch2 2 as well as 3.
#pragma once

#include <string>

#include "support/catch.hpp"

namespace test {

inline bool skipped = false;  // main turns this into the exit code that ctest shows as "Skipped"

// Reports that the test case cannot run here. The caller then returns.
inline void skip(const std::string& reason) {
  WARN("skipped: " << reason);
  skipped = true;
}

}  // namespace test
