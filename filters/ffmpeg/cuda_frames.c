// SPDX-License-Identifier: MIT
#include "cuda_frames.h"

// Comes first, so that hwcontext_cuda.h does not look for the toolkit's cuda.h.
#include <ffnvcodec/dynlink_cuda.h>

#include <libavutil/bprint.h>
#include <libavutil/error.h>
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>
#include <libavutil/log.h>
#include <libavutil/macros.h>
#include <libavutil/pixdesc.h>

// Encoders read whole blocks, and they halve a surface's height to find its chroma planes.
static const int kSurfaceAlignment = 32;

static AVHWFramesContext* frames_of(const AVBufferRef* hw_frames) {
  return (AVHWFramesContext*)hw_frames->data;
}

static const AVCUDADeviceContext* cuda_of(const AVBufferRef* hw_frames) {
  return frames_of(hw_frames)->device_ctx->hwctx;
}

struct CUctx_st* gpuscale_av_cuda_context(const AVBufferRef* hw_frames) {
  return cuda_of(hw_frames)->cuda_ctx;
}

struct CUstream_st* gpuscale_av_cuda_stream(const AVBufferRef* hw_frames) {
  return cuda_of(hw_frames)->stream;
}

AVBufferRef* gpuscale_av_cuda_device_of(const AVBufferRef* hw_frames) {
  return frames_of(hw_frames)->device_ref;
}

struct CUctx_st* gpuscale_av_cuda_device_context(const AVBufferRef* hw_device) {
  const AVCUDADeviceContext* cuda = ((const AVHWDeviceContext*)hw_device->data)->hwctx;
  return cuda->cuda_ctx;
}

int gpuscale_av_cuda_device(struct CUctx_st* context, struct CUstream_st* stream,
                            AVBufferRef** hw_device) {
  *hw_device = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
  if (!*hw_device) return AVERROR(ENOMEM);
  AVCUDADeviceContext* cuda = ((AVHWDeviceContext*)(*hw_device)->data)->hwctx;
  cuda->cuda_ctx = context;
  cuda->stream = stream;
  const int error = av_hwdevice_ctx_init(*hw_device);
  if (error < 0) av_buffer_unref(hw_device);
  return error;
}

int gpuscale_av_cuda_check_layout(void* log_context, const AVBufferRef* neighbours,
                                  enum AVPixelFormat layout) {
  AVHWFramesConstraints* constraints =
      av_hwdevice_get_hwframe_constraints(frames_of(neighbours)->device_ref, NULL);
  if (!constraints) return AVERROR(ENOMEM);

  AVBPrint names;
  av_bprint_init(&names, 0, AV_BPRINT_SIZE_AUTOMATIC);
  int is_held = 0;
  for (const enum AVPixelFormat* held = constraints->valid_sw_formats; *held != AV_PIX_FMT_NONE;
       ++held) {
    is_held |= *held == layout;
    av_bprintf(&names, " %s", av_get_pix_fmt_name(*held));
  }
  av_hwframe_constraints_free(&constraints);
  if (is_held) return 0;

  av_log(log_context, AV_LOG_ERROR, "FFmpeg's CUDA frames cannot hold %s, only:%s\n",
         av_get_pix_fmt_name(layout), names.str);
  return AVERROR(ENOSYS);
}

int gpuscale_av_cuda_pool(AVBufferRef** pool, AVBufferRef* hw_device, enum AVPixelFormat layout,
                          int width, int height) {
  width = FFALIGN(width, kSurfaceAlignment);
  height = FFALIGN(height, kSurfaceAlignment);

  const AVHWFramesContext* old = *pool ? frames_of(*pool) : NULL;
  if (old && old->device_ref->data == hw_device->data && old->sw_format == layout &&
      old->width == width && old->height == height) {
    return 0;
  }

  av_buffer_unref(pool);
  *pool = av_hwframe_ctx_alloc(hw_device);
  if (!*pool) return AVERROR(ENOMEM);
  AVHWFramesContext* frames = frames_of(*pool);
  frames->format = AV_PIX_FMT_CUDA;
  frames->sw_format = layout;
  frames->width = width;
  frames->height = height;
  const int error = av_hwframe_ctx_init(*pool);
  if (error < 0) av_buffer_unref(pool);
  return error;
}

int gpuscale_av_cuda_frame(AVFrame* frame, AVBufferRef* pool, int width, int height) {
  const int error = av_hwframe_get_buffer(pool, frame, 0);
  if (error < 0) return error;
  frame->width = width;
  frame->height = height;
  return 0;
}
