// SPDX-License-Identifier: MIT
// Decodes JPEG into AVFrames, for mjpeg_cuda and for the CLI.
// A function that fails logs the cause and returns an AVERROR.
#pragma once

#include <gpuscale/gpuscale.h>
#include <libavutil/frame.h>
#include <libavutil/pixfmt.h>

#include "jpeg_packet.h"

// The format of the planes as they are coded, by a name that implies no range. If they make no
// format, it is AV_PIX_FMT_RGB24.
enum AVPixelFormat gpuscale_av_jpeg_layout(const struct GpuscaleAvJpeg* jpeg);

// Gives a frame that has its format and size the tags and the ICC profile. A profile that the
// container has put there stays.
int gpuscale_av_jpeg_tag(void* log_context, const struct GpuscaleAvJpeg* jpeg, AVFrame* frame);

// `frame` has the planes' format, rgb24 or rgb0. For fields, each plane must have room for an even
// number of rows. The frame and the packet must stay until gpuscale_av_jpeg_finish() returns, and
// that must be called unless this fails.
int gpuscale_av_jpeg_start(void* log_context, gpuscale_jpeg_decoder* decoder,
                           const struct GpuscaleAvJpeg* jpeg, const AVFrame* frame);

// Waits for the frame. The outcome has a message if `lenient` let damage pass, in either field.
int gpuscale_av_jpeg_finish(void* log_context, gpuscale_jpeg_decoder* decoder, const AVFrame* frame,
                            gpuscale_jpeg_outcome* outcome);

// For an outcome's path.
const char* gpuscale_av_jpeg_path_name(int32_t path);
