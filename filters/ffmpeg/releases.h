// SPDX-License-Identifier: MIT
// What differs between FFmpeg's releases. 8.1 and 9.0 are alike, and this brings 7.1 up to them.
#pragma once

#include <libavutil/frame.h>
#include <libavutil/version.h>

#if LIBAVUTIL_VERSION_MAJOR >= 60

#define GPUSCALE_AV_HAS_EXIF 1
#define GPUSCALE_SWS_NEEDS_NO_SETUP 1
#define GPUSCALE_FILTER_PUBLIC(field) p.field

// Of a frame or a link. It can be assigned to.
#define GPUSCALE_ALPHA_MODE(holder) ((holder)->alpha_mode)

// Two arguments: the addresses of the list and of its length.
#define GPUSCALE_LINK_SIDE_DATA(link) &(link)->side_data, &(link)->nb_side_data

#else

#include <libavutil/display.h>

#define GPUSCALE_AV_HAS_EXIF 0
#define GPUSCALE_SWS_NEEDS_NO_SETUP 0
#define GPUSCALE_FILTER_PUBLIC(field) field
#define FFFilter AVFilter
#define fffilter(filter) (filter)

// Alpha is always straight and links have no side data, so what is written to these is lost.
enum AVAlphaMode { AVALPHA_MODE_UNSPECIFIED, AVALPHA_MODE_PREMULTIPLIED, AVALPHA_MODE_STRAIGHT };
#define GPUSCALE_ALPHA_MODE(holder) ((enum AVAlphaMode){AVALPHA_MODE_UNSPECIFIED})
#define GPUSCALE_LINK_SIDE_DATA(link) \
  (AVFrameSideData * *[]){NULL}, (int[]) { 0 }

enum {
  SCALE_FORCE_OAR_DISABLE,
  SCALE_FORCE_OAR_DECREASE,
  SCALE_FORCE_OAR_INCREASE,
  SCALE_FORCE_OAR_NB
};

#define ff_make_pixel_format_list(formats) ff_make_format_list((const int*)(formats))
#define ff_scale_adjust_dimensions(link, width, height, fit, multiple, pixel_width) \
  ((link)->w *= (pixel_width), ff_scale_adjust_dimensions(link, width, height, fit, multiple))

enum { AV_SIDE_DATA_PROP_SIZE_DEPENDENT, AV_SIDE_DATA_PROP_COLOR_DEPENDENT };

static inline void av_frame_side_data_remove_by_props(AVFrameSideData*** side_data, int* count,
                                                      int kind) {
  static const enum AVFrameSideDataType kTypes[][7] = {
      {AV_FRAME_DATA_PANSCAN, AV_FRAME_DATA_MOTION_VECTORS, AV_FRAME_DATA_REGIONS_OF_INTEREST,
       AV_FRAME_DATA_DETECTION_BBOXES, AV_FRAME_DATA_LCEVC, AV_FRAME_DATA_SPHERICAL,
       AV_FRAME_DATA_VIDEO_HINT},
      {AV_FRAME_DATA_DYNAMIC_HDR_PLUS, AV_FRAME_DATA_DYNAMIC_HDR_VIVID,
       AV_FRAME_DATA_DOVI_RPU_BUFFER, AV_FRAME_DATA_DOVI_METADATA,
       AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL,
       AV_FRAME_DATA_ICC_PROFILE}};
  for (size_t i = 0; i < FF_ARRAY_ELEMS(kTypes[kind]); ++i) {
    av_frame_side_data_remove(side_data, count, kTypes[kind][i]);
  }
}

// Of the EXIF data, a frame can carry only the orientation. Returns 0 if memory has run out.
static inline int gpuscale_av_attach_orientation(AVFrame* frame, int orientation) {
  static const double kDegrees[] = {0, 0, 180, 180, 90, 90, -90, -90};
  if (orientation == 1 || av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX)) return 1;
  const AVFrameSideData* matrix =
      av_frame_new_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, 9 * sizeof(int32_t));
  if (!matrix) return 0;
  const int is_mirrored = orientation % 2 == (orientation <= 4 ? 0 : 1);
  av_display_rotation_set((int32_t*)matrix->data, kDegrees[orientation - 1]);
  av_display_matrix_flip((int32_t*)matrix->data, is_mirrored, 0);
  return 1;
}

#endif
