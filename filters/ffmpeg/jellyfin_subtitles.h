// SPDX-License-Identifier: LGPL-2.1-or-later
// What the option sub2video of the filter `subtitles` does.
#pragma once

#include "libavfilter/drawutils.h"
#include "libavutil/frame.h"

struct ass_image;  // NOLINT(readability-identifier-naming): libass's

// Draws on a transparent frame of one colour, and leaves straight alpha, as overlay_cuda takes it.
// Returns 0, and draws nothing, unless the frame has 8 bits and its alpha is drawn on.
int ff_gpuscale_draw_on_transparent(FFDrawContext* draw, AVFrame* frame,
                                    const struct ass_image* images);
