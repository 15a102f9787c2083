// SPDX-License-Identifier: MIT
// FFmpeg's CUDA devices and frame pools, with no need for the CUDA toolkit.
#pragma once

#include <gpuscale/gpuscale.h>
#include <libavutil/buffer.h>
#include <libavutil/frame.h>

// The context and the stream on which FFmpeg works with these frames.
struct CUctx_st* gpuscale_av_cuda_context(const AVBufferRef* hw_frames);
struct CUstream_st* gpuscale_av_cuda_stream(const AVBufferRef* hw_frames);

// The device that holds these frames, and the context in which a device works.
AVBufferRef* gpuscale_av_cuda_device_of(const AVBufferRef* hw_frames);
struct CUctx_st* gpuscale_av_cuda_device_context(const AVBufferRef* hw_device);

// Makes an FFmpeg device that works in `context`, which must outlive it and its frames. `stream`
// is NULL for the default one.
int gpuscale_av_cuda_device(struct CUctx_st* context, struct CUstream_st* stream,
                            AVBufferRef** hw_device);

// Refuses a layout that FFmpeg cannot put in CUDA frames, and names those that it can.
int gpuscale_av_cuda_check_layout(void* log_context, const AVBufferRef* neighbours,
                                  enum AVPixelFormat layout);

// Makes `*pool` hold such pictures on `hw_device`. A pool that does so already is kept, and
// NULL is a pool that does not.
int gpuscale_av_cuda_pool(AVBufferRef** pool, AVBufferRef* hw_device, enum AVPixelFormat layout,
                          int width, int height);

// Gives an empty frame a picture from the pool.
int gpuscale_av_cuda_frame(AVFrame* frame, AVBufferRef* pool, int width, int height);
