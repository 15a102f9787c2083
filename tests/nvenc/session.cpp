#include "nvenc/session.hpp"

extern "C" {
#include <libavutil/opt.h>

#include "nvenc/unlocked_encoder.h"
}

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <stdexcept>
#include <vector>

namespace gpuscale::test::nvenc {
namespace {

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

template <class Sample>
void unpack(const std::vector<uint8_t>& surface, const NV_ENC_REGISTER_RESOURCE& layout,
            AVFrame& frame) {
  constexpr int kUnusedBits = sizeof(Sample) == 1 ? 0 : 6;
  const bool interleaves = layout.bufferFormat == NV_ENC_BUFFER_FORMAT_NV12 || kUnusedBits != 0;
  const int second_chroma = layout.bufferFormat == NV_ENC_BUFFER_FORMAT_YV12 ? 1 : 2;
  for (int plane = 0; plane < 3; ++plane) {
    const int halved = plane > 0 ? 1 : 0;
    const size_t pitch = layout.pitch >> (interleaves ? 0 : halved);
    const size_t start = size_t{layout.pitch} * layout.height * halved +
                         (plane == second_chroma && !interleaves ? pitch * layout.height / 2 : 0);
    for (ptrdiff_t y = 0; y < frame.height >> halved; ++y) {
      const auto* from = reinterpret_cast<const Sample*>(&surface.at(start + y * pitch));
      auto* to = reinterpret_cast<Sample*>(frame.data[plane] + y * frame.linesize[plane]);
      for (int x = 0; x < frame.width >> halved; ++x)
        to[x] = from[plane > 0 && interleaves ? 2 * x + plane - 1 : x] >> kUnusedBits;
    }
  }
}

template <class Vui>
void copy_tags(const Vui& vui, AVCodecContext& encoder) {
  if (vui.videoSignalTypePresentFlag != 0)
    encoder.color_range = vui.videoFullRangeFlag != 0 ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  if (vui.colourDescriptionPresentFlag == 0) return;
  encoder.colorspace = static_cast<AVColorSpace>(vui.colourMatrix);
  encoder.color_primaries = static_cast<AVColorPrimaries>(vui.colourPrimaries);
  encoder.color_trc = static_cast<AVColorTransferCharacteristic>(vui.transferCharacteristics);
}

bool is_deep(const NV_ENC_CONFIG& config, AVCodecID codec) {
  const NV_ENC_CODEC_CONFIG& own = config.encodeCodecConfig;
  if (codec == AV_CODEC_ID_H264) return false;
#if NVENCAPI_MAJOR_VERSION > 12 || NVENCAPI_MINOR_VERSION > 1
  return (codec == AV_CODEC_ID_AV1 ? own.av1Config.inputBitDepth : own.hevcConfig.inputBitDepth) >
         8;
#else
  return (codec == AV_CODEC_ID_AV1 ? own.av1Config.inputPixelBitDepthMinus8
                                   : own.hevcConfig.pixelBitDepthMinus8) != 0;
#endif
}

}  // namespace

AVCodecID codec_of(const GUID& guid) {
  const auto is = [&](const GUID& other) { return std::memcmp(&guid, &other, sizeof guid) == 0; };
  return is(NV_ENC_CODEC_H264_GUID)   ? AV_CODEC_ID_H264
         : is(NV_ENC_CODEC_HEVC_GUID) ? AV_CODEC_ID_HEVC
         : is(NV_ENC_CODEC_AV1_GUID)  ? AV_CODEC_ID_AV1
                                      : AV_CODEC_ID_NONE;
}

Session::Session(CUcontext context) : context_(context) {
  CudaFunctions* driver = nullptr;
  require(cuda_load_functions(&driver, nullptr) == 0, "there is no driver");
  driver_.reset(driver);
}

// SVT-AV1 cannot be closed before it has had a frame.
Session::~Session() {
  if (encoder_ && encoder_->codec_id == AV_CODEC_ID_AV1)
    avcodec_send_frame(encoder_.get(), blank_frame().get());
}

std::unique_ptr<AVFrame, Session::Free> Session::blank_frame() const {
  std::unique_ptr<AVFrame, Free> frame(av_frame_alloc());
  frame->format = encoder_->pix_fmt;
  frame->width = encoder_->width;
  frame->height = encoder_->height;
  frame->pts = frames_;
  if (av_frame_get_buffer(frame.get(), 0) < 0) std::abort();
  std::memset(frame->buf[0]->data, 0, frame->buf[0]->size);
  return frame;
}

void Session::initialise(const NV_ENC_INITIALIZE_PARAMS& params) {
  params_ = params;
  config_ = *params.encodeConfig;
  require(params.encodeWidth % 2 == 0 && params.encodeHeight % 2 == 0, "a side is odd");
}

// With no delay, so that each picture's bytes are there when its call returns.
void Session::open_encoder() {
  static std::mutex opening;
  const std::scoped_lock lock(opening);
  const AVCodecID codec = codec_of(params_.encodeGUID);
  encoder_.reset(avcodec_alloc_context3(unlocked_encoder(codec)));
  encoder_->width = static_cast<int>(params_.encodeWidth);
  encoder_->height = static_cast<int>(params_.encodeHeight);
  encoder_->pix_fmt = is_deep(config_, codec) ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P;
  encoder_->time_base = {static_cast<int>(params_.frameRateDen),
                         static_cast<int>(params_.frameRateNum)};
  encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  encoder_->thread_count = 1;
  if (codec == AV_CODEC_ID_H264)
    copy_tags(config_.encodeCodecConfig.h264Config.h264VUIParameters, *encoder_);
  if (codec == AV_CODEC_ID_HEVC)
    copy_tags(config_.encodeCodecConfig.hevcConfig.hevcVUIParameters, *encoder_);
  AVDictionary* options = nullptr;
  av_dict_parse_string(&options,
                       codec == AV_CODEC_ID_AV1
                           ? "preset=12 crf=10"
                           : "preset=ultrafast tune=zerolatency crf=8 forced-idr=1 "
                             "x265-params=log-level=none:open-gop=0:info=0",
                       "=", " ", 0);
  const int result = avcodec_open2(encoder_.get(), nullptr, &options);
  av_dict_free(&options);
  require(result >= 0, "the software encoder does not open");
}

std::string Session::sequence_header() {
  if (!encoder_) open_encoder();
  return {encoder_->extradata, encoder_->extradata + encoder_->extradata_size};
}

void Session::download(const NV_ENC_REGISTER_RESOURCE& surface, AVFrame& frame) const {
  require(surface.width >= params_.encodeWidth && surface.height >= params_.encodeHeight,
          "the surface is smaller than the picture");
  std::vector<uint8_t> bytes(size_t{surface.pitch} * surface.height * 3 / 2);
  CUcontext popped = nullptr;
  require(driver_->cuCtxPushCurrent(context_) == CUDA_SUCCESS &&
              driver_->cuMemcpyDtoHAsync(bytes.data(),
                                         reinterpret_cast<CUdeviceptr>(surface.resourceToRegister),
                                         bytes.size(), stream_) == CUDA_SUCCESS &&
              driver_->cuStreamSynchronize(stream_) == CUDA_SUCCESS &&
              driver_->cuCtxPopCurrent(&popped) == CUDA_SUCCESS,
          "the surface cannot be read");
  const bool has_words = surface.bufferFormat == NV_ENC_BUFFER_FORMAT_YUV420_10BIT;
  require(has_words == (frame.format == AV_PIX_FMT_YUV420P10), "the surface has another depth");
  has_words ? unpack<uint16_t>(bytes, surface, frame) : unpack<uint8_t>(bytes, surface, frame);
}

void Session::encode(const NV_ENC_PIC_PARAMS& picture) {
  const std::string header = sequence_header();
  const std::unique_ptr<AVFrame, Free> frame = blank_frame();
  ++frames_;
  if ((picture.encodePicFlags & NV_ENC_PIC_FLAG_FORCEIDR) != 0)
    frame->pict_type = AV_PICTURE_TYPE_I;
  download(*static_cast<const NV_ENC_REGISTER_RESOURCE*>(picture.inputBuffer), *frame);

  // SVT-AV1 gives nothing until its end, so each of its frames is a stream of its own.
  const bool is_av1 = encoder_->codec_id == AV_CODEC_ID_AV1;
  const std::unique_ptr<AVPacket, Free> packet(av_packet_alloc());
  require(avcodec_send_frame(encoder_.get(), frame.get()) >= 0 &&
              (!is_av1 || avcodec_send_frame(encoder_.get(), nullptr) >= 0) &&
              avcodec_receive_packet(encoder_.get(), packet.get()) >= 0,
          "the software encoder gives no packet");
  const bool is_keyframe = (packet->flags & AV_PKT_FLAG_KEY) != 0;
  *static_cast<Bitstream*>(picture.outputBitstream) = {
      (is_keyframe && !is_av1 ? header : "") +
          std::string(packet->data, packet->data + packet->size),
      picture.inputTimeStamp, is_keyframe};
  if (is_av1) encoder_.reset();
}

}  // namespace gpuscale::test::nvenc
