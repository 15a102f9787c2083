#include "image/image.hpp"

#include <iomanip>

#include "base/arithmetic.hpp"
#include "base/error.hpp"

namespace gs {
namespace {

// 0 is on the first luma sample that a chroma sample covers, 1 on the last.
struct Siting {
  double across, down;
};

constexpr Siting kSitings[] = {{0, 0.5}, {0.5, 0.5}, {0, 0}, {0.5, 0}, {0, 1}, {0.5, 1}};

Grid chroma_grid(int step, double siting) { return {step, 0.5 + siting * (step - 1)}; }

// CUDA frames have no yuvj formats, so there only the tags show a JPEG's planes.
bool is_tagged_as_jpeg(const Image& image) {
  return image.tags.range == GPUSCALE_RANGE_FULL &&
         image.chroma_loc == GPUSCALE_CHROMA_LOC_CENTER &&
         find_matrix(image.tags.matrix) == find_matrix(GPUSCALE_MATRIX_BT601);
}

ColourTags guess_colour(const Image& image) {
  const ColourTags& tags = image.tags;
  const bool video = image.format->family() == Family::kYuv && !image.format->jpeg;
  const bool hdr = is_hdr(tags) || tags.matrix == GPUSCALE_MATRIX_ICTCP;
  const bool standard_definition = image.width < 1280 && image.height <= 576;

  ColourTags guess;
  guess.matrix =
      image.format->jpeg || standard_definition ? GPUSCALE_MATRIX_BT601 : GPUSCALE_MATRIX_BT709;
  if (hdr || tags.primaries == GPUSCALE_PRIMARIES_BT2020) guess.matrix = GPUSCALE_MATRIX_BT2020;
  guess.range = video ? GPUSCALE_RANGE_LIMITED : GPUSCALE_RANGE_FULL;
  guess.primaries = hdr || tags.matrix == GPUSCALE_MATRIX_BT2020 || tags.matrix == kMatrixBt2020Cl
                        ? GPUSCALE_PRIMARIES_BT2020
                        : GPUSCALE_PRIMARIES_BT709;
  guess.transfer =
      video && !is_tagged_as_jpeg(image) ? GPUSCALE_TRANSFER_BT709 : GPUSCALE_TRANSFER_SRGB;
  if (tags.matrix == GPUSCALE_MATRIX_ICTCP) guess.transfer = GPUSCALE_TRANSFER_PQ;
  return guess;
}

}  // namespace

Orientation Orientation::from_exif(int number) {
  return {number == 2 || number == 3 || number == 7 || number == 8,
          number == 3 || number == 4 || number == 6 || number == 7, number >= 5};
}

PlaneShape Image::shape(const Layer& layer) const {
  const PlaneGrid steps = grid(layer);
  return {format->sample, static_cast<int>(layer.channels.size()), ceil_div(width, steps.x.step),
          ceil_div(height, steps.y.step)};
}

PlaneGrid Image::grid(const Layer& layer) const {
  PlaneGrid result;
  if (layer.is_chroma()) {
    const Siting& place = kSitings[siting() - GPUSCALE_CHROMA_LOC_LEFT];
    result = {chroma_grid(format->chroma_step_x, place.across),
              chroma_grid(format->chroma_step_y, place.down)};
  }
  if (is_one_field()) {
    // Every other row of the frame's plane, on a grid with half as many rows.
    const int skipped = fields == GPUSCALE_FIELDS_BOTTOM_ONLY ? result.y.step : 0;
    result.y.first = (result.y.first + skipped) / 2;
  }
  return result;
}

PlaneShape Image::plane_shape(int plane) const {
  return shape(format->is_writable() ? format->layers[plane] : format->layers.back());
}

ColourTags Image::colour() const {
  ColourTags settled = overlay(tags, guess_colour(*this));
  if (format->family() == Family::kRgb) settled.matrix = GPUSCALE_MATRIX_UNTAGGED;
  if (format->sample.is_float()) settled.range = GPUSCALE_RANGE_FULL;
  return settled;
}

gpuscale_chroma_loc Image::siting() const {
  if (chroma_loc != GPUSCALE_CHROMA_LOC_UNTAGGED) return chroma_loc;
  return format->jpeg ? GPUSCALE_CHROMA_LOC_CENTER : GPUSCALE_CHROMA_LOC_LEFT;
}

void check_size(const char* role, double width, double height) {
  if (width >= 1 && height >= 1 && width <= GPUSCALE_MAX_SIDE && height <= GPUSCALE_MAX_SIDE)
    return;
  throw invalid_argument(std::fixed, std::setprecision(0), "the ", role, " size ", width, "x",
                         height, " is out of range: each side must be 1 to ", GPUSCALE_MAX_SIDE);
}

std::string to_text(const Image& image) {
  std::string text = concat(image.format->name, " ", image.width, "x", image.height);
  const auto add = [&](std::span<const TagName> names, const char* kind, int value) {
    text += ", " + describe_tag(names, kind, value);
  };
  const ColourTags colour = image.colour();
  if (image.format->is_subsampled()) add(chroma_loc_names(), "chroma", image.siting());
  add(range_names(), "range", colour.range);
  if (image.format->family() == Family::kYuv) add(matrix_names(), "matrix", colour.matrix);
  if (image.profile) {
    text += image.holds_ink ? ", CMYK" : ", ICC profile";
  } else {
    add(primaries_names(), "primaries", colour.primaries);
    add(transfer_names(), "transfer", colour.transfer);
  }
  if (image.is_interlaced()) text += ", interlaced";
  if (image.is_one_field()) text += ", one field";
  if (image.dolby_vision) text += ", Dolby Vision";
  if (image.premultiplied) text += ", premultiplied";
  return text;
}

}  // namespace gs
