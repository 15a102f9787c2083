#include "tracks/track_mapper.hpp"

#include <span>
#include <utility>
#include <vector>

#include "tracks/metadata.hpp"

namespace gpuscale::cli {
namespace {

bool is_cover(const AVStream& stream) {
  return (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
}

// MP4's chapters and timecode come as streams, but are carried as chapters and metadata.
bool is_carried_otherwise(const AVCodecParameters& stream) {
  return stream.codec_type == AVMEDIA_TYPE_DATA && (stream.codec_tag == MKTAG('t', 'e', 'x', 't') ||
                                                    stream.codec_tag == MKTAG('t', 'm', 'c', 'd'));
}

std::string name_of(const AVStream& stream) {
  const AVCodecParameters& codec = *stream.codecpar;
  const char* type = is_cover(stream) ? "cover art" : av_get_media_type_string(codec.codec_type);
  std::string name =
      codec.codec_id != AV_CODEC_ID_NONE ? avcodec_get_name(codec.codec_id) : "unknown";
  return name + ' ' + (type != nullptr ? type : "data") + " (stream " +
         std::to_string(stream.index) + ')';
}

// Matroska keeps a cover among its attached files.
void turn_into_attachment(Track& track, const AVPacket& picture) {
  const AVCodecDescriptor& codec = *avcodec_descriptor_get(track.parameters->codec_id);
  track.parameters.reset(allocated(avcodec_parameters_alloc()));
  track.parameters->codec_type = AVMEDIA_TYPE_ATTACHMENT;
  track.parameters->codec_id = codec.id;
  track.parameters->extradata = static_cast<uint8_t*>(
      allocated(av_memdup(picture.data, picture.size + AV_INPUT_BUFFER_PADDING_SIZE)));
  track.parameters->extradata_size = picture.size;
  track.disposition = 0;
  add_tag(track.metadata, "filename",
          std::string("cover.") + (codec.id == AV_CODEC_ID_MJPEG ? "jpg" : codec.name));
}

bool fit_as_copy(Track& track, const AVStream& stream, const Container& container) {
  const AVMediaType type = stream.codecpar->codec_type;
  if (type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE)
    return Muxer::accepts(container, track);
  if (!is_cover(stream)) {
    return type == AVMEDIA_TYPE_ATTACHMENT && container.is_one_of("matroska");
  }
  const AVCodecID codec = stream.codecpar->codec_id;
  if (codec != AV_CODEC_ID_MJPEG && codec != AV_CODEC_ID_PNG) return false;
  if (container.is_one_of("matroska")) {
    turn_into_attachment(track, stream.attached_pic);
    return true;
  }
  track.picture = copy_of(stream.attached_pic);
  track.picture->time_base = stream.time_base;
  return container.is_one_of("mp4,ipod");
}

// Null if there is no way.
std::unique_ptr<TrackConverter> fit_by_converting(Track& track, const AVStream& stream,
                                                  const Container& container) {
  const AVMediaType type = stream.codecpar->codec_type;
  if (type != AVMEDIA_TYPE_AUDIO && type != AVMEDIA_TYPE_SUBTITLE) return nullptr;
  try {
    auto converter = type == AVMEDIA_TYPE_AUDIO ? make_audio_converter(stream, container)
                                                : make_subtitle_converter(stream, container);
    check(avcodec_parameters_from_context(track.parameters.get(), &converter->encoder()),
          "cannot describe a stream");
    track.time_base = converter->encoder().time_base;
    return Muxer::accepts(container, track) ? std::move(converter) : nullptr;
  } catch (const AvError&) {
    return nullptr;
  }
}

}  // namespace

TrackMapper::TrackMapper(const Input& input, const Container& container, Warn warn)
    : warn_(std::move(warn)) {
  if (container.is_picture() || container.is_nothing()) return;
  const AVFormatContext& file = input.header();
  contents_.metadata = portable_tags(file.metadata);
  for (const AVStream* stream : std::span(file.streams, file.nb_streams)) {
    if (stream->index == input.video().index) {
      contents_.video_metadata = portable_tags(stream->metadata);
    } else if (!is_carried_otherwise(*stream->codecpar)) {
      add_stream(*stream, container);
    }
  }
  contents_.chapters = chapters_in(file, input.origin(), input.excerpt().duration);
  if (!contents_.chapters.empty() && !container.is_one_of(kMp4Muxers) &&
      !container.is_one_of("matroska,webm,nut,asf")) {
    warn_("leaving out the chapters, which " + container.extension() + " cannot hold");
  }
}

void TrackMapper::add_stream(const AVStream& stream, const Container& container) {
  Track track{copy_of(*stream.codecpar), stream.time_base, portable_tags(stream.metadata),
              stream.disposition};
  Route route{static_cast<int>(contents_.tracks.size()), nullptr};
  if (!fit_as_copy(track, stream, container)) {
    route.converter = fit_by_converting(track, stream, container);
    if (!route.converter) {
      const bool is_video = stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO && !is_cover(stream);
      return warn_("leaving out the " + name_of(stream) +
                   (is_video ? ": only the main video is scaled"
                             : ", which " + container.extension() + " cannot hold"));
    }
  }
  text_ += "track:  " + name_of(stream) + ", ";
  text_ += route.converter ? std::string("converted with ") + route.converter->encoder().codec->name
                           : "copied";
  text_ += '\n';
  contents_.tracks.push_back(std::move(track));
  if (!is_cover(stream)) routes_.emplace(stream.index, std::move(route));
}

void TrackMapper::carry(Packet packet, const TrackConverter::Sink& sink) {
  const auto found = routes_.find(packet->stream_index);
  if (found == routes_.end()) return;
  const Route& route = found->second;
  if (route.converter) return convert(route, packet.get(), sink);
  packet->stream_index = route.track;
  sink(std::move(packet));
}

void TrackMapper::finish(const TrackConverter::Sink& sink) {
  for (const auto& [stream, route] : routes_) {
    if (route.converter) convert(route, nullptr, sink);
  }
}

void TrackMapper::convert(const Route& route, const AVPacket* packet,
                          const TrackConverter::Sink& sink) {
  std::vector<Packet> ready;
  try {
    route.converter->convert(packet,
                             [&](Packet converted) { ready.push_back(std::move(converted)); });
  } catch (const AvError& error) {
    if (error.code() == AVERROR(ENOMEM)) throw;
    warn_(std::string("leaving out a damaged part of the ") +
          av_get_media_type_string(route.converter->encoder().codec_type));
  }
  for (Packet& converted : ready) {
    converted->stream_index = route.track;
    sink(std::move(converted));
  }
}

}  // namespace gpuscale::cli
