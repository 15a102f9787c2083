#pragma once

#include <vector>

#include "job.hpp"

namespace gpuscale::bench {

enum class Sweep {
  // Sources from 360p to 8K, ratios from 1/8 to 4, odd sizes and crops, the usual formats at 8 and
  // 10 bits, and every kernel.
  kResizes,
  // Also ratios to 1/32, changes of format and colour, and the other options.
  kEverything
};

// Always the same ones.
std::vector<Job> sweep_jobs(Sweep sweep, int count);

}  // namespace gpuscale::bench
