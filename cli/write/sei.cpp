#include "write/sei.hpp"

#include <algorithm>

namespace gpuscale::cli {

using namespace std::string_view_literals;

std::string sei_unit(AVCodecID codec, int type, std::string_view message) {
  const std::string body = static_cast<char>(type) + std::string(message.size() / 255, '\xff') +
                           static_cast<char>(message.size() % 255) + std::string(message) + '\x80';
  std::string unit(codec == AV_CODEC_ID_HEVC ? "\0\0\1\x4e\1"sv : "\0\0\1\6"sv);
  for (const char byte : body) {
    if (unit.ends_with("\0\0"sv) && static_cast<uint8_t>(byte) <= 3) unit += '\3';
    unit += byte;
  }
  return unit;
}

size_t first_slice_in(AVCodecID codec, const AVPacket& packet) {
  constexpr auto kStartCode = "\0\0\1"sv;
  const std::string_view bytes = as_text(packet);
  for (size_t at = bytes.find(kStartCode); at != std::string_view::npos && at + 3 < bytes.size();
       at = bytes.find(kStartCode, at + 3)) {
    const uint8_t header = packet.data[at + 3];
    if (codec == AV_CODEC_ID_HEVC ? (header >> 1 & 0x3f) < 32 : (header & 0x1f) <= 5) return at;
  }
  return bytes.size();
}

void insert_bytes(AVPacket& packet, size_t position, std::string_view bytes) {
  constexpr const char* kFailure = "cannot write the HDR metadata";
  const int size = packet.size;
  check(av_packet_make_writable(&packet), kFailure);
  check(av_grow_packet(&packet, static_cast<int>(bytes.size())), kFailure);
  std::copy_backward(packet.data + position, packet.data + size, packet.data + packet.size);
  std::ranges::copy(bytes, packet.data + position);
}

}  // namespace gpuscale::cli
