// The part of a pass that works on single pixels, for a quad in each of a thread's rows.
#pragma once

#include "cuda/kernels/store.cuh"
#include "image/dispatch.hpp"

namespace gs::cuda {

template <int kRows>
struct Lanes {
  static constexpr int kPixels = kRows * kQuad;

  float at[kLanes][kPixels];

  template <class Step>
  GS_INLINE void each(Step step) {
#pragma unroll
    for (int i = 0; i < kPixels; ++i) step(at[0][i], at[1][i], at[2][i]);
  }

  GS_INLINE void relight(const Light& light, const Recode (&recodes)[kLanes], int lanes) {
    convert_light(light, *this);
    const Lanes lit = *this;
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      if (lane > 0 && lane >= lanes) break;
#pragma unroll
      for (int i = 0; i < kPixels; ++i)
        at[lane][i] = recodes[lane](lit.at[0][i], lit.at[1][i], lit.at[2][i], lit.at[3][i]);
    }
  }

  // The quads start at (x, y), and may reach past the picture.
  GS_INLINE void write(const Destination& destination, int x, int y) {
    if (destination.dither != nullptr) add_dither(destination.dither, x, y);
    with_sample(destination.sample.type, [&](auto sample) {
      using Sample = decltype(sample);
      if (destination.interleaved) {
        with_channels(destination.lanes, [&](auto channels) {
          if constexpr (channels() > 1) write_plane<Sample, channels()>(destination, 0, x, y);
        });
        return;
      }
#pragma unroll
      for (int lane = 0; lane < kLanes; ++lane) {
        if (lane < destination.lanes) write_plane<Sample, 1>(destination, lane, x, y);
      }
    });
  }

 private:
  GS_INLINE void add_dither(const float* pattern, int x, int y) {
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const DitherQuad offsets(pattern, x, y + row * kRowGap);
#pragma unroll
      for (int i = 0; i < kLanes * kQuad; ++i)
        at[i / kQuad][row * kQuad + i % kQuad] += offsets.at[i % kQuad];
    }
  }

  template <class Sample, int kChannels>
  GS_INLINE void write_plane(const Destination& destination, int first_lane, int x, int y) const {
    constexpr int kPixelBytes = kChannels * sizeof(Sample);
    Words<kPixelBytes> rows[kRows];
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      rows[row] = pack_samples<Sample, kQuad * kChannels>(destination.sample, [&](int i) {
        return at[first_lane + i % kChannels][row * kQuad + i / kChannels];
      });
    }
    store_rows<kPixelBytes>(destination, destination.planes[first_lane], x, y, rows);
  }
};

}  // namespace gs::cuda
