#include "write/static_hdr_writer.hpp"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
}

#include <algorithm>
#include <array>

#include "write/sei.hpp"

namespace gpuscale::cli {
namespace {

// How a codec spells the two messages.
struct Syntax {
  int display_type;
  int light_type;
  std::array<int, 3> primaries;  // their order
  int chromaticity_unit;
  int brightest_unit;
  int darkest_unit;
};

constexpr Syntax kSei{137, 144, {1, 2, 0}, 50'000, 10'000, 10'000};
constexpr Syntax kAv1{2, 1, {0, 1, 2}, 1 << 16, 1 << 8, 1 << 14};

std::string big_endian(int64_t value, int bytes) {
  value = std::clamp<int64_t>(value, 0, (int64_t{1} << 8 * bytes) - 1);
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> 8 * bytes);
  return text;
}

std::string spell(const AVMasteringDisplayMetadata& display, const Syntax& syntax) {
  std::string message;
  const auto add = [&](AVRational value, int unit, int bytes) {
    message += big_endian(value.den > 0 ? av_rescale(value.num, unit, value.den) : 0, bytes);
  };
  for (const int primary : syntax.primaries) {
    for (const AVRational part : display.display_primaries[primary])
      add(part, syntax.chromaticity_unit, 2);
  }
  for (const AVRational part : display.white_point) add(part, syntax.chromaticity_unit, 2);
  add(display.max_luminance, syntax.brightest_unit, 4);
  add(display.min_luminance, syntax.darkest_unit, 4);
  return message;
}

std::string unit_of(AVCodecID codec, int type, const std::string& message) {
  constexpr char kMetadataObuWithSize = 5 << 3 | 2;
  if (codec != AV_CODEC_ID_AV1) return sei_unit(codec, type, message);
  return std::string{kMetadataObuWithSize, static_cast<char>(message.size() + 2),
                     static_cast<char>(type)} +
         message + '\x80';
}

// After the temporal delimiter and the sequence header, each of which states its size.
size_t first_frame_in_av1(const AVPacket& packet) {
  constexpr int kTemporalDelimiter = 2;
  const auto size = static_cast<size_t>(packet.size);
  size_t at = 0;
  while (at + 2 < size && (packet.data[at] >> 3 & 15) <= kTemporalDelimiter) {
    at += (packet.data[at] & 4) != 0 ? 2 : 1;
    size_t length = 0;
    for (int shift = 0; at < size && shift < 32; shift += 7) {
      length |= size_t{packet.data[at] & 0x7fU} << shift;
      if (packet.data[at++] < 0x80) break;
    }
    at += length;
  }
  return std::min(at, size);
}

template <class Metadata>
const Metadata* pass_on(const AVFrame& frame, AVFrameSideDataType from, AVCodecContext& encoder,
                        AVPacketSideDataType to) {
  const AVFrameSideData* data = av_frame_get_side_data(&frame, from);
  if (data == nullptr) return nullptr;
  std::copy_n(data->data, data->size,
              allocated(av_packet_side_data_new(&encoder.coded_side_data,
                                                &encoder.nb_coded_side_data, to, data->size, 0))
                  ->data);
  return reinterpret_cast<const Metadata*>(data->data);
}

}  // namespace

StaticHdrWriter::StaticHdrWriter(AVCodecContext& encoder, const AVFrame& first)
    : codec_(encoder.codec_id) {
  const Syntax& syntax = codec_ == AV_CODEC_ID_AV1 ? kAv1 : kSei;
  if (const auto* display =
          pass_on<AVMasteringDisplayMetadata>(first, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
                                              encoder, AV_PKT_DATA_MASTERING_DISPLAY_METADATA)) {
    units_ += unit_of(codec_, syntax.display_type, spell(*display, syntax));
  }
  if (const auto* light = pass_on<AVContentLightMetadata>(
          first, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, encoder, AV_PKT_DATA_CONTENT_LIGHT_LEVEL)) {
    units_ += unit_of(codec_, syntax.light_type,
                      big_endian(light->MaxCLL, 2) + big_endian(light->MaxFALL, 2));
  }
}

void StaticHdrWriter::add_to(AVPacket& packet) const {
  if (units_.empty() || (packet.flags & AV_PKT_FLAG_KEY) == 0) return;
  insert_bytes(
      packet,
      codec_ == AV_CODEC_ID_AV1 ? first_frame_in_av1(packet) : first_slice_in(codec_, packet),
      units_);
}

}  // namespace gpuscale::cli
