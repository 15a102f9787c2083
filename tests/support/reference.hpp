// The right answer, in double precision. It shares no code with the library.
#pragma once

#include "support/kernel.hpp"
#include "support/picture.hpp"

namespace gpuscale::test {

// Resamples each channel onto the output's grid. Values keep the source's scale and meaning.
ExactPicture reference_scale(const Picture& source, const Description& output,
                             const Kernel& kernel);

}  // namespace gpuscale::test
