// Makes YCbCr of RGB and subsamples it, with libjpeg's weights, rounding and edges.
#pragma once

#include "jpeg/encode/steps/work.hpp"

namespace gs::jpeg::encode {

// A thread takes eight pixels of each row that one row of chroma covers.
struct ConvertColours {
  using Work = RgbWork;
  using Shared = NothingShared;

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
      picture.pixel_bytes == 3 ? convert<3>(picture, x, chroma_y)
                               : convert<4>(picture, x, chroma_y);
    });
  }

 private:
  using Sums = uint32_t[kBlockSide];

  template <int kPixelBytes>
  static GS_INLINE Words<2 * kPixelBytes> load_pixels(const Work& picture, int x, int y) {
    const uint8_t* row = picture.source.row(y);
    Words<2 * kPixelBytes> words{};
    if (x + kBlockSide <= picture.width && reinterpret_cast<uintptr_t>(row) % 4 == 0) {
      GS_UNROLL
      for (int word = 0; word < 2 * kPixelBytes; ++word)
        words.at[word] = load_aligned<1>(row + x * kPixelBytes + 4 * word).at[0];
      return words;
    }
    GS_UNROLL
    for (int byte = 0; byte < kBlockSide * kPixelBytes; ++byte) {
      const int column = lesser(x + byte / kPixelBytes, picture.width - 1);
      words.at[byte / 4] |= uint32_t{row[column * kPixelBytes + byte % kPixelBytes]}
                            << byte % 4 * 8;
    }
    return words;
  }

  template <int kPixelBytes>
  static GS_INLINE void convert(const Work& picture, int x, int chroma_y) {
    constexpr uint32_t kHalf = 1 << 15;
    constexpr uint32_t kCentre = (128 << 16) + kHalf - 1;
    Sums blue{};
    Sums red{};
    const auto down = static_cast<int>(picture.mcu.down);
    GS_DO_NOT_UNROLL
    for (int row = 0; row < down; ++row) {
      const int y = lesser(chroma_y * down + row, picture.height - 1);
      const auto pixels = load_pixels<kPixelBytes>(picture, x, y);
      Words<2> luma{};
      GS_UNROLL
      for (int i = 0; i < kBlockSide; ++i) {
        const uint32_t r = pixels.byte(i * kPixelBytes);
        const uint32_t g = pixels.byte(i * kPixelBytes + 1);
        const uint32_t b = pixels.byte(i * kPixelBytes + 2);
        luma.at[i / 4] |= (19595 * r + 38470 * g + 7471 * b + kHalf) >> 16 << i % 4 * 8;
        blue[i] += (kCentre + kHalf * b - 11059 * r - 21709 * g) >> 16;
        red[i] += (kCentre + kHalf * r - 27439 * g - 5329 * b) >> 16;
      }
      store_aligned(picture.planes[0].row(y) + x, luma);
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
