#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "device/thread_resources.hpp"
#include "read/decoder.hpp"
#include "read/input.hpp"
#include "read/jpeg_decoder.hpp"
#include "read/unpacker.hpp"

namespace gpuscale::cli {

// Decodes an input's video with the decoder that suits it, into frames that the core reads and that
// have all their tags and times.
class VideoReader {
 public:
  struct Callbacks {
    CoreJpegDecoder::WantsRgb wants_rgb;
    Warn warn;
    int threads;  // for a still
  };

  // The input and the resources must outlive the reader.
  VideoReader(Input& input, ThreadResources& resources, const Callbacks& callbacks);

  // A null packet ends the stream, and then this throws if the decoder has failed for good.
  void decode(Packet packet, const Decoder::Sink& sink);

  // Gives the frames that the decoder still holds, before a gap in the stream.
  void drain(const Decoder::Sink& sink) { decoder_->decode(nullptr, completing(sink)); }

  void restart() {
    decoder_->restart();
    sequence_.clear();
  }
  std::string take_damage() { return decoder_->take_damage(); }
  [[nodiscard]] std::string text() const { return decoder_->text(); }

  // The format that the latest frame would have if software had decoded it.
  [[nodiscard]] AVPixelFormat software_layout(const AVFrame& latest) const;

 private:
  Decoder::Sink completing(const Decoder::Sink& sink);
  bool needs_new_decoder(const AVPacket& packet);
  bool are_times_unreliable(int64_t pts);
  void complete_times(AVFrame& frame);
  void check_recovery();

  Input& input_;
  ThreadResources& resources_;
  AVCodecID codec_;
  std::string sequence_;  // the latest header, of MPEG-2 or H.264
  std::unique_ptr<Decoder> decoder_;
  Unpacker unpacker_;
  int64_t next_pts_;
  int64_t latest_packet_pts_ = AV_NOPTS_VALUE;
  int64_t latest_pts_ = AV_NOPTS_VALUE;
  int64_t timed_frames_ = 0;
  int64_t times_out_of_order_ = 0;
  bool has_decoded_ = false;
};

}  // namespace gpuscale::cli
