#include "split/split_point_finder.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "read/demuxer.hpp"

namespace gpuscale::cli {
namespace {

struct UnitRole {
  bool is_entry = false;  // nothing shown after its picture refers to anything before
  bool persists = false;
};

std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Film grain, frame packing, orientation, and HDR's display, light level, transfer and surround.
bool persists(const SeiMessage& message) {
  constexpr std::array kTypes = {19, 45, 47, 137, 144, 147, 148};
  return std::ranges::count(kTypes, message.type) != 0;
}

// An open GOP's recovery point has a count of 0 frames until recovery, and then the flag for an
// exact match. Intra refresh has a higher count.
bool recovers_at_once(const SeiMessage& message) {
  constexpr int kRecoveryPoint = 6;
  return message.type == kRecoveryPoint && message.first_byte >> 6 == 0b11;
}

UnitRole h264_role(Bytes unit) {
  enum { kIdr = 5, kSei = 6, kSps = 7, kPps = 8 };
  const int type = unit[0] & 0x1f;
  if (type != kSei) return {type == kIdr, type == kSps || type == kPps};
  const std::vector<SeiMessage> messages = read_sei_messages(unit.subspan(1));
  return {std::ranges::any_of(messages, recovers_at_once), std::ranges::any_of(messages, persists)};
}

UnitRole hevc_role(Bytes unit) {
  enum { kFirstBla = 16, kCra = 21, kVps = 32, kPps = 34, kSei = 39 };
  if (unit.size() < 2) return {};
  const int type = unit[0] >> 1 & 0x3f;
  if (type != kSei) return {type >= kFirstBla && type <= kCra, type >= kVps && type <= kPps};
  return {false, std::ranges::any_of(read_sei_messages(unit.subspan(2)), persists)};
}

// After the marker and the profile: not a repeat, a keyframe, and shown.
bool is_vp9_keyframe(Bytes packet) {
  const bool has_reserved_bit = (packet[0] & 0x30) == 0x30;
  return (packet[0] >> (has_reserved_bit ? 0 : 1) & 0b111) == 0b001;
}

bool has_mpeg2_sequence_header(Bytes packet) {
  return as_text(packet).find(std::string_view("\0\0\1\xb3", 4)) != std::string_view::npos;
}

bool can_be_split(const AVCodecParameters& stream) {
  // FFmpeg decodes old x264's 4:4:4 by a version number that only the first packet has.
  if (stream.codec_id == AV_CODEC_ID_H264) {
    return (stream.profile & 0xff) != AV_PROFILE_H264_HIGH_444_PREDICTIVE;
  }
  return stream.codec_id == AV_CODEC_ID_HEVC || stream.codec_id == AV_CODEC_ID_VP9 ||
         stream.codec_id == AV_CODEC_ID_MPEG2VIDEO;
}

}  // namespace

SplitPointFinder::SplitPointFinder(const AVCodecParameters& stream)
    : stream_(stream),
      codec_(stream.codec_id),
      header_(stream.extradata, stream.extradata_size),
      length_bytes_(length_bytes_of(stream)),
      has_given_up_(!can_be_split(stream)) {}

bool SplitPointFinder::is_split_point(const AVPacket& packet) {
  // A decoder that joins later would miss a new header.
  has_given_up_ |= av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr;
  has_given_up_ |= codec_of(packet, stream_) != stream_.codec_id;
  if (has_given_up_ || packet.size == 0) return false;
  const bool is_fresh = starts_afresh({packet.data, static_cast<size_t>(packet.size)});
  const int flags = packet.flags & (AV_PKT_FLAG_KEY | AV_PKT_FLAG_CORRUPT | AV_PKT_FLAG_DISCARD);
  if (flags != AV_PKT_FLAG_KEY) return false;
  has_given_up_ |= packet.pts == AV_NOPTS_VALUE;  // times are then counted from the start
  return is_fresh && !has_given_up_;
}

bool SplitPointFinder::starts_afresh(Bytes packet) {
  if (codec_ == AV_CODEC_ID_VP9) return is_vp9_keyframe(packet);
  if (codec_ == AV_CODEC_ID_MPEG2VIDEO) return has_mpeg2_sequence_header(packet);
  return units_start_afresh(packet);
}

// A split point also repeats every persistent unit so far, since any of them may still be in force.
bool SplitPointFinder::units_start_afresh(Bytes packet) {
  constexpr size_t kMostPersistentUnits = 64;
  bool has_entry = false;
  std::set<std::string_view> carried;
  for (const Bytes unit : split_nal_units(packet, length_bytes_)) {
    const UnitRole role = codec_ == AV_CODEC_ID_H264 ? h264_role(unit) : hevc_role(unit);
    has_entry |= role.is_entry;
    if (role.persists && as_text(header_).find(as_text(unit)) == std::string_view::npos) {
      carried.insert(as_text(unit));
      persistent_units_.emplace(as_text(unit));
    }
  }
  has_given_up_ |= persistent_units_.size() > kMostPersistentUnits;
  return has_entry && carried.size() == persistent_units_.size();
}

}  // namespace gpuscale::cli
