#include "scale/output_spec.hpp"

extern "C" {
#include <libavutil/stereo3d.h>

#include "ffmpeg/tags.h"
}

#include <string>
#include <utility>

#include "base/layouts.hpp"
#include "scale/orientation.hpp"
#include "scale/output_options.hpp"
#include "scale/picture_colours.hpp"
#include "write/encoder_format.hpp"

namespace gpuscale::cli {
namespace {

Options without_scaling(Options options) {
  for (const char* name : {"size", "factor", "fit", "pad_color", "enlarge"}) options.unset(name);
  return options;
}

// Null if it has one.
const AVStereo3D* two_views_of(const AVFrame& frame) {
  const AVFrameSideData* data = av_frame_get_side_data(&frame, AV_FRAME_DATA_STEREO3D);
  if (data == nullptr) return nullptr;
  const auto* views = reinterpret_cast<const AVStereo3D*>(data->data);
  return views->type != AV_STEREO3D_2D && views->type != AV_STEREO3D_UNSPEC ? views : nullptr;
}

// The first frame, with the orientation that the plan is to apply. It points into the frame.
gpuscale_image source_of(const OutputRequest& request) {
  gpuscale_image source = gpuscale_av_describe(&request.first);
  gpuscale_av_read_profile(&source, &request.first);
  if (request.scaling.autorotate)
    source.orientation = applicable_orientation(request.rung, request.first);
  return source;
}

gpuscale_image without_profile(gpuscale_image image) {
  image.icc_profile = nullptr;
  image.icc_bytes = 0;
  return image;
}

Options at_size_of(Options options, const gpuscale_image& size) {
  return options.unset("factor").unset("enlarge").set_numbers(
      "size", {1.0 * size.width, 1.0 * size.height});
}

// A picture has square pixels, and may have odd sides whatever its chroma.
Options for_a_picture(Options options, const gpuscale_image& source, bool is_from_a_still) {
  if (fit_derives_size(options)) {
    const gpuscale_image size = derive_output(source, Options(options).set("format", "rgb24"));
    return at_size_of(options.unset("fit"), size);
  }
  if (source.sar_num == source.sar_den || source.sar_num == 0 || fit_fixes_size(options))
    return options;
  // A film keeps its lines, as in a player. A scan keeps the finer of its two densities.
  if (const gpuscale_image plain = derive_output(source, options);
      is_from_a_still && !options.has("size") && plain.sar_num < plain.sar_den)
    options.unset("factor").set_numbers("size", {1.0 * plain.width, -1});
  const gpuscale_image size = derive_output(source, Options(options).set("fit", "pad"));
  return at_size_of(options, size);
}

// A rung's size is a bound that is turned as the picture is, and its pixels are square.
Options for_a_package(Options options, const gpuscale_image& source) {
  if (fit_fixes_size(options)) return options;
  const gpuscale_value size = options.value("size");
  const auto [width, height] = std::pair(size.numbers[0], size.numbers[1]);
  const bool has_both = width > 0 && height > 0;
  if (options.has("size") && (shape_of(source, options) < 1) != (has_both && width < height))
    options.set_numbers("size", {height, width});
  if (fit_derives_size(options)) return options;
  if (!has_both)
    options = at_size_of(options, derive_output(source, Options(options).set("fit", "pad")));
  return options.set("fit", "inside");
}

// The rung's options, as --no-enlarge, a display matrix that stays and the output's type make them.
Options geometry_of(const OutputRequest& request, const gpuscale_image& source) {
  const auto for_type = [&](const Options& options) {
    if (request.container.is_package()) return for_a_package(options, source);
    return request.container.is_shown_as_a_picture()
               ? for_a_picture(options, source, request.is_from_a_still)
               : options;
  };
  Options asked =
      source.orientation != 0 ? request.rung : with_stored_turns(request.rung, request.first);
  if (number_of(asked, "enlarge") != 0 || fit_fixes_size(asked)) return for_type(asked);

  // The core would give a film of the same size square pixels.
  const gpuscale_image scaled = derive_output(source, for_type(asked.unset("enlarge")));
  const gpuscale_image unscaled = derive_output(source, for_type(without_scaling(asked)));
  const bool enlarges = scaled.width > unscaled.width || scaled.height > unscaled.height;
  return for_type(enlarges ? without_scaling(asked) : asked);
}

GpuscaleAvTarget make_target(const gpuscale_image& source, const Options& options,
                             const Container& container) {
  gpuscale_image image = without_profile(derive_output(source, options));
  if (container.is_package() || (container.is_shown_as_a_picture() && image.sar_num != 0))
    image.sar_num = image.sar_den = 1;
  return {image, AVALPHA_MODE_UNSPECIFIED, source.orientation};
}

// Of what tells a player how to show the picture.
void warn_of_lost_hints(const OutputSpec& spec, const AVFrame& first, const Warn& warn) {
  const Container& type = spec.container;
  if (type.is_nothing()) return;
  const auto check_hint = [&](AVFrameSideDataType kind, const char* name, bool is_held,
                              bool holds_still) {
    if (av_frame_get_side_data(&first, kind) == nullptr || (is_held && holds_still)) return;
    warn(std::string("leaving out the ") + name + ", which " +
         (holds_still ? type.extension() + " cannot hold"
                      : "no longer holds once the picture is cut, turned or padded"));
  };
  const bool is_rich = type.is_one_of("mp4,matroska,webm");
  check_hint(AV_FRAME_DATA_SPHERICAL, "projection", is_rich, spec.metadata.keeps_view);
  if (const AVStereo3D* views = two_views_of(first)) {
    // Only these two can say that the views are exchanged.
    const AVCodecID codec = type.codec();
    const bool holds_any = type.is_one_of("matroska,webm") || codec == AV_CODEC_ID_PNG;
    const bool holds_plain =
        is_rich || codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_MPEG2VIDEO;
    check_hint(AV_FRAME_DATA_STEREO3D, "stereo layout",
               holds_any || (holds_plain && (views->flags & AV_STEREO3D_FLAG_INVERT) == 0),
               spec.metadata.keeps_view);
  }
  if (spec.target.source_orientation == 0 && is_shown_turned(first)) {
    check_hint(AV_FRAME_DATA_DISPLAYMATRIX, "rotation",
               is_rich || type.is_one_of(kMp4Muxers) || type.holds_profile(), true);
  }
}

bool moves_views(const Options& rung) {
  return rung.has("crop") || number_of(rung, "rotate") != 0 || word_of(rung, "flip") != "none" ||
         fit_fixes_size(rung);
}

void choose_background(OutputSpec& spec, const OutputRequest& request, const Warn& warn) {
  Options& options = spec.options;
  if (has_flag(spec.layout, AV_PIX_FMT_FLAG_ALPHA) || options.has("background")) return;
  const std::string colour = spec.container.is_picture() ? "white" : "black";
  // Without their alpha, premultiplied colours are on black already.
  if (spec.source.premultiplied == 0 || colour != "black") options.set("background", colour);
  if (has_transparency(request.first) && !request.rung.has("format")) {
    warn("this type of output has no alpha, so the picture is laid on " + colour +
         "; --background changes that");
  }
}

// Premultiplied colours cannot go through a transfer curve, nor into most files.
bool must_divide_by_alpha(const OutputSpec& spec, const gpuscale_image& source) {
  const bool keeps_alpha = has_flag(spec.layout, AV_PIX_FMT_FLAG_ALPHA);
  if (source.premultiplied == 0 || (!keeps_alpha && !spec.options.has("background"))) return false;
  return !keeps_light(source, spec.options) || number_of(spec.options, "linear") != 0 ||
         (keeps_alpha && !takes_premultiplied(spec.container));
}

MetadataRules metadata_rules(const OutputSpec& spec, const OutputRequest& request) {
  constexpr size_t kMostXmpInAJpeg = 65500;
  const Options& options = spec.options;
  const bool keeps_colours = !options.has("primaries") && !options.has("transfer") &&
                             !options.has("lut") && word_of(options, "profile") == "auto" &&
                             !holds_ink(request.first);
  return {request.scaling.metadata, !moves_views(request.rung), keeps_colours,
          spec.container.is_jpeg() ? kMostXmpInAJpeg : SIZE_MAX};
}

bool is_lossless(const EncoderSettings& encoder) {
  const auto option = encoder.options.find("lossless");
  return option != encoder.options.end() && option->second != "0" && option->second != "false";
}

}  // namespace

OutputSpec specify_output(const OutputRequest& request, AVPixelFormat stream_layout,
                          const Warn& warn) {
  gpuscale_image source = source_of(request);
  OutputSpec spec{request.container, geometry_of(request, source), without_profile(source)};
  spec.container = suit_encoder(request.container, spec.options, source);
  spec.options = complete_options(spec.container, spec.options, source, stream_layout,
                                  is_lossless(request.encoder), warn);
  spec.layout = av_get_pix_fmt(spec.options.value("format").word);
  spec.is_tagged_as_srgb = suit_viewers(spec.options, spec.container, source);
  choose_background(spec, request, warn);
  spec.divides_by_alpha = must_divide_by_alpha(spec, source);
  if (spec.divides_by_alpha) source.premultiplied = 0;
  spec.target = make_target(source, spec.options, spec.container);
  spec.metadata = metadata_rules(spec, request);
  warn_of_lost_hints(spec, request.first, warn);
  spec.encoder = request.encoder;
  return spec;
}

double shape_of(const gpuscale_image& source, const Options& options) {
  const gpuscale_image shown = derive_output(source, without_scaling(options));
  const double pixel = shown.sar_num != 0 ? 1.0 * shown.sar_num / shown.sar_den : 1;
  return pixel * shown.width / shown.height;
}

bool only_converts_to_rgb(const OutputRequest& request) {
  for (const char* name : {"in_matrix", "in_range", "in_chroma_loc"}) {
    if (request.rung.has(name)) return false;
  }
  const gpuscale_image source = source_of(request);
  const Options options = complete_options(request.container, geometry_of(request, source), source,
                                           layout_of(request.first), is_lossless(request.encoder),
                                           [](const std::string&) {});
  const gpuscale_image output = derive_output(source, options);
  const gpuscale_image unscaled = derive_output(source, without_scaling(options));
  return is_rgb(av_get_pix_fmt(output.format)) && output.width == unscaled.width &&
         output.height == unscaled.height;
}

}  // namespace gpuscale::cli
