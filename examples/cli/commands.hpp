// The commands of the bitflock program. Each function adds a subcommand, with a callback that does its work.
// A callback reports bad usage by throwing std::invalid_argument, and bad data or a failed run by any other exception.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace cli {

// `command_line` is for the reports.
void add_select(CLI::App& app, const std::string& command_line);
void add_predict(CLI::App& app, const std::string& command_line);
void add_compare(CLI::App& app);
void add_inspect(CLI::App& app);

}  // namespace cli
