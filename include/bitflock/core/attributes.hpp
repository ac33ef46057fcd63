// Hints to the compiler. They change the speed of the code and of compiling it, never a result.
#pragma once

#include "bitflock/core/strict_math.hpp"

// Makes a function or class a template, so that only programs that use it instantiate what it calls. Without this,
// every program would spend seconds on the readers, the selection methods and the engines that it never runs.
#define BITFLOCK_LAZY template <class = void>

#if defined(__GNUC__)
#define BITFLOCK_INLINE [[gnu::always_inline]] inline
#define BITFLOCK_COLD [[gnu::cold]]  // seldom run, so kept small and out of the hot paths
#define BITFLOCK_NOINLINE [[gnu::noinline]]
#define BITFLOCK_UNROLL _Pragma("GCC unroll 16")
#define BITFLOCK_PREFETCH(address) __builtin_prefetch(address)
#else
#define BITFLOCK_INLINE inline
#define BITFLOCK_COLD
#define BITFLOCK_NOINLINE
#define BITFLOCK_UNROLL
#define BITFLOCK_PREFETCH(address) static_cast<void>(0)
#endif
