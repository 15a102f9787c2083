#include "scale/output_spec.hpp"

#include <string>

#include "base/layouts.hpp"
#include "scale/nvenc.hpp"
#include "scale/orientation.hpp"
#include "scale/output_options.hpp"
#include "write/encoder_format.hpp"

namespace gpuscale::cli {
namespace {

TypedOptions without_scaling(TypedOptions typed) {
  for (const char* name : {"size", "factor", "fit", "pad_color"}) typed.erase(name);
  return typed;
}

bool turns_upright(const OutputRequest& request) {
  return request.scaling.autorotate && can_turn_upright(request.rung, request.first);
}

// The rung's options, restated for the picture as it is stored.
TypedOptions geometry_of(const OutputRequest& request) {
  TypedOptions typed = turns_upright(request) ? with_upright_turns(request.rung, request.first)
                                              : with_stored_turns(request.rung, request.first);
  if (request.scaling.enlarge) return typed;
  const gpuscale_image source = gpuscale_av_describe(&request.first);
  const gpuscale_image scaled = derive_output(source, parse(typed));
  const gpuscale_image unscaled = derive_output(source, parse(without_scaling(typed)));
  const bool enlarges = scaled.width > unscaled.width || scaled.height > unscaled.height;
  return enlarges ? without_scaling(typed) : typed;
}

bool derives_size(const TypedOptions& typed) {
  return value_of(typed, "size", "-1x-1").find('-') != std::string::npos;
}

GpuscaleAvTarget make_target(const gpuscale_image& source, const TypedOptions& typed,
                             const Container& container) {
  gpuscale_image image = derive_output(source, parse(typed));
  // Without bars or a cut, a frame of another shape keeps it by a sample aspect ratio of its own.
  const std::string fit = value_of(typed, "fit");
  if (fit != "pad" && fit != "cover") image.sar_num = image.sar_den = 0;
  // A derived side is off only by its rounding, which is no reason for a photo's pixels to change.
  const bool is_square = source.sar_num != 0 && source.sar_num == source.sar_den;
  if (container.is_picture() && is_square && derives_size(typed)) image.sar_num = image.sar_den = 1;
  const bool must_divide =
      image.premultiplied != 0 && !takes_premultiplied(container.video_encoder());
  return {image, must_divide ? AVALPHA_MODE_STRAIGHT : AVALPHA_MODE_UNSPECIFIED};
}

void choose_background(OutputSpec& spec, const OutputRequest& request, const Warn& warn) {
  constexpr Rgb kWhite = {255, 255, 255};
  if (has_flag(spec.layout, AV_PIX_FMT_FLAG_ALPHA)) return;
  const bool is_picture = spec.container.is_picture();
  spec.background = request.scaling.background.value_or(is_picture ? kWhite : Rgb{});
  if (has_transparency(request.first) && !request.scaling.background &&
      !request.rung.contains("format")) {
    warn(std::string("this type of output has no alpha, so the picture is laid on ") +
         (is_picture ? "white" : "black") + "; --background changes that");
  }
}

}  // namespace

OutputSpec specify_output(const OutputRequest& request, AVPixelFormat stream_layout,
                          AVBufferRef* cuda_device, const Warn& warn) {
  const gpuscale_image source = gpuscale_av_describe(&request.first);
  OutputSpec spec{request.container, geometry_of(request)};
  spec.container = suit_encoder(request.container, spec.options, source);
  spec.options = complete_options(spec.container, spec.options, request.first, stream_layout, warn);
  spec.target = make_target(source, spec.options, spec.container);
  spec.layout = av_get_pix_fmt(spec.target.image.format);
  spec.turns_upright = turns_upright(request);
  choose_background(spec, request, warn);
  use_nvenc_if_possible(spec, request.encoder, cuda_device);
  return spec;
}

bool only_converts_to_rgb(const OutputRequest& request) {
  for (const char* name : {"in_matrix", "in_range", "in_chroma_loc"}) {
    if (request.rung.contains(name)) return false;
  }
  const gpuscale_image source = gpuscale_av_describe(&request.first);
  const TypedOptions typed =
      complete_options(request.container, geometry_of(request), request.first,
                       layout_of(request.first), [](const std::string&) {});
  const gpuscale_image output = derive_output(source, parse(typed));
  const gpuscale_image unscaled = derive_output(source, parse(without_scaling(typed)));
  return is_rgb(av_get_pix_fmt(output.format)) && output.width == unscaled.width &&
         output.height == unscaled.height;
}

}  // namespace gpuscale::cli
