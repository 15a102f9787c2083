// Each thread takes one sample. The thread block that finishes last makes the curve. All sums are
// of integers, so their order changes nothing.
#include "cuda/device/dependent_launch.cuh"
#include "cuda/measure/params.hpp"

namespace gs::cuda {
namespace {

constexpr unsigned kWholeWarp = 0xffffffff;

struct OneSample {
  float channels[3];

  template <class Step>
  GS_INLINE void each(Step step) {
    step(channels[0], channels[1], channels[2]);
  }
};

// By one warp, whose lanes each take a run of bins.
GS_INLINE void make_curve(const SampleGrid& grid, Measurement& result) {
  constexpr int kOwnBins = kLevelBins / kWarpSize;
  const int lane = threadIdx.x;
  auto* own = reinterpret_cast<uint4*>(result.histogram + lane * kOwnBins);
  uint4 quads[kOwnBins / 4];
#pragma unroll
  for (int i = 0; i < kOwnBins / 4; ++i) quads[i] = __ldcg(own + i);
#pragma unroll
  for (int i = 0; i < kOwnBins / 4; ++i) own[i] = {};
  const auto* bins = reinterpret_cast<const uint32_t*>(quads);

  uint32_t own_weight = 0;
#pragma unroll
  for (int i = 0; i < kOwnBins; ++i) own_weight += bins[i];
  uint32_t from_own_up = own_weight;
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const uint32_t higher = __shfl_down_sync(kWholeWarp, from_own_up, distance);
    if (lane + distance < kWarpSize) from_own_up += higher;
  }

  LevelSums sums(__shfl_sync(kWholeWarp, from_own_up - bins[0], 0), grid.columns * grid.rows);
  uint32_t above = from_own_up - own_weight;
#pragma unroll
  for (int i = kOwnBins - 1; i >= 0; --i) {
    if (i > 0 || lane > 0) sums.add(above += bins[i]);
  }
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    sums.peak += __shfl_xor_sync(kWholeWarp, sums.peak, distance);
    sums.average += __shfl_xor_sync(kWholeWarp, sums.average, distance);
  }
  if (lane == 0) result.frame.shoulder = sums.shoulder(grid.given_peak);
}

GS_INLINE void hand_on_reshaping(const MeasureParams& params) {
  static_assert(sizeof(Reshaping) / sizeof(uint4) <= kMeasureThreads);
  if (threadIdx.x >= sizeof(Reshaping) / sizeof(uint4)) return;
  reinterpret_cast<uint4*>(&params.result->frame.reshaping)[threadIdx.x] =
      reinterpret_cast<const uint4*>(&params.given.reshaping)[threadIdx.x];
}

}  // namespace

extern "C" __global__ void __launch_bounds__(kMeasureThreads)
    measure(const __grid_constant__ MeasureParams params) {
  static_assert(kMeasureThreads == kLevelBins);
  __shared__ uint32_t histogram[kLevelBins];
  const SampleGrid& grid = params.grid;
  Measurement& result = *params.result;
  histogram[threadIdx.x] = 0;
  __syncthreads();
  wait_for_previous_kernel();
  launch_dependents();  // only now, so that the next kernel may resample without waiting
  if (params.has_reshaping && blockIdx.x == 0) hand_on_reshaping(params);
  if (grid.rows == 0) return;

  const int index = blockIdx.x * kMeasureThreads + threadIdx.x;
  if (index < grid.columns * grid.rows) {
    OneSample sample;
    grid.read(params.source, index % grid.columns, index / grid.columns, sample.channels);
    const ToneMap& tone =
        params.colour.at[decode_to_light(params.colour, &params.given, sample)].tone;
    const auto& [r, g, b] = sample.channels;
    const LevelPlace place = place_of(level_of(tone.primaries, r, g, b));
    atomicAdd(&histogram[place.bin], kSampleWeight - place.weight_above);
    atomicAdd(&histogram[place.bin + 1], place.weight_above);
  }
  __syncthreads();
  if (histogram[threadIdx.x] != 0)
    atomicAdd(&result.histogram[threadIdx.x], histogram[threadIdx.x]);
  __syncthreads();
  if (threadIdx.x >= kWarpSize) return;

  unsigned finished_before = 0;
  if (threadIdx.x == 0) {
    __threadfence();
    finished_before = atomicInc(&result.finished_blocks, gridDim.x - 1);
    __threadfence();
  }
  __syncwarp();
  if (__shfl_sync(kWholeWarp, finished_before, 0) == gridDim.x - 1) make_curve(grid, result);
}

}  // namespace gs::cuda
