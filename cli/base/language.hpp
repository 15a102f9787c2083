// Languages, by any of ISO 639's codes: "de", "deu" and "ger" are one.
#pragma once

#include <string>

#include "base/av.hpp"

namespace gpuscale::cli {

struct Language {
  std::string tag;   // as in BCP 47, such as "de" or "pt-br"; empty if it is not known
  std::string name;  // in English; empty for a code that the standard lacks

  // Whether this is `wanted`, or one of its regional forms.
  [[nodiscard]] bool is_within(const Language& wanted) const {
    return !tag.empty() && (tag == wanted.tag || tag.starts_with(wanted.tag + '-'));
  }
};

Language parse_language(std::string code);

// The one of a language's codes that FFmpeg can write into a .mov.
std::string quicktime_code_of(const std::string& code);

// Of a track.
Language language_in(const AVDictionary* tags);

}  // namespace gpuscale::cli
