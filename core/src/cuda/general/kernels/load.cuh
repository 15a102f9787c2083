// Reads stored samples as floats, centred and weighted, for the general kernel.
#pragma once

#include "cuda/device/destination.hpp"

namespace gs::cuda {

template <class Sample>
struct alignas(kQuad * sizeof(Sample)) SampleQuad {
  uint32_t words[sizeof(Sample)];
};

template <class Sample>
GS_INLINE SampleQuad<Sample> load_aligned(const uint8_t* from) {
  __builtin_assume(__isGlobal(from));
  return *reinterpret_cast<const SampleQuad<Sample>*>(from);
}

// At any address. The samples past the first `count` are zero.
template <class Sample>
GS_INLINE SampleQuad<Sample> load_bytewise(const uint8_t* from, int count) {
  SampleQuad<Sample> quad{};
#pragma unroll
  for (int byte = 0; byte < sizeof quad; ++byte) {
    if (byte / sizeof(Sample) < count) quad.words[byte / 4] |= uint32_t{from[byte]} << byte % 4 * 8;
  }
  return quad;
}

// An integer becomes a float by being put in the low bits of 2^23.
template <class Sample>
class SampleReader {
 public:
  GS_INLINE explicit SampleReader(const SampleFormat& format)
      : mask_((format.max_code() << format.shift) * 0x10001U),
        scale_(__uint_as_float(__float_as_uint(1) - (format.shift << 23))),
        offset_(-0x1p23F * scale_ - format.centre()) {}

  GS_INLINE void centre(const SampleQuad<Sample>& quad, float (&values)[kQuad]) const {
    constexpr uint32_t kTwoTo23 = 0x4B000000;
#pragma unroll
    for (int i = 0; i < kQuad; ++i) {
      if constexpr (sizeof(Sample) == 1) {
        const uint32_t bits = __byte_perm(quad.words[0], kTwoTo23, 0x7440 + i);
        values[i] = __uint_as_float(bits) - (0x1p23F + 128);
      } else if constexpr (sizeof(Sample) == 2) {
        const uint32_t bits =
            __byte_perm(quad.words[i / 2] & mask_, kTwoTo23, i % 2 == 0 ? 0x7410 : 0x7432);
        values[i] = fmaf(__uint_as_float(bits), scale_, offset_);
      } else {
        values[i] = __uint_as_float(quad.words[i]);
      }
    }
  }

 private:
  uint32_t mask_;
  float scale_;
  float offset_;
};

// The values are whole pixels. Alpha's own place gets the weight itself.
GS_INLINE void weight_by_alpha(const Read& read, float (&values)[kQuad]) {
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
