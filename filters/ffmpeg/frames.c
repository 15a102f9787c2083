// SPDX-License-Identifier: MIT
#include "frames.h"

#include <libavutil/error.h>
#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>
#include <libavutil/log.h>
#include <libavutil/pixdesc.h>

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
    default:
      return AVERROR_EXTERNAL;
  }
}

enum AVPixelFormat gpuscale_av_format(size_t index) {
  // An older FFmpeg lacks some of the names, and those must not end the list.
  for (size_t next = 0; gpuscale_format_name(next); ++next) {
    const enum AVPixelFormat format = av_get_pix_fmt(gpuscale_format_name(next));
    if (format != AV_PIX_FMT_NONE && index-- == 0) return format;
  }
  return AV_PIX_FMT_NONE;
}

int gpuscale_av_supports(enum AVPixelFormat format) {
  const gpuscale_image image = gpuscale_av_image(format, 1, 1);
  gpuscale_plane_size planes[GPUSCALE_MAX_PLANES];
  return gpuscale_image_planes(&image, planes) == GPUSCALE_OK;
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

static gpuscale_chroma_loc chroma_loc(enum AVChromaLocation location) {
  switch (location) {
    case AVCHROMA_LOC_LEFT:
      return GPUSCALE_CHROMA_LOC_LEFT;
    case AVCHROMA_LOC_CENTER:
      return GPUSCALE_CHROMA_LOC_CENTER;
    case AVCHROMA_LOC_TOPLEFT:
      return GPUSCALE_CHROMA_LOC_TOP_LEFT;
    case AVCHROMA_LOC_TOP:
      return GPUSCALE_CHROMA_LOC_TOP;
    case AVCHROMA_LOC_BOTTOMLEFT:
      return GPUSCALE_CHROMA_LOC_BOTTOM_LEFT;
    case AVCHROMA_LOC_BOTTOM:
      return GPUSCALE_CHROMA_LOC_BOTTOM;
    default:
      return GPUSCALE_CHROMA_LOC_UNTAGGED;
  }
}

gpuscale_image gpuscale_av_describe(const AVFrame* frame) {
  gpuscale_image image =
      gpuscale_av_image(gpuscale_av_layout(frame->format, frame->hw_frames_ctx),
                        visible_side(frame->width, frame->crop_left, frame->crop_right),
                        visible_side(frame->height, frame->crop_top, frame->crop_bottom));
  image.chroma_loc = chroma_loc(frame->chroma_location);
  return image;
}

// av_frame_apply_cropping() would do this, but it leaves a CUDA frame's top and left uncropped.
gpuscale_frame gpuscale_av_locate(const AVFrame* frame) {
  const AVPixFmtDescriptor* layout =
      av_pix_fmt_desc_get(gpuscale_av_layout(frame->format, frame->hw_frames_ctx));
  int pixel_bytes[GPUSCALE_MAX_PLANES];
  av_image_fill_max_pixsteps(pixel_bytes, NULL, layout);

  gpuscale_frame located = {
      .struct_size = sizeof(gpuscale_frame),
      .memory = frame->format == AV_PIX_FMT_CUDA ? GPUSCALE_MEMORY_DEVICE : GPUSCALE_MEMORY_HOST,
  };
  for (int plane = 0; plane < GPUSCALE_MAX_PLANES && pixel_bytes[plane]; ++plane) {
    const int is_chroma = plane == 1 || plane == 2;
    const ptrdiff_t column = frame->crop_left >> (is_chroma ? layout->log2_chroma_w : 0);
    const ptrdiff_t row = frame->crop_top >> (is_chroma ? layout->log2_chroma_h : 0);
    located.pitch[plane] = frame->linesize[plane];
    located.data[plane] =
        frame->data[plane] + row * located.pitch[plane] + column * pixel_bytes[plane];
  }
  return located;
}

AVRational gpuscale_av_scale_aspect(AVRational source_aspect, const gpuscale_image* source,
                                    const gpuscale_image* output) {
  if (source_aspect.num == 0) return source_aspect;
  const AVRational stretch =
      av_div_q(av_make_q(source->width, source->height), av_make_q(output->width, output->height));
  return av_mul_q(source_aspect, stretch);
}

int gpuscale_av_copy_props(AVFrame* output, const AVFrame* source) {
  const int error = av_frame_copy_props(output, source);
  if (error < 0) return error;
  output->crop_left = output->crop_right = output->crop_top = output->crop_bottom = 0;

  const gpuscale_image from = gpuscale_av_describe(source);
  const gpuscale_image to = gpuscale_av_describe(output);
  output->sample_aspect_ratio = gpuscale_av_scale_aspect(source->sample_aspect_ratio, &from, &to);
  if (from.width != to.width || from.height != to.height) {
    av_frame_side_data_remove_by_props(&output->side_data, &output->nb_side_data,
                                       AV_SIDE_DATA_PROP_SIZE_DEPENDENT);
  }
  return 0;
}
