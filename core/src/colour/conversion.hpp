// Works out the colour operations from one picture's colour to another's.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "colour/dolby_vision.hpp"
#include "colour/operations.hpp"
#include "colour/profile.hpp"
#include "colour/tone_curves.hpp"
#include "image/image.hpp"

namespace gs {

// Whether two sets of settled tags differ in primaries or transfer.
bool changes_colour_space(const ColourTags& from, const ColourTags& to);

// Whether the picture's `peak_nits` may come from its metadata: PQ, or linear floats.
bool has_absolute_light(const Image& image);

// The brightest light that the picture is taken to have.
double peak_nits_of(const Image& source);

// Whether its light may be more than the output holds.
bool is_tone_mapped(const Image& source, const Image& output);

// How a source's light is brought into the output's range.
struct ToneRequest {
  // For this pair of pictures. `given_peak` is the user's, or 0.
  static ToneRequest settle(const Image& source, const Image& output, ToneCurve curve,
                            double given_peak, std::optional<ClassicTones> classic);

  ToneCurve curve = ToneCurve::kClip;  // kAuto only if the picture is measured
  double given_peak = 0;
  bool is_from_hdr = false;               // PQ or HLG, even after a float picture
  std::optional<ClassicTones> classic{};  // only for an SDR output

  bool operator==(const ToneRequest&) const = default;
};

// What may change from one run of a plan to the next.
struct RunValues {
  double peak_nits = 0;                       // 0 leaves the plan's own
  const DolbyVision* dolby_vision = nullptr;  // which a source that has it must be given
};

// What is done to the output's own R'G'B'.
struct Finish {
  std::shared_ptr<const Lut> lut;
  std::optional<Background> background;
};

class ColourConversion {
 public:
  // Only finishes.
  explicit ColourConversion(Finish finish);

  // Goes through light first. Throws for a tag that it cannot convert.
  ColourConversion(const Image& source, const Image& output, const ToneRequest& tones,
                   Finish finish);

  // They refer to tables on the host, and to no FrameColour yet.
  ColourOps operations(const RunValues& values = {}) const;

  // The tone map that ends the list whatever the values of a run, or null. They do not change its
  // toe or exponent.
  const ToneMap* final_tone_map() const;

  // Empty if it has no use for them.
  std::span<const LutEntry> lut_entries() const;
  std::span<const LutEntry> profile_entries() const;

 private:
  void plan_decoding(const Image& source);
  ColourOps plan_operations(double peak_nits, const Matrix3& to_source_rgb) const;
  ToneMap plan_tone_map(double peak_nits, const Matrix3& to_output_rgb) const;
  void append_classic_tones(double peak_nits, const Matrix3& to_output_rgb, ColourOps& ops) const;
  void plan_profile(const Image& output);
  void append_finish(ColourOps& ops) const;

  Finish finish_;
  std::shared_ptr<const Profile> profile_;
  ColourOps to_light_;
  Matrix3 to_source_rgb_ = kIdentity;  // from what the EOTF gives
  Matrix3 primaries_ = kIdentity;
  Vector3 output_luminance_{};
  Matrix3 output_to_lms_ = kIdentity;
  ToneRequest tones_;
  double own_peak_nits_ = 0;
  double held_nits_ = 0;
  bool may_map_tones_ = false;
  Encoding encoding_;
  ColourOps own_;
};

using Rgba = std::array<uint8_t, 4>;

// The R'G'B' of a colour that the user names. In PQ and HLG it is shown as an SDR colour.
std::array<float, 3> signals_of(const Rgba& colour, const Image& output);

}  // namespace gs
