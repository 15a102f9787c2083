#include "scaler.hpp"

extern "C" {
#include "ffmpeg/tags.h"
}

#include <string>

#include "encoder_format.hpp"

namespace gpuscale::cli {
namespace {

bool derives_size(const TypedOptions& typed) {
  return !typed.contains("size") || typed.at("size").find('-') != std::string::npos;
}

GpuscaleAvTarget make_target(const gpuscale_image& source, const TypedOptions& typed,
                             const Container& container) {
  gpuscale_image image = derive_output(source, parse(typed));
  // Without bars or a cut, a frame of another shape keeps it by a sample aspect ratio of its own.
  const std::string fit = typed.contains("fit") ? typed.at("fit") : "";
  if (fit != "pad" && fit != "cover") image.sar_num = image.sar_den = 0;
  // A derived side is off only by its rounding, which is no reason for a photo's pixels to change.
  const bool is_square = source.sar_num != 0 && source.sar_num == source.sar_den;
  if (container.is_picture() && is_square && derives_size(typed)) image.sar_num = image.sar_den = 1;
  const bool must_divide =
      image.premultiplied != 0 && !takes_premultiplied(container.video_encoder());
  return {image, must_divide ? AVALPHA_MODE_STRAIGHT : AVALPHA_MODE_UNSPECIFIED};
}

}  // namespace

Scaler::Scaler(const Device& device, const TypedOptions& typed, const AVFrame& first,
               const Container& container)
    : options_(parse(typed)),
      target_(make_target(gpuscale_av_describe(&first), typed, container)),
      layout_(av_get_pix_fmt(target_.image.format)),
      moves_picture_(typed.contains("crop") || typed.contains("rotate") || typed.contains("flip") ||
                     typed.contains("fit")),
      scaler_(
          allocated(gpuscale_av_scaler_create(nullptr, options_.get(), device.get(), &target_))) {}

Frame Scaler::scale(const AVFrame& source) {
  Frame output = make_frame(layout_, target_.image.width, target_.image.height);
  check(gpuscale_av_scaler_run(scaler_.get(), &source, output.get()), "cannot scale");
  if (moves_picture_) gpuscale_av_drop_position_data(&output->side_data, &output->nb_side_data);
  return output;
}

}  // namespace gpuscale::cli
