#include "support/colour.hpp"

#include <cmath>
#include <stdexcept>

#include "support/transfer.hpp"

namespace gpuscale::test {
namespace {

int tag_or(int tag, int absent) { return tag == 0 || tag == 2 ? absent : tag; }

bool is_hdr(int transfer) {
  return transfer == GPUSCALE_TRANSFER_PQ || transfer == GPUSCALE_TRANSFER_HLG;
}

int usual_matrix(const Description& picture, int primaries, int transfer) {
  if (primaries == GPUSCALE_PRIMARIES_BT2020 || is_hdr(transfer)) return GPUSCALE_MATRIX_BT2020;
  const bool is_small = picture.width < 1280 && picture.height <= 576;
  return picture.format->is_jpeg() || is_small ? GPUSCALE_MATRIX_BT601 : GPUSCALE_MATRIX_BT709;
}

bool is_full_range(const Description& picture, bool if_untagged) {
  if (picture.format->is_float()) return true;
  return picture.tags.range == 0 ? if_untagged : picture.tags.range == GPUSCALE_RANGE_FULL;
}

bool is_video(const Format& format) { return format.family == Family::kYuv && !format.is_jpeg(); }

bool has_jpegs_tags(const Description& picture) {
  return (picture.tags.matrix == 5 || picture.tags.matrix == 6) &&
         picture.tags.range == GPUSCALE_RANGE_FULL &&
         picture.chroma_loc == GPUSCALE_CHROMA_LOC_CENTER;
}

Triple weights_of(int matrix) {
  const auto from_ends = [](double red, double blue) { return Triple{red, 1 - red - blue, blue}; };
  switch (matrix) {
    case 1:
      return from_ends(0.2126, 0.0722);
    case 4:
      return from_ends(0.30, 0.11);
    case 5:
    case 6:
      return from_ends(0.299, 0.114);
    case 7:
      return from_ends(0.212, 0.087);
    case 9:
    case 10:
      return from_ends(0.2627, 0.0593);
    default:
      throw std::invalid_argument("the tests know no matrix " + std::to_string(matrix));
  }
}

}  // namespace

Colour Colour::of_source(const Description& source) {
  const Tags& tags = source.tags;
  const bool video = is_video(*source.format);
  const bool is_wide = tags.matrix == GPUSCALE_MATRIX_BT2020 || is_hdr(tags.transfer);
  return {source.format, tag_or(tags.matrix, usual_matrix(source, tags.primaries, tags.transfer)),
          is_full_range(source, !video),
          tag_or(tags.primaries, is_wide ? GPUSCALE_PRIMARIES_BT2020 : GPUSCALE_PRIMARIES_BT709),
          tag_or(tags.transfer, video && !has_jpegs_tags(source) ? GPUSCALE_TRANSFER_BT709
                                                                 : GPUSCALE_TRANSFER_SRGB)};
}

Colour Colour::of_output(const Description& source, const Description& output) {
  const Colour from = of_source(source);
  const Family family = output.format->family;
  Colour to = from;
  to.format = output.format;
  to.primaries = tag_or(output.tags.primaries, from.primaries);
  to.transfer = tag_or(output.tags.transfer, from.transfer);

  const bool is_float_video = source.format->is_float() && family == Family::kYuv;
  const bool inherits_range =
      family == source.format->family && !output.format->is_jpeg() && !is_float_video;
  to.full_range = is_full_range(output, inherits_range ? from.full_range : !is_video(*to.format));

  const bool is_wide = to.primaries == GPUSCALE_PRIMARIES_BT2020;
  const int wide_or_hd = is_wide ? GPUSCALE_MATRIX_BT2020 : GPUSCALE_MATRIX_BT709;
  if (source.format->family != Family::kYuv) {
    to.matrix =
        family == Family::kYuv ? usual_matrix(output, to.primaries, to.transfer) : wide_or_hd;
  } else if (to.primaries != from.primaries && (is_wide || to.matrix == GPUSCALE_MATRIX_BT2020)) {
    to.matrix = wide_or_hd;
  }
  to.matrix = tag_or(output.tags.matrix, to.matrix);
  return to;
}

Levels Colour::levels(size_t channel) const {
  const double max_code = format->max_code();
  if (format->is_float() || channel >= format->colour_channels()) return {0, max_code};
  if (dolby_vision != 0) return {0, max_code + 1};
  const double unit = std::ldexp(1, format->depth - 8);
  if (format->family == Family::kYuv && channel > 0) {
    return {128 * unit, full_range ? max_code : 224 * unit};
  }
  return full_range ? Levels{0, max_code} : Levels{16 * unit, 219 * unit};
}

Triple Colour::to_rgb(const Triple& signals) const {
  if (format->family == Family::kRgb) return signals;
  const auto [luma, cb, cr] = signals;
  if (format->family == Family::kGray) return {luma, luma, luma};
  const auto [kr, kg, kb] = luma_weights();
  const double red = luma + 2 * (1 - kr) * cr;
  const double blue = luma + 2 * (1 - kb) * cb;
  return {red, (luma - kr * red - kb * blue) / kg, blue};
}

Triple Colour::from_rgb(const Triple& rgb) const {
  if (format->family == Family::kRgb) return rgb;
  const Triple weights = luma_weights();
  const double luma = dot(weights, rgb);
  return {luma, (rgb[2] - luma) / (2 * (1 - weights[2])), (rgb[0] - luma) / (2 * (1 - weights[0]))};
}

Triple Colour::luma_weights() const {
  return matrix == 12 || matrix == 13 ? luminance_weights(primaries) : weights_of(matrix);
}

bool Colour::has_nonlinear_matrix() const {
  return format->family == Family::kYuv && (matrix == 10 || (matrix >= 13 && matrix <= 15));
}

bool Colour::has_light_of(const Colour& other) const {
  if (other.dolby_vision != 0 ||
      (other.has_nonlinear_matrix() && (format->family == Family::kRgb || matrix != other.matrix)))
    return false;
  return Transfer::curve_of(transfer) == Transfer::curve_of(other.transfer) &&
         same_primaries(primaries, other.primaries);
}

bool Colour::has_channels_of(const Colour& source) const {
  if (!has_light_of(source)) return false;
  if (source.format->family != Family::kYuv) return format->family == source.format->family;
  return format->family != Family::kRgb && matrix == source.matrix;
}

}  // namespace gpuscale::test
