// SPDX-License-Identifier: MIT
// Translates between libavutil's frames and gpuscale's. Both the filters and the CLI use this.
#pragma once

#include <gpuscale/gpuscale.h>
#include <libavutil/frame.h>
#include <libavutil/pixfmt.h>

// 0 for GPUSCALE_OK. Otherwise logs the cause and returns the nearest AVERROR.
int gpuscale_av_check(void* log_context, gpuscale_status status);

// The parsed value of one of the core's options.
gpuscale_value gpuscale_av_option(const gpuscale_options* options, const char* name);

// Each format that the core reads, or both reads and writes, in turn; then AV_PIX_FMT_NONE. Start
// at position 0.
enum AVPixelFormat gpuscale_av_next_format(size_t* position);
enum AVPixelFormat gpuscale_av_next_output_format(size_t* position);

// Whether the core reads this format.
int gpuscale_av_supports(enum AVPixelFormat format);

// How the pixels are laid out: `format` itself, or for CUDA frames the format inside them.
enum AVPixelFormat gpuscale_av_layout(int format, const AVBufferRef* hw_frames);

// An untagged picture.
gpuscale_image gpuscale_av_image(enum AVPixelFormat layout, int width, int height);

// What the frame shows, and where that is, once its crop_* fields are applied. A crop that leaves
// nothing gives an empty picture, which the core refuses.
gpuscale_image gpuscale_av_describe(const AVFrame* frame);
gpuscale_frame gpuscale_av_locate(const AVFrame* frame);
