// SPDX-License-Identifier: MIT
// The HDR metadata that changes by the frame: Dolby Vision's and HDR10+'s.
#pragma once

#include <gpuscale/gpuscale.h>
#include <libavutil/frame.h>

// Such a stream is usually untagged: only its RPU shows that the base layer is not YUV.
int gpuscale_av_is_dolby_vision_ipt(const AVFrame* frame);

// Whether it has a reshaping that is to be applied. A base layer that can be shown by itself is
// used so if the reshaping needs a second layer, as profile 7's does.
int gpuscale_av_has_dolby_vision(const AVFrame* frame);

// For a frame that has it.
void gpuscale_av_read_dolby_vision(const AVFrame* frame, gpuscale_dolby_vision* result);

// Multiplies the positions in the metadata: the bars of Dolby Vision, and the windows of HDR10+.
// Factors of 0 leave only what holds for the whole picture. Returns an AVERROR if it fails.
int gpuscale_av_scale_hdr_positions(AVFrame* frame, AVRational across, AVRational down);
