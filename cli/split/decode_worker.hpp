#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <variant>

#include "base/packet_spool.hpp"
#include "fields/field_stage.hpp"
#include "read/video_reader.hpp"
#include "split/packet_buffer.hpp"
#include "timing/captions.hpp"
#include "timing/slots.hpp"

namespace gpuscale::cli {

struct SegmentEnd {
  bool was_joined;              // its first frame came out, or none can
  std::optional<int64_t> next;  // the segment whose first frame follows its last
};

// Decodes one segment of a film after another.
//
// A segment is bounded by frames as they come out of the decoder, not by packets. A worker starts
// with its split point's frame, and decodes on past the next split point until that one's frame
// appears. So the leading pictures of an open GOP come from the worker that has their references,
// in the order and with the times of a serial decode. Likewise a split point's own frame, if it is
// to be deinterlaced, comes from the worker before, which has the frames on both sides of it.
class DecodeWorker {
 public:
  // What a segment holds is handed to these, in order.
  struct Sinks {
    FrameSink frame;
    std::function<void(Captions)> captions;    // before their frame
    std::function<void(Packet)> other_packet;  // of a stream other than the video
    std::function<void(SegmentEnd)> end;
  };

  // The input, its packets and the resources must outlive the worker.
  DecodeWorker(Input& input, PacketBuffer& packets, int index, ThreadResources& resources,
               VideoReader::Callbacks callbacks);

  // Decodes as far as the film's first frame, which run() still hands on. Null if there is none.
  // For one worker, before any runs.
  const AVFrame* peek_first_frame();

  // Valid once there has been a frame.
  [[nodiscard]] const VideoReader& reader() const { return *reader_; }

  // Hands on only the frames that the input's excerpt, and the slots if any, may need.
  void run(const FieldPolicy& policy, std::optional<Slots> slots, const Sinks& sinks);

 private:
  bool claim();
  SegmentEnd run_segment(const FieldPolicy& policy, FieldStage& stage, const Sinks& sinks);
  Frame next_frame(const Sinks& sinks);
  bool read_on();
  void decode(Packet packet);

  Input& input_;
  PacketBuffer& packets_;
  int index_;
  ThreadResources& resources_;
  VideoReader::Callbacks callbacks_;
  std::unique_ptr<VideoReader> reader_;  // made once there is a segment for it

  std::optional<int64_t> segment_;
  PacketSpool before_first_frame_;
  std::deque<std::variant<Frame, Packet>> ready_;
  std::optional<int64_t> after_gap_;  // the segment, once this one has come to a gap
  bool starts_after_gap_ = false;     // so no other worker could stand in
  bool has_joined_ = false;
  bool is_past_segment_ = false;
  bool is_drained_ = false;
};

}  // namespace gpuscale::cli
