// Works out the colour operations from one picture's transfer and primaries to another's.
#pragma once

#include <array>
#include <span>

#include "colour/operations.hpp"
#include "colour/tone_curves.hpp"
#include "image/image.hpp"

namespace gs {

// Whether two sets of settled tags differ in primaries or transfer.
bool changes_colour_space(const ColourTags& from, const ColourTags& to);

// Whether the picture's `peak_nits` may come from its metadata: PQ, or linear floats.
bool has_absolute_light(const Image& image);

// The brightest light that the picture is taken to have.
double peak_nits_of(const Image& source);

bool is_tone_mapped(const Image& source, const Image& output);

class ColourConversion {
 public:
  // Throws for a tag that it cannot convert.
  ColourConversion(const Image& source, const Image& output, ToneCurve curve);

  // For a frame with this peak, or with the source's if it is 0. They refer to tables() on the
  // host.
  ColourOps operations(double peak_nits = 0) const;

  std::span<const float> tables() const { return tables_; }

 private:
  ColourOps plan_operations(double peak_nits) const;

  ToneCurve curve_;
  double held_nits_;
  bool may_map_tones_;
  bool clips_ = false;
  std::span<const float> tables_;
  ColourOps to_light_;  // the operations before any tone mapping
  Encoding encoding_;
  double own_peak_nits_;
  ColourOps at_own_peak_;
};

// Gives an SDR colour the signal that shows it in a PQ or HLG picture. Any other leaves it alone.
void encode_sdr_colour(const Image& output, std::array<float, 3>& rgb);

}  // namespace gs
