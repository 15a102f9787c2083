#pragma once

#include <cstdint>
#include <functional>
#include <gpuscale/gpuscale.hpp>
#include <optional>
#include <string>

#include "device/thread_resources.hpp"
#include "read/decoder.hpp"
#include "read/fallback_jpeg_decoder.hpp"
#include "read/input.hpp"

extern "C" {
#include "ffmpeg/jpeg_frames.h"
}

namespace gpuscale::cli {

// Decodes a JPEG file or an MJPEG stream with the core, into device memory if there is a GPU.
// A bad frame of a stream is left out with a warning.
class CoreJpegDecoder final : public Decoder {
 public:
  // Is shown a frame that has tags but no pixels yet, and says whether to make RGB of its planes.
  using WantsRgb = std::function<bool(const AVFrame&)>;

  // The input and the resources must outlive the decoder.
  CoreJpegDecoder(const Input& input, ThreadResources& resources, WantsRgb wants_rgb, Warn warn);

  void decode(Packet packet, const Sink& sink) override;
  [[nodiscard]] const std::string& refusal() const override { return refusal_; }
  [[nodiscard]] std::string text() const override { return text_; }
  [[nodiscard]] AVPixelFormat stream_layout() const override { return stream_layout_; }

 private:
  Frame decode_or_skip(const AVPacket& packet);
  Frame decode_any(const AVPacket& packet, std::string& damage);
  Frame decode_in_core(const GpuscaleAvJpeg& jpeg, std::string& damage);
  [[nodiscard]] JpegOutcome decode_with_others(const GpuscaleAvJpeg& jpeg,
                                               const AVFrame& frame) const;
  JpegOutcome decode_on_own_stream(const GpuscaleAvJpeg& jpeg, const AVFrame& frame);
  Frame decode_in_libavcodec(const AVPacket& packet, std::string& damage);
  [[nodiscard]] Frame describe_frame(const GpuscaleAvJpeg& jpeg, AVPixelFormat layout) const;

  const Input& input_;
  ThreadResources& resources_;
  std::string failure_;
  WantsRgb wants_rgb_;
  Warn warn_;
  GpuscaleAvJpegStream stream_;
  std::optional<FallbackJpegDecoder> fallback_;

  int64_t packets_ = 0;
  std::string refusal_;
  std::string text_;  // empty until there has been a frame
  AVPixelFormat stream_layout_ = AV_PIX_FMT_NONE;
};

}  // namespace gpuscale::cli
