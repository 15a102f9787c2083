#include "scale/nvenc.hpp"

extern "C" {
#include "ffmpeg/cuda_frames.h"
}

#include <map>
#include <string>
#include <utility>

#include "write/nvenc_session.hpp"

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

// NVENC writes no siting, and players then take chroma to be on the left.
void suit_nvenc(OutputSpec& spec, const AVCodec& nvenc) {
  spec.container = spec.container.with_encoder(nvenc);
  spec.layout = nvenc_layout(spec.layout);
  spec.target.image.format = av_get_pix_fmt_name(spec.layout);
  spec.options.set("format", spec.target.image.format).set("chroma_loc", "left");
  spec.target.image.chroma_loc = GPUSCALE_CHROMA_LOC_LEFT;
}

// Only opening the encoder tells whether this GPU has the codec at this size and depth.
OutputSpec tried_on(const AVCodec& nvenc, OutputSpec spec, AVBufferRef* cuda_device) {
  const std::string failure = std::string("cannot use ") + nvenc.name;
  if (cuda_device == nullptr) throw AvError(failure + " without a GPU");
  if (spec.options.has("chroma_loc") && word_of(spec.options, "chroma_loc") != "left")
    throw AvError(failure, "it cannot state a --chroma-loc other than left", 0);
  if (nvenc_layout(spec.layout) == AV_PIX_FMT_NONE)
    throw AvError(failure, std::string("it does not take ") + av_get_pix_fmt_name(spec.layout), 0);
  suit_nvenc(spec, nvenc);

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
  spec.encoder.session = std::make_shared<NvencSession>([&] {
    return std::make_unique<Encoder>(spec.container, spec.encoder, *trial,
                                     av_inv_q(trial->time_base));
  });
  return spec;
}

// As on an A100 or an H100, where software is no surprise.
bool is_lack_of_nvenc(const AvError& error) {
  return error.cause().starts_with("Cannot load libnvidia-encode") ||
         (error.cause().starts_with("OpenEncodeSessionEx failed") && !is_lack_of_sessions(error));
}

void try_in_place_of_software(OutputSpec& spec, AVBufferRef* cuda_device, const Warn& warn) {
  const std::string name = avcodec_get_name(spec.container.codec()) + std::string("_nvenc");
  const AVCodec* nvenc = avcodec_find_encoder_by_name(name.c_str());
  if (nvenc == nullptr || !spec.container.may_change_encoder()) return;
  // Options were checked against the software encoder, and mean other things to NVENC.
  if (!spec.encoder.options.empty()) {
    spec.why_not_nvenc = "-x is given, and --codec does not name " + name;
    return;
  }
  try {
    spec = tried_on(*nvenc, spec, cuda_device);
  } catch (const AvError& error) {
    spec.why_not_nvenc = is_lack_of_sessions(error)
                             ? "all of the GPU's encoding sessions are in use"
                             : error.cause();
    // A refusal of our own, which has no code, is of something that the user asked for.
    if (error.code() != 0 && !is_lack_of_nvenc(error)) {
      warn(std::string("encoding with ") + spec.container.encoder_name() + " in place of " + name +
           ": " + spec.why_not_nvenc);
    }
  }
}

// All at once or none, so that two ladders never hold half of what each needs.
std::vector<OutputSpec> wait_for_sessions(const std::vector<OutputSpec>& specs,
                                          AVBufferRef* cuda_device, const Warn& warn) {
  constexpr int kPatience = 25;  // pauses
  for (int hopeless = 0;; NvencSession::pause()) {
    std::vector<OutputSpec> opened;
    try {
      for (const OutputSpec& spec : specs)
        opened.push_back(tried_on(*spec.container.video_encoder(), spec, cuda_device));
      return opened;
    } catch (const AvError& error) {
      if (!is_lack_of_sessions(error)) throw;
    }
    // Unless others are known to hold sessions, the ladder may have more rungs than there are.
    hopeless = opened.empty() || NvencSession::count() > std::ssize(opened) ? 0 : hopeless + 1;
    if (hopeless > kPatience) {
      throw AvError("NVENC has sessions for only " + std::to_string(opened.size()) + " of the " +
                    std::to_string(specs.size()) + " rungs; with --codec " +
                    avcodec_get_name(specs.front().container.codec()) +
                    ", the others are encoded in software");
    }
    warn("waiting, because all of the GPU's encoding sessions are in use");
  }
}

}  // namespace

void use_nvenc_if_possible(std::vector<OutputSpec>& specs, AVBufferRef* cuda_device,
                           const Warn& warn) {
  const AVCodec* chosen = specs.front().container.video_encoder();
  if (chosen == nullptr) return;
  if (is_nvenc(*chosen)) {
    specs = wait_for_sessions(specs, cuda_device, warn);
  } else if (cuda_device != nullptr) {
    for (OutputSpec& spec : specs) try_in_place_of_software(spec, cuda_device, warn);
  }
}

}  // namespace gpuscale::cli
