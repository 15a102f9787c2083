// Unpacks a TIFF's samples, of any depth and in any arrangement, into a frame's.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/av.hpp"

namespace gpuscale::cli {

struct TiffSamples {
  int bits = 0;
  int count = 0;  // in a pixel of one plane
  bool is_float = false;
  bool is_signed = false;

  // The frame's: 1 or 2 for integers, and 4 for floats.
  [[nodiscard]] int bytes_unpacked() const { return is_float ? 4 : bits > 8 ? 2 : 1; }
  [[nodiscard]] bool can_unpack() const {
    return is_float ? bits == 16 || bits == 32 || bits == 64
                    : bits >= 1 && (bits <= 16 || bits == 32);
  }
};

// Where one sample of each pixel goes.
struct TiffChannel {
  enum class Coding { kPlain, kInverted, kLabChroma };

  int sample = 0;
  AVFrame* frame = nullptr;
  int channel = 0;
  Coding coding = Coding::kPlain;
  std::vector<uint16_t> palette{};  // of this channel, in the frame's codes

  // Where they differ, these values become the lowest and the highest code of 16 bits.
  float lowest = 0;
  float highest = 0;
};

// From a row of `width` pixels, to the frame's at (x, y). `sample` counts within the row's plane.
void unpack_tiff_row(const TiffSamples& samples, const uint8_t* row, int sample, int width,
                     const TiffChannel& to, int x, int y);

}  // namespace gpuscale::cli
