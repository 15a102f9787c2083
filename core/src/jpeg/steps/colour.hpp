// Upsamples the components and makes RGB of them, with libjpeg's weights and rounding.
#pragma once

#include "jpeg/steps/machine.hpp"

namespace gs::jpeg {

// A thread makes this many pixels of a row.
constexpr int kRunPixels = 8;

using SampleRun = int[kRunPixels];

// The nearest row weighs 3 and the next nearest 1. A plane of full height is both.
class RowPair {
 public:
  GS_INLINE RowPair(const SampledPlane& plane, int y, bool is_halved) {
    const int nearest = is_halved ? y / 2 : y;
    const int other =
        y % 2 == 0 ? nearest - lesser(nearest, 1) : lesser(nearest + 1, plane.height - 1);
    nearest_ = plane.view.row(nearest);
    other_ = plane.view.row(is_halved ? other : nearest);
  }

  GS_INLINE int at(int x) const { return 3 * nearest_[x] + other_[x]; }

  template <int kWords>
  GS_INLINE void load(int x, int* sums) const {
    const auto nearest = load_aligned<kWords>(nearest_ + x);
    const auto other = load_aligned<kWords>(other_ + x);
    GS_UNROLL
    for (int i = 0; i < 4 * kWords; ++i)
      sums[i] = static_cast<int>(3 * nearest.byte(i) + other.byte(i));
  }

 private:
  const uint8_t* nearest_;
  const uint8_t* other_;
};

GS_INLINE void smooth_across(const SampledPlane& plane, int x, int y, SampleRun& samples) {
  const bool is_halved_down = plane.upsampling == Upsampling::kSmoothBoth;
  const RowPair rows(plane, y, is_halved_down);
  const int first = x / 2;
  int sums[kRunPixels / 2 + 2];
  sums[0] = rows.at(first - lesser(first, 1));
  rows.load<1>(first, sums + 1);
  sums[5] = rows.at(lesser(first + 4, plane.width - 1));
  GS_UNROLL
  for (int i = 1; i <= kRunPixels / 2; ++i) {
    const int next = first + i < plane.width ? sums[i + 1] : sums[i];
    samples[2 * i - 2] = (3 * sums[i] + sums[i - 1] + (is_halved_down ? 8 : 4)) >> 4;
    samples[2 * i - 1] = (3 * sums[i] + next + (is_halved_down ? 7 : 8)) >> 4;
  }
}

GS_INLINE void upsample(const ColourWork& picture, const SampledPlane& plane, int x, int y,
                        SampleRun& samples) {
  if (plane.upsampling == Upsampling::kNone) {
    const auto bytes = load_aligned<kRunPixels / 4>(plane.view.row(y) + x);
    GS_UNROLL
    for (int i = 0; i < kRunPixels; ++i) samples[i] = static_cast<int>(bytes.byte(i));
  } else if (plane.upsampling == Upsampling::kSmoothDown) {
    RowPair(plane, y, true).load<kRunPixels / 4>(x, samples);
    GS_UNROLL
    for (int& sample : samples) sample = (sample + 1 + y % 2) >> 2;
  } else if (plane.upsampling == Upsampling::kRepeat) {
    const uint8_t* row = plane.view.row(y * plane.down / picture.most_down);
    GS_UNROLL
    for (int i = 0; i < kRunPixels; ++i)
      samples[i] = row[lesser((x + i) * plane.across / picture.most_across, plane.width - 1)];
  } else {
    smooth_across(plane, x, y, samples);
  }
}

// JFIF's matrix, with 16 bits of fraction.
GS_INLINE void ycbcr_to_rgb(SampleRun (&channels)[3]) {
  GS_UNROLL
  for (int i = 0; i < kRunPixels; ++i) {
    const int luma = (channels[0][i] << 16) + (1 << 15);
    const int blue = channels[1][i] - 128;
    const int red = channels[2][i] - 128;
    channels[0][i] = static_cast<int>(to_sample((luma + 91881 * red) >> 16));
    channels[1][i] = static_cast<int>(to_sample((luma - 22554 * blue - 46802 * red) >> 16));
    channels[2][i] = static_cast<int>(to_sample((luma + 116130 * blue) >> 16));
  }
}

// Files hold 255 for no ink, as Adobe's programs write them.
GS_INLINE int under_black(int colour, int black) { return (colour * black + 127) / 255; }

template <int kPixelBytes>
GS_INLINE void store_pixels(const ColourWork& picture, int x, int y, const SampleRun (&rgb)[3]) {
  Words<kRunPixels * kPixelBytes / 4> words{};
  GS_UNROLL
  for (int byte = 0; byte < kRunPixels * kPixelBytes; ++byte) {
    const int channel = byte % kPixelBytes;
    words.at[byte / 4] |=
        (channel < 3 ? static_cast<uint32_t>(rgb[channel][byte / kPixelBytes]) : 255)
        << byte % 4 * 8;
  }
  store_bytes(picture.output.row(y) + x * kPixelBytes, words, (picture.width - x) * kPixelBytes);
}

// From (x, y), where x is a multiple of kRunPixels.
GS_INLINE void make_pixels(const ColourWork& picture, int x, int y) {
  const gpuscale_jpeg_color colour = picture.colour;
  SampleRun channels[3];
  GS_UNROLL
  for (int channel = 0; channel < 3; ++channel) {
    upsample(picture, picture.planes[colour == GPUSCALE_JPEG_GRAY ? 0 : channel], x, y,
             channels[channel]);
  }
  if (colour == GPUSCALE_JPEG_YCBCR || colour == GPUSCALE_JPEG_YCCK) ycbcr_to_rgb(channels);
  if (colour == GPUSCALE_JPEG_CMYK || colour == GPUSCALE_JPEG_YCCK) {
    SampleRun black;
    upsample(picture, picture.planes[3], x, y, black);
    GS_UNROLL
    for (int i = 0; i < 3 * kRunPixels; ++i) {
      int& value = channels[i / kRunPixels][i % kRunPixels];
      value =
          under_black(colour == GPUSCALE_JPEG_YCCK ? 255 - value : value, black[i % kRunPixels]);
    }
  }
  if (picture.pixel_bytes == 3) return store_pixels<3>(picture, x, y, channels);
  store_pixels<4>(picture, x, y, channels);
}

struct MakePixels {
  using Work = ColourWork;
  using Shared = NothingShared;

  static constexpr uint32_t kRunsPerThread = 2;

  static constexpr uint32_t runs_across(const Work& picture) {
    return ceil_div(picture.width, kRunPixels);
  }
  static constexpr uint32_t thread_blocks(const Work& picture) {
    return ceil_div(runs_across(picture) * picture.height, kRunsPerThread * kThreadBlockSize);
  }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& /*shared*/, const Work& picture,
                            uint32_t rank) {
    const uint32_t across = runs_across(picture);
    const uint32_t end =
        lesser((rank + 1) * kRunsPerThread * kThreadBlockSize, across * picture.height);
    thread_block.each([&](uint32_t thread) {
      for (uint32_t run = rank * kRunsPerThread * kThreadBlockSize + thread; run < end;
           run += kThreadBlockSize)
        make_pixels(picture, static_cast<int>(run % across * kRunPixels),
                    static_cast<int>(run / across));
    });
  }
};

}  // namespace gs::jpeg
