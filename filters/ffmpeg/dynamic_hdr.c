// SPDX-License-Identifier: MIT
#include "dynamic_hdr.h"

#include <libavutil/dovi_meta.h>
#include <libavutil/hdr_dynamic_metadata.h>
#include <libavutil/mathematics.h>
#include <math.h>
#include <string.h>

#include "rpu_bars.h"

static const AVDOVIMetadata* metadata_of(const AVFrame* frame) {
  const AVFrameSideData* side_data = av_frame_get_side_data(frame, AV_FRAME_DATA_DOVI_METADATA);
  return side_data ? (const AVDOVIMetadata*)side_data->data : NULL;
}

int gpuscale_av_is_dolby_vision_ipt(const AVFrame* frame) {
  const AVDOVIMetadata* metadata = metadata_of(frame);
  if (!metadata) return 0;
  const AVDOVIRpuDataHeader* header = av_dovi_get_header(metadata);
  return header->vdr_rpu_profile == 0 && header->bl_video_full_range_flag;
}

static int has_regression(const AVDOVIReshapingCurve* curve) {
  for (int piece = 0; piece + 1 < curve->num_pivots; ++piece) {
    if (curve->mapping_idc[piece] == AV_DOVI_MAPPING_MMR) return 1;
  }
  return 0;
}

int gpuscale_av_has_dolby_vision(const AVFrame* frame) {
  const AVDOVIMetadata* metadata = metadata_of(frame);
  if (!metadata || !av_dovi_get_header(metadata)->disable_residual_flag) return 0;
  // For an RPU with no matrices, FFmpeg makes some up that do not suit the signal.
  if (av_q2d(av_dovi_get_color(metadata)->ycc_to_rgb_offset[1]) > 1) return 0;
  const AVDOVIReshapingCurve* curves = av_dovi_get_mapping(metadata)->curves;
  const int has_pieces = curves[1].num_pivots > 2 || curves[2].num_pivots > 2;
  const int is_beyond_core =
      has_regression(&curves[0]) ||
      (has_pieces && (has_regression(&curves[1]) || has_regression(&curves[2])));
  return !is_beyond_core || gpuscale_av_is_dolby_vision_ipt(frame);  // then the core says why not
}

static void read_curve(const AVDOVIReshapingCurve* curve, const AVDOVIRpuDataHeader* header,
                       gpuscale_reshaping* result) {
  const double unit = ldexp(1, -header->coef_log2_denom);
  result->pieces = curve->num_pivots - 1;
  for (int pivot = 0; pivot < curve->num_pivots; ++pivot)
    result->pivots[pivot] = ldexp(curve->pivots[pivot], -header->bl_bit_depth);
  for (int piece = 0; piece < result->pieces; ++piece) {
    if (curve->mapping_idc[piece] == AV_DOVI_MAPPING_POLYNOMIAL) {
      for (int power = 0; power <= curve->poly_order[piece]; ++power)
        result->polynomials[piece][power] = unit * (double)curve->poly_coef[piece][power];
      continue;
    }
    result->mmr_order = curve->mmr_order[piece];
    result->mmr_constant = unit * (double)curve->mmr_constant[piece];
    for (int order = 0; order < result->mmr_order; ++order) {
      for (int term = 0; term < 7; ++term)
        result->mmr[order][term] = unit * (double)curve->mmr_coef[piece][order][term];
    }
  }
}

void gpuscale_av_read_dolby_vision(const AVFrame* frame, gpuscale_dolby_vision* result) {
  const AVDOVIMetadata* metadata = metadata_of(frame);
  const AVDOVIColorMetadata* colour = av_dovi_get_color(metadata);
  *result = (gpuscale_dolby_vision){.struct_size = sizeof(*result)};
  for (int i = 0; i < 3; ++i) {
    read_curve(&av_dovi_get_mapping(metadata)->curves[i], av_dovi_get_header(metadata),
               &result->curves[i]);
    result->ycc_offset[i] = av_q2d(colour->ycc_to_rgb_offset[i]);
    for (int column = 0; column < 3; ++column) {
      result->ycc_to_rgb[i][column] = av_q2d(colour->ycc_to_rgb_matrix[3 * i + column]);
      result->rgb_to_lms[i][column] = av_q2d(colour->rgb_to_lms_matrix[3 * i + column]);
    }
  }
}

static uint16_t scaled(int64_t position, AVRational factor) {
  enum { kLargest = 8191 };  // that both kinds can code
  const int64_t result = av_rescale(position, factor.num, factor.den);
  return (uint16_t)(result < kLargest ? result : kLargest);
}

static int scale_bars(AVFrame* frame, AVDOVIMetadata* metadata, AVRational across,
                      AVRational down) {
  enum { kActiveArea = 5 };
  AVDOVIDmData* block = av_dovi_find_level(metadata, kActiveArea);
  if (!block) return 0;
  const AVDOVIDmLevel5 old = block->l5;
  block->l5 = (AVDOVIDmLevel5){scaled(old.left_offset, across), scaled(old.right_offset, across),
                               scaled(old.top_offset, down), scaled(old.bottom_offset, down)};
  return memcmp(&old, &block->l5, sizeof old)
             ? gpuscale_av_replace_rpu_bars(frame, &old, &block->l5)
             : 0;
}

// The first window is always the whole picture. FFmpeg keeps the others' corners in pixels.
static void scale_windows(AVDynamicHDRPlus* metadata, AVRational across, AVRational down) {
  if (across.num == 0) metadata->num_windows = 1;
  for (int index = 1; index < metadata->num_windows; ++index) {
    AVHDRPlusColorTransformParams* own = &metadata->params[index];
    own->window_upper_left_corner_x.num = scaled(own->window_upper_left_corner_x.num, across);
    own->window_upper_left_corner_y.num = scaled(own->window_upper_left_corner_y.num, down);
    own->window_lower_right_corner_x.num = scaled(own->window_lower_right_corner_x.num, across);
    own->window_lower_right_corner_y.num = scaled(own->window_lower_right_corner_y.num, down);
    own->center_of_ellipse_x = scaled(own->center_of_ellipse_x, across);
    own->center_of_ellipse_y = scaled(own->center_of_ellipse_y, down);
    own->semimajor_axis_internal_ellipse = scaled(own->semimajor_axis_internal_ellipse, across);
    own->semimajor_axis_external_ellipse = scaled(own->semimajor_axis_external_ellipse, across);
    own->semiminor_axis_external_ellipse = scaled(own->semiminor_axis_external_ellipse, down);
  }
}

// Other frames may share it. Leaves NULL if there is none.
static int take_for_writing(AVFrame* frame, enum AVFrameSideDataType type, void** data) {
  AVFrameSideData* own = av_frame_get_side_data(frame, type);
  const int error = own ? av_buffer_make_writable(&own->buf) : 0;
  if (own && error >= 0) *data = own->data = own->buf->data;
  return error;
}

int gpuscale_av_scale_hdr_positions(AVFrame* frame, AVRational across, AVRational down) {
  void* plus = NULL;
  void* dolby_vision = NULL;
  int error = take_for_writing(frame, AV_FRAME_DATA_DYNAMIC_HDR_PLUS, &plus);
  if (error >= 0) error = take_for_writing(frame, AV_FRAME_DATA_DOVI_METADATA, &dolby_vision);
  if (plus) scale_windows(plus, across, down);
  return dolby_vision ? scale_bars(frame, dolby_vision, across, down) : error;
}
