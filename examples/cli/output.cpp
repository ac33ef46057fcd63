// Checking and writing the commands' outputs.
#include "output.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <system_error>

#include "bitflock/core/atomic_file.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;

// Also through links, and for files that do not exist yet. A device such as /dev/null may be named more than once.
bool same_file(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty()) return false;
  if (a == "-" || b == "-") return a == b;
  std::error_code error;
  if (fs::is_other(a, error)) return false;
  if (fs::equivalent(a, b, error)) return true;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(a), error);
  return !error && resolved == fs::weakly_canonical(fs::absolute(b), error);
}

}  // namespace

void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs) {
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    const auto same = [&](const std::string& other) { return same_file(*output, other); };
    if (std::any_of(inputs.begin(), inputs.end(), same)) {
      throw std::invalid_argument("'" + *output +
                                  "' is an input, and would be overwritten; choose another output file");
    }
    if (std::any_of(outputs.begin(), output, same)) {
      throw std::invalid_argument("'" + *output + "' is given for two outputs; choose a file for each");
    }
  }
  for (const std::string& output : outputs) {
    if (!output.empty() && output != "-") bitflock::require_writable(output);
  }
}

void write_output(const std::string& path, std::string_view bytes) {
  if (path == "-") {
    std::cout << bytes;
  } else {
    bitflock::write_atomically(path, bytes);
  }
}

void JsonOutput::add_to(CLI::App& command) {
  command
      .add_option("--json", path_, "Write the results as JSON; with \"-\", to standard output in place of the summary")
      ->type_name("FILE");
}

void JsonOutput::write(const Json& json) const {
  if (!path_.empty()) write_output(path_, json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

std::string printable(std::string_view text) {
  std::string shown(text);
  std::replace_if(shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  if (std::all_of(shown.begin(), shown.end(), [](unsigned char c) { return c < 0x80; })) return shown;
  shown = Json::parse(Json(shown).dump(-1, ' ', false, Json::error_handler_t::replace));
  for (std::size_t at = 0; (at = shown.find('\xC2', at)) != std::string::npos; ++at) {
    if (static_cast<unsigned char>(shown[at + 1]) < 0xA0) shown.replace(at, 2, " ");  // U+0080 to U+009F
  }
  return shown;
}

void note(std::string_view text) { std::cerr << "note: " << printable(text) << '\n'; }

}  // namespace cli
