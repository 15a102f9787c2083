// A picture's peak and average, and the curve that tonemap=auto makes of them. Each is a mean over
// a band of the ranks of its pixels, so it changes smoothly with the picture, and hardly at all
// with a small lamp. The curve is then steady with no memory of earlier frames.
#pragma once

#include <cstdint>

#include "colour/tone_map.hpp"

namespace gs {

// A histogram of log2 of the light. A sample's weight is shared between the two nearest bins.
constexpr int kLevelBins = 512;
constexpr int kBinsInAStop = 32;
constexpr float kLowestLevel = -10;
constexpr uint32_t kSampleWeight = 1 << 16;

struct LevelPlace {
  int bin;
  uint32_t weight_above;  // the rest goes to `bin` itself
};

// Of a pixel's largest channel in the output's primaries, in units of a bin over kSampleWeight.
GS_INLINE float level_of(const RgbMean (&primaries)[3], float r, float g, float b) {
  const float largest =
      largest_of(primaries[0](r, g, b), primaries[1](r, g, b), primaries[2](r, g, b));
  const float bins = (real::log2(real::max(largest, kDarkest)) - kLowestLevel) * kBinsInAStop;
  return real::clamp(bins, 0, kLevelBins - 1.5F) * kSampleWeight;
}

GS_INLINE LevelPlace place_of(float level) {
  const auto whole = static_cast<uint32_t>(level);
  return {static_cast<int>(whole / kSampleWeight), whole % kSampleWeight};
}

// Sums, over every bin but the first, how much of a band lies in that bin or above it.
class LevelSums {
 public:
  // `lit` is the weight above the first bin. Black bars do not count, up to half of the picture.
  GS_INLINE LevelSums(uint32_t lit, uint32_t samples) {
    const uint32_t half = samples * (kSampleWeight / 2);
    const uint32_t total = lit > half ? lit : half;
    ignored_ = total / 100;
    peak_band_ = total / 10 - ignored_;
    average_band_ = total / 2 - ignored_;
  }

  GS_INLINE void add(uint32_t from_the_bin_up) {
    const uint32_t ranks = from_the_bin_up > ignored_ ? from_the_bin_up - ignored_ : 0;
    peak += ranks < peak_band_ ? ranks : peak_band_;
    average += ranks < average_band_ ? ranks : average_band_;
  }

  // `given_peak` is log2 of the user's, or 0 for none.
  GS_INLINE Shoulder shoulder(float given_peak) const {
    constexpr float kHeadroom = 1.75F;  // for the highlights that the measured peak leaves out
    constexpr float kLowestWhite = 3.5F;
    const float top = given_peak > 0 ? given_peak : level(peak, peak_band_);
    const float white = given_peak > 0 ? given_peak : real::max(top + kHeadroom, kLowestWhite);

    // A bright picture is dimmed, but no more than its peak needs.
    const float for_average = -0.45F * (level(average, average_band_) + 2.5F);
    const float for_peak = real::max(-0.8F * (top + 0.8F), -0.75F * white);
    const float exposure = real::min(real::max(for_average, for_peak), 0);
    const float stops = 1.5F * (white + exposure);  // from the knee, where the slope is 1
    return {exposure, stops / 3, white / stops, 1 / stops};
  }

  uint64_t peak = 0;
  uint64_t average = 0;

 private:
  static GS_INLINE float level(uint64_t sum, uint32_t band) {
    return kLowestLevel + static_cast<float>(sum) / static_cast<float>(band) / kBinsInAStop;
  }

  uint32_t ignored_;
  uint32_t peak_band_;
  uint32_t average_band_;
};

}  // namespace gs
