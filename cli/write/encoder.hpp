#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "base/av.hpp"
#include "base/filter_graph.hpp"
#include "write/container.hpp"
#include "write/dynamic_hdr_writer.hpp"
#include "write/encoder_options.hpp"
#include "write/keyframe_schedule.hpp"
#include "write/static_hdr_writer.hpp"

namespace gpuscale::cli {

// Encodes frames of one size and format for a container, with libavcodec.
class Encoder {
 public:
  using Sink = std::function<void(Packet)>;

  // The stream takes its size, tags and metadata from `first`, which is not yet encoded.
  Encoder(const Container& container, const EncoderSettings& settings, const AVFrame& first,
          AVRational frame_rate);
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder();

  // Hands `sink` each packet that is ready, with its time_base set. Frames' times must rise, and
  // a null frame ends the stream.
  void encode(Frame frame, const Sink& sink);

  [[nodiscard]] const AVCodecContext& context() const { return *context_; }

 private:
  void describe_stream(const AVFrame& first);
  void describe_fields(const AVFrame& first);
  void send(Frame frame, const Sink& sink);
  void set_timestamps(AVFrame& frame) const;

  CodecContext context_;
  std::string failure_;
  std::unique_ptr<FilterGraph> palette_maker_;
  bool clears_frames_ = false;  // of a GIF, which are then whole
  std::optional<DynamicHdrWriter> dynamic_hdr_;
  std::optional<StaticHdrWriter> static_hdr_;
  KeyframeSchedule keyframes_;
  int64_t frames_ = 0;
  int64_t latest_duration_ = 0;
};

}  // namespace gpuscale::cli
