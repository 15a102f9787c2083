#include "plan/pillow_stage.hpp"

#include <algorithm>
#include <utility>

#include "plan/recipe.hpp"

namespace gs {
namespace {

bool is_pillows(const Kernel& kernel) {
  switch (kernel.shape) {
    case KernelShape::kNearest:
    case KernelShape::kBox:
    case KernelShape::kBilinear:
    case KernelShape::kHamming:
      return true;
    case KernelShape::kBicubic:
      return kernel.b == 0 && kernel.c == 0.5;
    case KernelShape::kLanczos:
      return kernel.lobes == 3;
    default:
      return false;
  }
}

bool is_whole(const Stretch& stretch) {
  return stretch.start == std::floor(stretch.start) && stretch.length == std::floor(stretch.length);
}

// Its plane, and its place among that plane's channels.
std::pair<uint8_t, uint8_t> place_of(char letter, const Format& format) {
  const Layer& layer =
      *std::ranges::find_if(format.layers, [&](const Layer& each) { return each.has(letter); });
  return {layer.plane, layer.channels.find(letter)};
}

PillowAxis axis_of(const Stretch& used, Span placed, int length, KernelShape shape) {
  const Span source{static_cast<int>(used.start), static_cast<int>(used.length)};
  return {source.count == placed.count ? KernelShape::kNearest : shape, source, placed, length,
          used.reversed};
}

bool filters_down_first(Match match, const PillowAxis& x, const PillowAxis& y) {
  const int lost_rows = y.source.count - y.placed.count;
  return lost_rows > 0 &&
         (match == Match::kPillow13 ? lost_rows > 2 * (x.source.count - x.placed.count)
                                    : y.source.count > 100 * x.source.count);
}

uint8_t bar_of(char letter, const Rgba& colour) {
  const auto& [red, green, blue, alpha] = colour;
  if (letter == 'Y') return (19595 * red + 38470 * green + 7471 * blue + 0x8000) >> 16;
  return letter == 'X' ? 255 : colour[component_of(letter)];
}

void add_channels(const Recipe& recipe, PillowResize& resize) {
  const Format& output = *recipe.output.format;
  const bool filters =
      resize.along.shape != KernelShape::kNearest || resize.across.shape != KernelShape::kNearest;
  for (const Layer& layer : recipe.source.format->layers) {
    for (const char letter : layer.channels) {
      if (!output.has(letter)) continue;
      if (letter == 'A' && filters && recipe.least_alpha > 0) resize.alpha = resize.channel_count;
      const auto [source_plane, source_index] = place_of(letter, *recipe.source.format);
      const auto [output_plane, output_index] = place_of(letter, output);
      resize.channels[resize.channel_count++] = {
          source_plane,
          source_index,
          output_plane,
          static_cast<uint8_t>(output_index * output.sample.bytes()),
          bar_of(letter, recipe.pad_color),
          static_cast<float>(recipe.normalisation.scale[component_of(letter)]),
          static_cast<float>(recipe.normalisation.offset[component_of(letter)])};
    }
  }
}

Lattice lattice_in(const PlaneView& plane, int offset, int pixel_bytes, bool has_columns) {
  return {plane.data != nullptr ? plane.data + offset : nullptr,
          has_columns ? plane.pitch : pixel_bytes, has_columns ? pixel_bytes : plane.pitch};
}

}  // namespace

void check_for_pillow(const Recipe& recipe) {
  const Format& source = *recipe.source.format;
  const Format& output = *recipe.output.format;
  const auto refuse_unless = [](bool holds, const char* what) {
    if (!holds) throw unsupported("to match Pillow, ", what);
  };
  refuse_unless(source.sample.type == SampleType::kByte && source.family() != Family::kYuv,
                "the source must be RGB or grey, of 8 bits");
  refuse_unless(output.sample.type != SampleType::kWord, "the output must be of 8 bits, or floats");
  refuse_unless(
      std::ranges::all_of(std::string_view("YURAX"),
                          [&](char letter) { return source.has(letter) || !output.has(letter); }),
      "the output must have no channel that the source lacks");
  refuse_unless(!recipe.converts_colour &&
                    recipe.source.tags.range == recipe.output.colour().range && !recipe.lut &&
                    !recipe.background,
                "the colours must stay as they are");
  refuse_unless(!recipe.filters_linear_light && recipe.antiring == 0 && !recipe.source.has_fields(),
                "linear, antiring and interlaced must be off");
  refuse_unless(is_pillows(recipe.kernel),
                "the kernel must be nearest, box, bilinear, hamming, bicubic or lanczos, as they "
                "are by default");
  refuse_unless(is_whole(recipe.framing.view.x) && is_whole(recipe.framing.view.y),
                "the crop must be of whole pixels, which that of fit=cover seldom is");
}

PillowResize make_pillow_resize(const Recipe& recipe) {
  const auto& [view, columns, rows] = recipe.framing;
  std::pair across_output{columns, recipe.output.width};
  std::pair down_output{rows, recipe.output.height};
  if (view.transposed) std::swap(across_output, down_output);
  PillowResize resize;
  resize.along = axis_of(view.x, across_output.first, across_output.second, recipe.kernel.shape);
  resize.across = axis_of(view.y, down_output.first, down_output.second, recipe.kernel.shape);
  resize.reads_columns = filters_down_first(recipe.match, resize.along, resize.across);
  if (resize.reads_columns) std::swap(resize.along, resize.across);
  resize.writes_columns = resize.reads_columns != view.transposed;
  resize.first_line = std::exchange(resize.across.source.first, 0);
  resize.line_length = resize.reads_columns ? recipe.source.height : recipe.source.width;
  resize.source_pixel_bytes = recipe.source.plane_shape(0).pixel_bytes();
  resize.output_pixel_bytes = recipe.output.plane_shape(0).pixel_bytes();
  resize.output_sample = recipe.output.format->sample.type;
  add_channels(recipe, resize);
  return resize;
}

Lattices PillowResize::locate(const Frame& source, const Frame& output) const {
  Lattices lattices;
  for (int index = 0; index < channel_count; ++index) {
    const PillowChannel& channel = channels[index];
    Lattice& from = lattices.source[index] =
        lattice_in(source.planes[channel.source_plane], channel.source_offset, source_pixel_bytes,
                   reads_columns);
    if (from.corner != nullptr) from.corner = from.at(0, first_line);
    lattices.output[index] = lattice_in(output.planes[channel.output_plane], channel.output_offset,
                                        output_pixel_bytes, writes_columns);
  }
  return lattices;
}

}  // namespace gs
