// The public data sets that some tests use. They are not part of the project: BITFLOCK_DATA names their folder.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>

#include "support/skip.hpp"

namespace test {

// The path of a file below BITFLOCK_DATA. Without that variable, reports a skip and gives nothing.
inline std::optional<std::filesystem::path> shared_data(const std::filesystem::path& name) {
  const char* root = std::getenv("BITFLOCK_DATA");
  if (root != nullptr && *root != '\0') return root / name;
  skip("BITFLOCK_DATA is not set, and this test reads $BITFLOCK_DATA/" + name.string());
  return std::nullopt;
}

}  // namespace test
