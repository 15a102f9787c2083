// The epilogue of a pass: colour, dither, rounding and stores, for a quad in each of a thread's
// rows.
#pragma once

#include "cuda/device/store.cuh"
#include "image/dispatch.hpp"

namespace gs::cuda {

template <int kRows, bool kIsMmaTile = true>
struct PixelQuads {
  static constexpr int kPixels = kRows * kQuad;

  float at[kMaxChannels][kPixels];
  float notes[kPixels];
  int bottom;  // of the tile; not needed for an MMA tile, which ends only with the picture

  template <class Step>
  GS_INLINE void each(Step step) {
#pragma unroll
    for (int i = 0; i < kPixels; ++i) step(at[0][i], at[1][i], at[2][i]);
  }

  template <class Step>
  GS_INLINE void each_with_note(Step step) {
#pragma unroll
    for (int i = 0; i < kPixels; ++i) step(at[0][i], at[1][i], at[2][i], notes[i]);
  }

  template <class Step>
  GS_INLINE void each_with_fourth(Step step) {
#pragma unroll
    for (int i = 0; i < kPixels; ++i) step(at[0][i], at[1][i], at[2][i], at[3][i]);
  }

  // In both, the quads start at (x, y), and may reach past the picture.

  // `apply_colour(*this)` runs the colour operations. With `kHasGains` it leaves each pixel to be
  // multiplied by its note, and the destination must be of integers.
  template <bool kHasGains = false, class ApplyColour>
  GS_INLINE void convert_and_write(ApplyColour apply_colour, const Recode (&recodes)[kMaxChannels],
                                   const Destination& destination, int x, int y) {
    float offsets[kPixels] = {};
    if (destination.dither != nullptr) load_dither(destination.dither, x, y, offsets);
    apply_colour(*this);
    PixelQuads codes{};
    if constexpr (!kIsMmaTile) codes.bottom = bottom;
    if (destination.is_one_byte) {
#pragma unroll
      for (int i = 0; i < kPixels; ++i) {
        const float base = recodes[0].bias + offsets[i];
        codes.at[0][i] =
            kHasGains ? base + notes[i] * recodes[0].luma(-0.0F, at[0][i], at[1][i], at[2][i])
                      : recodes[0].luma(base, at[0][i], at[1][i], at[2][i]);
      }
      return codes.template write_plane<uint8_t, 1>(destination, 0, x, y);
    }
    if constexpr (kHasGains)
      each_with_note(
          [](float& r, float& g, float& b, float gain) { r *= gain, g *= gain, b *= gain; });
    const auto recode = [&](int channel) {
#pragma unroll
      for (int i = 0; i < kPixels; ++i)
        codes.at[channel][i] =
            recodes[channel](at[0][i], at[1][i], at[2][i], at[3][i]) + offsets[i];
    };
    recode(0);
#pragma unroll
    for (int channel = 1; channel < kMaxChannels && channel < destination.channels; ++channel)
      recode(channel);
    codes.template store<kMaxChannels, kHasGains>(destination, x, y);
  }

  // The destination has no more than kUsed channels.
  template <int kUsed = kMaxChannels>
  GS_INLINE void write(const Destination& destination, int x, int y) {
    if (destination.dither != nullptr) {
      float offsets[kPixels];
      load_dither(destination.dither, x, y, offsets);
#pragma unroll
      for (int i = 0; i < kUsed * kPixels; ++i)
        at[i / kPixels][i % kPixels] += offsets[i % kPixels];
    }
    store<kUsed>(destination, x, y);
  }

  template <class Sample, int kChannels>
  GS_INLINE auto pack(const SampleFormat& format, int first_channel, int row) const {
    return pack_samples<Sample, kQuad * kChannels>(format, [&](int i) {
      return at[first_channel + i % kChannels][row * kQuad + i / kChannels];
    });
  }

 private:
  static GS_INLINE void load_dither(const float* pattern, int x, int y, float (&offsets)[kPixels]) {
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const DitherQuad quad(pattern, x, y + row * kRowGap);
#pragma unroll
      for (int i = 0; i < kQuad; ++i) offsets[row * kQuad + i] = quad.at[i];
    }
  }

  template <int kUsed, bool kOnlyIntegers = false>
  GS_INLINE void store(const Destination& destination, int x, int y) const {
    if (kUsed == kMaxChannels && destination.is_four_bytes)
      return write_plane<uint8_t, kMaxChannels>(destination, 0, x, y);
    const auto store_as = [&](auto sample) {
      using Sample = decltype(sample);
      if (kUsed > 1 && destination.interleaved) {
        with_channels(destination.channels, [&](auto channels) {
          if constexpr (channels() > 1 && channels() <= kUsed &&
                        (channels() < kMaxChannels || sizeof(Sample) > 1))
            write_plane<Sample, channels()>(destination, 0, x, y);
        });
        return;
      }
#pragma unroll
      for (int channel = 0; channel < kUsed; ++channel) {
        if (channel < destination.channels) write_plane<Sample, 1>(destination, channel, x, y);
      }
    };
    if constexpr (kOnlyIntegers) {
      destination.sample.type == SampleType::kByte ? store_as(uint8_t{}) : store_as(uint16_t{});
    } else {
      with_output_sample(destination.sample, store_as);
    }
  }

  template <class Sample, int kChannels>
  GS_INLINE void write_plane(const Destination& destination, int first_channel, int x,
                             int y) const {
    constexpr int kPixelBytes = kChannels * sizeof(Sample);
    Stored<kPixelBytes> rows[kRows];
#pragma unroll
    for (int row = 0; row < kRows; ++row)
      rows[row] = pack<Sample, kChannels>(destination.sample, first_channel, row);
    const TargetPlane& plane = destination.planes[first_channel];
    if constexpr (kIsMmaTile) {
      if (store_turned(destination, plane, x, y, rows)) return;
    }
    store_rows<kPixelBytes>(destination, plane, x, y, kIsMmaTile ? destination.height : bottom,
                            rows);
  }
};

}  // namespace gs::cuda
