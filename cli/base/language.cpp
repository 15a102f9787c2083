#include "base/language.hpp"

extern "C" {
#include <libavutil/avstring.h>

extern const char gpuscale_languages[];
extern const int gpuscale_languages_bytes;
}

#include <algorithm>
#include <nlohmann/json.hpp>

namespace gpuscale::cli {

Language parse_language(std::string code) {
  static const nlohmann::json standard =
      nlohmann::json::parse(gpuscale_languages, gpuscale_languages + gpuscale_languages_bytes)
          .at("639-2");
  for (char& letter : code) letter = letter == '_' ? '-' : static_cast<char>(av_tolower(letter));
  if (code.empty() || code == "und" ||
      code.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    return {};
  }
  const std::string first = code.substr(0, code.find('-'));
  const auto entry = std::ranges::find_if(standard, [&](const nlohmann::json& each) {
    return each.at("alpha_3") == first || each.value("alpha_2", "?") == first ||
           each.value("bibliographic", "?") == first;
  });
  if (entry == standard.end()) return {code, ""};
  const std::string names = entry->at("name");
  return {entry->value("alpha_2", first) + code.substr(first.size()),
          names.substr(0, names.find_first_of(";,"))};
}

Language language_in(const AVDictionary* tags) {
  const AVDictionaryEntry* tag = av_dict_get(tags, "language", nullptr, 0);
  return tag != nullptr ? parse_language(tag->value) : Language();
}

}  // namespace gpuscale::cli
