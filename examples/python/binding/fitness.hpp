// A Python function as one of the library's fitnesses.
#pragma once

#include <nanobind/stl/array.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "binding.hpp"
#include "bitflock/core/constrained.hpp"

namespace python {

inline bf::Mask to_mask(nb::handle flags, std::size_t bits) {
  nb::ndarray<const bool, nb::ndim<1>, nb::c_contig> array;
  const nb::object given = nb::module_::import_("numpy").attr("asarray")(flags, "order"_a = "C");
  // Whole numbers could be flags or indices, so they are not converted.
  if (!nb::try_cast(given, array, false)) throw nb::type_error("a mask must hold a bool for each bit");
  return {bits, std::span{array.data(), array.size()}};
}

[[noreturn]] inline void refuse_answer(nb::handle given, const std::string& wanted) {
  throw nb::type_error(nb::str("the fitness gave {!r:.100}, and must give {}").format(given, wanted).c_str());
}

inline void read_answer(nb::handle given, std::size_t /*bits*/, double& answer) {
  if (nb::try_cast(given, answer)) return;
  refuse_answer(given, "a number; for (value, violation), pass constrained=True");
}

inline void read_answer(nb::handle given, std::size_t bits, bf::Constrained& answer) {
  std::vector<nb::object> parts;
  if (!nb::try_cast(given, parts) || parts.size() < 2 || parts.size() > 3 || !nb::try_cast(parts[0], answer.value) ||
      !nb::try_cast(parts[1], answer.violation)) {
    refuse_answer(given, "(value, violation) or (value, violation, repaired mask)");
  }
  if (parts.size() == 3) answer.repaired = to_mask(parts[2], bits);
}

template <std::size_t N>
void read_answer(nb::handle given, std::size_t /*bits*/, std::array<double, N>& answer) {
  if (!nb::try_cast(given, answer)) refuse_answer(given, "as many numbers as objectives=" + std::to_string(N));
}

// Both fitnesses may be called on any thread, with or without the GIL.
template <class Answer>
struct OneByOne {
  nb::handle function;

  Answer operator()(const bf::Mask& mask) const {
    const nb::gil_scoped_acquire gil;
    check_signals();
    Answer answer{};
    read_answer(function(to_array(mask)), mask.size(), answer);
    return answer;
  }
};

// The function gets a row for each mask.
template <class Answer>
struct Batched {
  nb::handle function;

  std::vector<Answer> operator()(std::span<const bf::Mask> masks) const {
    if (masks.empty()) return {};
    const nb::gil_scoped_acquire gil;
    const std::size_t bits = masks.front().size();
    const nb::object given = function(to_array(masks, {masks.size(), bits}));
    if (!nb::isinstance<nb::iterable>(given)) refuse_answer(given, "an answer for each row, since batch=True");
    std::vector<Answer> answers;
    for (const nb::handle item : given) read_answer(item, bits, answers.emplace_back());
    return answers;
  }
};

}  // namespace python
