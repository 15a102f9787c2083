// Reads stored samples as floats, centred and weighted, for the general kernel.
#pragma once

#include "cuda/kernels/destination.hpp"

namespace gs::cuda {

template <class Sample>
struct alignas(kQuad * sizeof(Sample)) SampleQuad {
  Sample at[kQuad];
};

// At any address. The samples past the first `count` are zero.
template <class Sample>
__device__ SampleQuad<Sample> load_bytewise(const uint8_t* from, int count) {
  SampleQuad<Sample> quad{};
#pragma unroll
  for (int i = 0; i < kQuad; ++i) {
    if (i < count) memcpy(quad.at + i, from + i * sizeof(Sample), sizeof(Sample));
  }
  return quad;
}

template <class Sample>
GS_INLINE float centred(Sample stored, const SampleFormat& format) {
  if constexpr (sizeof(Sample) == sizeof(float)) {
    return stored;
  } else {
    constexpr uint32_t kTwoTo23 = 0x4B000000;  // a float whose low bits count units
    const uint32_t code =
        sizeof(Sample) == 1 ? stored : stored >> format.shift & ((1 << format.depth) - 1);
    return __uint_as_float(kTwoTo23 | code) - __uint_as_float(kTwoTo23 | 1 << (format.depth - 1));
  }
}

// If weighted, the samples are whole pixels, and alpha's own place gets the weight itself.
template <bool kWeighted, class Sample>
GS_INLINE void to_values(const SampleQuad<Sample>& quad, const Read& read, float (&values)[kQuad]) {
#pragma unroll
  for (int i = 0; i < kQuad; ++i) values[i] = centred(quad.at[i], read.shape.sample);
  if constexpr (kWeighted) {
    const bool pairs = read.shape.channels == 2;
    const float last = read.weighting.channel == 0 ? values[0] : values[3];
    const float alphas[] = {pairs ? values[1] : last, last};
#pragma unroll
    for (int i = 0; i < kQuad; ++i) {
      const float weight = fmaxf(alphas[i / 2] + read.shape.sample.centre(), read.weighting.least);
      values[i] = (pairs ? i % 2 : i) == read.weighting.channel
                      ? weight
                      : (values[i] - read.weighting.black) * weight;
    }
  }
}

// Undoes the weighting of a filtered pixel.
GS_INLINE void divide_by_alpha(const Read& read, float (&pixel)[kMaxChannels]) {
  const int alpha = read.weighting.channel;
  const float weight = alpha == 0 ? pixel[0] : alpha == 1 ? pixel[1] : pixel[3];
  const float opacity = fabsf(weight) < read.weighting.transparent_below() ? 0 : weight;
  const float gain = weight == 0 ? 0 : __frcp_rn(weight);
#pragma unroll
  for (int channel = 0; channel < kMaxChannels; ++channel) {
    pixel[channel] = channel == alpha ? opacity - read.shape.sample.centre()
                                      : pixel[channel] * gain + read.weighting.black;
  }
}

}  // namespace gs::cuda
