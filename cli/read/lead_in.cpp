#include "read/lead_in.hpp"

#include <algorithm>

namespace gpuscale::cli {

bool LeadIn::add(Packet packet) {
  constexpr size_t kMostBytes = 64 << 20;
  bytes_ += sizeof(AVPacket) + packet->size;
  bool goes_on = bytes_ < kMostBytes;
  if (packet->stream_index == video_) {
    const bool is_key = (packet->flags & AV_PKT_FLAG_KEY) != 0;
    const int64_t shown = std::max(packet->pts, packet->dts);
    if (is_key && shown != AV_NOPTS_VALUE && shown <= 0) {
      std::erase_if(held_, [&](const Packet& each) { return each->stream_index == video_; });
      bytes_ = 0;
    }
    goes_on &= packet->dts <= 0 && (!is_key || shown <= 0);
  }
  held_.push_back(std::move(packet));
  return goes_on;
}

}  // namespace gpuscale::cli
