#include "tracks/track_choice.hpp"

#include <algorithm>

#include "read/track_names.hpp"

namespace gpuscale::cli {
namespace {

void check_choice(const Input& input, AVMediaType kind, const TrackChoice& choice,
                  const Warn& warn) {
  if (!choice) return;
  const auto is_there = [&](const std::string& name) {
    return find_track(input.streams(), kind, name).has_value();
  };
  const bool loses_all_sound =
      kind == AVMEDIA_TYPE_AUDIO && is_there("1") && std::ranges::none_of(*choice, is_there);
  for (const std::string& name : *choice) {
    if (is_there(name)) continue;
    const std::string lack = input.name() + ' ' + describe_lack_of(input.streams(), kind, name);
    if (is_track_number(name) || loses_all_sound) throw AvError(lack);
    warn(lack);
  }
}

}  // namespace

bool is_chosen(const Input& input, int track, const TrackSettings& settings,
               std::optional<int> burnt) {
  const AVMediaType kind = input.streams().track(track).parameters->codec_type;
  if (kind != AVMEDIA_TYPE_AUDIO && kind != AVMEDIA_TYPE_SUBTITLE) return true;
  const TrackChoice& choice = kind == AVMEDIA_TYPE_AUDIO ? settings.sounds : settings.subtitles;
  if (!choice) return track != burnt;
  return std::ranges::any_of(*choice, [&](const std::string& name) {
    return is_track_named(input.streams(), track, name);
  });
}

void check_choices(const Input& input, const TrackSettings& settings, const Warn& warn) {
  check_choice(input, AVMEDIA_TYPE_AUDIO, settings.sounds, warn);
  check_choice(input, AVMEDIA_TYPE_SUBTITLE, settings.subtitles, warn);
}

}  // namespace gpuscale::cli
