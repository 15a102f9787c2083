#pragma once

namespace gs {

// All for values that are not negative.

template <class Integer>
constexpr Integer ceil_div(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
  return ceil_div(value, multiple) * multiple;
}

template <class Integer>
constexpr Integer round_down(Integer value, Integer multiple) {
  return value / multiple * multiple;
}

}  // namespace gs
