#include "tracks/metadata.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace gpuscale::cli {
namespace {

// Matroska may put a language after a name.
bool describes_coding(std::string_view name) {
  constexpr std::array<std::string_view, 12> kNames = {
      "encoder",           "ENCODER",   "major_brand",      "minor_version",
      "compatible_brands", "vendor_id", "alpha_mode",       "ALPHA_MODE",
      "DURATION",          "BPS",       "NUMBER_OF_FRAMES", "NUMBER_OF_BYTES"};
  return name.starts_with("_STATISTICS_") ||
         std::ranges::count(kNames, name.substr(0, name.find('-'))) != 0;
}

}  // namespace

Dictionary portable_tags(const AVDictionary* tags) {
  Dictionary kept;
  for (const AVDictionaryEntry* tag = nullptr; (tag = av_dict_iterate(tags, tag)) != nullptr;) {
    if (!describes_coding(tag->key)) add_tag(kept, tag->key, tag->value);
  }
  return kept;
}

void add_tag(Dictionary& tags, const char* name, const std::string& value) {
  AVDictionary* changed = tags.release();
  const int result = av_dict_set(&changed, name, value.c_str(), AV_DICT_DONT_OVERWRITE);
  tags.reset(changed);
  check(result, "cannot copy the metadata");
}

std::vector<Chapter> chapters_in(const AVFormatContext& file, int64_t origin, int64_t duration) {
  std::vector<Chapter> chapters;
  for (const AVChapter* chapter : std::span(file.chapters, file.nb_chapters)) {
    const auto place = [&](int64_t time) {
      const int64_t microseconds = av_rescale_q(time, chapter->time_base, AV_TIME_BASE_Q);
      return std::min(std::max(microseconds, origin) - origin,
                      duration != 0 ? duration : INT64_MAX);
    };
    if (place(chapter->end) <= place(chapter->start)) continue;
    chapters.push_back({place(chapter->start), place(chapter->end), copy_of(chapter->metadata)});
  }
  return chapters;
}

}  // namespace gpuscale::cli
