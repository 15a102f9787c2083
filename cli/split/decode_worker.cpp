#include "split/decode_worker.hpp"

#include <algorithm>
#include <utility>

#include "read/frame_selector.hpp"

namespace gpuscale::cli {
namespace {

// The decoder hands a packet's `opaque` on to its frame.
int64_t segment_started_by(const AVFrame& frame) {
  return reinterpret_cast<intptr_t>(frame.opaque);
}

}  // namespace

DecodeWorker::DecodeWorker(Input& input, PacketBuffer& packets, int index,
                           ThreadResources& resources, VideoReader::Callbacks callbacks)
    : input_(input),
      packets_(packets),
      index_(index),
      resources_(resources),
      callbacks_(std::move(callbacks)) {}

const AVFrame* DecodeWorker::peek_first_frame() {
  const auto is_frame = [](const auto& item) { return std::holds_alternative<Frame>(item); };
  claim();
  while (read_on()) {
    if (ready_.empty() || !is_frame(ready_.back())) continue;
    return std::get<Frame>(*std::ranges::find_if(ready_, is_frame)).get();
  }
  return nullptr;
}

void DecodeWorker::run(AVRational rate, const Sinks& sinks) {
  while (segment_ || claim()) {
    sinks.end(run_segment(rate, sinks));
    input_.damage().note(reader_->take_damage());
    segment_.reset();
  }
}

bool DecodeWorker::claim() {
  segment_ = packets_.claim(index_);
  if (!segment_) return false;
  if (reader_) {
    reader_->restart();
  } else {
    reader_ = std::make_unique<VideoReader>(input_, resources_, callbacks_);
  }
  ready_.clear();
  has_joined_ = is_past_segment_ = is_drained_ = false;
  return true;
}

SegmentEnd DecodeWorker::run_segment(AVRational rate, const Sinks& sinks) {
  FrameSelector selector(input_.excerpt(), rate);
  while (!ready_.empty() || read_on()) {
    if (ready_.empty()) continue;
    auto item = std::move(ready_.front());
    ready_.pop_front();
    if (Packet* packet = std::get_if<Packet>(&item)) {
      sinks.other_packet(std::move(*packet));
      continue;
    }
    const AVFrame& frame = *std::get<Frame>(item);
    if (segment_started_by(frame) > segment_) return {has_joined_, segment_started_by(frame)};
    if (has_joined_ && selector.takes(frame)) sinks.frame(frame);
  }
  return {has_joined_, std::nullopt};
}

// False at the input's end.
bool DecodeWorker::read_on() {
  if (is_drained_) return false;
  auto [packet, segment] = packets_.read(index_);
  is_drained_ = !packet;
  is_past_segment_ |= segment > segment_;
  if (packet && packet->stream_index != input_.video().index) {
    if (!is_past_segment_) ready_.emplace_back(std::move(packet));
    return true;
  }
  if (packet) packet->opaque = reinterpret_cast<void*>(segment);
  decode(std::move(packet));
  return true;
}

// Until it has joined, a decoder lacks references, and the worker before has the same packets.
void DecodeWorker::decode(Packet packet) {
  try {
    reader_->decode(std::move(packet), [this](Frame frame) {
      const int64_t segment = segment_started_by(*frame);
      if (!has_joined_ && segment == segment_) {
        if (segment != 0 || input_.starts_midway()) reader_->take_damage();
        has_joined_ = true;
      }
      if (has_joined_ || segment > segment_) ready_.emplace_back(std::move(frame));
    });
  } catch (const AvError& error) {
    if (has_joined_ || segment_ == 0 || error.code() != AVERROR_INVALIDDATA) throw;
  }
}

}  // namespace gpuscale::cli
