// SPDX-License-Identifier: MIT
// What a packet of JPEG or MJPEG holds: one picture, or the two fields of one.
#pragma once

#include <gpuscale/gpuscale.h>
#include <libavcodec/defs.h>

// Fields look like any other JPEG, so only the container can give them away.
struct GpuscaleAvJpegStream {
  int height;  // 0 if unknown
  gpuscale_fields field_order;
  int latest_field_height;  // 0 unless the latest packet held fields
};

struct GpuscaleAvJpegStream gpuscale_av_jpeg_stream(int height, enum AVFieldOrder field_order,
                                                    uint32_t codec_tag);

// It points into the packet's bytes.
struct GpuscaleAvJpeg {
  gpuscale_jpeg_info info;  // of the first part
  int height;               // of the whole frame
  gpuscale_fields fields;
  int is_limited_range;
  int part_count;
  struct {
    const uint8_t* data;
    size_t size;
  } parts[2];
};

// Logs the cause of a failure, and returns an AVERROR as gpuscale_av_check() does.
int gpuscale_av_jpeg_read(void* log_context, struct GpuscaleAvJpegStream* stream,
                          const uint8_t* data, size_t size, const gpuscale_options* options,
                          struct GpuscaleAvJpeg* jpeg);
