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

// Removes an ICC profile for CMYK, and one for grey unless the pixels are.
void gpuscale_av_drop_unfit_profile(AVFrame* frame, enum AVPixelFormat layout);

// For a frame or a link: removes HDR metadata and ICC profiles.
void gpuscale_av_drop_light_data(AVFrameSideData*** side_data, int* count);

// The same for what names positions in the picture, such as regions of interest.
void gpuscale_av_drop_position_data(AVFrameSideData*** side_data, int* count);
