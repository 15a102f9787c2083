#include "tracks/fitting.hpp"

#include <algorithm>
#include <utility>

#include "read/pixel_limit.hpp"
#include "tracks/cover.hpp"

namespace gpuscale::cli {
namespace {

// Matroska keeps a cover among its attached files.
void turn_into_attachment(Track& track) {
  const AVCodecDescriptor& codec = *avcodec_descriptor_get(track.parameters->codec_id);
  const Packet picture = std::move(track.picture);
  track.parameters.reset(allocated(avcodec_parameters_alloc()));
  track.parameters->codec_type = AVMEDIA_TYPE_ATTACHMENT;
  track.parameters->codec_id = codec.id;
  track.parameters->extradata = static_cast<uint8_t*>(
      allocated(av_memdup(picture->data, picture->size + AV_INPUT_BUFFER_PADDING_SIZE)));
  track.parameters->extradata_size = picture->size;
  track.disposition = 0;
  add_tag(track.metadata, "filename",
          std::string("cover.") + (codec.id == AV_CODEC_ID_MJPEG ? "jpg" : codec.name));
}

// Browsers play AAC, and few play anything else.
bool is_as_asked(const AVCodecParameters& stream, const Container& container,
                 const SoundSettings& sound) {
  const AVCodecID usual = container.is_package() ? AV_CODEC_ID_AAC : stream.codec_id;
  return stream.codec_id == (sound.encoder != nullptr ? sound.encoder->id : usual) &&
         sound.bitrate == 0 &&
         (sound.most_channels == 0 || stream.ch_layout.nb_channels <= sound.most_channels);
}

std::unique_ptr<TrackConverter> fit_by_converting(Track& track, const Container& container,
                                                  const SoundSettings& sound) {
  auto converter = track.parameters->codec_type == AVMEDIA_TYPE_AUDIO
                       ? make_audio_converter(track, container, sound)
                       : make_subtitle_converter(track, container);
  check(avcodec_parameters_from_context(track.parameters.get(), &converter->encoder()),
        "cannot describe it");
  track.time_base = converter->encoder().time_base;
  if (!Muxer::accepts(container, track)) throw AvError(container.extension() + " cannot hold it");
  return converter;
}

}  // namespace

void fit_cover(Track& track, const AVPacket& cover, const Container& container, Metadata metadata) {
  const AVCodecID codec = track.parameters->codec_id;
  if (!container.is_one_of("matroska,mp4,ipod"))
    throw AvError(container.extension() + " cannot hold it");
  if (codec != AV_CODEC_ID_MJPEG && codec != AV_CODEC_ID_PNG) throw AvError("it is no JPEG or PNG");
  if (track.parameters->width == 0) measure_picture(cover, *track.parameters);
  track.picture = copy_of(cover);
  track.picture->time_base = track.time_base;
  if (metadata != Metadata::kAll) {
    const std::string plain = without_picture_metadata(as_text(cover));
    if (plain.empty()) throw AvError("it is damaged");
    check(av_packet_make_writable(track.picture.get()), "cannot copy it");
    std::ranges::copy(plain, track.picture->data);
    av_shrink_packet(track.picture.get(), static_cast<int>(plain.size()));
  }
  if (container.is_one_of("matroska")) turn_into_attachment(track);
}

std::unique_ptr<TrackConverter> fit(Track& track, const Container& container,
                                    const SoundSettings& sound) {
  const AVMediaType type = track.parameters->codec_type;
  if (type == AVMEDIA_TYPE_VIDEO) throw AvError("only the main video is scaled");
  if (type == AVMEDIA_TYPE_ATTACHMENT && container.is_one_of("matroska")) return nullptr;
  if (type != AVMEDIA_TYPE_AUDIO && type != AVMEDIA_TYPE_SUBTITLE) {
    throw AvError(type == AVMEDIA_TYPE_ATTACHMENT ? container.extension() + " cannot hold it"
                                                  : "only sound and subtitles are carried");
  }
  const bool may_be_copied =
      type != AVMEDIA_TYPE_AUDIO || is_as_asked(*track.parameters, container, sound);
  if (!may_be_copied || !Muxer::accepts(container, track))
    return fit_by_converting(track, container, sound);
  const int rate = track.parameters->sample_rate;
  if (type != AVMEDIA_TYPE_AUDIO || container.fixed_sample_rate().value_or(rate) == rate)
    return nullptr;
  return fit_by_retiming(track, container, sound);
}

std::unique_ptr<TrackConverter> fit_by_retiming(Track& track, const Container& container,
                                                SoundSettings sound) {
  const AVCodecID codec = track.parameters->codec_id;
  if (av_get_exact_bits_per_sample(codec) >= 16) sound.encoder = avcodec_find_encoder(codec);
  return fit_by_converting(track, container, sound);
}

}  // namespace gpuscale::cli
