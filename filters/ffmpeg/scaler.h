// SPDX-License-Identifier: MIT
// Scales one stream of AVFrames, and looks up another plan whenever their kind changes.
// A function that fails logs the cause and returns an AVERROR.
#pragma once

#include <gpuscale/gpuscale.h>
#include <libavutil/buffer.h>
#include <libavutil/frame.h>

#include "releases.h"

// What the next filter or the encoder counts on, whatever the source turns into mid-stream.
struct GpuscaleAvTarget {
  gpuscale_image image;  // a tag that is 0 is left to the options; `fields` always is
  enum AVAlphaMode alpha_mode;
  int32_t source_orientation;  // EXIF's, for every source. A frame's display matrix is never read
};

struct GpuscaleAvScaler;

// Software frames run on `device`, which may be NULL if there will be none. CUDA frames run in
// their own context. The options must name the target's format. They and the device must outlive
// the scaler. Returns NULL when out of memory.
struct GpuscaleAvScaler* gpuscale_av_scaler_create(void* log_context,
                                                   const gpuscale_options* options,
                                                   const gpuscale_device* device,
                                                   const struct GpuscaleAvTarget* target);
void gpuscale_av_scaler_destroy(struct GpuscaleAvScaler* scaler);

// Plans before any frame has come, to refuse a job early. `hw_frames` is NULL for software frames.
int gpuscale_av_scaler_prepare(struct GpuscaleAvScaler* scaler, const AVBufferRef* hw_frames,
                               const gpuscale_image* source);

// Gives `output`, which has the target's format and size, its pixels, timestamps, true tags and the
// side data that still holds. Either frame may be a CUDA frame. If both are, the work is only
// queued on FFmpeg's stream; `source` may still be freed at once, because whatever reuses its
// memory is queued behind.
int gpuscale_av_scaler_run(struct GpuscaleAvScaler* scaler, const AVFrame* source, AVFrame* output);

// The same without the pixels, for a picture that has no HDR metadata. The caller makes them with
// `plan`, which is valid until the scaler's next call.
int gpuscale_av_scaler_plan(struct GpuscaleAvScaler* scaler, const AVFrame* source, AVFrame* output,
                            const gpuscale_plan** plan);

// Lines that say what the latest plan does and where it runs, valid until the scaler's next call.
const char* gpuscale_av_scaler_text(const struct GpuscaleAvScaler* scaler);
