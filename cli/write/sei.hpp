// Puts messages into packets of H.264 and HEVC that have start codes.
#pragma once

#include <string>
#include <string_view>

#include "base/av.hpp"

namespace gpuscale::cli {

// A prefix SEI with one message, and its start code.
std::string sei_unit(AVCodecID codec, int type, std::string_view message);

// Where such a unit belongs.
size_t first_slice_in(AVCodecID codec, const AVPacket& packet);

void insert_bytes(AVPacket& packet, size_t position, std::string_view bytes);

}  // namespace gpuscale::cli
