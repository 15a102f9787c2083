#include "scale/nvenc.hpp"

extern "C" {
#include "ffmpeg/cuda_frames.h"
}

#include <map>
#include <string>
#include <utility>

#include "write/encoder.hpp"
#include "write/encoder_format.hpp"

namespace gpuscale::cli {
namespace {

// The same samples, as NVENC takes them.
AVPixelFormat nvenc_layout(AVPixelFormat layout) {
  static const std::map<AVPixelFormat, AVPixelFormat> layouts = {
      {AV_PIX_FMT_YUV420P, AV_PIX_FMT_NV12},
      {AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_NV12},
      {AV_PIX_FMT_YUV420P10, AV_PIX_FMT_P010},
      {AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUV444P}};
  return layouts.contains(layout) ? layouts.at(layout) : AV_PIX_FMT_NONE;
}

// Only opening the encoder tells whether this GPU has the codec at this size and depth.
OutputSpec tried_on(const AVCodec& nvenc, OutputSpec spec, const EncoderSettings& settings,
                    AVBufferRef* cuda_device) {
  const std::string failure = std::string("cannot use ") + nvenc.name;
  if (cuda_device == nullptr) throw AvError(failure + " without a GPU");
  spec.container = spec.container.with_encoder(nvenc);
  spec.layout = nvenc_layout(spec.layout);
  spec.target.image.format = av_get_pix_fmt_name(spec.layout);
  spec.options.set("format", spec.target.image.format);

  AVBufferRef* pool = nullptr;
  check(gpuscale_av_cuda_pool(&pool, cuda_device, spec.layout, spec.width(), spec.height()),
        failure);
  spec.nvenc_frames = BufferRef(pool);

  const Frame trial = make_frame();
  trial->format = AV_PIX_FMT_CUDA;
  trial->hw_frames_ctx = allocated(av_buffer_ref(pool));
  trial->width = spec.width();
  trial->height = spec.height();
  trial->time_base = {1, 25};
  if (spec.target.image.fields != GPUSCALE_FIELDS_PROGRESSIVE) {
    trial->flags |= AV_FRAME_FLAG_INTERLACED;
  }
  const Encoder opened(spec.container, settings, *trial, av_inv_q(trial->time_base));
  return spec;
}

}  // namespace

void use_nvenc_if_possible(OutputSpec& spec, const EncoderSettings& settings,
                           AVBufferRef* cuda_device) {
  if (spec.container.still() != nullptr) return;
  const AVCodec& chosen = *spec.container.video_encoder();
  if (is_nvenc(chosen)) {
    spec = tried_on(chosen, spec, settings, cuda_device);
    return;
  }
  // Options were checked against the software encoder, and mean other things to NVENC.
  if (cuda_device == nullptr || !spec.container.may_change_encoder() || !settings.options.empty() ||
      nvenc_layout(spec.layout) == AV_PIX_FMT_NONE) {
    return;
  }
  const std::string name = avcodec_get_name(chosen.id) + std::string("_nvenc");
  const AVCodec* nvenc = avcodec_find_encoder_by_name(name.c_str());
  if (nvenc == nullptr) return;
  try {
    spec = tried_on(*nvenc, spec, settings, cuda_device);
  } catch (const AvError&) {
    // The software encoder stays, as on every GPU that has no NVENC.
  }
}

}  // namespace gpuscale::cli
