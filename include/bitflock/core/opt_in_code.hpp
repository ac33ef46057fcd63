// The code that each opt-in option of RunOptions brings with it.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "bitflock/core/any_state.hpp"
#include "bitflock/core/crew.hpp"
#include "bitflock/core/options.hpp"
#include "bitflock/core/stand_ins/annealer.hpp"
#include "bitflock/core/stand_ins/breeder.hpp"
#include "bitflock/core/stand_ins/every_size.hpp"

namespace bitflock::detail {

struct BySizeTable {
  std::unique_ptr<AnyState<Score>> (*start)(std::unique_ptr<AnyState<Score>> usual, std::size_t batch_size,
                                            const Outset& outset);
};

struct NoisyTable {
  std::unique_ptr<AnyState<Score>> (*start)(std::size_t batch_size, const Outset& outset);
};

struct InFlightTable {
  std::unique_ptr<AnyState<Score>> (*start)(std::size_t batch_size, const Outset& outset);
  std::unique_ptr<Crew> (*hire)(std::size_t threads, Crew::Task task);
};

template <class Answer, class State>
std::unique_ptr<AnyState<Answer>> start_stand_in(std::size_t batch_size, const Outset& outset) {
  return hold<Answer>([&] { return State{batch_size, outset.domain, Stream{outset.options.seed}, outset.masks}; });
}

template <class Given>
struct BySizeCode {
  static std::unique_ptr<AnyState<Score>> start(std::unique_ptr<AnyState<Score>> usual, std::size_t batch_size,
                                                const Outset& outset) {
    using State = stand_ins::EverySize<AnyState<Score>>;
    return hold<Score>([&] { return State{std::move(usual), batch_size, outset.domain, Stream{outset.options.seed}}; });
  }
  static constexpr BySizeTable table{start};
};

template <class Given>
struct NoisyCode {
  static constexpr NoisyTable table{start_stand_in<Score, stand_ins::Breeder>};
};

template <class Given>
struct InFlightCode {
  static std::unique_ptr<Crew> hire(std::size_t threads, Crew::Task task) {
    return std::make_unique<ThreadCrew<Crew::Task>>(threads, std::move(task));
  }
  static constexpr InFlightTable table{start_stand_in<Score, stand_ins::Annealer<Score>>, hire};
};

}  // namespace bitflock::detail
