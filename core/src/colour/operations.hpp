// The colour operations that are not linear in the signal. A list of them is plain data, and both
// back ends run the same code on it.
#pragma once

#include "colour/classic_tones.hpp"
#include "colour/decoding.hpp"
#include "colour/eotf.hpp"
#include "colour/lut.hpp"
#include "colour/profile_lookup.hpp"
#include "colour/tone_map.hpp"

namespace gs {

// In the order in which a list has them.
enum class ColourOpKind : int {
  kReshape,
  kConstantLuminance,
  kEotf,
  kProfile,
  kToneMap,
  kClassicToneMap,  // always followed by kGamut
  kGamut,
  kClip,
  kInverseEotf,
  kLut,
  kFlatten
};

struct Background {
  float rgb[3];
};

struct ColourOp {
  constexpr ColourOp() : held(0) {}

  ColourOpKind kind = ColourOpKind::kToneMap;
  union {
    ConstantLuminance constant_luminance;
    Encoding encoding;
    ToneMap tone;
    ClassicToneMap classic;
    Gamut gamut;
    float held;
    LutGrids lut;
    ProfileLookup profile;
    Background background;
  };
};

// What a run works out from its frame before it converts any pixel.
struct FrameColour {
  Shoulder shoulder;
  Reshaping reshaping;
};

constexpr int kMaxColourOps = 7;

// From the source's R'G'B' to the output's. The pointers are to the memory of the back end that
// runs the list.
struct ColourOps {
  const LutEntry* lut = nullptr;
  const LutEntry* profile_table = nullptr;
  const FrameColour* frame = nullptr;
  int count = 0;
  ColourOp at[kMaxColourOps];
};

// The operations that lead to the source's light. Returns how many they are.
template <class Pixels>
GS_INLINE int decode_to_light(const ColourOps& ops, const FrameColour* frame, Pixels& pixels) {
  const bool decodes = ops.at[0].kind < ColourOpKind::kEotf;
  if (ops.at[0].kind == ColourOpKind::kReshape) reshape(frame->reshaping, pixels);
  if (ops.at[0].kind == ColourOpKind::kConstantLuminance)
    decode_constant_luminance(ops.at[0].constant_luminance, pixels);
  const ColourOp& eotf = ops.at[decodes ? 1 : 0];
  if (eotf.kind != ColourOpKind::kEotf) return 0;
  apply_eotf(eotf.encoding, pixels);
  return decodes ? 2 : 1;
}

// Calls map_tones_by() with the tone map's own curve. `kIsMeasured` spares the choice, if the
// caller has already made it.
template <bool kIsMeasured = false, class Pixels>
GS_INLINE void map_to_shares(const ToneMap& tone, const FrameColour* frame, const ShareScale scale,
                             float zero, Pixels& pixels) {
  if (kIsMeasured || tone.shape == ToneShape::kMeasured) {
    const Shoulder shoulder = frame->shoulder;
    map_tones_by(tone, shoulder, shoulder.exposure, scale, zero, pixels);
  } else if (tone.shape == ToneShape::kLogSpline) {
    map_tones_by(tone, tone.spline, 0, scale, zero, pixels);
  } else {
    map_tones_by(tone, tone.rational, 0, scale, zero, pixels);
  }
}

template <bool kIsMeasured = false, class Pixels>
GS_INLINE void map_tones(const ToneMap& tone, const FrameColour* frame, Pixels& pixels) {
  constexpr float kNothing = -0.0F;  // adding this zero takes no instruction
  prepare_tones(tone, pixels);
  map_to_shares<kIsMeasured>(tone, frame, tone.toe, kNothing, pixels);
  encode_shares(tone, pixels);
}

template <class Pixels>
GS_INLINE void flatten(const Background under, Pixels& pixels) {
  pixels.each_with_fourth([under](float& r, float& g, float& b, float& alpha) GS_INLINE_LAMBDA {
    r = under.rgb[0] + alpha * (r - under.rgb[0]);
    g = under.rgb[1] + alpha * (g - under.rgb[1]);
    b = under.rgb[2] + alpha * (b - under.rgb[2]);
  });
}

// The operations after any tone map, from `first` on.
template <class Pixels>
GS_INLINE void encode_mapped_light(const ColourOps& ops, int first, Pixels& pixels) {
  GS_DO_NOT_UNROLL
  for (int index = first; index < ops.count; ++index) {
    const ColourOp& op = ops.at[index];
    if (op.kind == ColourOpKind::kGamut) {
      map_gamut(op.gamut, pixels);
    } else if (op.kind == ColourOpKind::kClip) {
      clip_brightness(op.held, pixels);
    } else if (op.kind == ColourOpKind::kInverseEotf) {
      apply_inverse_eotf(op.encoding, pixels);
    } else if (op.kind == ColourOpKind::kFlatten) {
      flatten(op.background, pixels);
    } else {
      if (op.lut.curves.size != 0) apply_curves(op.lut.curves, ops.lut, pixels);
      if (op.lut.cube.size != 0) apply_cube(op.lut.cube, ops.lut + op.lut.cube.first_entry, pixels);
    }
  }
}

// The tensor kernels do without the classic tone map, which would cost them registers.
template <bool kHasClassicTones = true, class Pixels>
GS_INLINE void apply_colour_ops(const ColourOps& ops, Pixels& pixels) {
  int next = decode_to_light(ops, ops.frame, pixels);
  if (ops.at[next].kind == ColourOpKind::kToneMap) {
    map_tones(ops.at[next++].tone, ops.frame, pixels);
  } else if (ops.at[0].kind == ColourOpKind::kProfile) {
    apply_profile(ops.at[next++].profile, ops.profile_table, pixels);
  } else if (kHasClassicTones && ops.at[next].kind == ColourOpKind::kClassicToneMap) {
    map_tones_classically(ops.at[next].classic, ops.at[next + 1].gamut, pixels);
    next += 2;
  }
  encode_mapped_light(ops, next, pixels);
}

}  // namespace gs
