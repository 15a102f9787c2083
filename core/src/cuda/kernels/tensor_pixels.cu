// The tensor-core kernel for any stage: a warp brings every channel of a tile together before it
// writes, so planes may be packed, mixed, relit or laid out anew. A block does both passes for its
// part of the picture, so that they share the source in shared memory.
#if __CUDA_ARCH__ >= 800

#include "cuda/kernels/sources.cuh"
#include "cuda/kernels/tour.cuh"

namespace gs::cuda {
namespace {

template <class Source, bool kRelights>
GS_INLINE void run_strip(const PassJob& job, const Light& light, int strip, const Tour& tour) {
  const BlockPlace block = tour.place();
  const int index = block.x * job.strips + strip;
  const Source source(job, {index, block.y, job.row_groups, tour.offset()});
  tour.await_windows();

  if (index * kGroup >= job.destination.width) return;
  const int x = index * kGroup + own_quad() * kQuad;
  const int top = block.y * job.row_groups * kGroup;
  const int turns = min(job.row_groups, (job.destination.height - top + kGroup - 1) / kGroup);
#pragma unroll 1
  for (int turn = 0; turn < turns; ++turn) {
    Lanes<2> lanes;
    source.compute(job, turn, lanes);
    const int y = top + turn * kGroup + own_row();
    if constexpr (kRelights) {
      lanes.relight_and_write(light, job.recodes, job.destination, x, y);
    } else {
      lanes.write(job.destination, x, y);
    }
  }
}

template <class Source, bool kRelights, int kPasses>
GS_INLINE void run_passes(const PixelsParams& params) {
  let_next_kernel_start();
  Tour tour(params);
  const int warp = warp_in_block();
  const int pass = kPasses > 1 && warp >= params.jobs[0].strips ? 1 : 0;
  const int strip = warp - pass * params.jobs[0].strips;
#pragma unroll 1
  do {
    run_strip<Source, kRelights>(params.jobs[pass], params.light, strip, tour);
  } while (tour.next());
}

}  // namespace

// `warps` are to fit on a multiprocessor, which sets the limit on registers.
#define GS_KERNEL(name, warps, Source, Sample, precision, relights, passes)     \
  extern "C" __global__ void __launch_bounds__(warps* kWarpSize, 1)             \
      name(const __grid_constant__ PixelsParams params) {                       \
    run_passes<Source<Sample, Precision::precision>, relights, passes>(params); \
  }

// With one pass, the job's place in the parameters is known, which saves a load for each use.
GS_KERNEL(pixels_unscaled_byte, 24, UnscaledYuv, uint8_t, kSplitWeights, false, 1)
GS_KERNEL(pixels_yuv_byte_one_pass, 20, Yuv, uint8_t, kSplitWeights, false, 1)
GS_KERNEL(pixels_yuv_byte, 20, Yuv, uint8_t, kSplitWeights, false, 2)
GS_KERNEL(pixels_yuv_word, 20, Yuv, uint16_t, kSplitWeights, false, 2)
GS_KERNEL(pixels_hdr, 20, Yuv, uint16_t, kSplit, true, 2)
GS_KERNEL(pixels_planes_byte, 16, Planes, uint8_t, kSplit, false, 2)
GS_KERNEL(pixels_planes_byte_light, 16, Planes, uint8_t, kSplit, true, 2)
GS_KERNEL(pixels_planes_word, 16, Planes, uint16_t, kSplit, false, 2)
GS_KERNEL(pixels_planes_word_light, 16, Planes, uint16_t, kSplit, true, 2)
GS_KERNEL(pixels_packed, 16, Packed, uint8_t, kSplitWeights, false, 2)
GS_KERNEL(pixels_packed_split, 16, Packed, uint8_t, kSplit, false, 2)
GS_KERNEL(pixels_packed_light, 16, Packed, uint8_t, kSplit, true, 2)

}  // namespace gs::cuda

#endif
