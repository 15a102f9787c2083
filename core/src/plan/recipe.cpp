#include "plan/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "colour/conversion.hpp"
#include "plan/derive_output.hpp"
#include "plan/derive_tags.hpp"
#include "plan/pass.hpp"
#include "plan/pillow_stage.hpp"

namespace gs {
namespace {

Dither choose_dither(const SampleFormat& source, const SampleFormat& output,
                     const Options& options) {
  if (output.is_float()) return Dither::kNone;
  return options.dither.value_or(output.depth < std::min(source.depth, 16) ? Dither::kBlue
                                                                           : Dither::kNone);
}

double least_alpha(const Image& source, bool uses_alpha) {
  if (!source.has_alpha() || !uses_alpha || source.premultiplied) return 0;
  const SampleFormat& sample = source.format->sample;
  return sample.is_float() ? 0x1p-24 : double{kLeastAlphaCodes} / sample.max_code();
}

void check_pictures(const Image& source, const Image& output, const Options& options) {
  readable(*source.format);
  writable(*output.format);
  if (output.orientation != Orientation{}) throw invalid_argument("the output must be upright");
  if (options.normalisation != Normalisation{} && !output.format->sample.is_float()) {
    throw invalid_argument("channel_scale and channel_offset need a float output, not ",
                           output.format->name);
  }
  if (source.tags.matrix == GPUSCALE_MATRIX_IPT && !source.dolby_vision) {
    throw unsupported(
        "Dolby Vision profile 5 (IPT) needs each frame's metadata, which is missing or cannot be "
        "read");
  }
  if (output.premultiplied && source.has_alpha() && !source.premultiplied) {
    throw unsupported("colours cannot be premultiplied by alpha");
  }
}

bool decodes_nonlinear_matrix(const Image& source, const Image& output, const Options& options) {
  return source.format->family() == Family::kYuv && is_nonlinear(source.tags.matrix) &&
         (source.tags.matrix != output.tags.matrix || options.lut);
}

// Leaves the source its profile only if the colours go through that.
void settle_profile(Image& source, Image& output) {
  const bool is_carried = output.profile == source.profile;
  if (output.profile && (!is_carried || output.profile->is_essential()))
    throw unsupported("colours cannot be converted to an ICC profile, nor stay in Lab or CMYK");
  output.profile = nullptr;
  if (is_carried) source.profile = nullptr;
  if (!source.profile) return;

  source = tagged_as_srgb(source);
  if (source.profile->table() != nullptr) return;
  if (source.profile->is_essential()) throw unsupported("its ICC profile is broken");
  source.profile = nullptr;
}

// Bars that are not opaque lie on the background too.
Rgba settle_pad_color(const Image& output, const Options& options) {
  Rgba colour = options.pad_color;
  if (output.has_alpha() || !options.background) return colour;
  for (int i = 0; i < 3; ++i) {
    colour[i] = static_cast<uint8_t>(
        std::lround(std::lerp((*options.background)[i], colour[i], colour[kAlpha] / 255.0)));
  }
  return colour;
}

Recipe settle(Image source, Image output, const Options& options) {
  check_pictures(source, output, options);
  // Without their alpha, premultiplied colours are simply the picture over black.
  const bool flattens = options.background && source.has_alpha() && !output.has_alpha();
  source.premultiplied &= output.has_alpha() || flattens;
  output.premultiplied |= source.premultiplied && !flattens;
  settle_profile(source, output);
  output.tags = settle_colour(source, output);
  output.peak_nits = 0;  // it plays no part, and must not tell two recipes apart
  output.dolby_vision = false;
  source.tags = source.colour();
  const bool changes_light = changes_colour_space(source.tags, output.tags) || source.profile ||
                             decodes_nonlinear_matrix(source, output, options);
  source.dolby_vision &= changes_light;  // otherwise its metadata still holds for the output
  if (source.dolby_vision) {
    source.tags.primaries = GPUSCALE_PRIMARIES_BT2020;
    source.tags.transfer = GPUSCALE_TRANSFER_PQ;
  }
  if (!source.is_interlaced() || !output.is_interlaced())
    output.fields = derive_fields(source, options);
  const Framing framing = frame_picture(source, output, options);
  return {
      .source = source,
      .output = output,
      .framing = framing,
      .readable = framing.view,
      .converts_colour = changes_light || is_tone_mapped(source, output),
      .kernel = options.kernel(),
      .antiring = options.antiring,
      .least_alpha = least_alpha(source, output.has_alpha() || flattens),
      .filters_linear_light = options.linear && source.tags.transfer != GPUSCALE_TRANSFER_LINEAR,
      .takes_peak = !options.peak && has_absolute_light(source),
      .tones = ToneRequest::settle(source, output, options.tonemap.value_or(ToneCurve::kAuto),
                                   options.peak.value_or(0), options.classic_tones()),
      .lut = options.lut,
      .dither = choose_dither(source.format->sample, output.format->sample, options),
      .pad_color = settle_pad_color(output, options),
      .background = flattens ? options.background : std::nullopt,
      .normalisation = options.normalisation,
      .match = options.match};
}

}  // namespace

Recipe make_recipe(const Image& source, const Image& output, const Options& options) {
  const Image overridden = options.override_tags(source);
  try {
    Recipe recipe = settle(overridden, output, options);
    if (recipe.match != Match::kNone) check_for_pillow(recipe);
    return recipe;
  } catch (const Error& error) {
    if (error.status() != GPUSCALE_ERROR_UNSUPPORTED) throw;
    Image settled = output;
    settled.tags = settle_colour(overridden, output);
    throw cannot_convert(overridden, settled, error.what());
  }
}

Recipe specimen_of(Recipe recipe) {
  // No ratio between these is a power of two, so no plane of any format is only copied.
  constexpr int kSourceWidth = 44;
  constexpr int kSourceHeight = 52;
  constexpr int kOutputSide = 24;
  const int bar_width = recipe.has_bars() ? 8 : 0;

  recipe.source.width = kSourceWidth;
  recipe.source.height = kSourceHeight;
  recipe.source.orientation = {};
  recipe.source.sar = recipe.output.sar = {};
  recipe.output.width = kOutputSide + bar_width;
  recipe.output.height = kOutputSide;
  recipe.readable = {{0, kSourceWidth}, {0, kSourceHeight}, recipe.framing.view.transposed};
  recipe.framing = {recipe.readable, {0, kOutputSide}, {0, kOutputSide}};
  return recipe;
}

Error cannot_convert(const Image& source, const Image& output, const char* reason) {
  return unsupported("cannot convert (", to_text(source), ") to (", to_text(output), "): ", reason);
}

}  // namespace gs
