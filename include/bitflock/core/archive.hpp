// A portable binary format for checkpoints, saved models and messages between machines.
//
// It holds numbers, enums, strings, vectors, arrays, pairs, optionals, Masks, Eigen matrices, empty structs, and
// default-constructible types with `template <class Archive> void serialize(Archive& archive) { archive(a, b, c); }`.
// That one function both writes and reads; `archive.reading()` tells which, for checks that follow a read.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/mask.hpp"

namespace bitflock {
namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

template <class T>
concept EigenMatrix = requires(T& matrix) {
  matrix.resize(matrix.rows(), matrix.cols());
  T::RowsAtCompileTime;
};

// Integers wider than a byte all take eight, since `long` and std::size_t differ between platforms.
template <class Number>
inline constexpr std::size_t stored_width = sizeof(Number) == 1 || std::floating_point<Number> ? sizeof(Number) : 8;

template <std::floating_point Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

}  // namespace detail

// A reader throws DataError rather than read past the end, and allocates in proportion to the bytes that are there.
class Archive {
 public:
  Archive() = default;                                                          // writes
  explicit Archive(std::string_view bytes) : unread_(bytes), reading_(true) {}  // reads

  // A writer changes none of the values.
  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

  [[nodiscard]] bool reading() const { return reading_; }
  [[nodiscard]] bool at_end() const { return unread_.empty(); }
  [[nodiscard]] std::string_view unread() const { return unread_; }
  [[nodiscard]] std::string take() { return std::move(written_); }

  // For a `serialize` function that checks what it has read.
  static void require(bool sound) {
    if (!sound) throw DataError("the saved data is damaged");
  }

 private:
  // Gives the number that it wrote or read, in `width` little-endian bytes.
  std::uint64_t word(std::uint64_t bits, std::size_t width) {
    if (!reading_) {
      char bytes[8];
      for (std::size_t i = 0; i < 8; ++i) bytes[i] = static_cast<char>(bits >> 8 * i);
      written_.append(bytes, width);
      return bits;
    }
    require(width <= unread_.size());
    bits = 0;
    for (std::size_t i = 0; i < width; ++i) bits |= std::uint64_t{static_cast<unsigned char>(unread_[i])} << 8 * i;
    unread_.remove_prefix(width);
    return bits;
  }

  // A reader refuses a number above `limit`.
  std::size_t bounded(std::size_t number, std::size_t limit) {
    const std::uint64_t stored = word(number, 8);
    require(!reading_ || stored <= limit);
    return static_cast<std::size_t>(stored);
  }

  void transfer(std::string& text) {
    const std::size_t size = bounded(text.size(), unread_.size());
    if (!reading_) return static_cast<void>(written_ += text);
    require(size <= unread_.size());
    text = unread_.substr(0, size);
    unread_.remove_prefix(size);
  }

  // As indices or as words, whichever is shorter.
  void transfer(Mask& mask) {
    const std::size_t size = bounded(mask.size(), Mask::max_bits);
    const std::size_t count = bounded(mask.count(), size);
    if (reading_) mask = Mask(size);
    if (count >= mask.word_count()) {
      std::vector<std::uint64_t> words(reading_ ? 0 : mask.word_count());
      if (!reading_) mask.copy_words(words);
      transfer(words);
      require(words.size() == mask.word_count());
      if (reading_) mask.assign_words(words);
    } else if (!reading_) {
      for (const std::size_t index : mask.ones()) word(index, 8);
    } else {
      for (std::size_t least = 0; mask.count() < count;) {
        const std::size_t index = bounded(0, size - 1);
        require(index >= least);
        mask.flip(index);
        least = index + 1;
      }
    }
  }

  template <class T, class Allocator>
  void transfer(std::vector<T, Allocator>& values) {
    const std::size_t size = bounded(values.size(), unread_.size());
    if (reading_) values = std::vector<T, Allocator>(size);
    for (auto&& item : values) {
      if constexpr (std::same_as<T, bool>) {
        if (word(item, 1) != 0 && reading_) item = true;
      } else {
        transfer(item);
      }
    }
  }

  template <class T, std::size_t Size>
  void transfer(std::array<T, Size>& values) {
    for (T& item : values) transfer(item);
  }

  template <detail::EigenMatrix Matrix>
  void transfer(Matrix& matrix) {
    using Index = decltype(matrix.rows());
    const auto rows = static_cast<Index>(bounded(static_cast<std::size_t>(matrix.rows()), Mask::max_bits));
    const auto columns = static_cast<Index>(bounded(static_cast<std::size_t>(matrix.cols()), Mask::max_bits));
    if (reading_) {
      require(Matrix::RowsAtCompileTime < 0 || rows == Matrix::RowsAtCompileTime);
      require(Matrix::ColsAtCompileTime < 0 || columns == Matrix::ColsAtCompileTime);
      const std::uint64_t cells = static_cast<std::uint64_t>(rows) * static_cast<std::uint64_t>(columns);
      require(cells <= unread_.size() / detail::stored_width<typename Matrix::Scalar>);
      matrix.resize(rows, columns);
    }
    for (Index i = 0; i < matrix.size(); ++i) transfer(matrix(i % rows, i / rows));
  }

  template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void transfer(T& value) {
    if constexpr (std::floating_point<T>) {
      const auto bits = static_cast<detail::BitsOf<T>>(word(std::bit_cast<detail::BitsOf<T>>(value), sizeof(T)));
      if (reading_) value = std::bit_cast<T>(bits);
    } else {
      const std::uint64_t bits = word(static_cast<std::uint64_t>(value), detail::stored_width<T>);
      if (reading_) value = static_cast<T>(bits);
      require(sizeof(T) == 1 || static_cast<std::uint64_t>(value) == bits);
    }
  }

  template <class T>
  void transfer(T& value) {
    if constexpr (detail::is_instance<T, std::pair>) {
      (*this)(value.first, value.second);
    } else if constexpr (detail::is_instance<T, std::optional>) {
      const bool present = word(value.has_value(), 1) != 0;
      if (reading_) value = present ? T{typename T::value_type{}} : T{};
      if (present) transfer(*value);
    } else if constexpr (std::is_empty_v<T>) {
      word(0, 1);
    } else {
      value.serialize(*this);
    }
  }

  std::string written_;
  std::string_view unread_;
  bool reading_ = false;
};

template <class... Values>
std::string to_bytes(const Values&... values) {
  Archive writer;
  writer(const_cast<Values&>(values)...);
  return writer.take();
}

// Reads what to_bytes wrote, which must be all of `bytes`.
template <class... Values>
void from_bytes(std::string_view bytes, Values&... values) {
  Archive reader{bytes};
  reader(values...);
  Archive::require(reader.at_end());
}

}  // namespace bitflock
