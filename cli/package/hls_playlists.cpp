#include <algorithm>
#include <cmath>
#include <iomanip>
#include <set>
#include <sstream>

#include "package/manifests.hpp"

namespace gpuscale::cli {
namespace {

using Renditions = std::vector<const Rendition*>;

constexpr const char* kHeader = "#EXTM3U\n#EXT-X-VERSION:7\n";

bool is_marked(const Rendition& rendition, int mark) { return (rendition.disposition & mark) != 0; }

// A playlist has no way to escape a quotation mark, and names in a group must differ.
std::string name_for(const Rendition& rendition, std::set<std::string>& taken) {
  std::string stem = !rendition.title.empty()           ? rendition.title
                     : !rendition.language.name.empty() ? rendition.language.name
                                                        : rendition.name;
  std::ranges::replace(stem, '"', '\'');
  std::string name = stem;
  for (int number = 2; !taken.insert(name).second; ++number)
    name = stem + ' ' + std::to_string(number);
  return name;
}

// Sound always has a default, and subtitles only where the source says so.
void list_group(std::ostream& text, const Renditions& group, const std::string& folder) {
  const auto marked = std::ranges::find_if(
      group, [](const Rendition* each) { return is_marked(*each, AV_DISPOSITION_DEFAULT); });
  std::set<std::string> names;
  std::set<std::pair<std::string, bool>> selectable;
  for (const Rendition* each : group) {
    const bool is_sound = !each->segments.empty();
    const bool is_forced = !is_sound && is_marked(*each, AV_DISPOSITION_FORCED);
    const bool is_default = marked != group.end() ? each == *marked : is_sound && each == group[0];
    const bool is_first_of_kind = selectable.emplace(each->language.tag, is_forced).second;
    text << "#EXT-X-MEDIA:TYPE="
         << (is_sound ? R"(AUDIO,GROUP-ID="audio")" : R"(SUBTITLES,GROUP-ID="subtitles")")
         << ",NAME=\"" << name_for(*each, names) << '"';
    if (!each->language.tag.empty()) text << ",LANGUAGE=\"" << each->language.tag << '"';
    text << ",DEFAULT=" << (is_default ? "YES" : "NO")
         << ",AUTOSELECT=" << (is_default || is_first_of_kind ? "YES" : "NO");
    if (is_forced) text << ",FORCED=YES";
    if (is_sound) text << ",CHANNELS=\"" << each->parameters->ch_layout.nb_channels << '"';
    text << ",URI=\"" << folder << '/' << each->playlist_file() << "\"\n";
  }
}

const char* range_of(const AVCodecParameters& video) {
  if (video.color_trc == AVCOL_TRC_SMPTE2084) return "PQ";
  return video.color_trc == AVCOL_TRC_ARIB_STD_B67 ? "HLG" : "SDR";
}

}  // namespace

std::string hls_master_playlist(const Presentation& presentation) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(3) << kHeader << "#EXT-X-INDEPENDENT-SEGMENTS\n";
  list_group(text, presentation.sounds, presentation.folder);
  list_group(text, presentation.subtitles, presentation.folder);

  int64_t peak_of_sound = 0;
  int64_t average_of_sound = 0;
  std::set<std::string> sound_codecs;
  for (const Rendition* sound : presentation.sounds) {
    peak_of_sound = std::max(peak_of_sound, sound->peak_rate());
    average_of_sound = std::max(average_of_sound, sound->average_rate());
    sound_codecs.insert(sound->codec);
  }
  for (const Rendition* video : presentation.videos) {
    text << "#EXT-X-STREAM-INF:BANDWIDTH=" << video->peak_rate() + peak_of_sound
         << ",AVERAGE-BANDWIDTH=" << video->average_rate() + average_of_sound << ",CODECS=\""
         << video->codec;
    for (const std::string& codec : sound_codecs) text << ',' << codec;
    text << "\",RESOLUTION=" << video->parameters->width << 'x' << video->parameters->height
         << ",FRAME-RATE=" << av_q2d(video->frame_rate)
         << ",VIDEO-RANGE=" << range_of(*video->parameters);
    if (!presentation.sounds.empty()) text << R"(,AUDIO="audio")";
    if (!presentation.subtitles.empty()) text << R"(,SUBTITLES="subtitles")";
    text << '\n' << presentation.folder << '/' << video->playlist_file() << '\n';
  }
  return text.str();
}

std::string hls_media_playlist(const Rendition& rendition, const Presentation& presentation) {
  const bool is_text = rendition.segments.empty();
  double longest = is_text ? presentation.seconds() : 1;
  for (const Renditions* kind : {&presentation.videos, &presentation.sounds}) {
    for (const Rendition* each : *kind) longest = std::max(longest, each->longest_segment());
  }
  std::ostringstream text;
  text << std::fixed << kHeader << "#EXT-X-TARGETDURATION:" << std::max(std::lround(longest), 1L)
       << "\n#EXT-X-PLAYLIST-TYPE:VOD\n";
  if (is_text) {
    text << "#EXTINF:" << presentation.seconds() << ",\n" << rendition.text_file() << '\n';
  } else {
    text << "#EXT-X-MAP:URI=\"" << rendition.init_file() << "\"\n";
  }
  int number = 0;
  for (const Segment& segment : rendition.segments) {
    text << "#EXTINF:" << rendition.seconds(segment.duration) << ",\n"
         << rendition.segment_file(std::to_string(++number)) << '\n';
  }
  text << "#EXT-X-ENDLIST\n";
  return text.str();
}

}  // namespace gpuscale::cli
