// SPDX-License-Identifier: MIT
#include "scaler.h"

#include <libavutil/avstring.h>
#include <libavutil/error.h>
#include <libavutil/log.h>
#include <libavutil/mem.h>
#include <libavutil/pixdesc.h>
#include <string.h>

#include "cuda_frames.h"
#include "dynamic_hdr.h"
#include "frames.h"
#include "tags.h"

struct GpuscaleAvScaler {
  void* log_context;
  const gpuscale_options* options;
  const gpuscale_device* given_device;
  struct GpuscaleAvTarget target;

  gpuscale_device* wrapped_device;  // works in the context of the latest CUDA frames
  AVBufferRef* wrapped_owner;       // keeps that context alive

  gpuscale_plan* plan;
  const gpuscale_device* plan_device;
  gpuscale_image plan_source;
  void* plan_profile;  // the bytes that both pictures may point to
  gpuscale_image plan_output;
  int32_t plan_keeps_light;
  int plan_reads_pq;
  int has_seen_ipt;
  char* plan_text;  // NULL until the plan has run
};

static void drop_plan(struct GpuscaleAvScaler* scaler) {
  gpuscale_plan_destroy(scaler->plan);
  scaler->plan = NULL;
  av_freep(&scaler->plan_text);
  av_freep(&scaler->plan_profile);
}

// The order matters: the plan and the device need their context until they are gone. Destroying
// the device waits for the runs that are still queued.
static void drop_wrapped_device(struct GpuscaleAvScaler* scaler) {
  drop_plan(scaler);
  gpuscale_device_destroy(scaler->wrapped_device);
  scaler->wrapped_device = NULL;
  av_buffer_unref(&scaler->wrapped_owner);
}

static int wrap_device(struct GpuscaleAvScaler* scaler, const AVBufferRef* hw_frames) {
  drop_wrapped_device(scaler);
  scaler->wrapped_owner = av_buffer_ref(gpuscale_av_cuda_device_of(hw_frames));
  if (!scaler->wrapped_owner) return AVERROR(ENOMEM);
  return gpuscale_av_check(scaler->log_context,
                           gpuscale_device_wrap(gpuscale_av_cuda_context(hw_frames),
                                                scaler->options, &scaler->wrapped_device));
}

static int can_reach(const gpuscale_device* device, const AVBufferRef* hw_frames) {
  return device && gpuscale_device_context(device) == gpuscale_av_cuda_context(hw_frames);
}

static int choose_device(struct GpuscaleAvScaler* scaler, const AVBufferRef* hw_frames,
                         const gpuscale_device** device) {
  if (!hw_frames || can_reach(scaler->given_device, hw_frames)) {
    *device = scaler->given_device;
    return 0;
  }
  const int error =
      can_reach(scaler->wrapped_device, hw_frames) ? 0 : wrap_device(scaler, hw_frames);
  *device = scaler->wrapped_device;
  return error;
}

static int same_but_for_peak(const gpuscale_image* a, const gpuscale_image* b) {
  return a->format && b->format && strcmp(a->format, b->format) == 0 && a->width == b->width &&
         a->height == b->height && a->chroma_loc == b->chroma_loc && a->matrix == b->matrix &&
         a->range == b->range && a->primaries == b->primaries && a->transfer == b->transfer &&
         a->fields == b->fields && a->premultiplied == b->premultiplied &&
         a->sar_num == b->sar_num && a->sar_den == b->sar_den &&
         a->dolby_vision == b->dolby_vision && a->icc_bytes == b->icc_bytes &&
         (!a->icc_bytes || !memcmp(a->icc_profile, b->icc_profile, a->icc_bytes));
}

// PQ's peak is a value of a run, where 0 cannot say that it has become unknown.
static int plan_serves(const struct GpuscaleAvScaler* scaler, const gpuscale_image* source) {
  return same_but_for_peak(&scaler->plan_source, source) &&
         (source->peak_nits == scaler->plan_source.peak_nits ||
          (scaler->plan_reads_pq && source->peak_nits > 0));
}

static int reads_as_pq(const gpuscale_image* source, const gpuscale_options* options) {
  const gpuscale_value forced = gpuscale_av_option(options, "in_transfer");
  return (forced.count ? (int)forced.numbers[0] : source->transfer) == GPUSCALE_TRANSFER_PQ;
}

static void meet_size(gpuscale_image* output, const gpuscale_image* target) {
  if (target->sar_num) {
    output->sar_num = target->sar_num;
    output->sar_den = target->sar_den;
  } else if (output->sar_num) {
    const AVRational stretch = av_div_q(av_make_q(output->width, output->height),
                                        av_make_q(target->width, target->height));
    const AVRational aspect = av_mul_q(av_make_q(output->sar_num, output->sar_den), stretch);
    output->sar_num = aspect.num;
    output->sar_den = aspect.den;
  }
  output->width = target->width;
  output->height = target->height;
}

static void meet_tags(gpuscale_image* output, const struct GpuscaleAvTarget* target) {
  const gpuscale_image* tags = &target->image;
  if (tags->chroma_loc) output->chroma_loc = tags->chroma_loc;
  if (tags->matrix) output->matrix = tags->matrix;
  if (tags->range) output->range = tags->range;
  if (tags->primaries) output->primaries = tags->primaries;
  if (tags->transfer) output->transfer = tags->transfer;
  if (target->alpha_mode != AVALPHA_MODE_UNSPECIFIED) {
    output->premultiplied = target->alpha_mode == AVALPHA_MODE_PREMULTIPLIED;
  }
}

static gpuscale_status look_up_plan(struct GpuscaleAvScaler* scaler, const gpuscale_device* device,
                                    const gpuscale_image* stored) {
  scaler->plan_source = *stored;
  scaler->plan_source.icc_profile = scaler->plan_profile;
  scaler->plan_source.orientation = scaler->target.source_orientation;
  const gpuscale_image* source = &scaler->plan_source;

  gpuscale_image derived = {.struct_size = sizeof(derived)};
  gpuscale_status status = gpuscale_derive_output(source, scaler->options, &derived);
  if (status != GPUSCALE_OK) return status;
  status = gpuscale_keeps_light(source, scaler->options, &scaler->plan_keeps_light);
  if (status != GPUSCALE_OK) return status;

  gpuscale_image output = derived;
  meet_size(&output, &scaler->target.image);
  meet_tags(&output, &scaler->target);
  if (output.primaries != derived.primaries || output.transfer != derived.transfer) {
    scaler->plan_keeps_light = 0;
    output.icc_profile = NULL;
  }

  scaler->plan_device = device;
  scaler->plan_output = output;
  scaler->plan_reads_pq = reads_as_pq(source, scaler->options);
  return gpuscale_plan_lookup(device, source, &output, scaler->options, &scaler->plan);
}

static const char* path_name(gpuscale_path path) {
  if (path == GPUSCALE_PATH_CPU) return "cpu";
  return path == GPUSCALE_PATH_TENSOR ? "tensor" : "general";
}

// Waits for the first run, because a plan made before the first frame rests on guessed tags.
static int announce_plan(struct GpuscaleAvScaler* scaler, const AVFrame* source) {
  scaler->plan_text = av_asprintf(
      "scaler: %s path, from %s frames\n%s", path_name(gpuscale_plan_path(scaler->plan)),
      source->hw_frames_ctx ? "CUDA" : "software", gpuscale_plan_text(scaler->plan));
  if (!scaler->plan_text) return AVERROR(ENOMEM);
  av_log(scaler->log_context, AV_LOG_VERBOSE, "%s", scaler->plan_text);
  return 0;
}

static int is_given(const struct GpuscaleAvScaler* scaler, const char* option) {
  return gpuscale_av_option(scaler->options, option).is_given;
}

static int move_hdr_positions(const struct GpuscaleAvScaler* scaler, AVFrame* output) {
  const gpuscale_image* source = &scaler->plan_source;
  if (output->nb_side_data == 0) return 0;
  const char* fit = gpuscale_av_option(scaler->options, "fit").word;
  const int is_moved = source->orientation > 1 || is_given(scaler, "crop") ||
                       is_given(scaler, "rotate") || is_given(scaler, "flip") ||
                       !strcmp(fit, "pad") || !strcmp(fit, "cover");
  if (!is_moved && output->width == source->width && output->height == source->height) return 0;
  return gpuscale_av_scale_hdr_positions(output,
                                         av_make_q(is_moved ? 0 : output->width, source->width),
                                         av_make_q(is_moved ? 0 : output->height, source->height));
}

static int copy_props(const struct GpuscaleAvScaler* scaler, const AVFrame* source,
                      AVFrame* output) {
  const int error = av_frame_copy_props(output, source);
  if (error < 0) return error;
  output->crop_left = output->crop_right = output->crop_top = output->crop_bottom = 0;
  if (scaler->target.alpha_mode != AVALPHA_MODE_UNSPECIFIED) {
    GPUSCALE_ALPHA_MODE(output) = scaler->target.alpha_mode;
  }
  const enum AVPixelFormat layout = gpuscale_av_layout(output->format, output->hw_frames_ctx);
  gpuscale_av_write_tags(output, layout, &scaler->plan_output);

  if (!scaler->plan_output.icc_profile)
    av_frame_remove_side_data(output, AV_FRAME_DATA_ICC_PROFILE);
  if (!scaler->plan_keeps_light) {
    gpuscale_av_drop_light_data(&output->side_data, &output->nb_side_data);
  }
  if (output->width != scaler->plan_source.width || output->height != scaler->plan_source.height) {
    gpuscale_av_drop_position_data(&output->side_data, &output->nb_side_data);
  }
  return move_hdr_positions(scaler, output);
}

// Only a container may show Dolby Vision profile 5, if its RPUs cannot be read. But nothing else
// that is to be tone-mapped has 10 bits in full range, and no tag.
static int check_not_ipt(const struct GpuscaleAvScaler* scaler, const gpuscale_image* source,
                         const AVFrame* frame) {
  const AVPixFmtDescriptor* layout =
      av_pix_fmt_desc_get(gpuscale_av_layout(frame->format, frame->hw_frames_ctx));
  if (source->range != GPUSCALE_RANGE_FULL || source->matrix || source->primaries ||
      source->transfer || layout->comp[0].depth != 10 || layout->log2_chroma_h != 1 ||
      !is_given(scaler, "tonemap") || is_given(scaler, "in_transfer") ||
      is_given(scaler, "in_matrix")) {
    return 0;
  }
  av_log(scaler->log_context, AV_LOG_ERROR,
         "This looks like Dolby Vision profile 5 (IPT) with no metadata that can be read: it has "
         "10 bits in full range, and no colour tags. If it is not, name its in_transfer\n");
  return AVERROR(EINVAL);
}

struct GpuscaleAvScaler* gpuscale_av_scaler_create(void* log_context,
                                                   const gpuscale_options* options,
                                                   const gpuscale_device* device,
                                                   const struct GpuscaleAvTarget* target) {
  struct GpuscaleAvScaler* scaler = av_mallocz(sizeof(*scaler));
  if (!scaler) return NULL;
  scaler->log_context = log_context;
  scaler->options = options;
  scaler->given_device = device;
  scaler->target = *target;
  return scaler;
}

void gpuscale_av_scaler_destroy(struct GpuscaleAvScaler* scaler) {
  if (!scaler) return;
  drop_wrapped_device(scaler);
  av_free(scaler);
}

int gpuscale_av_scaler_prepare(struct GpuscaleAvScaler* scaler, const AVBufferRef* hw_frames,
                               const gpuscale_image* source) {
  const gpuscale_device* device = NULL;
  const int error = choose_device(scaler, hw_frames, &device);
  if (error < 0) return error;
  if (scaler->plan && scaler->plan_device == device && plan_serves(scaler, source)) {
    return 0;
  }
  drop_plan(scaler);
  scaler->plan_profile = av_memdup(source->icc_profile, source->icc_bytes);
  if (source->icc_profile && !scaler->plan_profile) return AVERROR(ENOMEM);
  return gpuscale_av_check(scaler->log_context, look_up_plan(scaler, device, source));
}

static const AVBufferRef* hw_frames_of(const AVFrame* source, const AVFrame* output) {
  return source->hw_frames_ctx ? source->hw_frames_ctx : output->hw_frames_ctx;
}

// Gets the plan, and gives `output` all but its pixels.
static int set_up(struct GpuscaleAvScaler* scaler, const AVFrame* source, AVFrame* output,
                  gpuscale_image* described) {
  const AVBufferRef* hw_frames = hw_frames_of(source, output);
  gpuscale_image source_image = gpuscale_av_describe(source);
  gpuscale_av_read_profile(&source_image, source);
  // A frame that has lost its RPU is still no YUV.
  if (scaler->has_seen_ipt && !source_image.matrix && source_image.range == GPUSCALE_RANGE_FULL)
    source_image.matrix = GPUSCALE_MATRIX_IPT;
  scaler->has_seen_ipt = source_image.matrix == GPUSCALE_MATRIX_IPT;
  int error = check_not_ipt(scaler, &source_image, source);
  if (error >= 0) error = gpuscale_av_scaler_prepare(scaler, hw_frames, &source_image);
  if (error >= 0 && !scaler->plan_text) error = announce_plan(scaler, source);
  if (error >= 0) error = copy_props(scaler, source, output);
  *described = source_image;
  return error;
}

int gpuscale_av_scaler_plan(struct GpuscaleAvScaler* scaler, const AVFrame* source, AVFrame* output,
                            const gpuscale_plan** plan) {
  gpuscale_image source_image;
  const int error = set_up(scaler, source, output, &source_image);
  *plan = scaler->plan;
  return error;
}

int gpuscale_av_scaler_run(struct GpuscaleAvScaler* scaler, const AVFrame* source,
                           AVFrame* output) {
  gpuscale_image source_image;
  const int error = set_up(scaler, source, output, &source_image);
  if (error < 0) return error;

  const AVBufferRef* hw_frames = hw_frames_of(source, output);
  const gpuscale_frame source_pixels = gpuscale_av_locate(source);
  const gpuscale_frame output_pixels = gpuscale_av_locate(output);
  struct CUstream_st* stream = hw_frames ? gpuscale_av_cuda_stream(hw_frames) : NULL;
  gpuscale_run_values values = {.struct_size = sizeof(values)};
  if (source_image.peak_nits != scaler->plan_source.peak_nits)
    values.peak_nits = source_image.peak_nits;
  gpuscale_dolby_vision dolby_vision;
  if (source_image.dolby_vision) {
    gpuscale_av_read_dolby_vision(source, &dolby_vision);
    values.dolby_vision = &dolby_vision;
  }
  return gpuscale_av_check(scaler->log_context, gpuscale_run_with(scaler->plan, &source_pixels,
                                                                  &output_pixels, &values, stream));
}

const char* gpuscale_av_scaler_text(const struct GpuscaleAvScaler* scaler) {
  return scaler->plan_text ? scaler->plan_text : "";
}
