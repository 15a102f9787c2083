// SPDX-License-Identifier: MIT
#include "jpeg_frames.h"

#include <libavutil/error.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
#include <string.h>

#include "cuda_frames.h"
#include "frames.h"
#include "tags.h"

enum AVPixelFormat gpuscale_av_jpeg_layout(const struct GpuscaleAvJpeg* jpeg) {
  if (!jpeg->info.planes_format) return AV_PIX_FMT_RGB24;
  const enum AVPixelFormat layout = av_get_pix_fmt(jpeg->info.planes_format);
  switch (layout) {
    case AV_PIX_FMT_YUVJ420P:
      return AV_PIX_FMT_YUV420P;
    case AV_PIX_FMT_YUVJ422P:
      return AV_PIX_FMT_YUV422P;
    case AV_PIX_FMT_YUVJ444P:
      return AV_PIX_FMT_YUV444P;
    case AV_PIX_FMT_YUVJ440P:
      return AV_PIX_FMT_YUV440P;
    case AV_PIX_FMT_YUVJ411P:
      return AV_PIX_FMT_YUV411P;
    default:
      return layout;
  }
}

static gpuscale_jpeg_pixels pixels_of(const AVFrame* frame) {
  const enum AVPixelFormat layout = gpuscale_av_layout(frame->format, frame->hw_frames_ctx);
  if (layout == AV_PIX_FMT_RGB24) return GPUSCALE_JPEG_RGB24;
  return layout == AV_PIX_FMT_RGB0 ? GPUSCALE_JPEG_RGB0 : GPUSCALE_JPEG_PLANES;
}

static int attach_profile(void* log_context, const struct GpuscaleAvJpeg* jpeg, AVFrame* frame) {
  const int was_ink =
      jpeg->info.color == GPUSCALE_JPEG_CMYK || jpeg->info.color == GPUSCALE_JPEG_YCCK;
  if (!jpeg->info.icc_bytes || was_ink || av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE))
    return 0;
  const AVFrameSideData* profile =
      av_frame_new_side_data(frame, AV_FRAME_DATA_ICC_PROFILE, jpeg->info.icc_bytes);
  if (!profile) return AVERROR(ENOMEM);
  return gpuscale_av_check(
      log_context, gpuscale_jpeg_read_icc(jpeg->parts[0].data, jpeg->parts[0].size, profile->data,
                                          profile->size));
}

// JFIF's segment comes first.
static int has_units_of_density(const struct GpuscaleAvJpeg* jpeg) {
  enum { kName = 6, kUnits = 13 };
  const uint8_t* bytes = jpeg->parts[0].data;
  return jpeg->parts[0].size > kUnits && !memcmp(bytes + kName, "JFIF", 4) && bytes[kUnits];
}

int gpuscale_av_jpeg_tag(void* log_context, const struct GpuscaleAvJpeg* jpeg, AVFrame* frame) {
  const int is_rgb = pixels_of(frame) != GPUSCALE_JPEG_PLANES;
  frame->colorspace = is_rgb ? AVCOL_SPC_RGB : AVCOL_SPC_BT470BG;
  frame->color_range = jpeg->is_limited_range && !is_rgb ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
  frame->chroma_location = AVCHROMA_LOC_CENTER;
  frame->pict_type = AV_PICTURE_TYPE_I;
  frame->flags |= AV_FRAME_FLAG_KEY;
  if (jpeg->fields != GPUSCALE_FIELDS_PROGRESSIVE) frame->flags |= AV_FRAME_FLAG_INTERLACED;
  if (jpeg->fields == GPUSCALE_FIELDS_TOP_FIRST) frame->flags |= AV_FRAME_FLAG_TOP_FIELD_FIRST;

  // Densities with no unit come from FFmpeg, which writes them as a pixel's sides: upside down.
  AVRational aspect = av_make_q(jpeg->info.sar_num, jpeg->info.sar_den);
  if (!has_units_of_density(jpeg)) aspect = av_inv_q(aspect);
  if (aspect.num && av_image_check_sar(frame->width, frame->height, aspect) == 0) {
    frame->sample_aspect_ratio = aspect;
  }
  return attach_profile(log_context, jpeg, frame);
}

static gpuscale_frame every_other_row(gpuscale_frame frame, int first_row) {
  for (int plane = 0; plane < GPUSCALE_MAX_PLANES && frame.data[plane]; ++plane) {
    frame.data[plane] = (uint8_t*)frame.data[plane] + first_row * frame.pitch[plane];
    frame.pitch[plane] *= 2;
  }
  return frame;
}

int gpuscale_av_jpeg_start(void* log_context, gpuscale_jpeg_decoder* decoder,
                           const struct GpuscaleAvJpeg* jpeg, const AVFrame* frame) {
  const gpuscale_frame whole = gpuscale_av_locate(frame);
  const int top_part = jpeg->fields == GPUSCALE_FIELDS_BOTTOM_FIRST;
  gpuscale_frame outputs[2];
  gpuscale_jpeg_job jobs[2];
  for (int part = 0; part < jpeg->part_count; ++part) {
    outputs[part] = jpeg->part_count == 1 ? whole : every_other_row(whole, part != top_part);
    jobs[part] = (gpuscale_jpeg_job){
        .struct_size = sizeof(gpuscale_jpeg_job),
        .data = jpeg->parts[part].data,
        .size = jpeg->parts[part].size,
        .pixels = pixels_of(frame),
        .output = &outputs[part],
    };
  }
  struct CUstream_st* stream =
      frame->hw_frames_ctx ? gpuscale_av_cuda_stream(frame->hw_frames_ctx) : NULL;
  return gpuscale_av_check(log_context,
                           gpuscale_jpeg_start(decoder, jobs, jpeg->part_count, stream));
}

int gpuscale_av_jpeg_finish(void* log_context, gpuscale_jpeg_decoder* decoder, const AVFrame* frame,
                            gpuscale_jpeg_outcome* outcome) {
  *outcome = (gpuscale_jpeg_outcome){.struct_size = sizeof(*outcome)};
  const size_t parts = frame->flags & AV_FRAME_FLAG_INTERLACED ? 2 : 1;
  gpuscale_status status = gpuscale_jpeg_finish(decoder);
  for (size_t part = 0; status == GPUSCALE_OK && part < parts && !outcome->message; ++part) {
    status = gpuscale_jpeg_outcome_of(decoder, part, outcome);
  }
  return gpuscale_av_check(log_context, status);
}

const char* gpuscale_av_jpeg_path_name(int32_t path) {
  if (path == GPUSCALE_JPEG_PATH_CPU) return "cpu";
  return path == GPUSCALE_JPEG_PATH_GPU ? "gpu" : "hybrid";
}
