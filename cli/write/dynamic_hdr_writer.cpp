#include "write/dynamic_hdr_writer.hpp"

extern "C" {
#include <libavutil/dovi_meta.h>
#include <libavutil/hdr_dynamic_metadata.h>

#include "ffmpeg/dynamic_hdr.h"
}

#include <algorithm>
#include <array>

#include "base/layouts.hpp"
#include "write/sei.hpp"

namespace gpuscale::cli {
namespace {

using namespace std::string_view_literals;

constexpr const char* kFailure = "cannot write the HDR metadata";

bool suits_profile_8(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(layout_of(frame));
  return av_frame_get_side_data(&frame, AV_FRAME_DATA_DOVI_RPU_BUFFER) != nullptr &&
         gpuscale_av_has_dolby_vision(&frame) != 0 && layout.comp[0].depth == 10 &&
         layout.log2_chroma_h == 1 && frame.colorspace == AVCOL_SPC_BT2020_NCL &&
         frame.color_range != AVCOL_RANGE_JPEG &&
         (frame.color_trc == AVCOL_TRC_SMPTE2084 || frame.color_trc == AVCOL_TRC_ARIB_STD_B67);
}

// By the pixels a second that each allows.
int level_of(const AVCodecContext& encoder) {
  constexpr double kHd = 1280 * 720;
  constexpr double kFullHd = 1920 * 1080;
  constexpr double kUltraHd = 3840 * 2160;
  constexpr std::array kRates = {24 * kHd,      30 * kHd,       24 * kFullHd,   30 * kFullHd,
                                 60 * kFullHd,  24 * kUltraHd,  30 * kUltraHd,  48 * kUltraHd,
                                 60 * kUltraHd, 120 * kUltraHd, 120 * kUltraHd, 240 * kUltraHd};
  const double rate = av_q2d(encoder.framerate) * encoder.width * encoder.height;
  const auto level = static_cast<int>(std::ranges::lower_bound(kRates, rate) - kRates.begin()) + 1;
  return std::max(level, encoder.width > 3840   ? 11
                         : encoder.width > 2560 ? 5
                         : encoder.width > 1920 ? 4
                         : encoder.width > 1280 ? 3
                                                : 1);
}

// A prefix SEI with a message of ITU-T T.35.
std::string hdr10_plus_unit(const AVDynamicHDRPlus& metadata) {
  std::string message(
      "\xb5\x00\x3c\x00\x01\x04"sv);  // the country, the provider and the application
  std::array<uint8_t, AV_HDR_PLUS_MAX_PAYLOAD_SIZE> payload{};
  uint8_t* start = payload.data();
  size_t size = payload.size();
  check(av_dynamic_hdr_plus_to_t35(&metadata, &start, &size), kFailure);
  message.append(start, start + size);
  constexpr int kRegisteredUserData = 4;
  return sei_unit(AV_CODEC_ID_HEVC, kRegisteredUserData, message);
}

}  // namespace

DynamicHdrWriter::DynamicHdrWriter(AVCodecContext& encoder, const AVFrame& first)
    : writes_dolby_vision_(suits_profile_8(first)) {
  if (!writes_dolby_vision_) return;
  constexpr uint8_t kProfile = 8;
  const uint8_t base_layer = first.color_trc == AVCOL_TRC_SMPTE2084 ? 1 : 4;
  size_t size = 0;
  AVDOVIDecoderConfigurationRecord* record = allocated(av_dovi_alloc(&size));
  *record = {1,
             0,
             kProfile,
             static_cast<uint8_t>(level_of(encoder)),
             1,
             0,
             1,
             base_layer,
             AV_DOVI_COMPRESSION_NONE};
  if (av_packet_side_data_add(&encoder.coded_side_data, &encoder.nb_coded_side_data,
                              AV_PKT_DATA_DOVI_CONF, record, size, 0) != nullptr)
    return;
  av_free(record);
  throw std::bad_alloc();
}

void DynamicHdrWriter::remember(const AVFrame& frame) {
  if (const AVFrameSideData* plus = av_frame_get_side_data(&frame, AV_FRAME_DATA_DYNAMIC_HDR_PLUS))
    waiting_[frame.pts].before_picture =
        hdr10_plus_unit(*reinterpret_cast<const AVDynamicHDRPlus*>(plus->data));
  const AVFrameSideData* rpu = av_frame_get_side_data(&frame, AV_FRAME_DATA_DOVI_RPU_BUFFER);
  if (writes_dolby_vision_ && rpu != nullptr)
    waiting_[frame.pts]
        .after_picture.assign("\0\0\0\1\x7c\1"sv)
        .append(rpu->data, rpu->data + rpu->size);
}

void DynamicHdrWriter::add_to(AVPacket& packet) {
  const auto own = waiting_.extract(packet.pts);
  if (own.empty()) return;
  insert_bytes(packet, first_slice_in(AV_CODEC_ID_HEVC, packet), own.mapped().before_picture);
  insert_bytes(packet, packet.size, own.mapped().after_picture);
}

}  // namespace gpuscale::cli
