// What a plan is to do, with nothing left to a default.
#pragma once

#include "base/error.hpp"
#include "colour/conversion.hpp"
#include "plan/framing.hpp"

namespace gs {

// Both pictures have all their tags.
struct Recipe {
  Image source;
  Image output;
  Framing framing;
  View readable;                 // the source ends here, even if the framing takes in more
  bool converts_colour = false;  // goes through linear light
  Kernel kernel;
  double antiring = 0;
  double least_alpha = 0;  // above 0, a layer that holds its own alpha is weighted by it
  bool filters_linear_light = false;
  bool takes_peak = false;  // a run may give the source another
  ToneRequest tones{};
  std::shared_ptr<const Lut> lut{};
  Dither dither = Dither::kNone;
  Rgba pad_color{};
  std::optional<Rgba> background{};  // if the source's alpha is flattened onto it
  Normalisation normalisation{};
  Match match = Match::kNone;

  bool has_bars() const {
    return framing.columns.count != output.width || framing.rows.count != output.height;
  }

  bool measures() const { return tones.curve == ToneCurve::kAuto; }

  // No rounding to codes will bring white, or an opaque alpha, back to 1.
  bool needs_exact_sums() const {
    return source.format->sample.is_float() && output.format->sample.is_float();
  }

  bool operator==(const Recipe&) const = default;
};

// Cheap enough for each picture of a batch: it makes no weights, and allocates nothing.
Recipe make_recipe(const Image& source, const Image& output, const Options& options);

// The same for a small picture that is filtered in both directions. Recipes that differ only in
// their sizes, crops and flips have the same specimen, whose plan has all else that they need.
Recipe specimen_of(Recipe recipe);

// For a conversion that cannot be made, with both pictures named.
Error cannot_convert(const Image& source, const Image& output, const char* reason);

}  // namespace gs
