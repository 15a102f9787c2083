// Makes YCbCr of RGB and subsamples it, with libjpeg's weights, rounding and edges.
#pragma once

#include "jpeg/encode/steps/work.hpp"

namespace gs::jpeg::encode {

// Of the three lowest bytes. Each weight has 16 bits.
GS_INLINE uint32_t add_weighted_bytes(uint32_t sum, uint32_t bytes, uint32_t first, uint32_t second,
                                      uint32_t third) {
#ifdef __CUDACC__
  return __dp2a_hi(third, bytes, __dp2a_lo(first | second << 16, bytes, sum));
#else
  return sum + first * (bytes & 0xFF) + second * (bytes >> 8 & 0xFF) + third * (bytes >> 16 & 0xFF);
#endif
}

// A thread takes eight pixels of each row that one row of chroma covers.
struct ConvertColours {
  using Work = RgbWork;
  using Shared = NothingShared;

  static constexpr int kLeastResident = 4;

  static constexpr uint32_t runs_across(const Work& picture) {
    return ceil_div<uint32_t>(picture.width, kBlockSide * picture.mcu.across) * picture.mcu.across;
  }
  static constexpr uint32_t runs(const Work& picture) {
    return runs_across(picture) * ceil_div<uint32_t>(picture.height, picture.mcu.down);
  }
  static constexpr uint32_t thread_blocks(const Work& picture) {
    return ceil_div<uint32_t>(runs(picture), kThreadBlockSize);
  }

  template <class ThreadBlock>
  static GS_INLINE void run(ThreadBlock& thread_block, Shared& /*shared*/, const Work picture,
                            uint32_t rank) {
    thread_block.each([&](uint32_t thread) {
      const uint32_t index = rank * kThreadBlockSize + thread;
      if (index >= runs(picture)) return;
      const auto x = static_cast<int>(index % runs_across(picture) * kBlockSide);
      const auto chroma_y = static_cast<int>(index / runs_across(picture));
      if (picture.mcu.down == 1) {
        picture.pixel_bytes == 3 ? convert<3, 1>(picture, x, chroma_y)
                                 : convert<4, 1>(picture, x, chroma_y);
      } else {
        picture.pixel_bytes == 3 ? convert<3, 2>(picture, x, chroma_y)
                                 : convert<4, 2>(picture, x, chroma_y);
      }
    });
  }

 private:
  using Sums = uint32_t[kBlockSide];

  // All the loads come before any use, so that they are waited for only once.
  template <int kPixelBytes, int kRows>
  static GS_INLINE void load_pixels(const Work& picture, int x, int top,
                                    uint32_t (&pixels)[kRows][kBlockSide]) {
    const auto row_at = [&](int row) {
      return picture.source.row(lesser(top + row, picture.height - 1));
    };
    if (x + kBlockSide > picture.width ||
        (reinterpret_cast<uintptr_t>(picture.source.data) | picture.source.pitch) % 4 != 0) {
      GS_UNROLL
      for (int i = 0; i < kRows * kBlockSide; ++i) {
        const uint8_t* from =
            row_at(i / kBlockSide) + lesser(x + i % kBlockSide, picture.width - 1) * kPixelBytes;
        pixels[i / kBlockSide][i % kBlockSide] = from[0] | from[1] << 8 | from[2] << 16;
      }
      return;
    }
    GS_UNROLL
    for (int row = 0; row < kRows; ++row) {
      uint32_t words[2 * kPixelBytes + 1] = {};
      GS_UNROLL
      for (int word = 0; word < 2 * kPixelBytes; ++word)
        words[word] = load_aligned<1>(row_at(row) + x * kPixelBytes + 4 * word).at[0];
      GS_UNROLL
      for (int i = 0; i < kBlockSide; ++i) {
        const int byte = i * kPixelBytes;
        pixels[row][i] = byte % 4 == 0
                             ? words[byte / 4]
                             : shift_in(words[byte / 4 + 1], words[byte / 4], 32 - byte % 4 * 8);
      }
    }
  }

  template <int kPixelBytes, int kRows>
  static GS_INLINE void convert(const Work& picture, int x, int chroma_y) {
    constexpr uint32_t kHalf = 1 << 15;
    // Channels with a negative weight are complemented, and this makes up for it.
    constexpr uint32_t kCentre = (128 << 16) + kHalf - 1 - 255 * kHalf;
    uint32_t pixels[kRows][kBlockSide];
    load_pixels<kPixelBytes>(picture, x, chroma_y * kRows, pixels);
    Sums blue{};
    Sums red{};
    GS_UNROLL
    for (int row = 0; row < kRows; ++row) {
      Words<2> luma{};
      GS_UNROLL
      for (int i = 0; i < kBlockSide; ++i) {
        const uint32_t rgb = pixels[row][i];
        luma.at[i / 4] |= add_weighted_bytes(kHalf, rgb, 19595, 38470, 7471) >> 16 << i % 4 * 8;
        blue[i] += add_weighted_bytes(kCentre, rgb ^ 0x00FFFF, 11059, 21709, kHalf) >> 16;
        red[i] += add_weighted_bytes(kCentre, rgb ^ 0xFFFF00, kHalf, 27439, 5329) >> 16;
      }
      store_aligned(picture.planes[0].row(lesser(chroma_y * kRows + row, picture.height - 1)) + x,
                    luma);
    }
    if (picture.mcu.components == 1) return;
    store_chroma(picture.mcu, blue, picture.planes[1].row(chroma_y), x);
    store_chroma(picture.mcu, red, picture.planes[2].row(chroma_y), x);
  }

  // Neighbours round a half in opposite directions.
  static GS_INLINE void store_chroma(const McuShape& mcu, const Sums& sums, uint8_t* row, int x) {
    Words<2> samples{};
    if (mcu.across == 1) {
      GS_UNROLL
      for (int i = 0; i < kBlockSide; ++i) samples.at[i / 4] |= sums[i] << i % 4 * 8;
      return store_aligned(row + x, samples);
    }
    GS_UNROLL
    for (int i = 0; i < kBlockSide / 2; ++i)
      samples.at[0] |= (sums[2 * i] + sums[2 * i + 1] + mcu.down - 1 + i % 2) >> mcu.down << 8 * i;
    store_aligned(row + x / 2, Words<1>{samples.at[0]});
  }
};

}  // namespace gs::jpeg::encode
