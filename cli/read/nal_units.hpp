// Just enough of H.264's and HEVC's syntax to tell what a packet holds.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/av.hpp"

namespace gpuscale::cli {

using Bytes = std::span<const uint8_t>;

// From an avcC or an hvcC. Any other header has start codes, as the packets then do, and gives 0.
int length_bytes_of(const AVCodecParameters& stream);

// Each unit has a length of `length_bytes` before it, or a start code if that is 0. None is empty.
std::vector<Bytes> split_nal_units(Bytes packet, int length_bytes);

struct SeiMessage {
  int type;
  uint8_t first_byte;
};

// `body` follows the unit's header.
std::vector<SeiMessage> read_sei_messages(Bytes body);

}  // namespace gpuscale::cli
