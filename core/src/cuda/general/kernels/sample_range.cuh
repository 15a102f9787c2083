// Finds what limits the ringing of an output, for the general kernel.
#pragma once

#include "cuda/general/kernels/load.cuh"
#include "cuda/general/kernels/tap_slice.cuh"
#include "image/dispatch.hpp"

namespace gs::cuda {

// The least and greatest of some samples, in each channel.
struct SampleRange {
  float least[kMaxChannels] = {INFINITY, INFINITY, INFINITY, INFINITY};
  float greatest[kMaxChannels] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};

  GS_INLINE void add(int channel, float low, float high) {
    least[channel] = fminf(least[channel], low);
    greatest[channel] = fmaxf(greatest[channel], high);
  }

  // A slice of the rows under the central lobe of output (x, y).
  GS_INLINE void add_lobe(const GeneralRead& job, const PlaneView& plane, int x, int y,
                          TapSlice slice) {
    const Read& read = job.read;
    const int channels = read.shape.channels;
    const Span columns = job.along.lobes[x];
    const Span rows = job.down.lobes[y];
    const int stride = job.down.lobe_stride;
    const Span own = slice.part_of(ceil_div(rows.count, stride));
    const int first = columns.first * channels;  // in samples
    const int end = columns.end() * channels;

    // As many whole pixels at a time as a quad of samples holds.
    const int step = channels == 3 ? 3 : kQuad;
    with_sample(read.shape.sample.type, [&](auto sample) {
      using Sample = decltype(sample);
      const SampleReader<Sample> reader(read.shape.sample);
      const bool is_aligned = step == kQuad && alignment_of(plane) >= sizeof(SampleQuad<Sample>);
      for (int row = own.first; row < own.end(); ++row) {
#pragma unroll 1
        for (int index = is_aligned ? first & -kQuad : first; index < end; index += step) {
          const uint8_t* from = plane.row(rows.first + row * stride) + index * sizeof(Sample);
          float values[kQuad];
          reader.centre(is_aligned ? load_aligned<Sample>(from)
                                   : load_bytewise<Sample>(from, min(step, end - index)),
                        values);
          if (read.weighting.is_on()) weight_by_alpha(read, values);
#pragma unroll
          for (int i = 0; i < kQuad; ++i) {
            if (index + i >= first && index + i < end) add(i, values[i], values[i]);
          }
        }
      }
    });
    // So far each place in a quad has its own range.
    if (channels > 2) return;
    add(0, least[2], greatest[2]);
    add(1, least[3], greatest[3]);
    if (channels == 1) add(0, least[1], greatest[1]);
  }

  // By a whole warp, whose threads have slices of the same lobe if they lie `gap` apart.
  GS_INLINE void add_other_slices(int gap) {
    for (; gap < kWarpSize; gap *= 2) {
#pragma unroll
      for (int channel = 0; channel < kMaxChannels; ++channel) {
        add(channel, __shfl_xor_sync(~0U, least[channel], gap),
            __shfl_xor_sync(~0U, greatest[channel], gap));
      }
    }
  }
};

}  // namespace gs::cuda
