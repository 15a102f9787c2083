// Runs any pass in fp32. A block makes one tile: it filters a slab of source columns downwards into
// shared memory, adds the slab's share to each output, and moves on. So no ratio is too large.
#include "base/span.hpp"
#include "cuda/kernels/general_params.hpp"
#include "cuda/kernels/lanes.cuh"

namespace gs::cuda {
namespace {

constexpr int kQuad = QuadLanes::kPixels;
constexpr int kSlabSamples = 192;  // whole pixels for every count of channels

// The odd pitch puts a warp's rows in different banks.
using Slab = float[kGeneralTileHeight][kSlabSamples + 1];

// Kahan's summation.
struct LongSum {
  float total = 0;
  float lost = 0;

  __device__ void add(float value) {
    const float addend = value + lost;
    const float sum = total + addend;
    lost = addend - (sum - total);
    total = sum;
  }
};

// What outputs [begin, end) read. Every warp works it out for itself.
__device__ Span sources_of(const DeviceAxis& axis, int begin, int end) {
  int lowest = axis.first[begin];
  int highest = lowest;
  for (int output = begin + threadIdx.x % warpSize; output < end; output += warpSize) {
    lowest = min(lowest, axis.first[output]);
    highest = max(highest, axis.first[output]);
  }
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    lowest = min(lowest, __shfl_xor_sync(~0U, lowest, distance));
    highest = max(highest, __shfl_xor_sync(~0U, highest, distance));
  }
  return {lowest, highest + axis.taps - lowest};
}

template <class Sample>
struct alignas(kQuad * sizeof(Sample)) SampleQuad {
  Sample at[kQuad];
};

template <class Sample>
__device__ SampleQuad<Sample> load_bytewise(const uint8_t* from, int samples) {
  SampleQuad<Sample> quad{};
#pragma unroll
  for (int i = 0; i < kQuad; ++i) {
    if (i >= samples) break;
    const uint8_t* bytes = from + i * sizeof(Sample);
    quad.at[i] = sizeof(Sample) == 1 ? bytes[0] : bytes[0] | bytes[1] << 8;
  }
  return quad;
}

template <class Sample>
__device__ float centred(Sample stored, const SampleFormat& format) {
  constexpr uint32_t kTwoTo23 = 0x4B000000;  // a float whose low bits count units
  const uint32_t code = sizeof(Sample) == 1 ? stored : stored >> format.shift & format.max_code();
  return __uint_as_float(kTwoTo23 | code) - __uint_as_float(kTwoTo23 | format.centre());
}

// Filters four neighbouring samples down to output row y. `load` reads them from an address.
template <class Load>
__device__ void filter_down(const uint8_t* top, ptrdiff_t pitch, const SampleFormat& format,
                            const DeviceAxis& axis, int y, Load load, float* results) {
  const float* weights = axis.weights + static_cast<size_t>(y) * axis.taps;
  const uint8_t* from = top + axis.first[y] * pitch;
  LongSum sums[kQuad];
  for (int begin = 0; begin < axis.taps; begin += kMaxPlainSumTaps) {
    const int end = min(begin + kMaxPlainSumTaps, axis.taps);
    float runs[kQuad] = {};
#pragma unroll 4
    for (int tap = begin; tap < end; ++tap, from += pitch) {
      const auto quad = load(from);
      const float weight = __ldg(weights + tap);
      for (int i = 0; i < kQuad; ++i) runs[i] = fmaf(weight, centred(quad.at[i], format), runs[i]);
    }
    for (int i = 0; i < kQuad; ++i) sums[i].add(runs[i]);
  }
  for (int i = 0; i < kQuad; ++i) results[i] = sums[i].total;
}

template <class Sample>
__device__ void fill_slab(const PlaneView& plane, const PlaneShape& shape, const DeviceAxis& axis,
                          Span samples, Span rows, Slab& slab) {
  using Quad = SampleQuad<Sample>;
  const bool aligned = (reinterpret_cast<uintptr_t>(plane.data) | plane.pitch) % sizeof(Quad) == 0;
  const unsigned quads = (samples.count + kQuad - 1) / kQuad;
  for (unsigned item = threadIdx.x; item < quads * rows.count; item += kGeneralThreads) {
    const int row = item / quads;
    const int column = item % quads * kQuad;
    const int samples_left = shape.width * shape.channels - (samples.first + column);
    const auto filter = [&](auto load) {
      filter_down(plane.data + (samples.first + column) * sizeof(Sample), plane.pitch, shape.sample,
                  axis, rows.first + row, load, &slab[row][column]);
    };
    if (aligned && samples_left >= kQuad) {
      filter([](const uint8_t* from) { return *reinterpret_cast<const Quad*>(from); });
    } else {
      filter([&](const uint8_t* from) { return load_bytewise<Sample>(from, samples_left); });
    }
  }
}

// Adds those of output x's taps that fall on `pixels`, which `row` holds.
template <int kChannels>
__device__ void filter_along(const DeviceAxis& axis, int x, Span pixels, const float* row,
                             LongSum (&sums)[kMaxChannels]) {
  const int first = axis.first[x];
  const float* weights = axis.weights + static_cast<size_t>(x) * axis.taps;
  const int end = min(first + axis.taps, pixels.end());
  float runs[kChannels] = {};
  for (int pixel = max(first, pixels.first); pixel < end; ++pixel) {
    const float weight = __ldg(weights + (pixel - first));
    for (int channel = 0; channel < kChannels; ++channel) {
      runs[channel] =
          fmaf(weight, row[(pixel - pixels.first) * kChannels + channel], runs[channel]);
    }
  }
  for (int channel = 0; channel < kChannels; ++channel) sums[channel].add(runs[channel]);
}

// The block's outputs, and this thread's quad among them.
struct Place {
  Span columns;
  Span rows;
  int x, y;
};

__device__ Place place_in(const Pass& pass) {
  const int left = blockIdx.x * kGeneralTileWidth;
  const int top = blockIdx.y * kGeneralTileHeight;
  // A warp has 8 rows of 4 quads, so that it shares most of the weights that it loads.
  const int warp = threadIdx.x / warpSize;
  const int thread = threadIdx.x % warpSize;
  return {{left, min(kGeneralTileWidth, pass.width - left)},
          {top, min(kGeneralTileHeight, pass.height - top)},
          left + (warp % 4 * 4 + thread % 4) * kQuad,
          top + warp / 4 * 8 + thread / 4};
}

__device__ void add_read(const GeneralParams& params, int index, const Place& place, Slab& slab,
                         QuadLanes& lanes) {
  const Read& read = params.pass.reads[index];
  const DeviceAxis& x_axis = params.x_axes[index];
  const int channels = read.shape.channels;
  const Span needed = sources_of(x_axis, place.columns.first, place.columns.end());
  const int slab_pixels = kSlabSamples / channels;

  LongSum sums[kQuad][kMaxChannels];
  for (int first = needed.first / kQuad * kQuad; first < needed.end(); first += slab_pixels) {
    const Span pixels{first, min(slab_pixels, needed.end() - first)};
    with_sample(read.shape.sample.type, [&](auto sample) {
      fill_slab<decltype(sample)>(params.source.planes[read.plane], read.shape,
                                  params.y_axes[index], {first * channels, pixels.count * channels},
                                  place.rows, slab);
    });
    __syncthreads();
    with_channels(channels, [&](auto count) {
#pragma unroll
      for (int i = 0; i < kQuad; ++i) {
        if (place.x + i >= place.columns.end() || place.y >= place.rows.end()) continue;
        filter_along<decltype(count)::value>(x_axis, place.x + i, pixels,
                                             slab[place.y - place.rows.first], sums[i]);
      }
    });
    __syncthreads();
  }

#pragma unroll
  for (int channel = 0; channel < kMaxChannels; ++channel) {
    if (channel >= channels) break;
    for (int i = 0; i < kQuad; ++i) lanes.add(read, channel, i, sums[i][channel].total);
  }
}

}  // namespace

extern "C" __global__ void __launch_bounds__(kGeneralThreads, 2)
    general(const __grid_constant__ GeneralParams params) {
  __shared__ Slab slab;
  const Place place = place_in(params.pass);
  QuadLanes lanes(params.pass);
  for (int read = 0; read < params.pass.read_count; ++read) {
    add_read(params, read, place, slab, lanes);
  }
  lanes.write(params.pass, params.output, place.x, place.y);
}

}  // namespace gs::cuda
