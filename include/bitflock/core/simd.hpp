// Vector instructions chosen at run time, so that a program built with plain -O2 still uses AVX2 or AVX-512.
//
// A kernel is written once, on raw pointers, with the register's size as a template parameter:
//
//   struct Twice {
//     template <std::size_t Bytes>
//     BITFLOCK_INLINE static void run(float* x, std::size_t n) {  // n is a multiple of 16
//       using P = simd::Pack<float, Bytes>;
//       for (std::size_t i = 0; i < n; i += P::width) (P::load(x + i) * P::all(2)).store(x + i);
//     }
//   };
//   simd::dispatch<Twice>(x, n);
//
// Only inlined code takes on the caller's instruction set, so whatever handles a Pack must be BITFLOCK_INLINE.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "bitflock/core/attributes.hpp"

#if defined(__GNUC__) && defined(__x86_64__)
#define BITFLOCK_X86_DISPATCH
#endif

namespace bitflock {

// An instruction set for the numerical kernels. Results on different paths may differ in their last bits.
enum class VectorPath : std::uint8_t { baseline, avx2, avx512 };

constexpr std::string_view to_string(VectorPath path) {
  if (path == VectorPath::avx512) return "avx512";
  return path == VectorPath::avx2 ? "avx2" : "baseline";
}

namespace detail {

inline VectorPath widest_vector_path() {
#ifdef BITFLOCK_X86_DISPATCH
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    return avx512 ? VectorPath::avx512 : VectorPath::avx2;
  }
#endif
  return VectorPath::baseline;
}

// A kernel that runs before this is initialised finds it zero, which is the baseline.
inline std::atomic<VectorPath> active_vector_path{widest_vector_path()};

}  // namespace detail

// The paths that this processor can run, narrowest first.
inline std::vector<VectorPath> available_vector_paths() {
  std::vector<VectorPath> paths;
  for (const VectorPath path : {VectorPath::baseline, VectorPath::avx2, VectorPath::avx512}) {
    if (path <= detail::widest_vector_path()) paths.push_back(path);
  }
  return paths;
}

// The path in use: the widest available, unless set_vector_path chose another.
inline VectorPath vector_path() { return detail::active_vector_path.load(std::memory_order_relaxed); }

// Chooses the path for the whole process, to compare paths or to agree with another machine. Call it between runs.
inline void set_vector_path(VectorPath path) {
  if (path > detail::widest_vector_path()) {
    throw std::invalid_argument("this processor cannot run the vector path " + std::string(to_string(path)));
  }
  detail::active_vector_path.store(path, std::memory_order_relaxed);
}

namespace detail::simd {

inline constexpr std::size_t max_bytes = 64;

// Rounds a count up to whole registers of T on every path.
template <class T = float>
constexpr std::size_t padded(std::size_t count) {
  constexpr std::size_t width = max_bytes / sizeof(T);
  return (count + width - 1) / width * width;
}

// The distance to keep between columns of `count` cells. It is an odd number of cache lines, so that a walk across the
// columns does not keep hitting the same cache set.
template <class T = float>
constexpr std::size_t column_stride(std::size_t count) {
  return padded<T>(count) | padded<T>(1);
}

template <class T>
struct AlignedAllocator {
  using value_type = T;
  AlignedAllocator() = default;
  template <class U>
  explicit AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}
  T* allocate(std::size_t n) { return static_cast<T*>(::operator new(n * sizeof(T), std::align_val_t{max_bytes})); }
  void deallocate(T* p, std::size_t /*n*/) { ::operator delete(p, std::align_val_t{max_bytes}); }
  bool operator==(const AlignedAllocator&) const = default;
};

// Storage whose registers never straddle two cache lines. Kernels accept any address, and are faster on these.
template <class T>
using Buffer = std::vector<T, AlignedAllocator<T>>;

template <class T, std::size_t Width>
struct Register {
#if defined(__GNUC__)
  using Type [[gnu::vector_size(Width * sizeof(T))]] = T;
#endif
};
template <class T>
struct Register<T, 1> {
  using Type = T;
};

// One register of T. `Bytes` of sizeof(T) or less gives a single number, for loop tails and plain compilers.
template <class T, std::size_t Bytes>
struct Pack {
  static constexpr std::size_t width = std::max<std::size_t>(Bytes / sizeof(T), 1);
  using Lanes = typename Register<T, width>::Type;
  Lanes v;

  BITFLOCK_INLINE static Pack all(T x) {
    // Through memory, since g++ 12 turns a vector initialiser into one insertion a lane.
    const T lanes[] = {x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x};
    static_assert(sizeof lanes >= sizeof(Lanes));
    return load(lanes);
  }
  BITFLOCK_INLINE static Pack load(const T* from) {
    Lanes lanes;
    std::memcpy(&lanes, from, sizeof lanes);
    return {lanes};
  }
  // The cell `row` of a column for each lane, on the baseline path.
  BITFLOCK_INLINE static Pack gather(const T* const* columns, std::size_t row)
    requires(width <= 2)
  {
    if constexpr (width == 2) {
      return {Lanes{columns[0][row], columns[1][row]}};
    } else {
      return {columns[0][row]};
    }
  }
  BITFLOCK_INLINE void store(T* to) const {
    const Lanes lanes = v;
    std::memcpy(to, &lanes, sizeof lanes);
  }

  // The same values in another type.
  template <class U>
  [[nodiscard]] BITFLOCK_INLINE Pack<U, width == 1 ? 1 : width * sizeof(U)> to() const {
#if defined(__GNUC__)
    if constexpr (width > 1) {
      return {__builtin_convertvector(v, typename Register<U, width>::Type)};
    } else
#endif
    {
      return {static_cast<U>(v)};
    }
  }
  // The same bits as another type.
  template <class U>
  [[nodiscard]] BITFLOCK_INLINE Pack<U, Bytes> as() const {
    return {__builtin_bit_cast(typename Pack<U, Bytes>::Lanes, v)};
  }

  BITFLOCK_INLINE friend Pack operator+(const Pack& a, const Pack& b) { return {a.v + b.v}; }
  BITFLOCK_INLINE friend Pack operator-(const Pack& a, const Pack& b) { return {a.v - b.v}; }
  BITFLOCK_INLINE friend Pack operator*(const Pack& a, const Pack& b) { return {a.v * b.v}; }
  BITFLOCK_INLINE friend Pack operator/(const Pack& a, const Pack& b) { return {a.v / b.v}; }
  BITFLOCK_INLINE friend Pack operator&(const Pack& a, const Pack& b) { return {a.v & b.v}; }
  BITFLOCK_INLINE friend Pack operator|(const Pack& a, const Pack& b) { return {a.v | b.v}; }
  // a b + c, as one instruction where there is one.
  BITFLOCK_INLINE friend Pack mul_add(const Pack& a, const Pack& b, const Pack& c) { return {a.v * b.v + c.v}; }
  // a < b ? yes : no, lane by lane. A comparison kept as a value would not survive the change of instruction set.
  BITFLOCK_INLINE friend Pack if_less(const Pack& a, const Pack& b, const Pack& yes, const Pack& no) {
    return {a.v < b.v ? yes.v : no.v};
  }
  // Both give b if either is NaN.
  BITFLOCK_INLINE friend Pack min(const Pack& a, const Pack& b) { return if_less(a, b, a, b); }
  BITFLOCK_INLINE friend Pack max(const Pack& a, const Pack& b) { return if_less(b, a, a, b); }

  [[nodiscard]] BITFLOCK_INLINE T first() const {
    if constexpr (width == 1) {
      return v;
    } else {
      return v[0];
    }
  }
  [[nodiscard]] BITFLOCK_INLINE T sum() const {
    if constexpr (width == 1) {
      return v;
    } else {
      return (half(0) + half(1)).sum();
    }
  }
  [[nodiscard]] BITFLOCK_INLINE T largest() const {
    if constexpr (width == 1) {
      return v;
    } else if constexpr (Bytes == 16 && width == 4) {  // swapped in place, or g++ branches on the last two
      const Pack pairs = max(*this, Pack{Lanes{v[2], v[3], v[0], v[1]}});
      return max(pairs, Pack{Lanes{pairs.v[1], pairs.v[0], pairs.v[3], pairs.v[2]}}).v[0];
    } else if constexpr (width == 2) {
      return max(*this, Pack{Lanes{v[1], v[0]}}).v[0];
    } else {
      return max(half(0), half(1)).largest();
    }
  }

 private:
  [[nodiscard]] BITFLOCK_INLINE Pack<T, Bytes / 2> half(std::size_t which) const {
    typename Pack<T, Bytes / 2>::Lanes lanes;
    std::memcpy(&lanes, reinterpret_cast<const char*>(&v) + (which * sizeof lanes), sizeof lanes);
    return {lanes};
  }
};

// The highest of many finite numbers, and its index. The index travels in the number's last bits, so that one maximum
// finds both.
template <class T, std::size_t Bytes>
class Highest {
 public:
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  struct Found {
    std::size_t index;
    T value;  // rounded towards zero
  };

  // `index_bits` is one less than a power of two, and at least the last index.
  BITFLOCK_INLINE explicit Highest(Word index_bits) : index_bits_(index_bits) {}

  // Takes the next register of values.
  BITFLOCK_INLINE void add(const Pack<T, Bytes>& values) {
    const Words key = (values.template as<Word>() & Words::all(~index_bits_)) | index_;
    best_ = max(key.template as<T>(), best_);
    index_ = index_ + Words::all(Words::width);
  }

  [[nodiscard]] BITFLOCK_INLINE Found found() const {
    constexpr std::size_t narrow = std::min<std::size_t>(Bytes, 16);  // masking in a register saves a round trip
    const T key = best_.largest();
    const auto value = Pack<T, narrow>::all(key).template as<Word>() & Pack<Word, narrow>::all(~index_bits_);
    return {static_cast<std::size_t>(std::bit_cast<Word>(key) & index_bits_), value.template as<T>().first()};
  }

 private:
  using Words = Pack<Word, Bytes>;
  static constexpr std::array<Word, 16> lanes{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  Word index_bits_;
  Words index_ = Words::load(lanes.data());
  Pack<T, Bytes> best_ = Pack<T, Bytes>::all(T{-0x1p126F});  // its index is 0
};

#if defined(__GNUC__)
inline constexpr std::size_t baseline_bytes = 16;
#else
inline constexpr std::size_t baseline_bytes = 1;
#endif

// Not inlined, or a caller would hold a copy of a kernel that most processors never run.
template <class Kernel, class... Args>
BITFLOCK_NOINLINE auto run_baseline(Args&&... args) {
  return Kernel::template run<baseline_bytes>(std::forward<Args>(args)...);
}

#ifdef BITFLOCK_X86_DISPATCH
template <class Kernel, class... Args>
[[gnu::target("avx512f,avx512dq,avx512vl,avx512bw,avx2,fma")]] auto run_avx512(Args&&... args) {
  return Kernel::template run<64>(std::forward<Args>(args)...);
}

template <class Kernel, class... Args>
[[gnu::target("avx2,fma")]] auto run_avx2(Args&&... args) {
  return Kernel::template run<32>(std::forward<Args>(args)...);
}
#endif

// Calls `Kernel::run<Bytes>(args...)`, compiled for the active path.
template <class Kernel, class... Args>
auto dispatch(Args&&... args) {
#ifdef BITFLOCK_X86_DISPATCH
  const VectorPath path = vector_path();
  if (path == VectorPath::avx512) return run_avx512<Kernel>(std::forward<Args>(args)...);
  if (path == VectorPath::avx2) return run_avx2<Kernel>(std::forward<Args>(args)...);
#endif
  return run_baseline<Kernel>(std::forward<Args>(args)...);
}

}  // namespace detail::simd
}  // namespace bitflock
