// What a reader of a report needs in order to repeat the run.
#include "provenance.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <map>
#include <memory>
#include <stdexcept>

#include "bitflock/io/text.hpp"
#include "page.hpp"

namespace cli {
namespace {

std::string shell_word(std::string_view text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_./,=:+@%").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

std::string sha256(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) return "none: a stream cannot be read twice";
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  bool sound = context && EVP_DigestInit(context.get(), EVP_sha256()) == 1;
  const bitflock::ByteSource read = bitflock::open_plain(path);
  std::vector<char> block(1 << 16);
  while (const std::size_t size = sound ? read(block) : 0)
    sound = EVP_DigestUpdate(context.get(), block.data(), size) == 1;
  std::array<unsigned char, 32> digest{};
  if (!sound || EVP_DigestFinal(context.get(), digest.data(), nullptr) != 1)
    throw std::runtime_error("cannot take the checksum of " + path);
  std::string hex;
  for (const unsigned char byte : digest) hex += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  return hex;
}

}  // namespace

std::string command_line(std::span<char* const> arguments) {
  std::string line = "bitflock";
  for (const char* argument : arguments) line += " " + shell_word(argument);
  return line;
}

std::string Provenance::html(const std::string& methods) const {
  Rows files{{"input file", "SHA-256"}};
  for (const std::string& path : inputs) {
    if (!path.empty()) files.push_back({std::filesystem::path(path).filename().string(), sha256(path)});
  }
  std::string html = element("h2", "How to repeat this") + element("p", "bitflock " BITFLOCK_VERSION ", run as:") +
                     element("pre", command) + html_table(files, "checksums");

  std::map<std::string, std::vector<std::string>> by_reason;
  for (const auto& [sample, reason] : reading.left_out) by_reason[reason].push_back(sample);
  html += element("h2", "Samples left out") + (by_reason.empty() ? element("p", "None.") : "");
  for (const auto& [reason, samples] : by_reason) {
    html += element("p", bitflock::counted(samples.size(), "sample") + " (" + reason +
                             "): " + bitflock::listed(samples, samples.size()) + ".");
  }
  for (const std::string& text : reading.notes) html += element("p", "On reading the data: " + text + ".");
  return html + element("h2", "Methods") + element("p", methods);
}

}  // namespace cli
