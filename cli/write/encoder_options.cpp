#include "write/encoder_options.hpp"

extern "C" {
#include <libavutil/cpu.h>
#include <libavutil/opt.h>
}

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "base/errors.hpp"

namespace gpuscale::cli {
namespace {

using OptionMap = std::map<std::string, std::string>;

bool is_named(const AVCodec& encoder, std::string_view start) {
  return std::string_view(encoder.name).starts_with(start);
}

// With no ceiling of ours, NVENC takes that of the lowest level that fits the size, and quality
// gives way to it. These stay within the levels that players take for the size.
std::string nvenc_ceiling(const AVCodecContext& encoder) {
  const bool is_h264 = encoder.codec_id == AV_CODEC_ID_H264;
  const double pixels = 1.0 * encoder.width * encoder.height * av_q2d(encoder.framerate);
  return std::to_string(
      std::llround(std::clamp(pixels * (is_h264 ? 0.8 : 0.6), 1e6, is_h264 ? 240e6 : 160e6)));
}

// Those of a rate, which may run half as high again for a second or two.
OptionMap bitrate_options(const AVCodec& encoder, int64_t bitrate) {
  OptionMap options{{"b", std::to_string(bitrate)}};
  if (is_named(encoder, "libsvtav1")) return options;  // it has a ceiling only for a quality
  options["maxrate"] = std::to_string(bitrate * 3 / 2);
  options["bufsize"] = std::to_string(bitrate * 2);
  return options;
}

// A quality of 85 is high enough not to undo a careful resize. The encoders' own aim at small
// files.
OptionMap quality_options(const AVCodecContext& context, int quality) {
  const AVCodec& encoder = *context.codec;
  const auto scale = [&](double at_85, double step, double lowest, double highest) {
    return std::to_string(std::lround(std::clamp(at_85 + (85 - quality) * step, lowest, highest)));
  };
  if (is_nvenc(encoder)) {
    const bool is_av1 = encoder.id == AV_CODEC_ID_AV1;
    OptionMap options{{"preset", "p5"},
                      {"rc", "vbr"},
                      {"b", "0"},
                      {"cq", is_av1 ? scale(26, 0.5, 1, 63) : scale(21, 0.4, 1, 51)},
                      {"maxrate", nvenc_ceiling(context)}};
    if (encoder.id != AV_CODEC_ID_H264) options["tier"] = std::string("1");
    return options;
  }
  if (is_named(encoder, "libsvtav1")) return {{"crf", scale(26, 0.5, 1, 63)}, {"preset", "8"}};
  if (is_named(encoder, "libx264")) return {{"crf", scale(18, 0.4, 1, 51)}};
  if (is_named(encoder, "libx265")) return {{"crf", scale(20, 0.4, 1, 51)}};
  if (is_named(encoder, "libvpx-vp9")) {
    return {{"crf", scale(28, 0.5, 1, 63)}, {"b", "0"}, {"row-mt", "1"}, {"cpu-used", "4"}};
  }
  switch (encoder.id) {
    case AV_CODEC_ID_WEBP:
      return {{"quality", std::to_string(quality)}};
    case AV_CODEC_ID_MJPEG:
    case AV_CODEC_ID_MPEG1VIDEO:
    case AV_CODEC_ID_MPEG2VIDEO:
    case AV_CODEC_ID_MPEG4:
      return {{"qmin", scale(2, 0.33, 2, 31)}, {"qmax", scale(2, 0.33, 2, 31)}};
    default:
      return {};
  }
}

// So that the encoder makes a keyframe, from which decoding can start, only where it is told to.
OptionMap forced_keyframe_options(const AVCodecContext& context, int64_t interval) {
  const AVCodec& encoder = *context.codec;
  const std::string never = "1073741824";
  if (is_nvenc(encoder)) return {{"g", never}, {"forced-idr", "1"}, {"no-scenecut", "1"}};
  if (is_named(encoder, "libx264"))
    return {{"g", never}, {"forced-idr", "1"}, {"sc_threshold", "0"}};
  if (is_named(encoder, "libx265")) {
    return {{"forced-idr", "1"}, {"x265-params", "keyint=-1:scenecut=0:open-gop=0:"}};
  }
  // It cannot be told, but it counts alike in every rung.
  if (is_named(encoder, "libsvtav1")) {
    const double frames = std::ceil(av_q2d(context.framerate) * interval / AV_TIME_BASE - 1e-6);
    return {{"g", std::to_string(std::lround(std::clamp(frames, 1.0, 1e9)))}};
  }
  if (is_named(encoder, "libvpx")) return {{"g", never}, {"keyint_min", never}};
  if (encoder.id == AV_CODEC_ID_MPEG2VIDEO || encoder.id == AV_CODEC_ID_MPEG4) {
    return {{"g", "600"}, {"sc_threshold", never}};
  }
  return {};
}

// x264 and x265 count cores by themselves, and know nothing of a container's quota.
OptionMap stream_options(const AVCodecContext& encoder) {
  const int cores = av_cpu_count();
  if (is_named(*encoder.codec, "libx265"))
    return {{"x265-params", "log-level=none:pools=" + std::to_string(cores)}, {"a53cc", "1"}};
  if (!is_named(*encoder.codec, "libx264")) return {};
  OptionMap options{{"threads", std::to_string(cores * 3 / 2)}};
  // Told only by the frames, it would be late for as many as it looks ahead.
  if (encoder.field_order == AV_FIELD_BT) options["x264-params"] = "bff=1";
  return options;
}

void try_options(const Container& container, const EncoderSettings& settings) {
  const CodecContext encoder(allocated(avcodec_alloc_context3(container.video_encoder())));
  set_encoder_options(*encoder, settings);
}

}  // namespace

void set_encoder_options(AVCodecContext& encoder, const EncoderSettings& settings) {
  const AVCodec& codec = *encoder.codec;
  OptionMap options = quality_options(encoder, settings.quality);
  // A rate that the user sets would lose to ours.
  if (settings.bitrate != 0 || settings.options.contains("b") || settings.options.contains("qp")) {
    for (const char* name : {"b", "cq", "crf", "maxrate", "qmax", "qmin", "rc", "tier"})
      options.erase(name);
  }
  if (settings.options.contains("level")) options.erase("maxrate");
  if (settings.bitrate != 0) options.merge(bitrate_options(codec, settings.bitrate));
  if (settings.keyframe_interval != 0)
    options.merge(forced_keyframe_options(encoder, settings.keyframe_interval));
  for (const auto& [name, value] : stream_options(encoder)) options[name] += value;
  for (const auto& [name, value] : settings.options) {
    const bool adds = name.ends_with("-params") && options.contains(name);
    options[name] = adds ? options[name] + ':' + value : value;
  }

  for (const auto& [name, value] : options) {
    const int result = av_opt_set(&encoder, name.c_str(), value.c_str(), AV_OPT_SEARCH_CHILDREN);
    forget_logged_cause();
    if (result >= 0) continue;
    std::string message = codec.name;
    message += result == AVERROR_OPTION_NOT_FOUND ? " has no option " : " refuses ";
    throw UsageError(message.append(name).append("=").append(value));
  }
}

void check_encoder_options(const Container& container, const EncoderSettings& settings) {
  if (container.still() != nullptr)
    return static_cast<void>(
        container.still()->open({settings.quality, settings.is_progressive, settings.options}));
  // Only the input will show which of the two is used.
  try {
    try_options(container.for_hdr(), settings);
  } catch (const UsageError&) {
    try_options(container, settings);
  }
}

}  // namespace gpuscale::cli
