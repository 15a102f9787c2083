#include "container.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "arguments.hpp"
#include "encoder_format.hpp"

namespace gpuscale::cli {
namespace {

// The MPEG-TS muxer cannot be asked what it holds.
constexpr std::array kTransportStreamCodecs = {AV_CODEC_ID_H264, AV_CODEC_ID_AAC, AV_CODEC_ID_AC3,
                                               AV_CODEC_ID_EAC3, AV_CODEC_ID_MP2, AV_CODEC_ID_MP3,
                                               AV_CODEC_ID_OPUS};

// PNG has such a tag too, but most viewers ignore it.
constexpr std::array kCodecsWithHdrTags = {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP9,
                                           AV_CODEC_ID_AV1};

bool is_named(const AVOutputFormat* muxer, std::string_view name) {
  return muxer != nullptr && muxer->name == name;
}

// A type for sound names PNG as its video codec if it can have cover art.
bool holds_video(const AVOutputFormat& muxer) {
  return muxer.video_codec != AV_CODEC_ID_NONE &&
         (muxer.video_codec != AV_CODEC_ID_PNG || muxer.audio_codec == AV_CODEC_ID_NONE);
}

}  // namespace

Container::Container(const std::filesystem::path& path) {
  const std::string name = plain_name(path);
  muxer_ = av_guess_format(nullptr, name.c_str(), nullptr);
  is_picture_ = is_named(muxer_, "image2") || is_named(muxer_, "webp");
  if (is_named(muxer_, "image2")) muxer_ = av_guess_format("image2pipe", nullptr, nullptr);
  if (muxer_ != nullptr && !holds_video(*muxer_)) {
    throw UsageError("cannot write " + path.string() + ": this type of file holds no video");
  }

  if (muxer_ != nullptr && (muxer_->flags & AVFMT_NOFILE) == 0) {
    const AVCodecID usual =
        av_guess_codec(muxer_, nullptr, name.c_str(), nullptr, AVMEDIA_TYPE_VIDEO);
    video_encoder_ = avcodec_find_encoder(holds(AV_CODEC_ID_H264) ? AV_CODEC_ID_H264 : usual);
  }
  if (video_encoder_ == nullptr || (video_encoder_->capabilities & AV_CODEC_CAP_HARDWARE) != 0 ||
      encoder_layouts(*video_encoder_).empty()) {
    throw UsageError("no type of file that can be written fits the name " + path.string() +
                     "; try .mp4, .mkv, .webm, .y4m, .png or .jpg");
  }
}

bool Container::holds(AVCodecID codec) const {
  if (is_picture_) return false;
  if (is_named(muxer_, "mpegts")) return std::ranges::count(kTransportStreamCodecs, codec) != 0;
  return avformat_query_codec(muxer_, codec, FF_COMPLIANCE_NORMAL) == 1;
}

bool Container::can_tag_hdr() const {
  return std::ranges::count(kCodecsWithHdrTags, video_encoder_->id) != 0;
}

}  // namespace gpuscale::cli
