// Hints to the compiler. They change the speed of the code, never a result.
#pragma once

#include "bitflock/core/strict_math.hpp"

#if defined(__GNUC__)
#define BITFLOCK_INLINE [[gnu::always_inline]] inline
#define BITFLOCK_COLD [[gnu::cold]]  // seldom run, so kept small and out of the hot paths
#define BITFLOCK_NOINLINE [[gnu::noinline]]
#define BITFLOCK_UNROLL _Pragma("GCC unroll 16")
#else
#define BITFLOCK_INLINE inline
#define BITFLOCK_COLD
#define BITFLOCK_NOINLINE
#define BITFLOCK_UNROLL
#endif
