// The part of a pass that works on single pixels, for quads: four neighbours in a row.
#pragma once

#include "cuda/kernels/store.cuh"
#include "image/dispatch.hpp"
#include "plan/pass.hpp"

namespace gs::cuda {

class QuadLanes {
 public:
  static constexpr int kPixels = 4;

  __device__ __forceinline__ explicit QuadLanes(const Pass& pass) {
#pragma unroll
    for (auto& pixel : levels_) {
#pragma unroll
      for (int lane = 0; lane < kLanes; ++lane) pixel[lane] = pass.bias[lane];
    }
  }

  __device__ __forceinline__ void add(const Read& read, int channel, int pixel, float value) {
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      levels_[pixel][lane] = fmaf(read.mix[channel][lane], value, levels_[pixel][lane]);
    }
  }

  // Uses the lanes up. The quad may reach past the picture.
  __device__ __forceinline__ void write(const Pass& pass, const Frame& output, int x, int y) {
    if (y >= pass.height) return;
    for (int index = 0; index < pass.write_count; ++index) {
      const Write& write = pass.writes[index];
      uint8_t* row = output.planes[write.plane].row(y);
      with_sample(write.shape.sample.type, [&](auto sample) {
        with_channels(write.shape.channels, [&](auto channels) {
          write_plane<decltype(sample), decltype(channels)::value>(write.shape, row, x);
        });
      });
    }
  }

 private:
  template <class Sample, int kChannels>
  __device__ __forceinline__ void write_plane(const PlaneShape& shape, uint8_t* row, int x) {
    constexpr int kPixelBytes = kChannels * sizeof(Sample);
    const auto words = pack_samples<Sample, kPixels * kChannels>(
        shape.sample, [&](int i) { return levels_[i / kChannels][i % kChannels]; });
    store_words(row + x * kPixelBytes, words, (shape.width - x) * kPixelBytes);

    // Registers cannot be indexed at run time, so the next plane's lanes move to the front.
#pragma unroll
    for (auto& pixel : levels_) {
#pragma unroll
      for (int lane = kChannels; lane < kLanes; ++lane) pixel[lane - kChannels] = pixel[lane];
    }
  }

  float levels_[kPixels][kLanes];
};

}  // namespace gs::cuda
