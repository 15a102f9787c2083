#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "av.hpp"
#include "container.hpp"

namespace gpuscale::cli {

// Encodes software frames of one size and format for a container.
class Encoder {
 public:
  using Sink = std::function<void(Packet)>;

  // The stream takes its size, tags and metadata from `first`, which is not yet encoded.
  Encoder(const Container& container, const AVFrame& first, AVRational frame_rate);

  // Hands `sink` each packet that is ready, with its time_base set. A null frame ends the stream.
  void encode(Frame frame, const Sink& sink);

  [[nodiscard]] const AVCodecContext& context() const { return *context_; }

 private:
  void describe_stream(const AVFrame& first);
  void describe_fields(const AVFrame& first);
  void set_timestamps(AVFrame& frame);

  CodecContext context_;
  std::optional<int64_t> last_pts_;
  int64_t next_pts_ = 0;
};

}  // namespace gpuscale::cli
