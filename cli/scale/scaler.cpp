#include "scale/scaler.hpp"

extern "C" {
#include "ffmpeg/tags.h"
}

#include "base/layouts.hpp"

namespace gpuscale::cli {
namespace {

bool turns_upright(const OutputSpec& spec) { return spec.target.source_orientation != 0; }

// Whether the spec moves what the picture shows, even at the same size.
bool moves_picture(const OutputSpec& spec) {
  const Options& options = spec.options;
  return turns_upright(spec) || options.has("crop") || options.has("rotate") ||
         options.has("flip") || options.has("fit");
}

}  // namespace

Scaler::Scaler(ThreadResources& resources, const OutputSpec& spec)
    : resources_(resources),
      spec_(spec),
      moves_picture_(moves_picture(spec)),
      scaler_(allocated(gpuscale_av_scaler_create(nullptr, spec.options.get(),
                                                  resources.device().get(), &spec_.target))) {}

Frame Scaler::scale(const AVFrame& source) {
  Frame output = resources_.scaled_frames().take(spec_.layout, spec_.width(), spec_.height());
  Frame flat;
  if (spec_.background && has_transparency(source)) {
    if (!flattener_) flattener_.emplace(resources_.serial_cpu(), spec_.options, *spec_.background);
    flat = flattener_->flatten(source);
  }
  check(gpuscale_av_scaler_run(scaler_.get(), flat ? flat.get() : &source, output.get()),
        "cannot scale");
  if (moves_picture_) {
    gpuscale_av_drop_position_data(&output->side_data, &output->nb_side_data);
  }
  if (turns_upright(spec_)) av_frame_remove_side_data(output.get(), AV_FRAME_DATA_DISPLAYMATRIX);
  return output;
}

}  // namespace gpuscale::cli
