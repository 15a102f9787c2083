#include "scale/output_spec.hpp"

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

// The first frame, with the orientation that the plan is to apply.
gpuscale_image source_of(const OutputRequest& request) {
  gpuscale_image source = gpuscale_av_describe(&request.first);
  if (request.scaling.autorotate)
    source.orientation = applicable_orientation(request.rung, request.first);
  return source;
}

// The rung's options, as --no-enlarge and a display matrix that stays make them.
Options geometry_of(const OutputRequest& request, const gpuscale_image& source) {
  Options options =
      source.orientation != 0 ? request.rung : with_stored_turns(request.rung, request.first);
  if (request.scaling.enlarge) return options;
  const gpuscale_image scaled = derive_output(source, options);
  const gpuscale_image unscaled = derive_output(source, without_scaling(options));
  const bool enlarges = scaled.width > unscaled.width || scaled.height > unscaled.height;
  return enlarges ? without_scaling(options) : options;
}

bool derives_size(const Options& options) {
  const gpuscale_value size = options.value("size");
  return size.count == 0 || size.numbers[0] < 0 || size.numbers[1] < 0;
}

GpuscaleAvTarget make_target(const gpuscale_image& source, const Options& options,
                             const Container& container) {
  gpuscale_image image = derive_output(source, options);
  // Without bars or a crop, a frame of another shape keeps it by a sample aspect ratio of its own.
  if (!fit_fixes_size(options)) image.sar_num = image.sar_den = 0;
  // A derived side is off only by its rounding, which is no reason for a photo's pixels to change.
  const bool is_square = source.sar_num != 0 && source.sar_num == source.sar_den;
  if (container.is_picture() && is_square && derives_size(options))
    image.sar_num = image.sar_den = 1;
  const bool must_divide =
      image.premultiplied != 0 && !takes_premultiplied(container.video_encoder());
  return {image, must_divide ? AVALPHA_MODE_STRAIGHT : AVALPHA_MODE_UNSPECIFIED,
          source.orientation};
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
  const gpuscale_image source = source_of(request);
  OutputSpec spec{request.container, geometry_of(request, source)};
  spec.container = suit_encoder(request.container, spec.options, source);
  spec.options = complete_options(spec.container, spec.options, source, stream_layout, warn);
  if (av_frame_get_side_data(&request.first, AV_FRAME_DATA_ICC_PROFILE) != nullptr &&
      !keeps_light(source, spec.options)) {
    warn(GPUSCALE_AV_PROFILE_WARNING);
  }
  spec.target = make_target(source, spec.options, spec.container);
  spec.layout = av_get_pix_fmt(spec.target.image.format);
  choose_background(spec, request, warn);
  use_nvenc_if_possible(spec, request.encoder, cuda_device);
  return spec;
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
