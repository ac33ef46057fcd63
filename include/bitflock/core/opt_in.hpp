// An option that is set and read like a plain value, but whose code is compiled only into programs that set it.
//
// The searches for noise, for calls in flight and for every size would together double the time that it takes to
// compile any call of maximize.
#pragma once

#include <concepts>

namespace bitflock::detail {

// Code<Given>::table is the feature's Table of functions. It is named only by the constructor, which is a template.
template <class Value, class Table, template <class> class Code>
class OptIn {
 public:
  OptIn() = default;

  template <std::convertible_to<Value> Given>
    requires(!std::same_as<Given, OptIn>)
  OptIn(Given value) : value_(static_cast<Value>(value)), table_(&Code<Given>::table) {}

  operator Value() const { return value_; }

  // Only if the option has been set.
  const Table* operator->() const { return table_; }

 private:
  Value value_{};
  const Table* table_ = nullptr;
};

}  // namespace bitflock::detail
