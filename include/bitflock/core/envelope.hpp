// The envelope of a stored file, which tells its kind and version and shows any damage.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/error.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/core/text.hpp"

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

inline std::string title_of(std::string_view kind) { return concatenate("bitflock ", kind, "\n"); }

inline constexpr std::size_t header_size = 24;  // the version, the length and the checksum

inline DataError damaged(std::string_view kind, std::string_view sign) {
  return DataError{concatenate("the ", kind, " file is damaged: ", sign)};
}

}  // namespace detail

// Wraps a payload for a file: "bitflock KIND\n", the format version, the length, a checksum, then the payload.
inline std::string seal(std::string_view kind, std::uint64_t version, std::string_view payload) {
  return detail::title_of(kind).append(to_bytes(version, payload.size(), detail::checksum(payload))).append(payload);
}

// The format version of sealed bytes. Throws DataError if they are of another kind, or cut off.
inline std::uint64_t sealed_version(std::string_view kind, std::string_view bytes) {
  const std::string title = detail::title_of(kind);
  if (!bytes.starts_with(title)) throw DataError(detail::concatenate("not a bitflock ", kind, " file"));
  if (bytes.size() < title.size() + detail::header_size) throw detail::damaged(kind, "it is cut off");
  std::uint64_t version = 0;
  from_bytes(bytes.substr(title.size(), sizeof version), version);
  return version;
}

// The payload within sealed bytes of any version up to `newest`. Throws DataError for all others, and for damage.
inline std::string_view unseal(std::string_view kind, std::uint64_t newest, std::string_view bytes) {
  std::uint64_t version = sealed_version(kind, bytes);
  if (version == 0) throw detail::damaged(kind, "it has no format version");
  if (version > newest) {
    throw DataError(detail::concatenate("the ", kind, " file has format version ", version,
                                        ", newer than this bitflock's ", newest));
  }
  bytes.remove_prefix(detail::title_of(kind).size());
  std::uint64_t length = 0;
  std::uint64_t sum = 0;
  from_bytes(bytes.substr(0, detail::header_size), version, length, sum);
  bytes.remove_prefix(detail::header_size);
  if (bytes.size() < length) throw detail::damaged(kind, "it is cut off");
  if (bytes.size() > length || detail::checksum(bytes) != sum) throw detail::damaged(kind, "its checksum is wrong");
  return bytes;
}

}  // namespace bitflock
