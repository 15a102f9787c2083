// Which part of the source goes where in the output.
#pragma once

#include <array>

#include "support/settings.hpp"
#include "support/weights.hpp"

namespace gpuscale::test {

struct Framing {
  Framing(const Description& source, const Description& output, const Settings& settings);

  // The part of the output between the bars.
  Description inner;
  int left = 0;
  int top = 0;

  Mapping across{};  // along the source's rows
  Mapping down{};
  bool transposed;  // the source's rows become columns
};

// R'G'B' and alpha, from 0 to 1.
std::array<double, 4> pad_colour(const Settings& settings);

}  // namespace gpuscale::test
