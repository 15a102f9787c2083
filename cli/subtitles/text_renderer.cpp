#include <ass/ass.h>

#include <cmath>
#include <cstring>
#include <utility>

#include "subtitles/renderer.hpp"

namespace gpuscale::cli {
namespace {

constexpr int64_t kMillisecond = 1000;

bool is_font(const SourceTrack& track) {
  const AVDictionaryEntry* name = av_dict_get(track.metadata.get(), "filename", nullptr, 0);
  const AVCodecParameters& file = *track.parameters;
  return file.codec_type == AVMEDIA_TYPE_ATTACHMENT &&
         (file.codec_id == AV_CODEC_ID_TTF || file.codec_id == AV_CODEC_ID_OTF ||
          (name != nullptr && av_match_ext(name->value, "ttf,ttc,otf,otc,woff,woff2") != 0));
}

// libass gives a mask with a colour as RRGGBBTT, where TT is its transparency.
void draw(const ASS_Image& image, const Box& box, AVFrame& sheet) {
  const float opacity = static_cast<float>(~image.color & 0xff) / (255 * 255);
  for (int y = 0; y < image.h; ++y) {
    uint8_t* pixel = sheet.data[0] + ptrdiff_t{image.dst_y - box.top + y} * sheet.linesize[0] +
                     4 * (image.dst_x - box.left);
    for (int x = 0; x < image.w; ++x, pixel += 4) {
      const float cover = image.bitmap[y * image.stride + x] * opacity;
      if (cover == 0) continue;
      const float both = cover + pixel[3] / 255.0F * (1 - cover);
      for (int channel = 0; channel < 3; ++channel) {
        const float colour = image.color >> 8 * (channel + 1) & 0xff;
        pixel[channel] = std::lrint(pixel[channel] + (colour - pixel[channel]) * cover / both);
      }
      pixel[3] = std::lrint(both * 255);
    }
  }
}

class TextRenderer final : public SubtitleRenderer {
 public:
  TextRenderer(const AVCodecContext& decoder, const StreamMap& streams, Screen source,
               Screen output, Warn warn)
      : warn_(std::move(warn)), library_(allocated(ass_library_init())) {
    ass_set_message_cb(
        library_.get(),
        [](int /*level*/, const char* format, va_list /*values*/, void* lacks_letters) {
          *static_cast<bool*>(lacks_letters) |=
              std::strstr(format, "any fallback with glyph") != nullptr;
        },
        &lacks_letters_);
    ass_set_extract_fonts(library_.get(), 1);
    for (int number = 0; number < streams.track_count(); ++number) {
      const SourceTrack& track = streams.track(number);
      if (!is_font(track)) continue;
      ass_add_font(library_.get(), "attached", reinterpret_cast<char*>(track.parameters->extradata),
                   track.parameters->extradata_size);
    }
    track_.reset(allocated(ass_new_track(library_.get())));
    ass_process_codec_private(track_.get(), reinterpret_cast<char*>(decoder.subtitle_header),
                              decoder.subtitle_header_size);
    renderer_.reset(allocated(ass_renderer_init(library_.get())));
    ass_set_fonts(renderer_.get(), nullptr, "sans-serif", ASS_FONTPROVIDER_AUTODETECT, nullptr, 1);
    ass_set_frame_size(renderer_.get(), output.width, output.height);
    ass_set_storage_size(renderer_.get(), source.width, source.height);
    ass_set_pixel_aspect(renderer_.get(), 1 / output.pixel_shape);
  }

  void add(const Cue& cue) override {
    constexpr int64_t kWithoutAnEnd = 10'000 * kMillisecond;
    const int64_t duration = cue.end != INT64_MAX ? cue.end - cue.start : kWithoutAnEnd;
    for (const AVSubtitleRect* part : std::span(cue.subtitle->rects, cue.subtitle->num_rects)) {
      if (part->ass == nullptr) continue;
      ass_process_chunk(track_.get(), part->ass, static_cast<int>(std::strlen(part->ass)),
                        cue.start / kMillisecond, duration / kMillisecond);
    }
  }

  std::optional<Overlay> render(int64_t time) override {
    int has_changed = 0;
    const ASS_Image* images = ass_render_frame(
        renderer_.get(), track_.get(), (time + kMillisecond / 2) / kMillisecond, &has_changed);
    if (lacks_letters_ && warn_)
      std::exchange(warn_, {})(
          "no installed font has some letters of the subtitles, so they are drawn as boxes");
    if (has_changed == 0) return std::nullopt;
    Box box;
    for (const ASS_Image* image = images; image != nullptr; image = image->next)
      box = join(box, {image->dst_x, image->dst_y, image->w, image->h});
    if (box.width <= 0 || box.height <= 0) return Overlay();
    Frame sheet = make_sheet(box);
    for (const ASS_Image* image = images; image != nullptr; image = image->next)
      draw(*image, box, *sheet);
    return Overlay{std::move(sheet), box};
  }

 private:
  Warn warn_;  // empty once it has been used
  bool lacks_letters_ = false;
  Owned<ASS_Library, ass_library_done> library_;
  Owned<ASS_Track, ass_free_track> track_;
  Owned<ASS_Renderer, ass_renderer_done> renderer_;
};

}  // namespace

std::unique_ptr<SubtitleRenderer> make_text_renderer(const AVCodecContext& decoder,
                                                     const StreamMap& streams, Screen source,
                                                     Screen output, Warn warn) {
  return std::make_unique<TextRenderer>(decoder, streams, source, output, std::move(warn));
}

}  // namespace gpuscale::cli
