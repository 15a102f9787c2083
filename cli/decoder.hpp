#pragma once

#include <functional>
#include <string>
#include <vector>

#include "av.hpp"
#include "input.hpp"

namespace gpuscale::cli {

// Decodes video into device memory with NVDEC, and in software where NVDEC refuses.
class Decoder {
 public:
  using Sink = std::function<void(Frame)>;

  // `cuda_device` may be null. It and the input must outlive the decoder.
  Decoder(const Input& input, AVBufferRef* cuda_device);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // Hands `sink` each frame that is ready. A null packet ends the stream.
  void decode(Packet packet, const Sink& sink);

  [[nodiscard]] std::string name() const { return context_->codec->name; }

  // The format in which software decodes the stream, even while NVDEC is doing the work.
  [[nodiscard]] AVPixelFormat software_format() const;

 private:
  static AVPixelFormat choose_format(AVCodecContext* context, const AVPixelFormat* offers);

  void open(const AVCodec& codec, AVBufferRef* cuda_device);
  void open_in_software();
  void feed(const AVPacket* packet, const Sink& sink);

  const AVStream& stream_;
  std::string failure_;
  CodecContext context_;

  // Until NVDEC has given a frame, packets are kept so that software can start over with them.
  bool nvdec_on_trial_ = false;
  std::vector<Packet> trial_packets_;
  bool nvdec_refused_ = false;
};

}  // namespace gpuscale::cli
