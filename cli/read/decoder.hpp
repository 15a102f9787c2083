#pragma once

#include <functional>
#include <string>

#include "base/av.hpp"

namespace gpuscale::cli {

// Turns the packets of the input's video into frames, in host or device memory.
class Decoder {
 public:
  // A frame has the `opaque` of its packet if libavcodec decoded it.
  using Sink = FrameSink;

  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  // Hands `sink` each frame that is ready. A null packet ends the stream. A damaged packet may be
  // left out.
  virtual void decode(Packet packet, const Sink& sink) = 0;

  // Forgets the packets so far, to go on from a keyframe elsewhere.
  virtual void restart() {}

  // The first fault that it has read past since the last call, or an empty string.
  virtual std::string take_damage() { return {}; }

  // Why it last left a packet out, or an empty string if it never has.
  [[nodiscard]] virtual const std::string& refusal() const = 0;

  // What made the latest frame, as in "h264 on NVDEC".
  [[nodiscard]] virtual std::string text() const = 0;

  // The stream's own format, whichever the latest frame was given to suit a device or the output.
  [[nodiscard]] virtual AVPixelFormat stream_layout() const = 0;
};

}  // namespace gpuscale::cli
