#include "read/tag_completer.hpp"

extern "C" {
#include <libavutil/dovi_meta.h>
#include <libavutil/intreadwrite.h>
}

#include <algorithm>
#include <array>
#include <utility>

namespace gpuscale::cli {
namespace {

// Profile 5, and its counterpart in AV1, have a base layer that is compatible with nothing.
bool is_dolby_vision_ipt(const AVCodecParameters& stream) {
  const AVPacketSideData* side_data = av_packet_side_data_get(
      stream.coded_side_data, stream.nb_coded_side_data, AV_PKT_DATA_DOVI_CONF);
  if (side_data == nullptr) return false;
  const auto& record = *reinterpret_cast<const AVDOVIDecoderConfigurationRecord*>(side_data->data);
  return record.dv_profile == 5 ||
         (record.dv_profile == 10 && record.dv_bl_signal_compatibility_id == 0);
}

// Matroska's pixel crop, or MP4's clean aperture.
void add_container_crop(const AVCodecParameters& stream, AVFrame& frame) {
  const AVPacketSideData* side_data = av_packet_side_data_get(
      stream.coded_side_data, stream.nb_coded_side_data, AV_PKT_DATA_FRAME_CROPPING);
  if (side_data == nullptr) return;
  const size_t top = frame.crop_top + AV_RL32(side_data->data);
  const size_t bottom = frame.crop_bottom + AV_RL32(side_data->data + 4);
  const size_t left = frame.crop_left + AV_RL32(side_data->data + 8);
  const size_t right = frame.crop_right + AV_RL32(side_data->data + 12);
  const bool leaves_picture =
      std::cmp_less(top + bottom, frame.height) && std::cmp_less(left + right, frame.width);
  if (!leaves_picture) return;
  frame.crop_top = top;
  frame.crop_bottom = bottom;
  frame.crop_left = left;
  frame.crop_right = right;
}

void add_missing_hdr_metadata(AVFrame& to, const AVFrame& from) {
  for (const AVFrameSideDataType type :
       {AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL}) {
    const AVFrameSideData* levels = av_frame_get_side_data(&from, type);
    if (levels == nullptr || av_frame_get_side_data(&to, type) != nullptr) continue;
    check(av_frame_side_data_clone(&to.side_data, &to.nb_side_data, levels, 0),
          "cannot copy the HDR metadata");
  }
}

void set_fields(const AVCodecParameters& stream, AVFrame& frame) {
  // Their own kind of interlacing is only an order of loading.
  constexpr std::array kNeverInFields = {AV_CODEC_ID_PNG, AV_CODEC_ID_APNG, AV_CODEC_ID_GIF};
  constexpr std::array kSayForEachFrame = {AV_CODEC_ID_H264,  AV_CODEC_ID_MPEG2VIDEO,
                                           AV_CODEC_ID_MPEG4, AV_CODEC_ID_VC1,
                                           AV_CODEC_ID_MJPEG, AV_CODEC_ID_DVVIDEO};
  if (std::ranges::count(kNeverInFields, stream.codec_id) != 0) {
    frame.flags &= ~AV_FRAME_FLAG_INTERLACED;
  } else if (stream.field_order > AV_FIELD_PROGRESSIVE && !is_interlaced(frame) &&
             std::ranges::count(kSayForEachFrame, stream.codec_id) == 0) {
    const bool is_top_first =
        stream.field_order == AV_FIELD_TT || stream.field_order == AV_FIELD_TB;
    frame.flags |= AV_FRAME_FLAG_INTERLACED | (is_top_first ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
  }
}

}  // namespace

void TagCompleter::complete(AVFrame& frame) {
  if (pixel_aspect_.num > 0 && pixel_aspect_.den > 0) frame.sample_aspect_ratio = pixel_aspect_;
  // FFmpeg takes PNG's densities for a pixel's sides.
  if (stream_->codec_id == AV_CODEC_ID_APNG && frame.sample_aspect_ratio.num > 0)
    frame.sample_aspect_ratio = av_inv_q(frame.sample_aspect_ratio);
  if (is_dolby_vision_ipt(*stream_)) frame.colorspace = AVCOL_SPC_IPT_C2;
  add_container_crop(*stream_, frame);
  set_fields(*stream_, frame);

  // HDR's static metadata may be given only once, at the start. A decoder forgets it at a later
  // keyframe, and one that joins later never sees it, so tone mapping would change there.
  AVFrame& first = *first_hdr_metadata_;
  std::call_once(first_frame_seen_, [&] {
    first.color_trc = frame.color_trc;
    add_missing_hdr_metadata(first, frame);
  });
  if (frame.color_trc == first.color_trc) add_missing_hdr_metadata(frame, first);
}

}  // namespace gpuscale::cli
