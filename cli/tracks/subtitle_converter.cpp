#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tracks/overlap_splitter.hpp"
#include "tracks/track_converter.hpp"

namespace gpuscale::cli {
namespace {

constexpr const char* kFailure = "cannot convert a subtitle";

// FFmpeg's WebVTT encoder copies the text of an ASS event as it is, where these would be markup.
std::string escaped_for_webvtt(std::string_view event) {
  std::string escaped;
  bool is_in_tags = false;
  for (const char letter : event) {
    is_in_tags = letter == '{' || (is_in_tags && letter != '}');
    const char* entity = letter == '&'   ? "&amp;"
                         : letter == '<' ? "&lt;"
                         : letter == '>' ? "&gt;"
                                         : nullptr;
    escaped += entity != nullptr && !is_in_tags ? entity : std::string{letter};
  }
  return escaped;
}

class SubtitleConverter final : public TrackConverter {
 public:
  SubtitleConverter(const Track& track, const Container& container) {
    open_decoder(track);
    // Only text has a header, which holds its styles.
    if (decoder_->subtitle_header == nullptr)
      throw AvError(container.extension() +
                    " cannot hold its pictures; --burn-subtitles draws them");
    make_encoder(container, {AV_CODEC_ID_MOV_TEXT, AV_CODEC_ID_SUBRIP, AV_CODEC_ID_WEBVTT});
    encoder_->time_base = track.time_base;
    encoder_->subtitle_header_size = decoder_->subtitle_header_size;
    encoder_->subtitle_header = static_cast<uint8_t*>(
        allocated(av_memdup(decoder_->subtitle_header, decoder_->subtitle_header_size + 1)));
    check(avcodec_open2(encoder_.get(), nullptr, nullptr), kFailure);
  }

  void convert(const AVPacket* packet, const Sink& sink) override {
    if (packet != nullptr && packet->size != 0) convert_text(*packet, sink);
    if (packet == nullptr && is_late()) convert_text(*make_packet(), sink);
    if (packet == nullptr) encode_before(INT64_MAX, sink);
  }

  void pass_time(int64_t time, const Sink& sink) override {
    constexpr int64_t kMostSkew = int64_t{2} * AV_TIME_BASE;  // between tracks in a file
    if (!is_late())
      encode_before(av_rescale_q(time - kMostSkew, AV_TIME_BASE_Q, encoder_->time_base), sink);
  }

 private:
  // A closed caption comes out only with the packet that takes it off the screen.
  [[nodiscard]] bool is_late() const {
    return (decoder_->codec->capabilities & AV_CODEC_CAP_DELAY) != 0;
  }

  void convert_text(const AVPacket& packet, const Sink& sink) {
    AVSubtitle subtitle{};
    const Owned<AVSubtitle, avsubtitle_free> owner(&subtitle);
    int is_whole = 0;
    check(avcodec_decode_subtitle2(decoder_.get(), &subtitle, &is_whole, &packet), kFailure);
    if (is_whole == 0 || subtitle.num_rects == 0) return;

    const AVRational time_base = encoder_->time_base;
    TextCue cue{is_late() ? av_rescale_q(subtitle.pts, AV_TIME_BASE_Q, time_base) : packet.pts};
    if (cue.start == AV_NOPTS_VALUE) return;
    cue.end = cue.start + (is_late() ? av_rescale_q(subtitle.end_display_time, {1, 1000}, time_base)
                                     : packet.duration);
    for (const AVSubtitleRect* part : std::span(subtitle.rects, subtitle.num_rects)) {
      if (part->ass == nullptr) continue;
      cue.events.push_back(encoder_->codec_id == AV_CODEC_ID_WEBVTT ? escaped_for_webvtt(part->ass)
                                                                    : part->ass);
    }
    if (encoder_->codec_id != AV_CODEC_ID_MOV_TEXT) return encode(std::move(cue), sink);
    const int64_t start = cue.start;
    overlaps_.add(std::move(cue));
    encode_before(start, sink);
  }

  void encode_before(int64_t time, const Sink& sink) {
    while (std::optional<TextCue> stretch = overlaps_.take_before(time))
      encode(std::move(*stretch), sink);
  }

  void encode(TextCue cue, const Sink& sink) {
    std::vector<AVSubtitleRect> parts(cue.events.size());
    std::vector<AVSubtitleRect*> addresses(parts.size());
    for (size_t index = 0; index < parts.size(); ++index) {
      parts[index].type = SUBTITLE_ASS;
      parts[index].ass = cue.events[index].data();
      addresses[index] = &parts[index];
    }
    AVSubtitle subtitle{};
    subtitle.num_rects = parts.size();
    subtitle.rects = addresses.data();

    constexpr int kLongestText = 1 << 16;
    Packet converted = make_packet();
    check(av_new_packet(converted.get(), kLongestText), kFailure);
    const int size =
        avcodec_encode_subtitle(encoder_.get(), converted->data, kLongestText, &subtitle);
    av_shrink_packet(converted.get(), check(size, kFailure));
    converted->time_base = encoder_->time_base;
    converted->pts = converted->dts = cue.start;
    converted->duration = cue.end - cue.start;
    if (converted->size != 0) sink(std::move(converted));
  }

  OverlapSplitter overlaps_;
};

}  // namespace

std::unique_ptr<TrackConverter> make_subtitle_converter(const Track& track,
                                                        const Container& container) {
  return std::make_unique<SubtitleConverter>(track, container);
}

}  // namespace gpuscale::cli
