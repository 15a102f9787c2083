#include "plan/derive_output.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "colour/conversion.hpp"
#include "plan/derive_tags.hpp"
#include "plan/framing.hpp"

namespace gs {
namespace {

// `request` is a length, or minus the number that the derived length must divide by.
double settle_side(int request, double derived, int chroma_step) {
  return request > 0 ? request : nearest_multiple(derived, std::lcm(-request, chroma_step));
}

double natural_width_of(const View& view, const Options& options) {
  return view.width() * (options.fit == Fit::kStretch ? 1 : view.pixel_aspect);
}

// Without a size, it goes by the factor.
SizeRequest scaled_size(const View& view, const Format& format, const Options& options,
                        std::optional<SizeRequest> asked, double factor) {
  const double natural_width = natural_width_of(view, options);
  const bool unscaled = !asked && factor == 1 && natural_width == view.width();
  const SizeRequest steps =
      unscaled ? SizeRequest{1, 1} : SizeRequest{format.chroma_step_x, format.chroma_step_y};

  SizeRequest request = asked.value_or(SizeRequest{-1, -1});
  const bool is_box = request.width > 0 && request.height > 0;
  if (is_box && options.fit == Fit::kOutside)
    (request.height * view.displayed_aspect() > request.width ? request.width : request.height) =
        -1;
  double width = natural_width * factor;
  double height = view.height() * factor;
  if (request.width > 0) height = height * request.width / natural_width;
  if (request.height > 0) width = width * request.height / view.height();
  width = settle_side(request.width, width, steps.width);
  height = settle_side(request.height, height, steps.height);
  check_size("output", width, height);

  const SizeRequest size{static_cast<int>(width), static_cast<int>(height)};
  if (is_box && options.fit == Fit::kOutside)
    return {std::max(size.width, asked->width), std::max(size.height, asked->height)};
  return is_box && options.fit == Fit::kInside ? fit_inside(size, view.displayed_aspect(), steps)
                                               : size;
}

SizeRequest derive_size(const View& view, const Format& format, const Options& options) {
  const SizeRequest size =
      scaled_size(view, format, options, options.size, options.factor.value_or(1));
  if (options.enlarge || options.fit == Fit::kPad) return size;
  const SizeRequest own = scaled_size(view, format, options, std::nullopt, 1);
  if (options.fit == Fit::kCover)
    return {std::min(size.width, own.width), std::min(size.height, own.height)};
  return size.width > own.width || size.height > own.height ? own : size;
}

bool carries_profile(const Image& source, const Format& format, const Options& options) {
  const ColourTags asked = asked_tags(options, format);
  return source.profile && !source.profile->is_essential() && source.profile->suits(format) &&
         asked.primaries == 0 && asked.transfer == 0 && !options.lut;
}

// The simplest fraction that is `value` but for rounding, from its continued fraction.
AspectRatio to_ratio(double value) {
  value = std::clamp<double>(value, 2.0 / INT_MAX, INT_MAX);
  double num[2] = {1, 0};
  double den[2] = {0, 1};
  for (double rest = value; den[0] == 0 || std::abs(num[0] / den[0] - value) > value * 1e-14;) {
    const double whole = std::floor(rest);
    if (!(std::max(whole * num[0] + num[1], whole * den[0] + den[1]) <= INT_MAX)) break;
    num[1] = std::exchange(num[0], whole * num[0] + num[1]);
    den[1] = std::exchange(den[0], whole * den[0] + den[1]);
    rest = 1 / (rest - whole);
  }
  return {static_cast<int>(num[0]), static_cast<int>(den[0])};
}

// Packed YUV cannot be written, and planar holds the same samples.
const Format& default_format(const Image& source) {
  if (source.holds_ink) return find_format(source.format->sample.depth > 8 ? "rgb48" : "rgb24");
  return readable(*source.format).is_writable() ? *source.format : find_format("yuv422p");
}

gpuscale_chroma_loc derive_siting(const Image& source, const Image& output) {
  const Format& from = *source.format;
  const Format& to = *output.format;
  if (from.chroma_step_x == to.chroma_step_x && from.chroma_step_y == to.chroma_step_y &&
      from.jpeg == to.jpeg && from.family() == to.family()) {
    return source.chroma_loc;
  }
  if (!to.is_subsampled()) return GPUSCALE_CHROMA_LOC_UNTAGGED;
  return from.is_subsampled() ? source.siting() : output.siting();
}

}  // namespace

gpuscale_fields derive_fields(const Image& source, const Options& options) {
  const Stretch rows = view_of(source, options).y;
  if (source.is_one_field() && rows.reversed) {
    return source.fields == GPUSCALE_FIELDS_TOP_ONLY ? GPUSCALE_FIELDS_BOTTOM_ONLY
                                                     : GPUSCALE_FIELDS_TOP_ONLY;
  }
  const double top_row = rows.reversed ? std::ceil(rows.start + rows.length) - 1 : rows.start;
  if (!source.is_interlaced() || static_cast<int>(top_row) % 2 == 0) return source.fields;
  return source.fields == GPUSCALE_FIELDS_TOP_FIRST ? GPUSCALE_FIELDS_BOTTOM_FIRST
                                                    : GPUSCALE_FIELDS_TOP_FIRST;
}

Image derive_output(Image source, const Options& options) {
  const View view = view_of(source, options);
  const Format& format = options.format != nullptr ? *options.format : default_format(source);
  const SizeRequest size = derive_size(view, format, options);
  if (options.tags.range == GPUSCALE_RANGE_LIMITED && (format.jpeg || format.sample.is_float())) {
    throw invalid_argument(format.name,
                           " is always full range, so it cannot go with range=limited");
  }

  Image output{&format, size.width, size.height, options.chroma_loc, asked_tags(options, format)};
  if (output.chroma_loc == GPUSCALE_CHROMA_LOC_UNTAGGED)
    output.chroma_loc = derive_siting(source, output);
  if (carries_profile(source, format, options)) {
    output.profile = source.profile;
  } else if (source.profile) {
    source = tagged_as_srgb(source);
  }
  output.tags = true_tags(source, output);
  if (!changes_colour_space(source.colour(), settle_colour(source, output)))
    output.peak_nits = source.peak_nits;
  output.fields = derive_fields(source, options);
  output.premultiplied = source.premultiplied && format.has('A');
  if (options.fit != Fit::kStretch) {
    output.sar = {1, 1};
  } else if (source.sar.num != 0) {
    output.sar = to_ratio(view.displayed_aspect() * size.height / size.width);
  }
  return output;
}

}  // namespace gs
