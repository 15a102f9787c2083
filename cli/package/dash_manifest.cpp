extern "C" {
#include <libavutil/avstring.h>
}

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "package/manifests.hpp"

namespace gpuscale::cli {
namespace {

std::string escaped(const std::string& text) {
  char* made = nullptr;
  check(av_escape(&made, text.c_str(), nullptr, AV_ESCAPE_MODE_XML, 0), "cannot write a manifest");
  return Owned<char, av_free>(made).get();
}

void describe(std::ostream& xml, const char* element, const char* scheme,
              const std::string& value) {
  xml << "      <" << element << " schemeIdUri=\"urn:mpeg:" << scheme << "\" value=\"" << value
      << "\"/>\n";
}

void list_segments(std::ostream& xml, const Rendition& rendition, const std::string& folder) {
  xml << "        <SegmentTemplate timescale=\"" << rendition.time_base.den
      << "\" initialization=\"" << folder << '/' << rendition.init_file() << "\" media=\"" << folder
      << '/' << rendition.segment_file("$Number$") << "\" startNumber=\"1\">\n"
      << "          <SegmentTimeline>\n";
  for (auto first = rendition.segments.begin(); first != rendition.segments.end();) {
    const auto end = std::find_if(first, rendition.segments.end(), [&](const Segment& other) {
      return other.duration != first->duration;
    });
    xml << "            <S t=\"" << first->start << "\" d=\"" << first->duration << "\" r=\""
        << end - first - 1 << "\"/>\n";
    first = end;
  }
  xml << "          </SegmentTimeline>\n        </SegmentTemplate>\n";
}

void list_representation(std::ostream& xml, const Rendition& rendition, const std::string& folder) {
  const AVCodecParameters& stream = *rendition.parameters;
  xml << "      <Representation id=\"" << rendition.name << "\" codecs=\"" << rendition.codec
      << "\" bandwidth=\"" << rendition.peak_rate() << '"';
  if (stream.codec_type == AVMEDIA_TYPE_VIDEO) {
    xml << " width=\"" << stream.width << "\" height=\"" << stream.height
        << R"(" sar="1:1" frameRate=")" << rendition.frame_rate.num << '/'
        << rendition.frame_rate.den << "\">\n";
  } else {
    xml << " audioSamplingRate=\"" << stream.sample_rate << "\">\n  ";
    describe(xml, "AudioChannelConfiguration", "dash:23003:3:audio_channel_configuration:2011",
             std::to_string(stream.ch_layout.nb_channels));
  }
  list_segments(xml, rendition, folder);
  xml << "      </Representation>\n";
}

void list_videos(std::ostream& xml, const Presentation& presentation) {
  xml << R"(    <AdaptationSet contentType="video" mimeType="video/mp4" segmentAlignment="true")"
      << " startWithSAP=\"1\">\n";
  const AVCodecParameters& first = *presentation.videos.front()->parameters;
  if (first.color_trc == AVCOL_TRC_SMPTE2084 || first.color_trc == AVCOL_TRC_ARIB_STD_B67) {
    for (const auto& [scheme, value] :
         {std::pair<const char*, int>{"mpegB:cicp:ColourPrimaries", first.color_primaries},
          {"mpegB:cicp:TransferCharacteristics", first.color_trc},
          {"mpegB:cicp:MatrixCoefficients", first.color_space}}) {
      describe(xml, "SupplementalProperty", scheme, std::to_string(value));
    }
  }
  for (const Rendition* video : presentation.videos)
    list_representation(xml, *video, presentation.folder);
  xml << "    </AdaptationSet>\n";
}

void list_track(std::ostream& xml, const Rendition& track, const std::string& folder) {
  constexpr int kRateOfText = 256;
  const bool is_sound = !track.segments.empty();
  xml << "    <AdaptationSet "
      << (is_sound ? R"(contentType="audio" mimeType="audio/mp4")"
                   : R"(contentType="text" mimeType="text/vtt")");
  if (!track.language.tag.empty()) xml << " lang=\"" << track.language.tag << '"';
  xml << ">\n";
  if (!track.title.empty()) xml << "      <Label>" << escaped(track.title) << "</Label>\n";
  const bool is_default = (track.disposition & AV_DISPOSITION_DEFAULT) != 0;
  const bool is_forced = (track.disposition & AV_DISPOSITION_FORCED) != 0;
  describe(xml, "Role", "dash:role:2011",
           is_sound ? (is_default ? "main" : "alternate")
                    : (is_forced ? "forced-subtitle" : "subtitle"));
  if (is_sound) {
    list_representation(xml, track, folder);
  } else {
    xml << "      <Representation id=\"" << track.name << "\" bandwidth=\"" << kRateOfText
        << "\"><BaseURL>" << folder << '/' << track.text_file() << "</BaseURL></Representation>\n";
  }
  xml << "    </AdaptationSet>\n";
}

}  // namespace

std::string dash_manifest(const Presentation& presentation) {
  std::ostringstream xml;
  xml << std::fixed << std::setprecision(3) << R"(<?xml version="1.0" encoding="utf-8"?>)" << '\n'
      << R"(<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" type="static")"
      << R"( profiles="urn:mpeg:dash:profile:isoff-live:2011" mediaPresentationDuration="PT)"
      << presentation.seconds() << "S\" minBufferTime=\"PT"
      << 1.5 * presentation.videos.front()->longest_segment() << "S\">\n"
      << R"(  <Period id="0" start="PT0S">)" << '\n';
  list_videos(xml, presentation);
  for (const auto* kind : {&presentation.sounds, &presentation.subtitles}) {
    for (const Rendition* track : *kind) list_track(xml, *track, presentation.folder);
  }
  xml << "  </Period>\n</MPD>\n";
  return xml.str();
}

}  // namespace gpuscale::cli
