// PQ's EOTF with a table in shared memory, in half the formula's instructions.
#pragma once

#include "cuda/device/shared.cuh"
#include "cuda/tensor/params.hpp"

namespace gs::cuda {

// A line for each segment gives the light to about one part in 200,000.
class PqTable {
 public:
  // The thread block must synchronise before the table is used.
  static GS_INLINE void load(const ColourOps& ops) {
    const auto* lines = reinterpret_cast<const float2*>(ops.pq_table);
#pragma unroll 3
    for (int segment = threadIdx.x; segment <= kPqSegments; segment += blockDim.x)
      reinterpret_cast<float2*>(shared_memory + kSchedulerBytes)[segment] = __ldg(lines + segment);
  }

  template <class Pixels>
  static GS_INLINE void apply(Pixels& pixels) {
    // Adding 2^23 leaves the whole part in the low bits.
    constexpr uint32_t kBitsOf2To23 = 0x4B000000;
    const uint32_t origin = hidden(shared_address(kSchedulerBytes) - kBitsOf2To23 * 8);
    map_channels(pixels, [origin](float value) {
      const float signal = real::saturate(value);
      const uint32_t bits = __float_as_uint(__fmaf_rd(signal, kPqSegments, 0x1p23F));
      const auto line = load_shared<float2>(bits * 8 + origin);
      const float root = fmaf(line.y, signal, line.x);
      return root * root;
    });
  }
};

}  // namespace gs::cuda
