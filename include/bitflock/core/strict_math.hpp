// NaN marks an invalid score or a missing cell, and infinity the worst score. A compiler that may assume that neither
// occurs drops the tests for them, and the results are silently wrong.
#pragma once

#if (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(_M_FP_FAST)
#error "bitflock needs NaN: drop -ffast-math, -Ofast, -ffinite-math-only or /fp:fast, or add -fno-finite-math-only"
#endif
