// A bit string of fixed size that is cheap both when dense and when sparse.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/fingerprint.hpp"

namespace bitflock {
namespace detail {

// std::popcount is a library call unless the user compiles for a recent processor.
constexpr std::size_t count_ones(std::uint64_t word) {
  word -= (word >> 1) & 0x5555555555555555;
  word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333);
  return static_cast<std::size_t>((((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56);
}

}  // namespace detail

// Stored as 64-bit words, or as sorted indices while that is shorter. No result depends on which.
class Mask {
 public:
  static constexpr std::size_t max_bits = 0x7fffffff;

  // Walks the indices of the set bits, in rising order.
  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = std::size_t;

    Iterator() = default;
    std::size_t operator*() const {
      return word_ != 0 ? base_ + static_cast<std::size_t>(std::countr_zero(word_)) : static_cast<std::size_t>(*at_);
    }
    Iterator& operator++() {
      if (--left_ == 0) return *this;
      if (word_ == 0) {
        ++at_;
      } else {
        word_ &= word_ - 1;
        skip_zeros();
      }
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    friend bool operator==(const Iterator& a, const Iterator& b) { return a.left_ == b.left_; }

   private:
    friend Mask;
    explicit Iterator(const Mask& mask) : at_(mask.stored()), left_(mask.count_) {
      if (mask.sparse_ || left_ == 0) return;
      word_ = *at_;
      skip_zeros();
    }
    void skip_zeros() {
      for (; word_ == 0; base_ += 64) word_ = *++at_;
    }

    const std::uint64_t* at_ = nullptr;
    std::uint64_t word_ = 0;  // the unvisited bits of *at_; zero for sparse storage
    std::size_t base_ = 0;
    std::size_t left_ = 0;
  };

  // A view of the set bits, valid until the mask changes or moves.
  class Ones {
   public:
    explicit Ones(Iterator first) : first_(first) {}
    [[nodiscard]] Iterator begin() const { return first_; }
    [[nodiscard]] Iterator end() const { return {}; }
    [[nodiscard]] std::size_t size() const { return first_.left_; }
    [[nodiscard]] bool empty() const { return size() == 0; }

   private:
    Iterator first_;
  };

  Mask() = default;
  explicit Mask(std::size_t size) : size_(size) {
    if (size > max_bits) throw std::invalid_argument(detail::concatenate("a mask has at most ", max_bits, " bits"));
    clear();
  }
  Mask(std::size_t size, std::initializer_list<std::size_t> indices) : Mask(size, std::span{indices}) {}
  template <std::same_as<bool> Flag>
  Mask(std::size_t size, std::initializer_list<Flag> flags) : Mask(size, std::span{flags}) {}
  // A range of bools holds a flag for each bit. Other whole numbers are the indices of the set bits.
  template <class Range, std::integral Item = std::iter_value_t<decltype(std::begin(std::declval<Range&>()))>>
  Mask(std::size_t size, Range&& items) : Mask(size) {
    std::size_t length = 0;
    for (const Item item : items) {
      if constexpr (std::same_as<Item, bool>) {
        if (item && length < size) set(length);
      } else {
        set(static_cast<std::size_t>(item));
      }
      ++length;
    }
    if constexpr (std::same_as<Item, bool>) {
      if (length == size) return;
      throw std::invalid_argument(detail::concatenate("got ", length, " bools for a mask of ", size, " bits"));
    } else if (length == size && size > 2 && nth_one(count_ - 1) <= 1) {
      throw std::invalid_argument("a 0 or 1 for each bit would be read as indices: give the mask bools");
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] Ones ones() const { return Ones{Iterator{*this}}; }
  [[nodiscard]] std::vector<std::size_t> indices() const { return {ones().begin(), ones().end()}; }

  // Unchecked, like std::vector's.
  bool operator[](std::size_t index) const {
    return sparse_ ? std::binary_search(data_.begin(), data_.end(), index)
                   : (stored()[index / 64] >> index % 64 & 1) != 0;
  }

  // set, reset and flip throw std::out_of_range for an index past the end.
  void set(std::size_t index, bool value = true) {
    if (index >= size_ || (*this)[index] != value) flip(index);
  }
  void reset(std::size_t index) { set(index, false); }
  void flip(std::size_t index) {
    if (index >= size_ || size_ > always_short) return flip_long(index);
    flip_word(index);
  }
  void clear() {
    count_ = 0;
    dense_fingerprint_ = {size_, size_};
    sparse_ = size_ > always_dense;
    if (sparse_) return data_.clear();
    std::fill_n(room_for_words(), word_count(), 0);
  }

  // The index of the set bit with `rank` set bits before it, for rank < count().
  [[nodiscard]] std::size_t nth_one(std::size_t rank) const {
    if (sparse_) return static_cast<std::size_t>(data_[rank]);
    std::size_t position = 0;
    for (std::size_t here = 0; (here = detail::count_ones(stored()[position])) <= rank; ++position) rank -= here;
    std::uint64_t word = stored()[position];
    for (; rank > 0; --rank) word &= word - 1;
    return 64 * position + static_cast<std::size_t>(std::countr_zero(word));
  }

  // Bit i is bit i % 64 of word i / 64.
  [[nodiscard]] std::size_t word_count() const { return (size_ + 63) / 64; }
  void copy_words(std::span<std::uint64_t> words) const {
    if (sparse_) {
      std::fill(words.begin(), words.end(), 0);
      for (const std::uint64_t index : data_) words[index / 64] |= std::uint64_t{1} << index % 64;
    } else {
      std::copy_n(stored(), word_count(), words.data());
    }
  }
  // Takes word_count() words, and ignores their bits past size().
  void assign_words(std::span<const std::uint64_t> words) {
    std::uint64_t* const own = room_for_words();
    std::copy(words.begin(), words.end(), own);
    if (size_ % 64 != 0) own[size_ / 64] &= (std::uint64_t{1} << size_ % 64) - 1;
    sparse_ = false;
    std::size_t count = 0;
    for (std::size_t position = 0; position < word_count(); ++position) count += detail::count_ones(own[position]);
    count_ = count;
    if (size_ > always_short) dense_fingerprint_ = fingerprint_of_words();
    if (size_ > always_dense) store_sparsely_if_shorter();
  }

  // Replaces `indices` by those at which this mask and another of its size differ, in rising order.
  void differences(const Mask& other, std::vector<std::size_t>& indices) const {
    indices.clear();
    for (Words a{*this}, b{other}; !a.done() || !b.done();) {
      const std::size_t position = std::min(a.position(), b.position());
      for (std::uint64_t word = a.take(position) ^ b.take(position); word != 0; word &= word - 1) {
        indices.push_back(64 * position + static_cast<std::size_t>(std::countr_zero(word)));
      }
    }
  }

  // The number of bits that are set both here and in another mask of this size.
  [[nodiscard]] std::size_t count_common(const Mask& other) const {
    if (other.sparse_ && !(sparse_ && count_ <= other.count_)) return other.count_common(*this);
    std::size_t common = 0;
    if (sparse_) {
      for (const std::uint64_t index : data_) common += other[index] ? 1 : 0;
    } else {
      for (std::size_t i = 0; i < word_count(); ++i) common += detail::count_ones(stored()[i] & other.stored()[i]);
    }
    return common;
  }

  [[nodiscard]] detail::Fingerprint fingerprint() const {
    return sparse_ || size_ <= always_short ? fingerprint_of_words() : dense_fingerprint_;
  }

  friend bool operator==(const Mask& a, const Mask& b) {
    if (a.size_ != b.size_ || a.count_ != b.count_) return false;
    return a.sparse_ == b.sparse_ ? a.word_ == b.word_ && a.data_ == b.data_
                                  : std::equal(a.ones().begin(), Iterator{}, b.ones().begin());
  }

 private:
  // Up to here a pass over the words costs less than keeping indices sorted.
  static constexpr std::size_t always_dense = 2048;

  // Up to here a pass over the words costs less than keeping the fingerprint up to date.
  static constexpr std::size_t always_short = 512;

  [[nodiscard]] const std::uint64_t* stored() const { return size_ <= 64 ? &word_ : data_.data(); }
  std::uint64_t* room_for_words() {
    if (size_ <= 64) return &word_;
    data_.resize(word_count());
    return data_.data();
  }

  // Walks the words of either storage. Sparse storage skips those that are zero.
  struct Words {
    const Mask& mask;
    std::size_t next = 0;

    [[nodiscard]] bool done() const { return next == (mask.sparse_ ? mask.count_ : mask.word_count()); }
    [[nodiscard]] std::size_t position() const {
      return done() ? max_bits : mask.sparse_ ? static_cast<std::size_t>(mask.data_[next] / 64) : next;
    }
    // The word at a position that is not past position().
    std::uint64_t take(std::size_t wanted) {
      if (!mask.sparse_) return mask.stored()[next++];
      std::uint64_t word = 0;
      for (; position() == wanted; ++next) word |= std::uint64_t{1} << mask.data_[next] % 64;
      return word;
    }
  };

  [[nodiscard]] detail::Fingerprint fingerprint_of_words() const {
    detail::Fingerprint result{size_, size_};
    for (Words words{*this}; !words.done();) {
      const std::size_t position = words.position();
      result.toggle(position, words.take(position));
    }
    return result;
  }

  void flip_word(std::size_t index) {
    const std::uint64_t word = (size_ <= 64 ? word_ : data_[index / 64]) ^= std::uint64_t{1} << index % 64;
    count_ += 2 * static_cast<std::size_t>(word >> index % 64 & 1) - 1;
  }

  void flip_long(std::size_t index) {
    if (index >= size_) {
      throw std::out_of_range(detail::concatenate("bit ", index, " is outside a mask of ", size_, " bits"));
    }
    if (sparse_) return flip_sparse(index);
    dense_fingerprint_.toggle(index / 64, data_[index / 64]);
    flip_word(index);
    dense_fingerprint_.toggle(index / 64, data_[index / 64]);
    if (size_ > always_dense) store_sparsely_if_shorter();
  }

  void flip_sparse(std::uint64_t index) {
    const auto place = std::lower_bound(data_.begin(), data_.end(), index);
    if (place != data_.end() && *place == index) {
      data_.erase(place);
    } else {
      data_.insert(place, index);
    }
    count_ = data_.size();
    if (count_ <= word_count()) return;
    std::vector<std::uint64_t> words(word_count());
    copy_words(words);
    assign_words(words);
  }

  // Waits until indices take a quarter of the words' room, so that a mask near the border does not keep converting.
  void store_sparsely_if_shorter() {
    if (4 * count_ > data_.size()) return;
    data_ = std::vector<std::uint64_t>(ones().begin(), ones().end());
    sparse_ = true;
  }

  std::uint64_t word_ = 0;  // a mask of one word allocates nothing
  std::vector<std::uint64_t> data_;
  std::size_t size_ = 0;
  std::size_t count_ = 0;
  detail::Fingerprint dense_fingerprint_;  // of a long dense mask, so that one flip costs no pass over the words
  bool sparse_ = false;
};

// The set bits, as in "{3, 17, 40}".
inline std::string to_string(const Mask& mask) {
  std::string text = "{";
  for (const std::size_t index : mask.ones()) text.append(text.size() > 1 ? ", " : "").append(std::to_string(index));
  return text + '}';
}

}  // namespace bitflock

template <>
struct std::hash<bitflock::Mask> {
  std::size_t operator()(const bitflock::Mask& mask) const noexcept {
    return static_cast<std::size_t>(mask.fingerprint().low);
  }
};
