// Where the commands' results go: JSON, files and messages.
#pragma once

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

using Json = nlohmann::ordered_json;

// Call before any work. Refuses, as bad usage, an output that is also an input or another output, and throws
// std::system_error for one that cannot be written. Empty paths are skipped, and "-" is standard output.
void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

// Writes a file atomically; "-" is standard output.
void write_output(const std::string& path, std::string_view bytes);

// The option --json FILE. It must outlive the parse.
class JsonOutput {
 public:
  void add_to(CLI::App& command);

  [[nodiscard]] const std::string& path() const { return path_; }
  // Whether the JSON has standard output to itself, so that the command prints no summary.
  [[nodiscard]] bool takes_stdout() const { return path_ == "-"; }
  // Does nothing if the option was not given.
  void write(const Json& json) const;

 private:
  std::string path_;
};

// A user's text as valid UTF-8, without the control characters that a terminal would obey.
std::string printable(std::string_view text);

// Prints "note: TEXT" to standard error.
void note(std::string_view text);

}  // namespace cli
