// The passes of a resampling stage. Plain data, shared with the kernels.
//
// A pass makes output planes that lie on one grid, with up to four channels among them. Its reads
// resample source planes onto that grid and mix them into the channels, which then hold the
// output's codes. Where there are colour operations the channels hold R', G', B' and alpha instead,
// and the recodes make codes afterwards.
#pragma once

#include "base/span.hpp"
#include "colour/dither.hpp"
#include "colour/operations.hpp"
#include "image/samples.hpp"

namespace gs {

constexpr int kMaxReads = 4;
constexpr int kMaxPasses = 2;

// A longer sum in fp32 could drift by a good part of a 16-bit code, so it is made in runs.
constexpr int kMaxPlainSumTaps = 64;

// In integer formats, a lower alpha counts as this.
constexpr float kLeastAlphaCodes = 0x1p-12F;

// Each colour's height above black is multiplied by its pixel's alpha before filtering, and divided
// by the filtered alpha afterwards. Only pixels of two or four channels are weighted.
struct Weighting {
  int channel = -1;  // the first or the last; -1 for none
  float least = 0;   // in codes: a lower alpha counts as this
  float black = 0;   // in codes from the centre

  constexpr bool is_on() const { return channel >= 0; }

  // A filtered alpha this near to 0 is only that floor, and is written as 0.
  constexpr float transparent_below() const { return 2 * least; }
};

struct Read {
  int plane = 0;
  PlaneShape shape;
  int x_axis = 0;  // indices into ResampleStage::axes
  int y_axis = 0;
  Weighting weighting;
  float antiring = 0;

  // [source channel][output channel]: what one code above the centre adds.
  float mix[kMaxChannels][kMaxChannels] = {};
};

GS_INLINE float limit_ringing(float value, float low, float high, float strength) {
  const float limited = real::clamp(value, low, high);
  return limited + (1 - strength) * (value - limited);
}

struct Recode {
  RgbMean colour;
  float grey = 0;  // the sum of the weights of R, G and B
  float alpha = 0;
  float bias = 0;

  GS_INLINE float operator()(float r, float g, float b, float a) const {
    return colour.added_to(bias + alpha * a + grey * g, r, g, b);
  }

  // Fewer steps, for a channel that has no alpha in it, and no zero that a grey must give exactly.
  // `base` stands for the bias.
  GS_INLINE float luma(float base, float r, float g, float b) const {
    return base + colour.red * r + (grey - colour.red - colour.blue) * g + colour.blue * b;
  }
};

// Where one plane of a pass goes. Pixel (x, y) is at corner + x * step + y * pitch.
struct TargetPlane {
  uint8_t* corner = nullptr;
  ptrdiff_t step = 0;
  ptrdiff_t pitch = 0;
};

struct Target {
  SampleFormat sample;
  int channels = 0;
  bool interleaved = false;  // all channels go to planes[0]; otherwise each to its own
  int planes[kMaxChannels] = {};
  int left = 0;  // of the picture within them
  int top = 0;
  bool transposed = false;  // the pass's rows are their columns

  constexpr int plane_count() const { return interleaved ? 1 : channels; }
  constexpr int plane_channels() const { return interleaved ? channels : 1; }
  constexpr int pixel_bytes() const { return plane_channels() * sample.bytes(); }

  constexpr TargetPlane locate(const Frame& frame, int index) const {
    const PlaneView& plane = frame.planes[planes[index]];
    uint8_t* corner = plane.row(top) + left * pixel_bytes();
    return transposed ? TargetPlane{corner, plane.pitch, pixel_bytes()}
                      : TargetPlane{corner, pixel_bytes(), plane.pitch};
  }
};

struct Pass {
  int width = 0;
  int height = 0;
  int step_x = 1;  // luma samples for each of its pixels
  int step_y = 1;
  float bias[kMaxChannels] = {};  // the output channels before any read
  int read_count = 0;
  Read reads[kMaxReads];
  Recode recodes[kMaxChannels];
  Target target;
};

}  // namespace gs
