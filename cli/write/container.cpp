#include "write/container.hpp"

extern "C" {
#include <libavutil/avstring.h>
}

#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "write/encoder_format.hpp"

namespace gpuscale::cli {
namespace {

// The MPEG-TS muxer cannot be asked what it holds.
constexpr std::array kTransportStreamCodecs = {
    AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_MPEG2VIDEO,  AV_CODEC_ID_AAC,
    AV_CODEC_ID_AC3,  AV_CODEC_ID_EAC3, AV_CODEC_ID_MP2,         AV_CODEC_ID_MP3,
    AV_CODEC_ID_OPUS, AV_CODEC_ID_DTS,  AV_CODEC_ID_DVB_SUBTITLE};

// MP4 can hold more, such as PCM, DTS and Vorbis, but many players would be silent or refuse it.
constexpr std::array kMp4Sound = {AV_CODEC_ID_AAC,  AV_CODEC_ID_MP3,  AV_CODEC_ID_AC3,
                                  AV_CODEC_ID_EAC3, AV_CODEC_ID_OPUS, AV_CODEC_ID_FLAC,
                                  AV_CODEC_ID_ALAC};

constexpr std::array kCodecsForPlayers = {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP9,
                                          AV_CODEC_ID_AV1};

// A type for sound names PNG as its video codec if it can have cover art.
bool holds_video(const AVOutputFormat& muxer) {
  return muxer.video_codec != AV_CODEC_ID_NONE &&
         (muxer.video_codec != AV_CODEC_ID_PNG || muxer.audio_codec == AV_CODEC_ID_NONE);
}

}  // namespace

Packaging packaging_of(const std::filesystem::path& path) {
  if (av_match_ext(plain_name(path).c_str(), "m3u8") != 0) return Packaging::kHls;
  return av_match_ext(plain_name(path).c_str(), "mpd") != 0 ? Packaging::kDash : Packaging::kNone;
}

Container::Container(const std::filesystem::path& path, const std::string& codec)
    : extension_(path.extension().string()), packaging_(packaging_of(path)) {
  const std::string name = path.empty() ? "file.y4m" : is_package() ? "file.mp4" : plain_name(path);
  muxer_ = av_guess_format(nullptr, name.c_str(), nullptr);
  if (muxer_ != nullptr) {
    is_picture_ = is_one_of("image2,webp,avif");
    if (is_one_of("image2")) muxer_ = av_guess_format("image2pipe", nullptr, nullptr);
    if (!holds_video(*muxer_)) {
      throw UsageError("cannot write " + path.string() + ": this type of file holds no video");
    }
    if ((muxer_->flags & AVFMT_NOFILE) == 0) {
      choose_encoder(codec,
                     av_guess_codec(muxer_, nullptr, name.c_str(), nullptr, AVMEDIA_TYPE_VIDEO));
    }
  }
  const bool has_encoder =
      video_encoder_ != nullptr && (is_codec_named_ || !is_nvenc(*video_encoder_));
  if (still_ == nullptr && (!has_encoder || encoder_layouts(*this).empty())) {
    throw UsageError("no type of file that can be written fits the name " + path.string() +
                     "; try .mp4, .mkv, .webm, .y4m, .png or .jpg");
  }
}

Container Container::of_stream(const std::string& type, const std::string& codec) {
  Container container("stream." + type, codec);
  container.is_stream_ = true;
  return container;
}

void Container::choose_encoder(const std::string& codec, AVCodecID usual) {
  if (is_picture_) still_ = find_still_type(usual);
  if (codec.empty() ||
      (still_ != nullptr && (codec == avcodec_get_name(usual) || codec == still_->library))) {
    codec_ = holds(AV_CODEC_ID_H264) ? AV_CODEC_ID_H264 : usual;
    if (still_ == nullptr) video_encoder_ = avcodec_find_encoder(codec_);
    return;
  }
  const AVCodecDescriptor* family =
      avcodec_descriptor_get_by_name(codec == "h265" ? "hevc" : codec.c_str());
  is_codec_named_ = true;
  is_encoder_named_ = family == nullptr;
  video_encoder_ = is_encoder_named_ ? avcodec_find_encoder_by_name(codec.c_str())
                                     : avcodec_find_encoder(family->id);
  if (video_encoder_ == nullptr || video_encoder_->type != AVMEDIA_TYPE_VIDEO) {
    throw UsageError("there is no video encoder for --codec " + codec +
                     "; try h264, hevc, vp9 or av1");
  }
  if (video_encoder_->id != usual && !holds(video_encoder_->id)) {
    throw UsageError("this type of output cannot hold " + codec);
  }
  codec_ = video_encoder_->id;
  if (still_ != nullptr) video_encoder_ = nullptr;
}

bool Container::is_one_of(std::string_view muxers) const {
  return av_match_name(muxer_->name, std::string(muxers).c_str()) != 0;
}

bool Container::holds(AVCodecID codec) const {
  if (is_picture_ || still_ != nullptr) return false;
  if (is_package() && avcodec_get_type(codec) != AVMEDIA_TYPE_AUDIO)
    return codec == AV_CODEC_ID_WEBVTT || std::ranges::count(kCodecsForPlayers, codec) != 0;
  if (is_one_of("mpegts")) return std::ranges::count(kTransportStreamCodecs, codec) != 0;
  if (is_one_of("mpeg,vob,dvd,svcd") && codec == AV_CODEC_ID_MPEG2VIDEO) return true;
  if (is_one_of("mxf") && codec == AV_CODEC_ID_PCM_S24LE) return true;
  if (is_one_of("mp4") && avcodec_get_type(codec) == AVMEDIA_TYPE_AUDIO) {
    return std::ranges::count(kMp4Sound, codec) != 0;
  }
  return avformat_query_codec(muxer_, codec, FF_COMPLIANCE_NORMAL) == 1;
}

// libavif before 1.0 writes none, and browsers then play it for ever.
bool Container::holds_play_count(int count) const {
  return is_one_of("avif") ? count == 0 || avif_has_play_count() : is_animation() || count == 1;
}

bool Container::carries_fields() const {
  constexpr std::array kCodecs = {AV_CODEC_ID_H264,   AV_CODEC_ID_MPEG2VIDEO,
                                  AV_CODEC_ID_PRORES, AV_CODEC_ID_DVVIDEO,
                                  AV_CODEC_ID_FFV1,   AV_CODEC_ID_WRAPPED_AVFRAME};
  // Browsers do not deinterlace.
  return !is_picture_ && !is_package() && std::ranges::count(kCodecs, codec_) != 0;
}

bool Container::carries_captions() const {
  constexpr std::array kCodecs = {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_MPEG2VIDEO};
  return std::ranges::count(kCodecs, codec_) != 0;
}

bool Container::needs_constant_rate() const {
  constexpr std::array kCodecs = {AV_CODEC_ID_MPEG1VIDEO, AV_CODEC_ID_MPEG2VIDEO,
                                  AV_CODEC_ID_MPEG4};
  return !is_picture_ && still_ == nullptr && !is_nothing() &&
         ((muxer_->flags & AVFMT_VARIABLE_FPS) == 0 || std::ranges::count(kCodecs, codec_) != 0);
}

bool Container::is_for_players() const {
  return still_ == nullptr && std::ranges::count(kCodecsForPlayers, codec_) != 0;
}

// PNG has such a tag too, but most viewers ignore it.
bool Container::can_tag_hdr() const {
  return is_nothing() || is_for_players() || is_one_of("matroska,mov,avif");
}

Container Container::with_encoder(const AVCodec& encoder) const {
  Container changed = *this;
  changed.video_encoder_ = &encoder;
  changed.codec_ = encoder.id;
  return changed;
}

Container Container::for_animation() const {
  if (still_ == nullptr || is_jpeg() || holds_pages()) return *this;
  Container animated = still_ == &png_type() ? Container("file.apng", "") : *this;
  animated.extension_ = extension_;
  animated.is_picture_ = false;
  return animated;
}

Container Container::for_subtitles() const {
  Container text = *this;
  text.muxer_ = av_guess_format("webvtt", nullptr, nullptr);
  return text;
}

Container Container::for_hdr() const {
  const AVCodec* hevc = avcodec_find_encoder(AV_CODEC_ID_HEVC);
  const bool changes = !is_codec_named_ && hevc != nullptr && !is_nvenc(*hevc) &&
                       codec_ == AV_CODEC_ID_H264 && holds(AV_CODEC_ID_HEVC);
  return changes ? with_encoder(*hevc) : *this;
}

}  // namespace gpuscale::cli
