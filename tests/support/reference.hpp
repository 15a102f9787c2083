// The right answer, in double precision. It shares no code with the library.
#pragma once

#include <optional>
#include <string>

#include "support/kernel.hpp"
#include "support/picture.hpp"
#include "support/settings.hpp"

namespace gpuscale::test {

// Resamples each channel onto the output's grid. Values keep the source's scale and meaning.
ExactPicture reference_scale(const Picture& source, const Description& output,
                             const Kernel& kernel);

// A sample's exact code, and the leeway that docs/pixels.md allows beyond the error bound: near
// black, where alpha is small, and for large floats. Elsewhere there is none.
struct Expected {
  double exact = 0;
  float below = 0;
  float above = 0;
};
using ExpectedPicture = BasicPicture<Expected>;

// All that a plan does, short of dithering and rounding.
ExpectedPicture reference_run(const Picture& source, const Description& output,
                              const Kernel& kernel, const Settings& settings = {});

ExactPicture exact_values(const ExpectedPicture& expected);

// As find_mismatch(), with the format's error bound and each sample's leeway.
std::optional<std::string> find_error(const Picture& actual, const ExpectedPicture& expected);

}  // namespace gpuscale::test
