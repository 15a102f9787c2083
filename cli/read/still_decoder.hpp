#pragma once

#include "base/layouts.hpp"
#include "device/thread_resources.hpp"
#include "read/decoder.hpp"
#include "read/input.hpp"

namespace gpuscale::cli {

// Gives a still's next page or frame for each packet, which holds only its time.
class StillDecoder final : public Decoder {
 public:
  // The input, which must be a still, and the resources must outlive the decoder.
  StillDecoder(const Input& input, ThreadResources& resources, int threads)
      : reader_(*input.still()),
        resources_(resources),
        threads_(threads),
        ignores_colours_(word_of(input.options(), "profile") == "ignore") {}

  void decode(Packet packet, const Sink& sink) override {
    if (!packet) return;
    Frame frame = reader_.read(resources_.host_frames(), threads_);
    frame->pts = frame->best_effort_timestamp = packet->pts;
    frame->duration = packet->duration;
    frame->time_base = packet->time_base;
    frame->opaque = packet->opaque;
    if (ignores_colours_ && frame->color_trc != AVCOL_TRC_SMPTE2084 &&
        frame->color_trc != AVCOL_TRC_ARIB_STD_B67) {
      frame->color_primaries = AVCOL_PRI_UNSPECIFIED;
      frame->color_trc = AVCOL_TRC_IEC61966_2_1;
    }
    layout_ = layout_of(*frame);
    sink(std::move(frame));
  }

  [[nodiscard]] const std::string& refusal() const override { return no_refusal_; }
  [[nodiscard]] std::string text() const override { return reader_.header().library; }
  [[nodiscard]] AVPixelFormat stream_layout() const override { return layout_; }

 private:
  StillReader& reader_;
  ThreadResources& resources_;
  int threads_;
  bool ignores_colours_;
  AVPixelFormat layout_ = AV_PIX_FMT_NONE;
  std::string no_refusal_;
};

}  // namespace gpuscale::cli
