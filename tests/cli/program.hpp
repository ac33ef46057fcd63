// Runs the built bitflock program in a scratch folder, as a user would.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "bitflock/core/atomic_file.hpp"
#include "support/catch.hpp"

namespace test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  // Standard output, which must be one JSON value from a run that succeeded.
  [[nodiscard]] nlohmann::json json() const {
    if (status != 0) throw std::runtime_error("exit status " + std::to_string(status) + ": " + err);
    return nlohmann::json::parse(out);
  }
};

inline bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

// A new folder, removed at the end, in which the program runs. File names are relative to it.
class Workspace {
 public:
  Workspace() {
    std::string name = (std::filesystem::temp_directory_path() / "bitflock-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a scratch folder");
    root_ = name;
    std::filesystem::create_directory(path(""));
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return root_ / "files" / name; }
  [[nodiscard]] bool exists(const std::string& name) const { return std::filesystem::exists(path(name)); }
  [[nodiscard]] std::string read(const std::string& name) const { return bitflock::read_bytes(path(name)); }
  void write(const std::string& name, const std::string& text) const { bitflock::write_atomically(path(name), text); }

  // `redirection` comes last on the shell's command line.
  Outcome run(const std::vector<std::string>& arguments, const std::string& redirection = "") const {
    std::string command = "cd " + shell_word(path("").string()) + " && " + shell_word(BITFLOCK_PROGRAM);
    for (const std::string& argument : arguments) command += " " + shell_word(argument);
    const int status = std::system((command + " </dev/null >../out 2>../err " + redirection).c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, bitflock::read_bytes(root_ / "out"),
            bitflock::read_bytes(root_ / "err")};
  }

 private:
  static std::string shell_word(const std::string& text) {
    std::string word = "'";
    for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return word + "'";
  }

  std::filesystem::path root_;
};

// The run ended with this status and a message that contains `text`, and printed no result.
inline void check_refusal(const Outcome& outcome, int status, const std::string& text) {
  INFO("standard error: " << outcome.err);
  CHECK(outcome.status == status);
  CHECK(contains(outcome.err, text));
  CHECK(outcome.out.empty());
}

// g1 separates the classes, g2 has the same values in both, and g3 is constant.
inline constexpr const char* small_table =
    "class,g1,g2,g3\nA,0,5,1\nA,1,3,1\nA,0,4,1\nA,1,6,1\nB,9,4,1\nB,8,6,1\nB,9,5,1\nB,8,3,1\n";

}  // namespace test
