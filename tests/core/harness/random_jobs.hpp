// Seeded jobs.
#pragma once

#include "core/harness/job.hpp"
#include "support/frame_buffer.hpp"
#include "support/patterns.hpp"

namespace gpuscale::test {

Layout random_layout(Random& random);

// Of any format, kernel and siting, with no other change.
Job random_resize(Random& random, int longest_side);

// With conversions, framing and options too.
Job random_mixture(Random& random, int longest_side = 80);

}  // namespace gpuscale::test
