#include "read/nal_units.hpp"

#include <algorithm>
#include <cstring>

namespace gpuscale::cli {
namespace {

std::vector<Bytes> split_at_start_codes(Bytes rest) {
  constexpr uint8_t kStartCode[] = {0, 0, 1};
  const auto length_to_next = [&] {
    const void* found = memmem(rest.data(), rest.size(), kStartCode, sizeof kStartCode);
    return found != nullptr ? static_cast<const uint8_t*>(found) - rest.data() : rest.size();
  };
  std::vector<Bytes> units;
  for (size_t length = length_to_next(); length < rest.size();) {
    rest = rest.subspan(length + sizeof kStartCode);
    length = length_to_next();
    Bytes unit = rest.first(length);
    while (!unit.empty() && unit.back() == 0) unit = unit.first(unit.size() - 1);
    if (!unit.empty()) units.push_back(unit);
  }
  return units;
}

std::vector<uint8_t> unescaped(Bytes body) {
  std::vector<uint8_t> plain;
  int zeros = 0;
  for (const uint8_t byte : body) {
    if (zeros < 2 || byte != 3) plain.push_back(byte);
    zeros = byte == 0 ? zeros + 1 : 0;
  }
  return plain;
}

}  // namespace

int length_bytes_of(const AVCodecParameters& stream) {
  const Bytes header(stream.extradata, stream.extradata_size);
  const size_t position = stream.codec_id == AV_CODEC_ID_H264 ? 4 : 21;
  const bool is_record = header.size() > position && (header[0] != 0 || header[1] != 0);
  return is_record ? (header[position] & 3) + 1 : 0;
}

std::vector<Bytes> split_nal_units(Bytes packet, int length_bytes) {
  if (length_bytes == 0) return split_at_start_codes(packet);
  std::vector<Bytes> units;
  while (std::ssize(packet) > length_bytes) {
    size_t length = 0;
    for (const uint8_t byte : packet.first(length_bytes)) length = length << 8 | byte;
    packet = packet.subspan(length_bytes);
    length = std::min(length, packet.size());
    if (length != 0) units.push_back(packet.first(length));
    packet = packet.subspan(length);
  }
  return units;
}

std::vector<SeiMessage> read_sei_messages(Bytes body) {
  const std::vector<uint8_t> plain = unescaped(body);
  size_t position = 0;
  // A number is the sum of bytes, up to the first that is not 255.
  const auto read_number = [&] {
    size_t number = 0;
    while (position < plain.size()) {
      number += plain[position];
      if (plain[position++] != 0xff) break;
    }
    return number;
  };
  std::vector<SeiMessage> messages;
  while (position < plain.size()) {
    const size_t type = read_number();
    const size_t size = read_number();
    if (position >= plain.size()) break;
    messages.push_back({static_cast<int>(type), plain[position]});
    position += size;
  }
  return messages;
}

}  // namespace gpuscale::cli
