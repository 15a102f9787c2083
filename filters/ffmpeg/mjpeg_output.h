// SPDX-License-Identifier: LGPL-2.1-or-later
// Agrees the format of mjpeg_cuda's frames with libavcodec's user, and allocates them.
#pragma once

#include "jpeg_packet.h"
#include "libavcodec/avcodec.h"

// The kind of picture for which the context's format and pool were chosen. Start it zeroed.
struct GpuscaleAgreedPicture {
  int width;
  int height;
  enum AVPixelFormat layout;
};

// Fills an empty frame with all but its pixels, which it has room for. It takes the timestamps of
// the latest packet. `may_use_cuda` needs a CUDA device in the context.
int ff_gpuscale_mjpeg_prepare_frame(AVCodecContext* context, struct GpuscaleAgreedPicture* agreed,
                                    int may_use_cuda, const struct GpuscaleAvJpeg* jpeg,
                                    AVFrame* frame);
