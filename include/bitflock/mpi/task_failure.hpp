// A task's exception, in a form that can travel between ranks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/constrained.hpp"
#include "bitflock/core/error.hpp"

namespace bitflock::detail {

struct TaskFailure {
  enum Kind : std::uint8_t { other, bad_option, bad_data, infeasible };

  std::size_t index = 0;
  Kind kind = other;
  std::string message{};  // or the bytes of a NoFeasibleMask's members

  static TaskFailure of(const std::exception_ptr& exception, std::size_t index = 0) {
    try {
      std::rethrow_exception(exception);
    } catch (const NoFeasibleMask& error) {
      return {index, infeasible, to_bytes(error.nearest, error.value, error.violation)};
    } catch (const std::invalid_argument& error) {
      return {index, bad_option, error.what()};
    } catch (const DataError& error) {
      return {index, bad_data, error.what()};
    } catch (const std::exception& error) {
      return {index, other, error.what()};
    } catch (...) {
      return {index, other, "a task threw something that is not a std::exception"};
    }
  }

  [[nodiscard]] std::exception_ptr exception() const {
    if (kind == bad_option) return std::make_exception_ptr(std::invalid_argument(message));
    if (kind == bad_data) return std::make_exception_ptr(DataError(message));
    if (kind == other) return std::make_exception_ptr(std::runtime_error(message));
    Mask nearest;
    double value = 0;
    double violation = 0;
    from_bytes(message, nearest, value, violation);
    return std::make_exception_ptr(NoFeasibleMask{nearest, value, violation});
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(index, kind, message);
  }
};

}  // namespace bitflock::detail
