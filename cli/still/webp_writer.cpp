#include <webp/encode.h>
#include <webp/mux.h>

#include <algorithm>
#include <optional>

#include "base/layouts.hpp"
#include "still/description.hpp"
#include "still/picture_metadata.hpp"
#include "still/still_file.hpp"
#include "still/still_writer.hpp"

namespace gpuscale::cli {
namespace {

void check(bool went_well, const std::string& cause = "libwebp has failed") {
  if (!went_well) throw AvError("cannot encode the WebP: " + cause);
}

WebPConfig make_config(const StillSettings& settings) {
  const int preset = settings.choice("preset", WEBP_PRESET_DEFAULT,
                                     {{"none", WEBP_PRESET_DEFAULT},
                                      {"default", WEBP_PRESET_DEFAULT},
                                      {"picture", WEBP_PRESET_PICTURE},
                                      {"photo", WEBP_PRESET_PHOTO},
                                      {"drawing", WEBP_PRESET_DRAWING},
                                      {"icon", WEBP_PRESET_ICON},
                                      {"text", WEBP_PRESET_TEXT}});
  WebPConfig config;
  check(WebPConfigPreset(
            &config, static_cast<WebPPreset>(preset),
            static_cast<float>(settings.number("quality", settings.quality, 0, 100))) != 0);
  config.method = static_cast<int>(settings.number("compression_level", config.method, 0, 6));
  config.lossless = config.exact =
      settings.is_on("lossless") ? 1 : 0;  // exact keeps the colours under no alpha
  return config;
}

// libwebp may change its pixels, and numbered copies of a frame share theirs. So `copy` gets them.
WebPPicture picture_of(const AVFrame& frame, Frame& copy) {
  check(std::max(frame.width, frame.height) <= WEBP_MAX_DIMENSION, "a side may have 16383 pixels");
  copy = make_frame(layout_of(frame), frame.width, frame.height);
  cli::check(av_frame_copy(copy.get(), &frame), "cannot copy a frame");
  WebPPicture picture;
  check(WebPPictureInit(&picture) != 0);
  picture.width = frame.width;
  picture.height = frame.height;
  if (is_rgb(layout_of(frame))) {
    picture.use_argb = 1;
    picture.argb = reinterpret_cast<uint32_t*>(copy->data[0]);
    picture.argb_stride = copy->linesize[0] / 4;
    return picture;
  }
  picture.colorspace = copy->data[3] != nullptr ? WEBP_YUV420A : WEBP_YUV420;
  picture.y = copy->data[0];
  picture.u = copy->data[1];
  picture.v = copy->data[2];
  picture.a = copy->data[3];
  picture.y_stride = copy->linesize[0];
  picture.uv_stride = copy->linesize[1];
  picture.a_stride = copy->linesize[3];
  return picture;
}

class WebpWriter final : public StillWriter {
 public:
  explicit WebpWriter(const StillSettings& settings) : config_(make_config(settings)) {
    if (settings.has_many_frames) play_count_ = settings.play_count;
  }

  void add(const AVFrame& frame) override {
    if (chunks_.empty())
      chunks_ = {{"ICCP", profile_for(frame)},
                 {"EXIF", std::string(exif_of(frame))},
                 {"XMP ", std::string(xmp_of(frame))}};
    Frame pixels;
    WebPPicture picture = picture_of(frame, pixels);
    const Owned<WebPPicture, WebPPictureFree> owner(&picture);
    play_count_ ? add_to_animation(picture, frame, *play_count_) : encode_alone(picture);
  }

  std::string finish() override {
    constexpr size_t kFlagsOffset = 20;
    std::string file = assemble_file();
    // libwebp leaves the flag out where only the canvas shows, and some readers then show black.
    if (animation_has_alpha_ && file.find("VP8X") == 12) file[kFlagsOffset] |= ALPHA_FLAG;
    return file;
  }

 private:
  std::string assemble_file() {
    if (animation_) {
      check(WebPAnimEncoderAdd(animation_.get(), nullptr, end_time_, nullptr) != 0);
      coded_ = assemble(WebPAnimEncoderAssemble, animation_.get());
    }
    std::erase_if(chunks_, [](const auto& chunk) { return chunk.second.empty(); });
    if (chunks_.empty()) return std::move(coded_);
    const WebPData plain{bytes_of(coded_).data(), coded_.size()};
    const Owned<WebPMux, WebPMuxDelete> mux(allocated(WebPMuxCreate(&plain, 0)));
    for (const auto& [name, bytes] : chunks_) {
      const WebPData chunk{bytes_of(bytes).data(), bytes.size()};
      check(WebPMuxSetChunk(mux.get(), name.c_str(), &chunk, 0) == WEBP_MUX_OK);
    }
    return assemble(WebPMuxAssemble, mux.get());
  }

  template <class Function, class Parts>
  static std::string assemble(Function function, Parts* parts) {
    WebPData whole{};
    const Owned<WebPData, WebPDataClear> owner(&whole);
    check(function(parts, &whole) == 1);
    return std::string(text_of(whole.bytes, whole.size));
  }

  void encode_alone(WebPPicture& picture) {
    WebPMemoryWriter written;
    WebPMemoryWriterInit(&written);
    const Owned<WebPMemoryWriter, WebPMemoryWriterClear> owner(&written);
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &written;
    const bool went_well = WebPEncode(&config_, &picture) != 0;
    check(went_well, "libwebp's error " + std::to_string(picture.error_code));
    coded_ = text_of(written.mem, written.size);
  }

  void add_to_animation(WebPPicture& picture, const AVFrame& frame, int play_count) {
    if (!animation_) {
      WebPAnimEncoderOptions options;
      check(WebPAnimEncoderOptionsInit(&options) != 0);
      options.anim_params = {0, play_count};
      animation_.reset(allocated(WebPAnimEncoderNew(frame.width, frame.height, &options)));
    }
    animation_has_alpha_ |= WebPPictureHasTransparency(&picture) != 0 &&
                            has_flag(layout_of(frame), AV_PIX_FMT_FLAG_ALPHA);
    check(end_in_milliseconds(frame) <= INT32_MAX, "the animation is too long");
    end_time_ = static_cast<int>(end_in_milliseconds(frame));
    const bool went_well =
        WebPAnimEncoderAdd(animation_.get(), &picture,
                           static_cast<int>(start_in_milliseconds(frame)), &config_) != 0;
    check(went_well, WebPAnimEncoderGetError(animation_.get()));
  }

  WebPConfig config_;
  std::optional<int> play_count_;  // empty for one picture
  std::map<std::string, std::string> chunks_;
  Owned<WebPAnimEncoder, WebPAnimEncoderDelete> animation_;
  bool animation_has_alpha_ = false;
  int end_time_ = 0;
  std::string coded_;
};

}  // namespace

const StillType& webp_type() {
  static const StillType type{
      "libwebp",
      {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUVA420P, AV_PIX_FMT_BGR0, AV_PIX_FMT_BGRA},
      {"lossless", "quality", "compression_level", "preset"},
      make_still_writer<WebpWriter>};
  return type;
}

}  // namespace gpuscale::cli
