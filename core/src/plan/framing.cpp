#include "plan/framing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/error.hpp"

namespace gs {
namespace {

void apply_crop(const CropRequest& crop, View& view) {
  const double width = view.x.length;
  const double height = view.y.length;
  // The middle is found in whole pixels, so that a crop alone blurs nothing.
  const auto middle = [](double side, double length) {
    return std::max(std::floor((side - length) / 2), 0.0);
  };
  view.x = {crop.left.value_or(middle(width, crop.width)), crop.width};
  view.y = {crop.top.value_or(middle(height, crop.height)), crop.height};

  constexpr double kDecimalRounding = 1e-9;
  if (view.x.start + crop.width > width + kDecimalRounding ||
      view.y.start + crop.height > height + kDecimalRounding) {
    throw invalid_argument("the crop ", crop.width, "x", crop.height, "+", view.x.start, "+",
                           view.y.start, " reaches outside the ", width, "x", height, " picture");
  }
}

// Of the picture once it is upright, which is what the options refer to.
View upright_view(const Image& source, const Options& options) {
  View view{{0, static_cast<double>(source.width)}, {0, static_cast<double>(source.height)}};
  if (source.orientation.transposes) std::swap(view.x, view.y);
  if (options.crop) apply_crop(*options.crop, view);

  const int turns = options.quarter_turns;
  view.transposed = turns % 2 != 0;
  view.x.reversed = turns == 2 || turns == 3;
  view.y.reversed = turns == 1 || turns == 2;
  (view.transposed ? view.y : view.x).reversed ^= options.flip.horizontal;
  (view.transposed ? view.x : view.y).reversed ^= options.flip.vertical;
  return view;
}

Stretch from_other_end(const Stretch& stretch, int side) {
  return {std::max(side - stretch.start - stretch.length, 0.0), stretch.length, !stretch.reversed};
}

void narrow(Stretch& stretch, double share) {
  if (share >= 1) return;
  // A length that is whole but for rounding must be so, to be copied and not filtered.
  double length = stretch.length * share;
  if (std::abs(length - std::round(length)) < 1e-9 * length) length = std::round(length);
  stretch.start += (stretch.length - length) / 2;
  stretch.length = length;
}

Span centred(int length, int side, int step) {
  return {round_down((side - length) / 2, step), length};
}

}  // namespace

View view_of(const Image& source, const Options& options) {
  View view = upright_view(source, options);
  if (source.orientation.transposes) {
    std::swap(view.x, view.y);
    view.transposed = !view.transposed;
  }
  if (source.orientation.reverses_x) view.x = from_other_end(view.x, source.width);
  if (source.orientation.reverses_y) view.y = from_other_end(view.y, source.height);
  view.pixel_aspect = view.transposed ? 1 / source.sar.value() : source.sar.value();

  if (view.transposed && source.has_fields()) {
    throw unsupported(
        "an interlaced picture cannot be given a quarter turn: deinterlace it first, or set "
        "interlaced=0");
  }
  return view;
}

Framing frame_picture(const Image& source, const Image& output, const Options& options) {
  Framing framing{view_of(source, options), {0, output.width}, {0, output.height}};
  View& view = framing.view;
  const double aspect = view.displayed_aspect() / output.sar.value();

  if (options.fit == Fit::kCover) {
    const double width_share = output.width / (aspect * output.height);
    narrow(view.transposed ? view.y : view.x, width_share);
    narrow(view.transposed ? view.x : view.y, 1 / width_share);
  } else if (options.fit == Fit::kPad) {
    const SizeRequest steps{output.format->chroma_step_x,
                            output.format->chroma_step_y * (source.is_interlaced() ? 2 : 1)};
    SizeRequest size = fit_inside({output.width, output.height}, aspect, steps);
    if (!options.enlarge && size.height > view.height()) {
      size = {
          std::min(size.width,
                   static_cast<int>(nearest_multiple(view.height() * aspect, steps.width))),
          std::min(size.height, static_cast<int>(nearest_multiple(view.height(), steps.height)))};
    }
    framing.columns = centred(size.width, output.width, steps.width);
    framing.rows = centred(size.height, output.height, steps.height);
  }
  return framing;
}

double nearest_multiple(double length, int multiple) {
  return std::max(std::round(length / multiple), 1.0) * multiple;
}

SizeRequest fit_inside(SizeRequest box, double aspect, SizeRequest steps) {
  const auto side = [](double length, int most, int step) {
    return length > most - 0.5
               ? most
               : static_cast<int>(std::min<double>(nearest_multiple(length, step), most));
  };
  return {side(box.height * aspect, box.width, steps.width),
          side(box.width / aspect, box.height, steps.height)};
}

}  // namespace gs
