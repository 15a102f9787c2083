#include "read/stamp_repair.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace gpuscale::cli {
namespace {

// One track that pauses must not hold up the others for long.
constexpr size_t kMostWaiting = 512;

constexpr size_t kOpeningPackets = 3;

int64_t second_of(const AVPacket& packet) { return av_rescale_q(1, {1, 1}, packet.time_base); }

// The time to show it may have been right all along.
void move_to(AVPacket& packet, int64_t time) {
  const int64_t shown = packet.pts;
  shift_times(packet, time - packet.dts);
  if (shown != AV_NOPTS_VALUE && std::abs(shown - time) < std::abs(packet.pts - time))
    packet.pts = shown;
}

}  // namespace

void StampRepair::push(Packet packet, AVMediaType type) {
  AVPacket& pushed = *packets_.emplace_back(std::move(packet));
  if (packets_.size() > kMostWaiting) finish();
  if (type != AVMEDIA_TYPE_VIDEO && type != AVMEDIA_TYPE_AUDIO) return;
  if (pushed.dts == AV_NOPTS_VALUE) return;

  Track& track = tracks_[pushed.stream_index];
  if (track.has_opened) return judge(track, pushed, type);
  track.opening.push_back(&pushed);
  if (track.opening.size() == kOpeningPackets) open(track, type);
}

void StampRepair::open(Track& track, AVMediaType type) {
  const std::vector<AVPacket*> packets = std::exchange(track.opening, {});
  AVPacket& first = *packets[0];
  const int64_t step = packets[2]->dts - packets[1]->dts;
  if (step > 0 && first.dts > packets[2]->dts + second_of(first))
    move_to(first, packets[1]->dts - step);

  track.has_opened = true;
  track.latest = first.dts;
  track.expected = track.latest + first.duration;
  for (AVPacket* packet : std::span(packets).subspan(1)) judge(track, *packet, type);
}

void StampRepair::judge(Track& track, AVPacket& packet, AVMediaType type) {
  const int64_t time = packet.dts;
  const int64_t leeway = std::max(second_of(packet) / 10, 2 * packet.duration);
  const bool is_in_line = std::abs(time - track.expected) <= leeway;

  // The frames of sound in one PES packet share its fault. A picture may come as two fields.
  const bool may_wait =
      track.suspects.empty() ||
      (type == AVMEDIA_TYPE_AUDIO ? track.expected - track.suspects[0].expected < second_of(packet)
                                  : track.suspects.size() < 2);
  if (!is_in_line && may_wait) {
    track.suspects.push_back({&packet, track.expected});
    track.expected += packet.duration;
    return;
  }

  // At a variable rate times are uneven, but still in order.
  for (const auto& [suspect, expected] : std::exchange(track.suspects, {})) {
    const bool is_in_order = suspect->dts > track.latest && suspect->dts < time;
    if (is_in_line && !is_in_order) move_to(*suspect, expected);
  }
  track.latest = time;
  track.expected = time + packet.duration;
}

Packet StampRepair::pop() {
  if (packets_.empty()) return nullptr;
  const AVPacket* next = packets_.front().get();
  const Track& track = tracks_[next->stream_index];
  const bool is_waiting = (!track.opening.empty() && track.opening[0] == next) ||
                          (!track.suspects.empty() && track.suspects[0].packet == next);
  return is_waiting ? nullptr : take_front(packets_);
}

void StampRepair::finish() {
  for (auto& [number, track] : tracks_) {
    track.opening.clear();
    track.suspects.clear();
  }
}

}  // namespace gpuscale::cli
