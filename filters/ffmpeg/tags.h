// SPDX-License-Identifier: MIT
// Translates tags and side data between libavutil and gpuscale. Only the core interprets them.
#pragma once

#include <gpuscale/gpuscale.h>
#include <libavutil/frame.h>
#include <libavutil/pixfmt.h>

int32_t gpuscale_av_matrix(enum AVColorSpace space);
enum AVColorSpace gpuscale_av_color_space(int32_t matrix);

// Fills in all of `image` but its format and size. `layout` is the format of the frame's pixels.
void gpuscale_av_read_tags(gpuscale_image* image, const AVFrame* frame, enum AVPixelFormat layout);
void gpuscale_av_write_tags(AVFrame* frame, enum AVPixelFormat layout, const gpuscale_image* image);

// FFmpeg's decoders make RGB of CMYK, and leave its profile on the frame. This key in a frame's
// metadata says that the channels are still CMYK or Lab.
#define GPUSCALE_AV_HOLDS_PROFILES_SPACE "gpuscale.holds_profiles_space"

// `image` then points into the frame.
void gpuscale_av_read_profile(gpuscale_image* image, const AVFrame* frame);

// For a frame or a link: removes HDR metadata and ICC profiles.
void gpuscale_av_drop_light_data(AVFrameSideData*** side_data, int* count);

// The same for what names positions in the picture, such as regions of interest.
void gpuscale_av_drop_position_data(AVFrameSideData*** side_data, int* count);
