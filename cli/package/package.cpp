#include "package/package.hpp"

extern "C" {
#include <libavutil/avstring.h>
}

#include <algorithm>
#include <utility>

#include "package/manifests.hpp"

namespace gpuscale::cli {
namespace {

std::string folder_name(const std::filesystem::path& manifest, const Container& container) {
  return manifest.stem().string() + (container.packaging() == Packaging::kHls ? "_hls" : "_dash");
}

std::string url_of(const std::string& name) {
  constexpr std::string_view kPlain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string url;
  for (const char letter : name) {
    const auto byte = static_cast<uint8_t>(letter);
    url += kPlain.find(letter) != std::string_view::npos
               ? std::string{letter}
               : std::string{'%', kDigits[byte >> 4], kDigits[byte & 15]};
  }
  return url;
}

// A manifest is lines of UTF-8, with no control codes.
std::string title_in(const AVDictionary* tags) {
  const AVDictionaryEntry* tag = av_dict_get(tags, "title", nullptr, 0);
  const std::string_view given = tag != nullptr ? tag->value : "";
  const auto* next = reinterpret_cast<const uint8_t*>(given.data());
  const uint8_t* end = next + given.size();
  std::string title;
  while (next < end) {
    const uint8_t* start = next;
    int32_t code = 0;
    const bool is_plain =
        av_utf8_decode(&code, &next, end, 0) >= 0 && code >= ' ' && (code < 0x7f || code > 0x9f);
    title += is_plain ? std::string(start, next) : " ";
  }
  return title;
}

}  // namespace

Package::Package(const std::filesystem::path& manifest, const OutputRules& rules,
                 const Container& container, const Contents& contents, int64_t segment_length)
    : path_(manifest),
      rules_(rules),
      container_(container),
      contents_(contents),
      segment_length_(segment_length),
      manifest_(manifest, rules),
      folder_(manifest.parent_path() / folder_name(manifest, container), rules) {}

OpenPacketWriter Package::add_video(const Container& container) {
  Rendition& rendition = videos_.emplace_back("video" + std::to_string(videos_.size() + 1));
  return [this, &rendition, &container](const AVCodecContext& video) {
    return std::make_unique<RenditionWriter>(
        rendition, RenditionWriter::Place{folder_, container, segment_length_}, &video, Contents());
  };
}

void Package::write(Packet packet) {
  const int number = packet->stream_index;
  if (!tracks_.contains(number))
    open_track(*std::ranges::find(contents_.tracks, number, &Track::number));
  tracks_.at(number).writer->write(std::move(packet));
}

void Package::open_track(const Track& track) {
  const AVMediaType kind = track.parameters->codec_type;
  OpenTrack& opened = tracks_[track.number];
  opened.rendition = {
      .name = (kind == AVMEDIA_TYPE_AUDIO ? "audio" : "subtitles") + std::to_string(track.number),
      .language = language_in(track.metadata.get()),
      .title = title_in(track.metadata.get()),
      .disposition = track.disposition};
  Contents alone;
  alone.tracks.push_back({track.number, copy_of(*track.parameters), track.time_base,
                          copy_of(track.metadata.get()), AV_DISPOSITION_DEFAULT});
  opened.writer = std::make_unique<RenditionWriter>(
      opened.rendition, RenditionWriter::Place{folder_, container_, segment_length_}, nullptr,
      std::move(alone));
}

Presentation Package::finish_tracks() {
  Presentation presentation{url_of(folder_name(path_, container_))};
  for (const Rendition& video : videos_) presentation.videos.push_back(&video);
  for (auto& [number, track] : tracks_) {
    track.writer->finish();
    const bool is_sound = track.rendition.parameters->codec_type == AVMEDIA_TYPE_AUDIO;
    (is_sound ? presentation.sounds : presentation.subtitles).push_back(&track.rendition);
  }
  return presentation;
}

void Package::write_manifest(const Presentation& presentation) {
  if (container_.packaging() == Packaging::kDash)
    return write_bytes(manifest_.io(), dash_manifest(presentation));
  write_bytes(manifest_.io(), hls_master_playlist(presentation));
  for (const auto* kind : {&presentation.videos, &presentation.sounds, &presentation.subtitles}) {
    for (const Rendition* rendition : *kind) {
      File playlist = folder_.create(rendition->playlist_file());
      write_bytes(playlist.get(), hls_media_playlist(*rendition, presentation));
      folder_.close(playlist);
    }
  }
}

bool Package::commit() {
  write_manifest(finish_tracks());
  manifest_.close();
  // Another run may have written it meanwhile.
  return rules_.wants(path_) && folder_.commit([this] { return manifest_.commit(); });
}

}  // namespace gpuscale::cli
