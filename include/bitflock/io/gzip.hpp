// Reading gzipped files. This header alone needs zlib, so no other header includes it.
#pragma once

#include <zlib.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/io/options.hpp"

namespace bitflock {
namespace detail {

// Unpacks each of a file's gzip members in turn. zlib's own gzread would take a damaged later member for the end.
class Gunzip {
 public:
  explicit Gunzip(const std::filesystem::path& path) : name_(path.string()), source_(open_plain(path)) {
    refill();
    const std::string_view start(input_.data(), stream_.avail_in);
    packed_ = start.starts_with("\x1F\x8B");
    // bgzip marks its members with an extra field "BC", and ends the file with an empty one.
    bgzip_ = start.size() > 14 && (start[3] & 4) != 0 && start.substr(12, 2) == "BC";
    constexpr int gzip_only = 16 + MAX_WBITS;
    if (inflateInit2(&stream_, gzip_only) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  std::size_t read(std::span<char> buffer) {
    const auto room = static_cast<uInt>(std::min(buffer.size(), input_.size()));
    if (!packed_) {
      if (stream_.avail_in == 0) return source_(buffer);
      const uInt count = std::min(room, stream_.avail_in);
      std::copy_n(stream_.next_in, count, buffer.data());
      skip(count);
      return count;
    }
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = room;
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0 && !refill()) {
        if (!between_members_ || (bgzip_ && stream_.total_out > 0)) fail("cut off");
        break;
      }
      if (between_members_ && *stream_.next_in == 0) {  // padding
        skip(1);
        continue;
      }
      if (between_members_) inflateReset(&stream_);
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) fail("damaged");
      between_members_ = status == Z_STREAM_END;
    }
    return room - stream_.avail_out;
  }

 private:
  bool refill() {
    stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
    stream_.avail_in = static_cast<uInt>(source_(input_));
    return stream_.avail_in > 0;
  }

  void skip(uInt count) {
    stream_.next_in += count;
    stream_.avail_in -= count;
  }

  [[noreturn]] void fail(const std::string& state) const {
    throw DataError(name_ + ": the gzip data is " + state + "; download the file again");
  }

  std::string name_;
  ByteSource source_;
  std::vector<char> input_ = std::vector<char>(std::size_t{1} << 16);
  z_stream stream_{};
  bool packed_ = false;
  bool bgzip_ = false;
  bool between_members_ = false;
};

}  // namespace detail

// For ReadOptions::open. Reads plain files too.
inline ByteSource open_gzip(const std::filesystem::path& path) {
  return [file = std::make_shared<detail::Gunzip>(path)](std::span<char> buffer) { return file->read(buffer); };
}

}  // namespace bitflock
