#include "read/track_names.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/language.hpp"

namespace gpuscale::cli {
namespace {

std::vector<int> tracks_of(const StreamMap& streams, AVMediaType kind) {
  std::vector<int> tracks;
  for (int track = 0; track < streams.track_count(); ++track) {
    if (streams.track(track).parameters->codec_type == kind) tracks.push_back(track);
  }
  return tracks;
}

std::string number_of_track(const StreamMap& streams, int track) {
  const std::vector<int> alike = tracks_of(streams, streams.track(track).parameters->codec_type);
  return std::to_string(std::ranges::find(alike, track) - alike.begin() + 1);
}

}  // namespace

bool is_track_number(const std::string& name) {
  return !name.empty() && name.find_first_not_of("0123456789") == std::string::npos;
}

bool is_track_named(const StreamMap& streams, int track, const std::string& name) {
  if (is_track_number(name)) return number_of_track(streams, track) == name;
  const Language own = language_in(streams.track(track).metadata.get());
  return name == "und" ? own.tag.empty() : own.is_within(parse_language(name));
}

std::optional<int> find_track(const StreamMap& streams, AVMediaType kind, const std::string& name) {
  std::vector<int> named = tracks_of(streams, kind);
  std::erase_if(named, [&](int track) { return !is_track_named(streams, track, name); });
  if (named.empty()) return std::nullopt;
  return std::ranges::min(named, {}, [&](int track) {
    const int marks = streams.track(track).disposition;
    return std::pair(marks & AV_DISPOSITION_FORCED, -(marks & AV_DISPOSITION_DEFAULT));
  });
}

std::string describe_lack_of(const StreamMap& streams, AVMediaType kind, const std::string& name) {
  std::string others;
  for (const int track : tracks_of(streams, kind)) {
    const std::string language = language_in(streams.track(track).metadata.get()).tag;
    others += (others.empty() ? ", only " : ", ") + number_of_track(streams, track) + " (" +
              (language.empty() ? "und" : language) + ')';
  }
  return std::string("has no ") + (kind == AVMEDIA_TYPE_AUDIO ? "sound" : "subtitle") + " track " +
         name + (others.empty() ? ", nor any other" : others);
}

}  // namespace gpuscale::cli
