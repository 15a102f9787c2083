#include "scale/output_spec.hpp"

extern "C" {
#include <libavutil/stereo3d.h>
}

#include <algorithm>
#include <array>
#include <string>

#include "base/layouts.hpp"
#include "scale/nvenc.hpp"
#include "scale/orientation.hpp"
#include "scale/output_options.hpp"
#include "write/encoder_format.hpp"

namespace gpuscale::cli {
namespace {

Options without_scaling(Options options) {
  for (const char* name : {"size", "factor", "fit", "pad_color"}) options.unset(name);
  return options;
}

// Null if it has one.
const AVStereo3D* two_views_of(const AVFrame& frame) {
  const AVFrameSideData* data = av_frame_get_side_data(&frame, AV_FRAME_DATA_STEREO3D);
  if (data == nullptr) return nullptr;
  const auto* views = reinterpret_cast<const AVStereo3D*>(data->data);
  return views->type != AV_STEREO3D_2D && views->type != AV_STEREO3D_UNSPEC ? views : nullptr;
}

// The first frame, with the orientation that the plan is to apply.
gpuscale_image source_of(const OutputRequest& request) {
  gpuscale_image source = gpuscale_av_describe(&request.first);
  if (request.scaling.autorotate)
    source.orientation = applicable_orientation(request.rung, request.first);
  return source;
}

// Viewers show its pixels as square, whatever it says of them.
bool is_shown_as_a_picture(const Container& container) {
  return container.is_picture() || container.is_one_of("gif,apng");
}

// The size that the options would give a picture of the same shape with square pixels. The core
// reckons so already for any fit but the default.
Options with_square_pixels(Options options, const gpuscale_image& source) {
  if (source.sar_num == source.sar_den || source.sar_num == 0 ||
      word_of(options, "fit") != "stretch")
    return options;
  const gpuscale_image size = derive_output(source, Options(options).set("fit", "pad"));
  return options.unset("factor").set_numbers("size", {1.0 * size.width, 1.0 * size.height});
}

// The rung's options, as --no-enlarge, a display matrix that stays and the output's type make them.
Options geometry_of(const OutputRequest& request, const gpuscale_image& source) {
  const auto for_type = [&](const Options& options) {
    return is_shown_as_a_picture(request.container) ? with_square_pixels(options, source) : options;
  };
  const Options asked =
      source.orientation != 0 ? request.rung : with_stored_turns(request.rung, request.first);
  if (request.scaling.enlarge) return for_type(asked);
  const gpuscale_image scaled = derive_output(source, for_type(asked));
  const gpuscale_image unscaled = derive_output(source, for_type(without_scaling(asked)));
  const bool enlarges = scaled.width > unscaled.width || scaled.height > unscaled.height;
  return for_type(enlarges ? without_scaling(asked) : asked);
}

GpuscaleAvTarget make_target(const gpuscale_image& source, const Options& options,
                             const Container& container) {
  gpuscale_image image = derive_output(source, options);
  if (is_shown_as_a_picture(container) && image.sar_num != 0) image.sar_num = image.sar_den = 1;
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
  check_hint(AV_FRAME_DATA_SPHERICAL, "projection", is_rich, spec.keeps_view_layout);
  if (const AVStereo3D* views = two_views_of(first)) {
    // Only these two can say that the views are exchanged.
    const AVCodecID codec = type.video_encoder().id;
    const bool holds_any = type.is_one_of("matroska,webm") || codec == AV_CODEC_ID_PNG;
    const bool holds_plain =
        is_rich || codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_MPEG2VIDEO;
    check_hint(AV_FRAME_DATA_STEREO3D, "stereo layout",
               holds_any || (holds_plain && (views->flags & AV_STEREO3D_FLAG_INVERT) == 0),
               spec.keeps_view_layout);
  }
  if (spec.target.source_orientation == 0 && is_shown_turned(first)) {
    const AVCodecID codec = type.video_encoder().id;
    check_hint(AV_FRAME_DATA_DISPLAYMATRIX, "rotation",
               is_rich || type.is_one_of(kMp4Muxers) || type.is_jpeg() ||
                   codec == AV_CODEC_ID_PNG || codec == AV_CODEC_ID_TIFF,
               true);
  }
}

bool moves_views(const Options& rung) {
  return rung.has("crop") || number_of(rung, "rotate") != 0 || word_of(rung, "flip") != "none" ||
         fit_fixes_size(rung);
}

// Browsers show a video's codes as sRGB's, and so they do those of a JPEG or a WebP, which have no
// tags. A PNG would be shown darker for saying that it has a video's.
void suit_browsers(OutputSpec& spec, const gpuscale_image& source) {
  if (!is_shown_as_a_picture(spec.container) || spec.options.has("transfer") ||
      is_rgb(av_get_pix_fmt(source.format)))
    return;
  const gpuscale_image output = derive_output(source, spec.options);
  constexpr std::array kOfVideo = {
      AVCOL_TRC_BT709,      AVCOL_TRC_SMPTE170M, AVCOL_TRC_SMPTE240M, AVCOL_TRC_IEC61966_2_4,
      AVCOL_TRC_BT1361_ECG, AVCOL_TRC_BT2020_10, AVCOL_TRC_BT2020_12};
  if (std::ranges::count(
          kOfVideo,
          (output.transfer != 0 ? output.transfer : with_assumed_tags(source).transfer)) == 0)
    return;
  spec.is_tagged_as_srgb = true;
  if (!spec.options.has("primaries") && source.primaries != 0 &&
      output.primaries != GPUSCALE_PRIMARIES_BT709)
    spec.options.set("primaries", "bt709");
}

void choose_background(OutputSpec& spec, const OutputRequest& request, const Warn& warn) {
  constexpr Rgb kWhite = {255, 255, 255};
  if (has_flag(spec.layout, AV_PIX_FMT_FLAG_ALPHA)) return;
  const bool is_picture = spec.container.is_picture();
  spec.background = request.scaling.background.value_or(is_picture ? kWhite : Rgb{});
  if (has_transparency(request.first) && !request.scaling.background &&
      !request.rung.has("format")) {
    warn(std::string("this type of output has no alpha, so the picture is laid on ") +
         (is_picture ? "white" : "black") + "; --background changes that");
  }
}

}  // namespace

OutputSpec specify_output(const OutputRequest& request, AVPixelFormat stream_layout,
                          AVBufferRef* cuda_device, const Warn& warn) {
  gpuscale_image source = source_of(request);
  OutputSpec spec{request.container, geometry_of(request, source), source};
  spec.container = suit_encoder(request.container, spec.options, source);
  spec.options = complete_options(spec.container, spec.options, source, stream_layout, warn);
  if (av_frame_get_side_data(&request.first, AV_FRAME_DATA_ICC_PROFILE) == nullptr) {
    suit_browsers(spec, source);
  } else if (!keeps_light(source, spec.options)) {
    warn(GPUSCALE_AV_PROFILE_WARNING);
  }
  // Premultiplied colours cannot go through a transfer curve, nor into most files.
  spec.divides_by_alpha =
      source.premultiplied != 0 &&
      has_flag(av_get_pix_fmt(spec.options.value("format").word), AV_PIX_FMT_FLAG_ALPHA) &&
      (!keeps_light(source, spec.options) || number_of(spec.options, "linear") != 0 ||
       !takes_premultiplied(spec.container.video_encoder()));
  if (spec.divides_by_alpha) source.premultiplied = 0;
  spec.target = make_target(source, spec.options, spec.container);
  spec.layout = av_get_pix_fmt(spec.target.image.format);
  spec.metadata = request.scaling.metadata;
  spec.keeps_view_layout = !moves_views(request.rung);
  choose_background(spec, request, warn);
  warn_of_lost_hints(spec, request.first, warn);
  use_nvenc_if_possible(spec, request.encoder, cuda_device);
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
                                           layout_of(request.first), [](const std::string&) {});
  const gpuscale_image output = derive_output(source, options);
  const gpuscale_image unscaled = derive_output(source, without_scaling(options));
  return is_rgb(av_get_pix_fmt(output.format)) && output.width == unscaled.width &&
         output.height == unscaled.height;
}

}  // namespace gpuscale::cli
