#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "base/damage_log.hpp"
#include "read/decoder.hpp"
#include "read/input.hpp"

namespace gpuscale::cli {

// Decodes video into device memory with NVDEC, and in software where NVDEC refuses.
class AvDecoder final : public Decoder {
 public:
  // `cuda_device` may be null. It and the input must outlive the decoder.
  AvDecoder(const Input& input, AVCodecID codec, AVBufferRef* cuda_device);

  void decode(Packet packet, const Sink& sink) override;
  void restart() override;
  std::string take_damage() override { return damage_.take(); }
  [[nodiscard]] const std::string& refusal() const override { return refusal_; }
  [[nodiscard]] std::string text() const override;
  [[nodiscard]] AVPixelFormat stream_layout() const override;

 private:
  // The context's `opaque`, for its log and its callbacks on any thread.
  struct Watch : DamageLog {
    explicit Watch(const Options& options) : limit(options) {}

    PixelLimit limit;
    std::atomic<int64_t> refused_size = 0;  // the width in its high half, and the height
    std::atomic<bool> nvdec_refused = false;
  };

  static Watch& watch_of(const AVCodecContext& context);
  static AVPixelFormat choose_format(AVCodecContext* context, const AVPixelFormat* offers);
  void check_limit(const std::string& cause) const;

  void open(const AVCodec& codec, AVBufferRef* cuda_device);
  void open_in_software();
  void feed(const AVPacket* packet, const Sink& sink);
  bool succeeds(const std::function<void()>& call);

  const VideoStream& stream_;
  Parameters parameters_;
  bool is_picture_;
  std::string failure_;
  Watch damage_;
  std::string refusal_;
  CodecContext context_;
  bool has_decoded_ = false;
  bool on_nvdec_ = false;  // whether NVDEC made the latest frame

  // Until NVDEC has given a frame, packets are kept so that software can start over with them.
  bool nvdec_on_trial_ = false;
  std::vector<Packet> trial_packets_;
};

}  // namespace gpuscale::cli
