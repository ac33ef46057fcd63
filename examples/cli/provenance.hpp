// What a reader of a report needs in order to repeat the run.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "bitflock/io/reading.hpp"

namespace cli {

// The arguments as a POSIX shell would need them typed.
std::string command_line(std::span<char* const> arguments);

struct Provenance {
  std::string command;
  std::vector<std::string> inputs;  // empty paths are skipped
  const bitflock::Reading& reading;

  // The last sections of a report: the version, the command, the inputs' checksums, the samples left out, the methods.
  std::string html(const std::string& methods) const;
};

}  // namespace cli
