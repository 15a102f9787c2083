// SPDX-License-Identifier: MIT
#pragma once

#include <libavutil/dovi_meta.h>
#include <libavutil/frame.h>

// Changes the active area in a frame's coded RPU, for which libavcodec has no call. An RPU that
// does not state it stays as it is. Returns an AVERROR if it fails.
int gpuscale_av_replace_rpu_bars(AVFrame* frame, const AVDOVIDmLevel5* old,
                                 const AVDOVIDmLevel5* bars);
