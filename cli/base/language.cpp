#include "base/language.hpp"

extern "C" {
#include <libavutil/avstring.h>

extern const char gpuscale_languages[];
extern const int gpuscale_languages_bytes;
}

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

namespace gpuscale::cli {

namespace {

// FFmpeg's table for QuickTime has bibliographic codes, but for these.
constexpr std::pair<std::string_view, std::string_view> kQuickTimeCodes[] = {
    {"fra", "fra"}, {"ron", "ron"}, {"ces", "ces"}, {"slk", "slk"}, {"swe", "sve"},
    {"gle", "iri"}, {"hrv", "hr "}, {"srp", "sr "}, {"fao", "fo "}, {"pan", "pa "}};

// Null for a code that ISO 639-2 lacks.
const nlohmann::json* entry_for(std::string_view code) {
  static const nlohmann::json standard =
      nlohmann::json::parse(gpuscale_languages, gpuscale_languages + gpuscale_languages_bytes)
          .at("639-2");
  for (const auto& [usual, quicktime] : kQuickTimeCodes) code = code == quicktime ? usual : code;
  const auto entry = std::ranges::find_if(standard, [&](const nlohmann::json& each) {
    return each.value("alpha_3", "?") == code || each.value("alpha_2", "?") == code ||
           each.value("bibliographic", "?") == code;
  });
  return entry != standard.end() ? &*entry : nullptr;
}

}  // namespace

Language parse_language(std::string code) {
  code.erase(code.find_last_not_of(' ') + 1);
  for (char& letter : code) letter = letter == '_' ? '-' : static_cast<char>(av_tolower(letter));
  if (code.empty() || code == "und" ||
      code.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    return {};
  }
  const std::string first = code.substr(0, code.find('-'));
  const nlohmann::json* entry = entry_for(first);
  if (entry == nullptr) return {code, ""};
  const std::string names = entry->at("name");
  return {entry->value("alpha_2", first) + code.substr(first.size()),
          names.substr(0, names.find_first_of(";,"))};
}

std::string quicktime_code_of(const std::string& code) {
  const std::string tag = parse_language(code).tag;
  const nlohmann::json* entry = entry_for(tag.substr(0, tag.find('-')));
  if (entry == nullptr) return code;
  const std::string usual = entry->at("alpha_3");
  for (const auto& [each, quicktime] : kQuickTimeCodes) {
    if (each == usual) return std::string(quicktime);
  }
  return entry->value("bibliographic", usual);
}

Language language_in(const AVDictionary* tags) {
  const AVDictionaryEntry* tag = av_dict_get(tags, "language", nullptr, 0);
  return tag != nullptr ? parse_language(tag->value) : Language();
}

}  // namespace gpuscale::cli
