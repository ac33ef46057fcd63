// The envelope of a stored file, which tells its kind and version and shows any damage.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/attributes.hpp"
#include "bitflock/core/error.hpp"
#include "bitflock/core/random.hpp"

namespace bitflock {
namespace detail {

// Each step is a bijection of the sum, so any change within one group of eight bytes changes the result.
inline std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t sum = bytes.size();
  for (std::size_t start = 0; start < bytes.size(); start += 8) {
    std::uint64_t group = 0;
    for (const char byte : bytes.substr(start, 8)) group = group << 8 | static_cast<unsigned char>(byte);
    sum = mix((sum + golden_step) ^ group);
  }
  return sum;
}

}  // namespace detail

// Wraps a payload for a file: "bitflock KIND\n", the format version, the length, a checksum, then the payload.
BITFLOCK_LAZY
std::string seal(std::string_view kind, std::uint64_t version, std::string_view payload) {
  std::string bytes = "bitflock " + std::string(kind) + '\n';
  return bytes.append(to_bytes(version, payload.size(), detail::checksum(payload))).append(payload);
}

// The payload within sealed bytes. Throws DataError if they are of another kind or version, cut off or damaged.
BITFLOCK_LAZY
std::string_view unseal(std::string_view kind, std::uint64_t version, std::string_view bytes) {
  const std::string name(kind);
  const std::string title = "bitflock " + name + '\n';
  if (!bytes.starts_with(title)) throw DataError("not a bitflock " + name + " file");
  bytes.remove_prefix(title.size());

  constexpr std::size_t header_size = 24;
  if (bytes.size() < header_size) throw DataError("the " + name + " file is damaged: it is cut off");
  std::uint64_t found_version = 0;
  std::uint64_t length = 0;
  std::uint64_t sum = 0;
  from_bytes(bytes.substr(0, header_size), found_version, length, sum);
  bytes.remove_prefix(header_size);
  if (found_version != version) {
    throw DataError("the " + name + " file has format version " + std::to_string(found_version) +
                    (found_version > version ? ", newer" : ", older") + " than this bitflock's " +
                    std::to_string(version));
  }
  if (bytes.size() < length) throw DataError("the " + name + " file is damaged: it is cut off");
  if (bytes.size() > length || detail::checksum(bytes) != sum) {
    throw DataError("the " + name + " file is damaged: its checksum is wrong");
  }
  return bytes;
}

}  // namespace bitflock
