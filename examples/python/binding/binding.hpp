// What the parts of the extension module share: reading Python's options, and making its arrays and results.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/core/mask.hpp"

namespace python {

namespace bf = bitflock;
namespace nb = nanobind;
using namespace nb::literals;

void bind_search(nb::module_& module);
void bind_selection(nb::module_& module);

// The library's messages name the program's options. This names Python's in their place.
std::string in_python_terms(std::string message);

// A new array of bools, which Python may keep or change, with the masks one after another.
nb::object to_array(std::span<const bf::Mask> masks, std::initializer_list<std::size_t> shape);

inline nb::object to_array(const bf::Mask& mask) { return to_array({&mask, 1}, {mask.size()}); }

template <class T>
nb::object to_array(const std::vector<T>& values) {
  return nb::ndarray<nb::numpy, T>(const_cast<T*>(values.data()), {values.size()}).cast(nb::rv_policy::copy);
}

// A list of convert(item) for each item.
template <class Range, class Convert>
nb::list to_list(const Range& items, Convert convert) {
  nb::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

// A class of bitflock/_results.py.
inline nb::object result_class(const char* name) { return nb::module_::import_("bitflock._results").attr(name); }

// Runs Python's signal handlers, so that Ctrl-C becomes an exception. The caller must hold the GIL.
inline void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

// Keyword arguments, read into the library's option structs. One that is absent or None leaves the library's default.
class Keywords {
 public:
  explicit Keywords(const nb::dict& given) { unread_.update(given); }

  template <class T>
  Keywords& operator()(const char* name, T& field) {
    nb::object value = unread_.attr("pop")(name, nb::none());
    // nanobind would refuse NumPy's bools, and cut its short floats to whole numbers.
    if (nb::isinstance(value, nb::module_::import_("numpy").attr("generic"))) value = value.attr("item")();
    if (value.is_none() || nb::try_cast(value, field)) return *this;
    throw nb::type_error(nb::str("{} cannot be {!r:.100}").format(name, value).c_str());
  }

  template <class T>
  T get(const char* name, T otherwise = {}) {
    (*this)(name, otherwise);
    return otherwise;
  }

  void require_all_read(const char* kind = "option") const {
    if (unread_.size() > 0)
      throw nb::type_error(nb::str("there is no {} {!r}").format(kind, unread_.keys()[0]).c_str());
  }

 private:
  nb::dict unread_;
};

}  // namespace python
