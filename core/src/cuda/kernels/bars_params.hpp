// What the host passes to the kernel that paints bars.
#pragma once

#include "plan/pass.hpp"

namespace gs::cuda {

constexpr int kBarThreads = 128;
constexpr int kBarRowsPerBlock = 4;

struct BarsParams {
  Frame output;
  Bar bars[2 * kMaxPlanes];
};

}  // namespace gs::cuda
