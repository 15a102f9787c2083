#pragma once

#include <functional>
#include <string>

#include "av.hpp"

namespace gpuscale::cli {

// Turns the packets of the input's video into frames, in host or device memory.
class Decoder {
 public:
  // The frame's pixels may be gone once this has returned.
  using Sink = std::function<void(Frame)>;

  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  // Hands `sink` each frame that is ready. A null packet ends the stream.
  virtual void decode(Packet packet, const Sink& sink) = 0;

  // What made the latest frame, as in "h264 on NVDEC".
  [[nodiscard]] virtual std::string text() const = 0;

  // The stream's own format, whichever the latest frame was given to suit a device or the output.
  [[nodiscard]] virtual AVPixelFormat stream_layout() const = 0;
};

}  // namespace gpuscale::cli
