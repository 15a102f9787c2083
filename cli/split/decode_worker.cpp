#include "split/decode_worker.hpp"

#include <utility>

#include "timing/frame_selector.hpp"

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
  claim();
  while (read_on()) {
    if (ready_.empty()) continue;
    if (const Frame* frame = std::get_if<Frame>(&ready_.front())) return frame->get();
    before_first_frame_.push(std::get<Packet>(take_front(ready_)));
  }
  return nullptr;
}

void DecodeWorker::run(const FieldPolicy& policy, std::optional<Slots> slots, const Sinks& sinks) {
  while (Packet packet = before_first_frame_.pop()) sinks.other_packet(std::move(packet));
  while (segment_ || claim()) {
    FrameSelector selector(input_.excerpt(), slots, sinks.frame);
    FieldStage stage(policy, input_.video().frame_rate, resources_,
                     [&](Frame frame) { selector.add(std::move(frame)); });
    const SegmentEnd end = run_segment(policy, stage, sinks);
    stage.finish();
    selector.finish();
    sinks.end(end);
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
  after_gap_.reset();
  has_joined_ = starts_after_gap_ = is_past_segment_ = is_drained_ = false;
  return true;
}

SegmentEnd DecodeWorker::run_segment(const FieldPolicy& policy, FieldStage& stage,
                                     const Sinks& sinks) {
  std::optional<int64_t> next;
  while (Frame frame = next_frame(sinks)) {
    policy.label(*frame);
    const int64_t started = segment_started_by(*frame);
    const bool goes_with_earlier = started != 0 && policy.deinterlaces(*frame);
    const bool is_own = has_joined_ && !next && (started > segment_) == goes_with_earlier;
    if (!next && started > segment_) next = started;

    Captions captions = take_captions(*frame);
    if (is_own && !captions.triplets.empty() && is_in_excerpt(*frame, input_.excerpt()))
      sinks.captions(std::move(captions));
    const bool is_wanted = is_own && (input_.excerpt().start == 0 || end_of(*frame) > 0);
    stage.add(std::move(frame), is_wanted);
    if (next && !is_own) break;
  }
  return {has_joined_ || starts_after_gap_, next ? next : after_gap_};
}

// Null at the input's end.
Frame DecodeWorker::next_frame(const Sinks& sinks) {
  while (!ready_.empty() || read_on()) {
    if (ready_.empty()) continue;
    auto item = take_front(ready_);
    if (Frame* frame = std::get_if<Frame>(&item)) return std::move(*frame);
    sinks.other_packet(std::get<Packet>(std::move(item)));
  }
  return nullptr;
}

// False at the input's end.
bool DecodeWorker::read_on() {
  if (is_drained_) return false;
  auto [packet, segment, follows_gap] = packets_.read(index_);
  if (follows_gap && segment == segment_) starts_after_gap_ = true;
  if (follows_gap && segment > segment_) {
    after_gap_ = segment;
    packet = nullptr;
  }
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
  const Decoder::Sink keep = [this](Frame frame) {
    const int64_t segment = segment_started_by(*frame);
    if (!has_joined_ && segment == segment_) {
      if (segment != 0 || input_.starts_midway()) reader_->take_damage();
      has_joined_ = true;
    }
    if (has_joined_ || segment > segment_) ready_.emplace_back(std::move(frame));
  };
  try {
    after_gap_ ? reader_->drain(keep) : reader_->decode(std::move(packet), keep);
  } catch (const AvError& error) {
    if (has_joined_ || segment_ == 0 || error.code() != AVERROR_INVALIDDATA) throw;
  }
}

}  // namespace gpuscale::cli
