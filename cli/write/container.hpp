#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/av.hpp"
#include "still/still_writer.hpp"

namespace gpuscale::cli {

enum class Packaging { kNone, kHls, kDash };

Packaging packaging_of(const std::filesystem::path& path);

// The type of file that an output's extension asks for, and the encoder of its video.
class Container {
 public:
  // An empty path is no file at all. `codec` is a codec's name or an encoder's, and may be empty.
  // Throws UsageError if they name nothing that can be written.
  Container(const std::filesystem::path& path, const std::string& codec);

  // For standard output. `type` is an extension without its dot.
  static Container of_stream(const std::string& type, const std::string& codec);

  [[nodiscard]] const AVOutputFormat& muxer() const { return *muxer_; }
  [[nodiscard]] AVCodecID codec() const { return codec_; }

  // A file is written either by a still's own library or by one of FFmpeg's encoders. The other is
  // null.
  [[nodiscard]] const StillType* still() const { return still_; }
  [[nodiscard]] const AVCodec* video_encoder() const { return video_encoder_; }
  [[nodiscard]] const char* encoder_name() const {
    return still_ != nullptr ? still_->library : video_encoder_->name;
  }
  [[nodiscard]] const std::string& extension() const { return extension_; }

  [[nodiscard]] bool is_nothing() const { return extension_.empty(); }
  [[nodiscard]] bool is_picture() const { return is_picture_; }
  [[nodiscard]] bool is_stream() const { return is_stream_; }

  // An HLS or DASH manifest with its segments, which are MP4.
  [[nodiscard]] bool is_package() const { return packaging_ != Packaging::kNone; }
  [[nodiscard]] Packaging packaging() const { return packaging_; }

  [[nodiscard]] bool is_jpeg() const { return still_ == &jpeg_type(); }
  [[nodiscard]] bool is_animation() const {
    return !is_picture_ && (still_ != nullptr || is_one_of("gif,apng"));
  }

  // Viewers show its pixels as square, whatever it says of them.
  [[nodiscard]] bool is_shown_as_a_picture() const { return is_picture_ || is_animation(); }
  [[nodiscard]] bool holds_pages() const { return still_ == &tiff_type(); }

  // With it go EXIF data.
  [[nodiscard]] bool holds_profile() const { return still_ != nullptr || is_one_of("apng"); }
  [[nodiscard]] bool holds_play_count(int count) const;
  [[nodiscard]] bool is_one_of(std::string_view muxers) const;  // names with commas between
  [[nodiscard]] bool holds(AVCodecID codec) const;

  [[nodiscard]] bool holds_sound() const { return muxer_->audio_codec != AV_CODEC_ID_NONE; }

  // Its sound has no times of its own.
  [[nodiscard]] bool counts_samples() const { return is_one_of("avi,mxf"); }

  // The only sample rate that it takes, if any.
  [[nodiscard]] std::optional<int> fixed_sample_rate() const {
    return is_one_of("mxf") ? std::optional(48000) : std::nullopt;
  }

  // A player of segments waits for the sound from the start.
  [[nodiscard]] bool starts_sound_at_zero() const { return is_package() || counts_samples(); }
  [[nodiscard]] bool carries_fields() const;
  [[nodiscard]] bool carries_captions() const;

  // Whether the file, or its codec, counts time in frames.
  [[nodiscard]] bool needs_constant_rate() const;

  // Whether the codec is one for delivery, of which players take only the common formats.
  [[nodiscard]] bool is_for_players() const;

  // Whether players will learn from the file that it is HDR.
  [[nodiscard]] bool can_tag_hdr() const;

  // Whether any encoder of the codec will do.
  [[nodiscard]] bool may_change_encoder() const { return !is_encoder_named_; }

  [[nodiscard]] Container with_encoder(const AVCodec& encoder) const;

  // With HEVC in place of a default of H.264, because few players show HDR in that.
  [[nodiscard]] Container for_hdr() const;

  // The same type with many frames, where it has such a form.
  [[nodiscard]] Container for_animation() const;

  // The file that a package's subtitles go in.
  [[nodiscard]] Container for_subtitles() const;

 private:
  void choose_encoder(const std::string& codec, AVCodecID usual);

  std::string extension_;
  const AVOutputFormat* muxer_ = nullptr;
  AVCodecID codec_ = AV_CODEC_ID_NONE;
  const StillType* still_ = nullptr;
  const AVCodec* video_encoder_ = nullptr;
  Packaging packaging_ = Packaging::kNone;
  bool is_picture_ = false;
  bool is_stream_ = false;
  bool is_codec_named_ = false;
  bool is_encoder_named_ = false;
};

// The muxers of the MP4 family, for is_one_of().
constexpr std::string_view kMp4Muxers = "mp4,mov,ipod,3gp,3g2,f4v,ismv,psp";

}  // namespace gpuscale::cli
