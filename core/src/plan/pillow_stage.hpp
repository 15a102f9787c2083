// A resize with Pillow's arithmetic: two passes, each of which ends in bytes. Plain data, shared
// with the kernels.
#pragma once

#include "base/arithmetic.hpp"
#include "image/short_float.hpp"
#include "resample/pillow_weights.hpp"

namespace gs {

struct Recipe;

// Where one channel's samples are. The first pass filters along its lines, and the second across
// them.
struct Lattice {
  uint8_t* corner = nullptr;
  ptrdiff_t along = 0;
  ptrdiff_t across = 0;

  constexpr uint8_t* at(int position, int line) const {
    return corner + position * along + line * across;
  }
};

struct Lattices {
  Lattice source[kMaxChannels];  // from the first line that is used
  Lattice output[kMaxChannels];
};

struct PillowChannel {
  uint8_t source_plane = 0;
  uint8_t source_offset = 0;  // within a pixel, in bytes
  uint8_t output_plane = 0;
  uint8_t output_offset = 0;
  uint8_t bar = 0;
  float scale = 1;
  float offset = 0;

  // The bits of an output's sample.
  GS_INLINE uint32_t stored(uint32_t code, SampleType type) const {
    if (type == SampleType::kByte) return code;
    const float value = std::fma(static_cast<float>(code) / 255, scale, offset);
    return type == SampleType::kFloat ? std::bit_cast<uint32_t>(value)
                                      : to_short_float_bits(type, value);
  }
};

struct PillowResize {
  PillowAxis along;
  PillowAxis across;  // its source starts at 0
  int first_line = 0;
  int line_length = 0;  // of the whole source
  bool reads_columns = false;
  bool writes_columns = false;
  int source_pixel_bytes = 0;
  int output_pixel_bytes = 0;
  SampleType output_sample = SampleType::kByte;
  int alpha = -1;  // the channel that weights the others, if any
  int channel_count = 0;
  PillowChannel channels[kMaxChannels];  // in the source's order

  // The picture between the passes has a row for every four lines.
  constexpr int padded_length() const { return round_up(along.length, 4); }
  constexpr int between_row_bytes() const { return 4 * padded_length() * channel_count; }
  constexpr int between_rows() const { return ceil_div(across.source.count, 4); }

  Lattices locate(const Frame& source, const Frame& output) const;
};

struct PillowStage {
  PillowResize resize;
  bool is_second = false;
};

// A pass's sum starts as this.
constexpr int32_t kPillowHalf = 1 << (kPillowWeightBits - 1);

GS_INLINE uint32_t pillow_code(int32_t sum) { return std::clamp(sum >> kPillowWeightBits, 0, 255); }

GS_INLINE uint32_t times_alpha(uint32_t code, uint32_t alpha) { return (code * alpha + 127) / 255; }

GS_INLINE uint32_t over_alpha(uint32_t code, uint32_t alpha) {
  return alpha == 0 ? code : std::min(255 * code / alpha, 255U);
}

// Throws for what Pillow's resize does not do.
void check_for_pillow(const Recipe& recipe);

PillowResize make_pillow_resize(const Recipe& recipe);

}  // namespace gs
