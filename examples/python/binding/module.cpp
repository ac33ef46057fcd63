// The extension module bitflock._core, and how the library's masks and errors appear in Python.
#include <exception>
#include <string_view>
#include <system_error>

#include "binding.hpp"
#include "bitflock/core/constrained.hpp"
#include "bitflock/core/error.hpp"

namespace python {

std::string in_python_terms(std::string message) {
  constexpr std::pair<std::string_view, std::string_view> terms[] = {
      {"--no-groups", "independent=True"}, {"--no-counts", "counts=False"}, {"--counts", "counts=True"},
      {"--max-features", "max_features"},  {"--batch", "batches="},         {"--align", "align=True"}};
  for (const auto& [option, keyword] : terms) {
    for (std::size_t at = 0; (at = message.find(option, at)) != std::string::npos;) {
      message.replace(at, option.size(), keyword);
    }
  }
  return message;
}

nb::object to_array(std::span<const bf::Mask> masks, std::initializer_list<std::size_t> shape) {
  const std::size_t bits = masks.front().size();
  bool* const flags = new bool[masks.size() * bits]{};
  const nb::capsule owner{flags, [](void* data) noexcept { delete[] static_cast<bool*>(data); }};
  for (std::size_t i = 0; i < masks.size(); ++i) {
    for (const std::size_t bit : masks[i].ones()) flags[(i * bits) + bit] = true;
  }
  return nb::ndarray<nb::numpy, bool>(flags, shape, owner).cast();
}

namespace {

void raise(const nb::object& error) { PyErr_SetObject(error.type().ptr(), error.ptr()); }

// nanobind itself makes a ValueError of std::invalid_argument, and a RuntimeError of std::runtime_error.
void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const bf::NoFeasibleMask& error) {
    raise(result_class("NoFeasibleMask")(error.what(), to_array(error.nearest), error.value, error.violation));
  } catch (const bf::DataError& error) {
    raise(result_class("DataError")(in_python_terms(error.what())));
  } catch (const std::system_error& error) {
    raise(nb::handle(PyExc_OSError)(error.code().value(), error.what()));
  }
}

}  // namespace
}  // namespace python

NB_MODULE(_core, module) {
  nanobind::register_exception_translator(python::translate);
  python::bind_search(module);
  python::bind_selection(module);
}
