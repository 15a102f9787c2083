#include "scale/scaler.hpp"

extern "C" {
#include <libavutil/spherical.h>

#include "ffmpeg/tags.h"
}

#include <cmath>
#include <cstring>
#include <tuple>

#include "base/layouts.hpp"
#include "scale/output_options.hpp"
#include "scale/unpremultiply.hpp"

namespace gpuscale::cli {
namespace {

bool turns_upright(const OutputSpec& spec) { return spec.target.source_orientation != 0; }

// Whether the spec moves what the picture shows, even at the same size.
bool moves_picture(const OutputSpec& spec) {
  const Options& options = spec.options;
  return turns_upright(spec) || options.has("crop") || options.has("rotate") ||
         options.has("flip") || options.has("fit");
}

auto kind_of(const gpuscale_image& image) {
  return std::tuple(image.width, image.height, image.sar_num, image.sar_den, image.matrix,
                    image.range, image.primaries, image.transfer, image.chroma_loc);
}

// The guess at a missing transfer follows the range and the matrix, and no picture changes with it.
bool is_transfer_a_guess(const gpuscale_image& one, const gpuscale_image& other) {
  return (one.transfer == 0 || other.transfer == 0) && !is_hdr(one) && !is_hdr(other);
}

// The two readings of a television picture's width differ by a little less.
bool differ_in_shape(double one, double other) { return std::abs(one / other - 1) > 0.025; }

}  // namespace

Scaler::Scaler(ThreadResources& resources, const OutputSpec& spec)
    : resources_(resources), spec_(spec), moves_picture_(moves_picture(spec)) {}

void Scaler::suit(const gpuscale_image& source) {
  if (scaler_ && kind_of(source) == kind_of(suited_)) return;
  scaler_.reset();
  suited_ = source;
  suited_.orientation = spec_.source.orientation;
  options_ = spec_.options;
  GpuscaleAvTarget target = spec_.target;
  if (kind_of(source) != kind_of(spec_.source)) {
    target.image = with_assumed_tags(target.image);
    if (is_transfer_a_guess(source, spec_.source) && !options_.has("in_transfer"))
      options_.set_numbers("in_transfer", {1.0 * with_assumed_tags(spec_.source).transfer});
    const double shape = shape_of(spec_.source, options_);
    if (!fit_fixes_size(options_) && differ_in_shape(shape_of(suited_, options_), shape)) {
      options_.unset("factor")
          .unset("enlarge")
          .set("fit", "pad")
          .set_numbers("size", {1.0 * spec_.width(), 1.0 * spec_.height()});
      const AVRational pixel = av_d2q(shape * spec_.height() / spec_.width(), UINT16_MAX);
      target.image.sar_num = pixel.num;
      target.image.sar_den = pixel.den;
    }
  }
  scaler_.reset(allocated(
      gpuscale_av_scaler_create(nullptr, options_.get(), resources_.device().get(), &target)));
}

void Scaler::run(const AVFrame& source, AVFrame& output, Turn turn) {
  if (turn == Turn::kQueued) {
    check(gpuscale_av_scaler_run(scaler_.get(), &source, &output), "cannot scale");
    return;
  }
  const gpuscale_frame from = gpuscale_av_locate(&source);
  const gpuscale_frame to = gpuscale_av_locate(&output);
  gpuscale_run_job job{sizeof job, nullptr, &from, &to};
  check(gpuscale_av_scaler_plan(scaler_.get(), &source, &output, &job.plan), "cannot scale");
  resources_.device().scale(job);
}

Frame Scaler::scale(const AVFrame& source, Turn turn) {
  Frame output = resources_.scaled_frames().take(spec_.layout, spec_.width(), spec_.height());
  Frame prepared;
  if (spec_.divides_by_alpha && source.alpha_mode == AVALPHA_MODE_PREMULTIPLIED)
    prepared = unpremultiply(source, spec_.options, resources_.serial_cpu());
  suit(gpuscale_av_describe(&source));
  run(prepared ? *prepared : source, *output, turn);
  if (kind_of(suited_) != kind_of(spec_.source)) {
    gpuscale_image as_the_first = spec_.target.image;
    const gpuscale_image own = gpuscale_av_describe(output.get());
    as_the_first.fields = own.fields;
    as_the_first.premultiplied = own.premultiplied;
    gpuscale_av_write_tags(output.get(), spec_.layout, &as_the_first);
  }
  if (spec_.is_tagged_as_srgb && output->color_trc != AVCOL_TRC_UNSPECIFIED)
    output->color_trc = AVCOL_TRC_IEC61966_2_1;
  carry_hints(source, *output);
  if (spec_.container.holds_profile()) {
    settle_metadata(*output, spec_.metadata);
  } else {
    av_frame_remove_side_data(output.get(), AV_FRAME_DATA_EXIF);  // Matroska would store it whole
  }
  return output;
}

void Scaler::carry_hints(const AVFrame& source, AVFrame& output) const {
  if (moves_picture_) gpuscale_av_drop_position_data(&output.side_data, &output.nb_side_data);
  if (turns_upright(spec_)) av_frame_remove_side_data(&output, AV_FRAME_DATA_DISPLAYMATRIX);
  av_frame_remove_side_data(&output, AV_FRAME_DATA_SPHERICAL);
  if (!spec_.metadata.keeps_view) return av_frame_remove_side_data(&output, AV_FRAME_DATA_STEREO3D);

  const AVFrameSideData* projection = av_frame_get_side_data(&source, AV_FRAME_DATA_SPHERICAL);
  if (projection == nullptr) return;
  uint8_t* copy =
      allocated(av_frame_new_side_data(&output, projection->type, projection->size))->data;
  std::memcpy(copy, projection->data, projection->size);
  uint32_t& padding = reinterpret_cast<AVSphericalMapping*>(copy)->padding;  // alone in pixels
  padding = static_cast<uint32_t>(av_rescale(padding, output.width, source.width));
}

}  // namespace gpuscale::cli
