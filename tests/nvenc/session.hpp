// One encoder of the stand-in for NVENC. It reads its frames from device memory as the real one
// would, and has FFmpeg's software encoders code them, so its streams can be decoded.
#pragma once

#include <ffnvcodec/dynlink_loader.h>

extern "C" {
#include <libavcodec/avcodec.h>
}

#include <cstdint>
#include <memory>
#include <string>

namespace gpuscale::test::nvenc {

struct Bitstream {
  std::string bytes;
  uint64_t time = 0;
  bool is_keyframe = false;
};

// AV_CODEC_ID_NONE for any but H.264, HEVC and AV1.
AVCodecID codec_of(const GUID& guid);

// Its functions throw if they are misused.
class Session {
 public:
  explicit Session(CUcontext context);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  void initialise(const NV_ENC_INITIALIZE_PARAMS& params);

  void read_on(CUstream stream) { stream_ = stream; }

  [[nodiscard]] std::string sequence_header();

  // The picture's input is a NV_ENC_REGISTER_RESOURCE, and its output a Bitstream.
  void encode(const NV_ENC_PIC_PARAMS& picture);

 private:
  struct Free {
    void operator()(AVCodecContext* encoder) const { avcodec_free_context(&encoder); }
    void operator()(AVFrame* frame) const { av_frame_free(&frame); }
    void operator()(AVPacket* packet) const { av_packet_free(&packet); }
    void operator()(CudaFunctions* driver) const { cuda_free_functions(&driver); }
  };

  void open_encoder();
  [[nodiscard]] std::unique_ptr<AVFrame, Free> blank_frame() const;
  void download(const NV_ENC_REGISTER_RESOURCE& surface, AVFrame& frame) const;

  CUcontext context_;
  CUstream stream_ = nullptr;
  std::unique_ptr<CudaFunctions, Free> driver_;
  NV_ENC_INITIALIZE_PARAMS params_{};
  NV_ENC_CONFIG config_{};
  std::unique_ptr<AVCodecContext, Free> encoder_;
  int64_t frames_ = 0;
};

}  // namespace gpuscale::test::nvenc
