// A fitness that knows what one flip would do.
#pragma once

#include <concepts>
#include <cstddef>

#include "bitflock/core/fitness.hpp"
#include "bitflock/core/mask.hpp"

namespace bitflock {

// A walker stands on one mask. gain(bit) is the score after flipping that bit, minus the score now; it is NaN if the
// flip would make the mask invalid. flip(bit) takes the step. One thread at a time uses a walker.
template <class W>
concept Walker = std::move_constructible<W> && requires(W& walker, std::size_t bit) {
  { walker.gain(bit) } -> std::convertible_to<double>;
  walker.flip(bit);
};

// f.walker(mask) gives a walker on that mask. Several threads may call it at once.
template <class F>
concept WalkableFitness = Fitness<F> && requires(F& fitness, const Mask& mask) {
  { fitness.walker(mask) } -> Walker;
};

}  // namespace bitflock
