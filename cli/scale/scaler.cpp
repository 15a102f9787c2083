#include "scale/scaler.hpp"

extern "C" {
#include "ffmpeg/tags.h"
}

#include "base/layouts.hpp"

namespace gpuscale::cli {
namespace {

// Whether the options move what the picture shows, even at the same size.
bool moves_picture(const TypedOptions& typed) {
  return typed.contains("crop") || typed.contains("rotate") || typed.contains("flip") ||
         typed.contains("fit");
}

}  // namespace

Scaler::Scaler(ThreadResources& resources, const OutputSpec& spec)
    : resources_(resources),
      spec_(spec),
      options_(parse(spec_.options)),
      scaler_(allocated(gpuscale_av_scaler_create(nullptr, options_.get(), resources.device().get(),
                                                  &spec_.target))) {}

Frame Scaler::scale(const AVFrame& source) {
  Frame output = resources_.scaled_frames().take(spec_.layout, spec_.width(), spec_.height());
  Frame flat;
  if (spec_.background && has_transparency(source)) {
    if (!flattener_) flattener_.emplace(resources_.serial_cpu(), spec_.options, *spec_.background);
    flat = flattener_->flatten(source);
  }
  check(gpuscale_av_scaler_run(scaler_.get(), flat ? flat.get() : &source, output.get()),
        "cannot scale");
  if (moves_picture(spec_.options)) {
    gpuscale_av_drop_position_data(&output->side_data, &output->nb_side_data);
  }
  if (spec_.turns_upright) av_frame_remove_side_data(output.get(), AV_FRAME_DATA_DISPLAYMATRIX);
  return output;
}

}  // namespace gpuscale::cli
