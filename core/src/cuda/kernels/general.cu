// Runs any pass in fp32. A block makes one tile: it filters a slab of source columns downwards into
// shared memory, adds the slab's share to each output, and moves on. So no ratio is too large.
#include "base/span.hpp"
#include "cuda/kernels/general_params.hpp"
#include "cuda/kernels/lanes.cuh"
#include "cuda/kernels/load.cuh"

namespace gs::cuda {
namespace {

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

// Filters four neighbouring samples down to output row y. `load` reads them from an address.
template <bool kWeighted, class Load>
__device__ void filter_down(const uint8_t* top, ptrdiff_t pitch, const Read& read,
                            const DeviceAxis& axis, int y, Load load, float* results) {
  const float* weights = axis.weights + static_cast<size_t>(y) * axis.taps;
  const uint8_t* from = top + axis.first[y] * pitch;
  LongSum sums[kQuad];
  for (int begin = 0; begin < axis.taps; begin += kMaxPlainSumTaps) {
    const int end = min(begin + kMaxPlainSumTaps, axis.taps);
    float runs[kQuad] = {};
#pragma unroll 4
    for (int tap = begin; tap < end; ++tap, from += pitch) {
      float values[kQuad];
      to_values<kWeighted>(load(from), read, values);
      const float weight = __ldg(weights + tap);
      for (int i = 0; i < kQuad; ++i) runs[i] = fmaf(weight, values[i], runs[i]);
    }
    for (int i = 0; i < kQuad; ++i) sums[i].add(runs[i]);
  }
  for (int i = 0; i < kQuad; ++i) results[i] = sums[i].total;
}

template <class Sample, bool kWeighted>
__device__ void fill_slab(const PlaneView& plane, const Read& read, const DeviceAxis& axis,
                          Span samples, Span rows, Slab& slab) {
  using Quad = SampleQuad<Sample>;
  const bool aligned = (reinterpret_cast<uintptr_t>(plane.data) | plane.pitch) % sizeof(Quad) == 0;
  const unsigned quads = (samples.count + kQuad - 1) / kQuad;
  for (unsigned item = threadIdx.x; item < quads * rows.count; item += kGeneralThreads) {
    const int row = item / quads;
    const int column = item % quads * kQuad;
    const int samples_left = read.shape.width * read.shape.channels - (samples.first + column);
    const auto filter = [&](auto load) {
      filter_down<kWeighted>(plane.data + (samples.first + column) * sizeof(Sample), plane.pitch,
                             read, axis, rows.first + row, load, &slab[row][column]);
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

struct Pixel {
  float at[kMaxChannels];
};

__device__ __noinline__ Pixel limit_to_lobe(const PlaneView& plane, const Read& read, Span columns,
                                            Span rows, int row_stride, Pixel pixel) {
  float least[] = {INFINITY, INFINITY, INFINITY, INFINITY};
  float greatest[] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
  with_sample(read.shape.sample.type, [&](auto sample) {
    for (int y = rows.first; y < rows.end(); y += row_stride) {
      for (int x = columns.first; x < columns.end(); ++x) {
        const auto stored = load_bytewise<decltype(sample)>(
            plane.row(y) + x * read.shape.pixel_bytes(), read.shape.channels);
        float values[kMaxChannels];
        read.weighting.is_on() ? to_values<true>(stored, read, values)
                               : to_values<false>(stored, read, values);
        for (int channel = 0; channel < kMaxChannels; ++channel) {
          least[channel] = fminf(least[channel], values[channel]);
          greatest[channel] = fmaxf(greatest[channel], values[channel]);
        }
      }
    }
  });
  for (int channel = 0; channel < kMaxChannels; ++channel) {
    pixel.at[channel] =
        limit_ringing(pixel.at[channel], least[channel], greatest[channel], read.antiring);
  }
  return pixel;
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
                         Lanes<1>& lanes) {
  const Read& read = params.pass.reads[index];
  const DeviceAxis& x_axis = params.x_axes[index];
  const DeviceAxis& y_axis = params.y_axes[index];
  const PlaneView& plane = params.source.planes[read.plane];
  const int channels = read.shape.channels;
  const Span needed = sources_of(x_axis, place.columns.first, place.columns.end());
  const int slab_pixels = kSlabSamples / channels;

  LongSum sums[kQuad][kMaxChannels];
  for (int first = needed.first / kQuad * kQuad; first < needed.end(); first += slab_pixels) {
    const Span pixels{first, min(slab_pixels, needed.end() - first)};
    with_sample(read.shape.sample.type, [&](auto sample) {
      const Span samples{first * channels, pixels.count * channels};
      if (read.weighting.is_on()) {
        fill_slab<decltype(sample), true>(plane, read, y_axis, samples, place.rows, slab);
      } else {
        fill_slab<decltype(sample), false>(plane, read, y_axis, samples, place.rows, slab);
      }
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
  for (int i = 0; i < kQuad; ++i) {
    Pixel pixel{{sums[i][0].total, sums[i][1].total, sums[i][2].total, sums[i][3].total}};
    if (read.antiring > 0 && place.x + i < place.columns.end() && place.y < place.rows.end()) {
      pixel = limit_to_lobe(plane, read, x_axis.lobes[place.x + i], y_axis.lobes[place.y],
                            y_axis.lobe_stride, pixel);
    }
    if (read.weighting.is_on()) divide_by_alpha(read, pixel.at);
#pragma unroll
    for (int term = 0; term < kMaxChannels * kLanes; ++term) {
      // Skipping a zero keeps an infinity in one channel out of the others.
      const float mix = read.mix[term / kLanes][term % kLanes];
      if (mix != 0) lanes.at[term % kLanes][i] += mix * pixel.at[term / kLanes];
    }
  }
}

}  // namespace

extern "C" __global__ void __launch_bounds__(kGeneralThreads, 2)
    general(const __grid_constant__ GeneralParams params) {
  __shared__ Slab slab;
  const Place place = place_in(params.pass);
  Lanes<1> lanes;
#pragma unroll
  for (int i = 0; i < kLanes * kQuad; ++i)
    lanes.at[i / kQuad][i % kQuad] = params.pass.bias[i / kQuad];
  for (int read = 0; read < params.pass.read_count; ++read) {
    add_read(params, read, place, slab, lanes);
  }
  if (params.relights) {
    lanes.relight_and_write(params.light, params.pass.recodes, params.destination, place.x,
                            place.y);
  } else {
    lanes.write(params.destination, place.x, place.y);
  }
}

}  // namespace gs::cuda
