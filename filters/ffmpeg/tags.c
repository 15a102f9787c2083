// SPDX-License-Identifier: MIT
#include "tags.h"

#include <libavutil/mastering_display_metadata.h>
#include <libavutil/pixdesc.h>
#include <string.h>

#include "dynamic_hdr.h"
#include "releases.h"

// Both sides number these alike, so they pass as they are.
#define SAME_NUMBER(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #ours)
SAME_NUMBER(GPUSCALE_RANGE_UNTAGGED, AVCOL_RANGE_UNSPECIFIED);
SAME_NUMBER(GPUSCALE_RANGE_LIMITED, AVCOL_RANGE_MPEG);
SAME_NUMBER(GPUSCALE_RANGE_FULL, AVCOL_RANGE_JPEG);
SAME_NUMBER(GPUSCALE_CHROMA_LOC_UNTAGGED, AVCHROMA_LOC_UNSPECIFIED);
SAME_NUMBER(GPUSCALE_CHROMA_LOC_LEFT, AVCHROMA_LOC_LEFT);
SAME_NUMBER(GPUSCALE_CHROMA_LOC_CENTER, AVCHROMA_LOC_CENTER);
SAME_NUMBER(GPUSCALE_CHROMA_LOC_TOP_LEFT, AVCHROMA_LOC_TOPLEFT);
SAME_NUMBER(GPUSCALE_CHROMA_LOC_TOP, AVCHROMA_LOC_TOP);
SAME_NUMBER(GPUSCALE_CHROMA_LOC_BOTTOM_LEFT, AVCHROMA_LOC_BOTTOMLEFT);
SAME_NUMBER(GPUSCALE_CHROMA_LOC_BOTTOM, AVCHROMA_LOC_BOTTOM);
SAME_NUMBER(GPUSCALE_MATRIX_IPT, AVCOL_SPC_IPT_C2);

// ITU-T H.273 uses these numbers for the matrix, the primaries and the transfer alike.
enum { kUnspecified = 2, kReserved = 3 };

static int32_t from_h273(int number) {
  return number == kUnspecified || number == kReserved ? 0 : number;
}

static int to_h273(int32_t tag) { return tag ? tag : kUnspecified; }

int32_t gpuscale_av_matrix(enum AVColorSpace space) { return from_h273(space); }

enum AVColorSpace gpuscale_av_color_space(int32_t matrix) { return to_h273(matrix); }

static int has_flag(enum AVPixelFormat layout, uint64_t flag) {
  const AVPixFmtDescriptor* descriptor = av_pix_fmt_desc_get(layout);
  return descriptor && (descriptor->flags & flag);
}

static const void* side_data_of(const AVFrame* frame, enum AVFrameSideDataType type) {
  const AVFrameSideData* side_data = av_frame_get_side_data(frame, type);
  return side_data ? side_data->data : NULL;
}

static float peak_nits(const AVFrame* frame) {
  const AVContentLightMetadata* content = side_data_of(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
  if (content && content->MaxCLL) return (float)content->MaxCLL;

  const AVMasteringDisplayMetadata* display =
      side_data_of(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
  if (!display || !display->has_luminance) return 0;
  const AVRational peak = display->max_luminance;
  return peak.num > 0 && peak.den > 0 ? (float)av_q2d(peak) : 0;
}

static gpuscale_fields fields_of(const AVFrame* frame) {
  if (!(frame->flags & AV_FRAME_FLAG_INTERLACED)) return GPUSCALE_FIELDS_PROGRESSIVE;
  return frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST ? GPUSCALE_FIELDS_TOP_FIRST
                                                      : GPUSCALE_FIELDS_BOTTOM_FIRST;
}

void gpuscale_av_read_tags(gpuscale_image* image, const AVFrame* frame, enum AVPixelFormat layout) {
  if (has_flag(layout, AV_PIX_FMT_FLAG_RGB)) {
    // Any other tag on RGB is left over from YUV, and libswscale ignores it too.
    image->matrix = GPUSCALE_MATRIX_UNTAGGED;
    image->range = GPUSCALE_RANGE_FULL;
  } else {
    image->matrix =
        gpuscale_av_is_dolby_vision_ipt(frame) ? GPUSCALE_MATRIX_IPT : from_h273(frame->colorspace);
    image->range = frame->color_range;
  }
  image->chroma_loc = frame->chroma_location;
  image->primaries = from_h273(frame->color_primaries);
  image->transfer = from_h273(frame->color_trc);
  image->peak_nits = peak_nits(frame);
  image->dolby_vision = gpuscale_av_has_dolby_vision(frame);
  image->fields = fields_of(frame);
  image->premultiplied = has_flag(layout, AV_PIX_FMT_FLAG_ALPHA) &&
                         GPUSCALE_ALPHA_MODE(frame) == AVALPHA_MODE_PREMULTIPLIED;

  const AVRational aspect = frame->sample_aspect_ratio;
  const int is_known = aspect.num > 0 && aspect.den > 0;
  image->sar_num = is_known ? aspect.num : 0;
  image->sar_den = is_known ? aspect.den : 0;
}

void gpuscale_av_write_tags(AVFrame* frame, enum AVPixelFormat layout,
                            const gpuscale_image* image) {
  frame->colorspace =
      has_flag(layout, AV_PIX_FMT_FLAG_RGB) ? AVCOL_SPC_RGB : to_h273(image->matrix);
  frame->color_range = image->range;
  frame->chroma_location = image->chroma_loc;
  frame->color_primaries = to_h273(image->primaries);
  frame->color_trc = to_h273(image->transfer);
  frame->sample_aspect_ratio = av_make_q(image->sar_num, image->sar_num ? image->sar_den : 1);

  // A progressive frame can have a field order too, which soft telecine needs.
  frame->flags &= ~AV_FRAME_FLAG_INTERLACED;
  if (image->fields != GPUSCALE_FIELDS_PROGRESSIVE) {
    frame->flags &= ~AV_FRAME_FLAG_TOP_FIELD_FIRST;
    frame->flags |= AV_FRAME_FLAG_INTERLACED;
    if (image->fields == GPUSCALE_FIELDS_TOP_FIRST) frame->flags |= AV_FRAME_FLAG_TOP_FIELD_FIRST;
  }

  if (!has_flag(layout, AV_PIX_FMT_FLAG_ALPHA)) {
    GPUSCALE_ALPHA_MODE(frame) = AVALPHA_MODE_UNSPECIFIED;
  } else if (image->premultiplied) {
    GPUSCALE_ALPHA_MODE(frame) = AVALPHA_MODE_PREMULTIPLIED;
  } else if (GPUSCALE_ALPHA_MODE(frame) == AVALPHA_MODE_PREMULTIPLIED) {
    GPUSCALE_ALPHA_MODE(frame) = AVALPHA_MODE_STRAIGHT;
  }
}

void gpuscale_av_read_profile(gpuscale_image* image, const AVFrame* frame) {
  enum { kSpaceOffset = 16, kSpaceBytes = 4 };
  const AVFrameSideData* profile = av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE);
  if (!profile || profile->size < kSpaceOffset + kSpaceBytes) return;
  const uint8_t* space = profile->data + kSpaceOffset;
  const int is_for_codes =
      !memcmp(space, "RGB ", kSpaceBytes) || !memcmp(space, "GRAY", kSpaceBytes);
  if (!is_for_codes && !av_dict_get(frame->metadata, GPUSCALE_AV_HOLDS_PROFILES_SPACE, NULL, 0))
    return;
  image->icc_profile = profile->data;
  image->icc_bytes = profile->size;
}

void gpuscale_av_drop_light_data(AVFrameSideData*** side_data, int* count) {
  av_frame_side_data_remove_by_props(side_data, count, AV_SIDE_DATA_PROP_COLOR_DEPENDENT);
  // It goes with HLG, though libavutil does not count it as colour.
  av_frame_side_data_remove(side_data, count, AV_FRAME_DATA_AMBIENT_VIEWING_ENVIRONMENT);
}

void gpuscale_av_drop_position_data(AVFrameSideData*** side_data, int* count) {
  av_frame_side_data_remove_by_props(side_data, count, AV_SIDE_DATA_PROP_SIZE_DEPENDENT);
}
