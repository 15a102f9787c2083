#include "plan/derive_tags.hpp"

#include "colour/conversion.hpp"

namespace gs {
namespace {

int default_matrix(const Image& source, const Image& output) {
  const ColourTags from = source.colour();
  const bool wide = output.tags.primaries == GPUSCALE_PRIMARIES_BT2020;
  if (source.format->family() != Family::kYuv) {
    if (output.format->family() == Family::kYuv) return output.colour().matrix;
    if (source.tags.matrix != 0) return source.tags.matrix;
    return wide ? GPUSCALE_MATRIX_BT2020 : GPUSCALE_MATRIX_BT709;
  }
  const bool is_decoded = from.matrix == GPUSCALE_MATRIX_IPT ||
                          (is_nonlinear(from.matrix) && changes_colour_space(from, output.tags));
  if (output.tags.primaries == from.primaries && !is_decoded) return from.matrix;
  if (wide) return GPUSCALE_MATRIX_BT2020;
  return (from.matrix == GPUSCALE_MATRIX_BT2020 || from.matrix == GPUSCALE_MATRIX_CHROMA_DERIVED ||
          is_decoded)
             ? GPUSCALE_MATRIX_BT709
             : from.matrix;
}

}  // namespace

ColourTags asked_tags(const Options& options, const Format& format) {
  const ColourTags srgb{0, 0, GPUSCALE_PRIMARIES_BT709, GPUSCALE_TRANSFER_SRGB};
  const ColourTags named =
      options.profile == ProfileChoice::kSrgb ? overlay(options.tags, srgb) : options.tags;
  if (!options.tonemap) return named;
  const bool video = format.family() == Family::kYuv && !format.jpeg;
  const bool wide = options.tags.primaries == GPUSCALE_PRIMARIES_BT2020;
  return overlay(named, {wide ? GPUSCALE_MATRIX_BT2020 : GPUSCALE_MATRIX_BT709,
                         video ? GPUSCALE_RANGE_LIMITED : GPUSCALE_RANGE_UNTAGGED,
                         GPUSCALE_PRIMARIES_BT709, GPUSCALE_TRANSFER_BT709});
}

Image tagged_as_srgb(Image source) {
  source.tags.primaries = GPUSCALE_PRIMARIES_BT709;
  source.tags.transfer = GPUSCALE_TRANSFER_SRGB;
  return source;
}

ColourTags settle_colour(const Image& source, const Image& output) {
  const Format& format = *output.format;
  const ColourTags from = source.colour();
  Image settled = output;
  settled.tags = overlay(output.tags, {0, 0, from.primaries, from.transfer});
  if (output.tags.matrix == 0) settled.tags.matrix = default_matrix(source, settled);
  const bool implies_range = format.jpeg && !source.format->jpeg;
  // Floats are full range whatever they came from, and video that has passed through them is not.
  const bool is_float_video = source.format->sample.is_float() && format.family() == Family::kYuv;
  if (output.tags.range == 0 && format.family() == source.format->family() && !implies_range &&
      !is_float_video && from.matrix != GPUSCALE_MATRIX_IPT) {
    settled.tags.range = from.range;
  }
  return settled.colour();
}

ColourTags true_tags(const Image& source, Image output) {
  const ColourTags from = source.colour();
  const ColourTags to = settle_colour(source, output);
  const ColourTags known = overlay(output.tags, source.tags);
  const bool is_converted = changes_colour_space(from, to);
  const bool recoded = is_converted || source.format->family() != output.format->family() ||
                       source.format->jpeg != output.format->jpeg ||
                       (source.format->family() == Family::kYuv && from.matrix != to.matrix);
  const bool rescaled = recoded || from.range != to.range ||
                        source.format->sample.depth != output.format->sample.depth;

  output.tags = {
      known.matrix != 0 || (recoded && output.format->family() == Family::kYuv) ? to.matrix : 0,
      known.range != 0 || rescaled ? to.range : 0,
      known.primaries != 0 || is_converted ? to.primaries : 0,
      known.transfer != 0 || is_converted ? to.transfer : 0};
  if (output.format->family() == Family::kYuv && output.colour().matrix != to.matrix) {
    output.tags.matrix = to.matrix;
  }
  if (output.colour().primaries != to.primaries) output.tags.primaries = to.primaries;
  return output.tags;
}

}  // namespace gs
