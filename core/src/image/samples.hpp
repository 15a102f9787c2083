// How samples lie in memory. Plain data, shared with the kernels.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gs {

constexpr int kMaxPlanes = 4;
constexpr int kMaxChannels = 4;

// The low three bits are the size in bytes. Only outputs have the last two.
enum class SampleType : int { kByte = 1, kWord = 2, kFloat = 4, kHalf = 8 + 2, kBfloat = 16 + 2 };

struct SampleFormat {
  SampleType type = SampleType::kByte;
  int depth = 8;
  int shift = 0;  // unused bits below the value, as in P010

  constexpr int bytes() const { return static_cast<int>(type) & 7; }
  constexpr bool is_float() const { return type >= SampleType::kFloat; }
  constexpr bool is_short_float() const { return type > SampleType::kFloat; }
  constexpr int max_code() const { return is_float() ? 1 : (1 << depth) - 1; }

  // Samples are filtered with this taken off. That halves the rounding errors, and neutral chroma
  // is zero whatever the weights.
  constexpr int centre() const { return is_float() ? 0 : 1 << (depth - 1); }

  bool operator==(const SampleFormat&) const = default;
};

constexpr SampleFormat kFloatSample{SampleType::kFloat, 32};

// The part of a plane's description that does not change from frame to frame.
struct PlaneShape {
  SampleFormat sample;
  int channels = 1;  // interleaved samples in one pixel
  int width = 0;
  int height = 0;

  constexpr int pixel_bytes() const { return channels * sample.bytes(); }
  constexpr int row_bytes() const { return width * pixel_bytes(); }
};

struct PlaneView {
  uint8_t* data = nullptr;
  ptrdiff_t pitch = 0;

  constexpr uint8_t* row(int y) const { return data + y * pitch; }
};

struct Frame {
  PlaneView planes[kMaxPlanes];
  bool on_device = false;
};

}  // namespace gs
