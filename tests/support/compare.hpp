// How far one picture is from another.
#pragma once

#include <optional>
#include <string>

#include "support/picture.hpp"

namespace gpuscale::test {

// The library's promise, in codes from the exact value.
inline double error_bound(const Format& format) {
  if (format.is_float()) return 0x1p-16;
  return format.depth == 8 ? 0.75 : 1.0;
}

// Says where and by how much `actual` is further than `bound` from `expected`, in a line for each
// channel at fault; empty if it is nowhere. Whole codes are first clamped to the format's.
// Defined for Picture and ExactPicture.
template <class Actual, class Expected>
std::optional<std::string> find_mismatch(const BasicPicture<Actual>& actual,
                                         const BasicPicture<Expected>& expected, double bound = 0);

// In codes, over all samples. It is infinite if the sizes differ.
double mean_difference(const Picture& actual, const Picture& expected);

}  // namespace gpuscale::test
