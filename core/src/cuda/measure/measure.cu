// Each thread takes a few samples, and one more thread block makes the curve of them. All sums are
// of integers, so their order changes nothing.
#include "cuda/device/dependent_launch.cuh"
#include "cuda/measure/params.hpp"

namespace gs::cuda {
namespace {

constexpr unsigned kWholeWarp = 0xffffffff;

struct Samples {
  static constexpr int kCount = kSamplesInABlock / kMeasureThreads;

  float channels[kCount][3];

  template <class Step>
  GS_INLINE void each(Step step) {
#pragma unroll
    for (auto& [r, g, b] : channels) step(r, g, b);
  }
};

// The histogram in one warp, whose lanes each take a run of bins.
class WarpHistogram {
 public:
  // Weight is only ever added, so with all of it there every bin is final, and no fence is needed.
  GS_INLINE void load_when_full(const uint32_t* histogram, uint32_t samples) {
    // About a second. Graphs that race for one plan could spoil the sum, and must not hang the GPU.
    constexpr int kMostPolls = 1 << 20;
#pragma unroll 1
    for (int poll = 0; poll < kMostPolls; ++poll) {
#pragma unroll
      for (int i = 0; i < kOwnBins; i += 4) {
        asm volatile("ld.relaxed.gpu.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(bins_[i]), "=r"(bins_[i + 1]), "=r"(bins_[i + 2]), "=r"(bins_[i + 3])
                     : "l"(histogram + threadIdx.x * kOwnBins + i)
                     : "memory");
      }
      sum_from_the_top();
      if (__shfl_sync(kWholeWarp, from_own_up_, 0) >= samples * kSampleWeight) return;
    }
  }

  GS_INLINE LevelSums level_sums(uint32_t samples) const {
    LevelSums sums(__shfl_sync(kWholeWarp, from_own_up_ - bins_[0], 0), samples);
    uint32_t from_the_bin_up = from_own_up_;
#pragma unroll
    for (int i = 0; i < kOwnBins; ++i) {
      if (i > 0 || threadIdx.x > 0) sums.add(from_the_bin_up);
      from_the_bin_up -= bins_[i];
    }
#pragma unroll
    for (int distance = 1; distance < kWarpSize; distance *= 2) {
      sums.peak += __shfl_xor_sync(kWholeWarp, sums.peak, distance);
      sums.average += __shfl_xor_sync(kWholeWarp, sums.average, distance);
    }
    return sums;
  }

 private:
  static constexpr int kOwnBins = kLevelBins / kWarpSize;

  GS_INLINE void sum_from_the_top() {
    from_own_up_ = 0;
#pragma unroll
    for (const uint32_t weight : bins_) from_own_up_ += weight;
#pragma unroll
    for (int distance = 1; distance < kWarpSize; distance *= 2) {
      const uint32_t higher = __shfl_down_sync(kWholeWarp, from_own_up_, distance);
      if (threadIdx.x + distance < kWarpSize) from_own_up_ += higher;
    }
  }

  uint32_t bins_[kOwnBins] = {};
  uint32_t from_own_up_ = 0;
};

// By one warp. Fetching this code takes longer than running it, so it first runs on an empty
// histogram while the samples are being taken.
GS_INLINE void make_curve(const SampleGrid& grid, Measurement& result) {
  const uint32_t samples = grid.columns * grid.rows;
  WarpHistogram histogram;
#pragma unroll 1
  for (int round = 0; round < 2; ++round) {
    if (round > 0) histogram.load_when_full(result.histogram, samples);
    const LevelSums sums = histogram.level_sums(samples);
    if (threadIdx.x == 0) result.frame.shoulder = sums.shoulder(grid.given_peak);
  }
  for (int bin = threadIdx.x; bin < kLevelBins; bin += kWarpSize) result.histogram[bin] = 0;
}

GS_INLINE void hand_on_reshaping(const MeasureParams& params) {
  static_assert(sizeof(Reshaping) / sizeof(uint4) <= kMeasureThreads);
  if (threadIdx.x >= sizeof(Reshaping) / sizeof(uint4)) return;
  reinterpret_cast<uint4*>(&params.result->frame.reshaping)[threadIdx.x] =
      reinterpret_cast<const uint4*>(&params.given.reshaping)[threadIdx.x];
}

GS_INLINE void take_samples(const MeasureParams& params) {
  __shared__ uint32_t histogram[kLevelBins];
  const SampleGrid& grid = params.grid;
  for (int bin = threadIdx.x; bin < kLevelBins; bin += kMeasureThreads) histogram[bin] = 0;
  __syncthreads();

  // The next kernel waits for this one, so all that can be done before earlier work has ended is.
  const int count = grid.columns * grid.rows;
  const auto index_of = [](int own) {
    return static_cast<int>(blockIdx.x * kSamplesInABlock + own * kMeasureThreads + threadIdx.x);
  };
  SampleGrid::Places places[Samples::kCount] = {};
#pragma unroll
  for (int own = 0; own < Samples::kCount; ++own) {
    const int index = min(index_of(own), count - 1);
    places[own] = grid.locate(params.source, index % grid.columns, index / grid.columns);
#pragma unroll
    for (const uint8_t* place : places[own].at)
      asm volatile("prefetch.global.L2 [%0];" ::"l"(place));
  }
  wait_for_earlier_work();

  Samples samples;
#pragma unroll
  for (int own = 0; own < Samples::kCount; ++own) grid.read(places[own], samples.channels[own]);
  const ToneMap& tone =
      params.colour.at[decode_to_light(params.colour, &params.given, samples)].tone;
#pragma unroll
  for (int own = 0; own < Samples::kCount; ++own) {
    if (index_of(own) >= count) break;
    const auto& [r, g, b] = samples.channels[own];
    const LevelPlace place = place_of(level_of(tone.primaries, r, g, b));
    atomicAdd(&histogram[place.bin], kSampleWeight - place.weight_above);
    atomicAdd(&histogram[place.bin + 1], place.weight_above);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < kLevelBins; bin += kMeasureThreads) {
    if (histogram[bin] != 0) atomicAdd(&params.result->histogram[bin], histogram[bin]);
  }
}

}  // namespace

// With so few registers, a thread block fits beside the scaling kernels' on every multiprocessor.
// Otherwise they would crowd onto the first few that are free, and keep the next kernel off those.
extern "C" __global__ void __launch_bounds__(kMeasureThreads,
                                             __CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1100 ? 16 : 8)
    measure(const __grid_constant__ MeasureParams params) {
  // The thread block that waits for the others is the last, so that it cannot take their place.
  if (blockIdx.x + 1 < gridDim.x) return take_samples(params);
  wait_for_earlier_work();
  if (params.has_reshaping) hand_on_reshaping(params);
  if (gridDim.x > 1 && threadIdx.x < kWarpSize) make_curve(params.grid, *params.result);
}

}  // namespace gs::cuda
