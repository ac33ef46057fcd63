// Whole files: writing one so that a crash leaves either the old contents or the new, and reading one back.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#if __has_include(<unistd.h>)
#include <fcntl.h>
#include <unistd.h>
#endif

namespace bitflock {
namespace detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] inline void fail_to(const char* verb, const std::filesystem::path& path, int cause = errno) {
  throw std::system_error(cause, std::generic_category(), std::string("cannot ") + verb + " '" + path.string() + "'");
}

// The entries of /dev/fd stand for this process's open files. /dev/stdout is a link to one.
inline bool is_descriptor(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::equivalent(path.parent_path(), "/dev/fd", error);
}

// Where a chain of links ends, whether or not a file is there yet.
inline std::filesystem::path link_target(const std::filesystem::path& path) {
  constexpr int most_links = 40;
  std::filesystem::path target = path;
  std::error_code error;
  for (int links = 0; !is_descriptor(target) && std::filesystem::is_symlink(target, error); ++links) {
    if (links == most_links) fail_to("write", path, ELOOP);
    target = target.parent_path() / std::filesystem::read_symlink(target);
  }
  return target;
}

// A new file beside `path`, which is removed again unless it takes that path's place.
class Replacement {
 public:
  explicit Replacement(const std::filesystem::path& path) : path_(path), target_(link_target(path)) {
    std::error_code error;
    if (path.empty()) fail_to("write", path, ENOENT);
    if (std::filesystem::is_directory(path, error)) fail_to("write", path, EISDIR);
    // Renaming needs no right to write the old file, so ask for that right here.
    if (std::filesystem::exists(target_, error) && !File{std::fopen(target_.string().c_str(), "ab")})
      fail_to("write", path);
    for (int attempt = 0; !file_; ++attempt) {
      name_ = target_.string() + ".part" + std::to_string(attempt);
      file_.reset(std::fopen(name_.c_str(), "wbx"));
      if (!file_ && errno != EEXIST) fail_to("write", path);
    }
    const auto old = std::filesystem::status(target_, error);
    if (!error) std::filesystem::permissions(name_, old.permissions(), error);
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    file_.reset();
    if (!name_.empty()) std::remove(name_.c_str());
  }

  [[nodiscard]] std::FILE* file() const { return file_.get(); }

  void commit() {
#if __has_include(<unistd.h>)
    if (::fsync(::fileno(file())) != 0 && errno != EINVAL) fail_to("write", path_);
#endif
    if (std::fclose(file_.release()) != 0) fail_to("write", path_);
    std::error_code error;
    std::filesystem::rename(name_, target_, error);
    if (error) fail_to("write", path_, error.default_error_condition().value());
    name_.clear();
#if __has_include(<unistd.h>)
    // The new name survives a crash only once the folder is on the disk too. Not every folder can be synced.
    const int folder = ::open((target_.parent_path() / ".").c_str(), O_RDONLY);
    if (folder < 0) return;
    ::fsync(folder);
    ::close(folder);
#endif
  }

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;
  std::string name_;
  File file_;
};

// A device, a pipe or a file that the process has open, such as /dev/stdout, is written to and never replaced.
inline bool is_stream(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::is_other(path, error) || is_descriptor(link_target(path));
}

inline File open_stream(const std::filesystem::path& path) {
#if __has_include(<unistd.h>)
  // Opening it anew would empty a file that the shell appends to.
  if (const std::filesystem::path target = link_target(path); is_descriptor(target)) {
    if (!std::filesystem::exists(target)) fail_to("write", path, EBADF);
    std::fflush(nullptr);
    return File{::fdopen(::dup(std::atoi(target.filename().c_str())), "wb")};
  }
#endif
  return File{std::fopen(path.string().c_str(), "wb")};
}

}  // namespace detail

// Throws std::system_error, naming the path and the cause, if write_atomically could not write there. Changes nothing.
inline void require_writable(const std::filesystem::path& path) {
  if (!detail::is_stream(path)) const detail::Replacement trial{path};
}

// Throws std::system_error, naming the path and the cause, and then leaves any old file as it was.
inline void write_atomically(const std::filesystem::path& path, std::string_view bytes) {
  const auto write = [&](std::FILE* file) {
    const bool written = file != nullptr && (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file) == 1);
    if (!written || std::fflush(file) != 0) detail::fail_to("write", path);
  };
  if (detail::is_stream(path)) return write(detail::open_stream(path).get());
  detail::Replacement replacement{path};
  write(replacement.file());
  replacement.commit();
}

// Throws std::system_error, naming the path and the cause.
inline std::string read_bytes(const std::filesystem::path& path) {
  const detail::File file{std::fopen(path.string().c_str(), "rb")};
  if (!file) detail::fail_to("read", path);
  std::string bytes;
  char block[1 << 14];
  while (const std::size_t size = std::fread(block, 1, sizeof block, file.get())) bytes.append(block, size);
  if (std::ferror(file.get()) != 0) detail::fail_to("read", path);
  return bytes;
}

}  // namespace bitflock
