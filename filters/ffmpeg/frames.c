// SPDX-License-Identifier: MIT
#include "frames.h"

#include <libavutil/error.h>
#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>
#include <libavutil/log.h>
#include <libavutil/pixdesc.h>

#include "tags.h"

int gpuscale_av_check(void* log_context, gpuscale_status status) {
  if (status == GPUSCALE_OK) return 0;
  av_log(log_context, AV_LOG_ERROR, "%s\n", gpuscale_last_error());
  switch (status) {
    case GPUSCALE_ERROR_INVALID_ARGUMENT:
      return AVERROR(EINVAL);
    case GPUSCALE_ERROR_UNSUPPORTED:
      return AVERROR(ENOSYS);
    case GPUSCALE_ERROR_NO_DEVICE:
      return AVERROR(ENODEV);
    case GPUSCALE_ERROR_OUT_OF_MEMORY:
      return AVERROR(ENOMEM);
    case GPUSCALE_ERROR_DAMAGED:
      return AVERROR_INVALIDDATA;
    case GPUSCALE_ERROR_TOO_LARGE:
      return AVERROR(EFBIG);
    default:
      return AVERROR_EXTERNAL;
  }
}

gpuscale_value gpuscale_av_option(const gpuscale_options* options, const char* name) {
  gpuscale_value value = {.struct_size = sizeof(value)};
  gpuscale_options_get(options, name, &value);  // only an unknown name fails, and leaves it empty
  return value;
}

// An older FFmpeg lacks some of the names, and those must not end the list.
static enum AVPixelFormat next_format(const char* (*name_at)(size_t), size_t* position) {
  while (name_at(*position)) {
    const enum AVPixelFormat format = av_get_pix_fmt(name_at((*position)++));
    if (format != AV_PIX_FMT_NONE) return format;
  }
  return AV_PIX_FMT_NONE;
}

enum AVPixelFormat gpuscale_av_next_format(size_t* position) {
  return next_format(gpuscale_format_name, position);
}

enum AVPixelFormat gpuscale_av_next_output_format(size_t* position) {
  enum AVPixelFormat format;
  do {
    format = next_format(gpuscale_output_format_name, position);
  } while (format != AV_PIX_FMT_NONE && !gpuscale_av_supports(format));
  return format;
}

int gpuscale_av_supports(enum AVPixelFormat format) {
  const gpuscale_image image = gpuscale_av_image(format, 1, 1);
  gpuscale_image output = {.struct_size = sizeof(output)};
  return gpuscale_derive_output(&image, NULL, &output) == GPUSCALE_OK;
}

enum AVPixelFormat gpuscale_av_layout(int format, const AVBufferRef* hw_frames) {
  if (format != AV_PIX_FMT_CUDA || !hw_frames) return format;
  return ((const AVHWFramesContext*)hw_frames->data)->sw_format;
}

gpuscale_image gpuscale_av_image(enum AVPixelFormat layout, int width, int height) {
  return (gpuscale_image){
      .struct_size = sizeof(gpuscale_image),
      .format = av_get_pix_fmt_name(layout),
      .width = width,
      .height = height,
  };
}

static int visible_side(int side, size_t before, size_t after) {
  if (side <= 0 || before >= (size_t)side || after >= side - before) return 0;
  return (int)(side - before - after);
}

gpuscale_image gpuscale_av_describe(const AVFrame* frame) {
  const enum AVPixelFormat layout = gpuscale_av_layout(frame->format, frame->hw_frames_ctx);
  gpuscale_image image =
      gpuscale_av_image(layout, visible_side(frame->width, frame->crop_left, frame->crop_right),
                        visible_side(frame->height, frame->crop_top, frame->crop_bottom));
  gpuscale_av_read_tags(&image, frame, layout);
  return image;
}

// av_frame_apply_cropping() would do this, but it leaves a CUDA frame's top and left uncropped.
gpuscale_frame gpuscale_av_locate(const AVFrame* frame) {
  const AVPixFmtDescriptor* layout =
      av_pix_fmt_desc_get(gpuscale_av_layout(frame->format, frame->hw_frames_ctx));
  int pixel_bytes[GPUSCALE_MAX_PLANES];
  int widest_component[GPUSCALE_MAX_PLANES];
  av_image_fill_max_pixsteps(pixel_bytes, widest_component, layout);

  gpuscale_frame located = {
      .struct_size = sizeof(gpuscale_frame),
      .memory = frame->format == AV_PIX_FMT_CUDA ? GPUSCALE_MEMORY_DEVICE : GPUSCALE_MEMORY_HOST,
  };
  for (int plane = 0; plane < GPUSCALE_MAX_PLANES && pixel_bytes[plane]; ++plane) {
    const int is_chroma = widest_component[plane] == 1 || widest_component[plane] == 2;
    const ptrdiff_t column = frame->crop_left >> (is_chroma ? layout->log2_chroma_w : 0);
    const ptrdiff_t row = frame->crop_top >> (is_chroma ? layout->log2_chroma_h : 0);
    located.pitch[plane] = frame->linesize[plane];
    located.data[plane] =
        frame->data[plane] + row * located.pitch[plane] + column * pixel_bytes[plane];
  }
  return located;
}
