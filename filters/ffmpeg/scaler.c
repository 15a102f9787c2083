// SPDX-License-Identifier: MIT
#include "scaler.h"

#include <libavutil/avstring.h>
#include <libavutil/error.h>
#include <libavutil/hwcontext.h>
#include <libavutil/log.h>
#include <libavutil/mem.h>
#include <string.h>

#include "cuda_frames.h"
#include "frames.h"

struct GpuscaleAvScaler {
  void* log_context;
  const gpuscale_options* options;
  const gpuscale_device* given_device;

  gpuscale_device* wrapped_device;  // works in the context of the latest CUDA frames
  AVBufferRef* wrapped_owner;       // keeps that context alive

  gpuscale_plan* plan;
  const gpuscale_device* plan_device;
  gpuscale_image plan_source;
  gpuscale_image plan_output;
  char* plan_text;
};

static void drop_plan(struct GpuscaleAvScaler* scaler) {
  gpuscale_plan_destroy(scaler->plan);
  scaler->plan = NULL;
  av_freep(&scaler->plan_text);
}

// The order matters: the plan and the device need their context until they are gone.
static void drop_wrapped_device(struct GpuscaleAvScaler* scaler) {
  drop_plan(scaler);
  gpuscale_device_destroy(scaler->wrapped_device);
  scaler->wrapped_device = NULL;
  av_buffer_unref(&scaler->wrapped_owner);
}

static int wrap_device(struct GpuscaleAvScaler* scaler, const AVBufferRef* hw_frames) {
  drop_wrapped_device(scaler);
  scaler->wrapped_owner = av_buffer_ref(((const AVHWFramesContext*)hw_frames->data)->device_ref);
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

static int same_image(const gpuscale_image* a, const gpuscale_image* b) {
  return a->format && b->format && strcmp(a->format, b->format) == 0 && a->width == b->width &&
         a->height == b->height && a->chroma_loc == b->chroma_loc;
}

static const char* path_name(gpuscale_path path) {
  if (path == GPUSCALE_PATH_CPU) return "cpu";
  return path == GPUSCALE_PATH_TENSOR ? "tensor" : "general";
}

struct GpuscaleAvScaler* gpuscale_av_scaler_create(void* log_context,
                                                   const gpuscale_options* options,
                                                   const gpuscale_device* device) {
  struct GpuscaleAvScaler* scaler = av_mallocz(sizeof(*scaler));
  if (!scaler) return NULL;
  scaler->log_context = log_context;
  scaler->options = options;
  scaler->given_device = device;
  return scaler;
}

void gpuscale_av_scaler_destroy(struct GpuscaleAvScaler* scaler) {
  if (!scaler) return;
  drop_wrapped_device(scaler);
  av_free(scaler);
}

int gpuscale_av_scaler_prepare(struct GpuscaleAvScaler* scaler, const AVBufferRef* hw_frames,
                               const gpuscale_image* source, const gpuscale_image* output) {
  const gpuscale_device* device = NULL;
  int error = choose_device(scaler, hw_frames, &device);
  if (error < 0) return error;
  if (scaler->plan && scaler->plan_device == device && same_image(&scaler->plan_source, source) &&
      same_image(&scaler->plan_output, output)) {
    return 0;
  }

  drop_plan(scaler);
  error = gpuscale_av_check(
      scaler->log_context,
      gpuscale_plan_create(device, source, output, scaler->options, &scaler->plan));
  if (error < 0) return error;
  scaler->plan_device = device;
  scaler->plan_source = *source;
  scaler->plan_output = *output;

  scaler->plan_text = av_asprintf(
      "scaler: %s path, from %s frames\n%s", path_name(gpuscale_plan_path(scaler->plan)),
      hw_frames ? "CUDA" : "software", gpuscale_plan_text(scaler->plan));
  if (!scaler->plan_text) return AVERROR(ENOMEM);
  av_log(scaler->log_context, AV_LOG_VERBOSE, "%s", scaler->plan_text);
  return 0;
}

int gpuscale_av_scaler_run(struct GpuscaleAvScaler* scaler, const AVFrame* source,
                           AVFrame* output) {
  const AVBufferRef* hw_frames =
      source->hw_frames_ctx ? source->hw_frames_ctx : output->hw_frames_ctx;
  const gpuscale_image source_image = gpuscale_av_describe(source);
  const gpuscale_image output_image = gpuscale_av_describe(output);
  const int error = gpuscale_av_scaler_prepare(scaler, hw_frames, &source_image, &output_image);
  if (error < 0) return error;

  const gpuscale_frame source_pixels = gpuscale_av_locate(source);
  const gpuscale_frame output_pixels = gpuscale_av_locate(output);
  struct CUstream_st* stream = hw_frames ? gpuscale_av_cuda_stream(hw_frames) : NULL;
  return gpuscale_av_check(scaler->log_context,
                           gpuscale_run(scaler->plan, &source_pixels, &output_pixels, stream));
}

const char* gpuscale_av_scaler_text(const struct GpuscaleAvScaler* scaler) {
  return scaler->plan_text ? scaler->plan_text : "";
}
