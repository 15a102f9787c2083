#include "base/metadata.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>

#include "base/private_text.hpp"

namespace gpuscale::cli {
namespace {

// Each list is of words with a space on both sides.
constexpr std::string_view kOfCoding =
    " encoder major_brand minor_version compatible_brands vendor_id alpha_mode duration bps "
    "number_of_frames number_of_bytes ";
constexpr std::string_view kForPlayers = " language filename mimetype stereo_mode ";
constexpr std::string_view kHarmless =
    " title subtitle displayname name album show episode_id episode_sort season_number network "
    "genre comment description synopsis summary keywords lyrics rating law_rating grouping track "
    "disc part_number total_parts media_type compilation hd_video gapless_playback sort_name "
    "sort_album sort_artist sort_album_artist sort_show sort_composer service_name "
    "service_provider handler_name timecode reel_name imdb tmdb tvdb "
    "date year creation_time creationdate creation_date modification_date date_released "
    "date_recorded date_encoded date_digitized date_written "
    "artist album_artist author composer performer director producer writer written_by actor "
    "publisher encoded_by credits production_studio "
    "copyright production_copyright license terms_of_use make manufacturer model software ";

bool lists(std::string_view list, const std::string& word) {
  return list.find(' ' + word + ' ') != std::string_view::npos;
}

// Matroska and MP4 may put a language after a name.
std::string plain_name_of(std::string name) {
  for (char& letter : name)
    letter =
        letter == ' ' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const size_t dash = name.rfind('-');
  return dash != std::string::npos && dash + 4 == name.size() ? name.substr(0, dash) : name;
}

bool is_kept(const AVDictionaryEntry& tag, Metadata choice) {
  const std::string name = plain_name_of(tag.key);
  if (name.starts_with("_statistics_") || lists(kOfCoding, name)) return false;
  if (choice == Metadata::kAll || lists(kForPlayers, name)) return true;
  std::string_view word = name;
  for (const std::string_view maker : {"com.apple.quicktime.", "com.android."})
    word.remove_prefix(word.starts_with(maker) ? maker.size() : 0);
  const bool is_harmless = lists(kHarmless, std::string(word));
  return choice == Metadata::kSafe && is_harmless && !looks_private(tag.value);
}

}  // namespace

Dictionary portable_tags(const AVDictionary* tags, Metadata choice) {
  Dictionary kept;
  for (const AVDictionaryEntry* tag = nullptr; (tag = av_dict_iterate(tags, tag)) != nullptr;) {
    if (!is_kept(*tag, choice)) continue;
    // MP4's demuxer joins a time that it has found twice.
    const std::string value = tag->value;
    add_tag(kept, tag->key,
            plain_name_of(tag->key) == "creation_time" ? value.substr(0, value.find(';')) : value);
  }
  return kept;
}

std::string take_tag(Dictionary& tags, const char* name) {
  const AVDictionaryEntry* tag = av_dict_get(tags.get(), name, nullptr, 0);
  if (tag == nullptr) return "";
  std::string value = tag->value;
  AVDictionary* changed = tags.release();
  av_dict_set(&changed, name, nullptr, 0);  // removing cannot fail
  tags.reset(changed);
  return value;
}

void add_tag(Dictionary& tags, const char* name, const std::string& value) {
  AVDictionary* changed = tags.release();
  const int result = av_dict_set(&changed, name, value.c_str(), AV_DICT_DONT_OVERWRITE);
  tags.reset(changed);
  check(result, "cannot copy the metadata");
}

}  // namespace gpuscale::cli
