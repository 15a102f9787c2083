#include "base/private_text.hpp"

#include <regex>
#include <string>

namespace gpuscale::cli {
namespace {

bool has_match(std::string_view text, const std::regex& pattern) {
  constexpr size_t kLongestSearched = 4096;  // the search takes stack for each letter that matches
  text = text.substr(0, kLongestSearched);
  return std::regex_search(text.begin(), text.end(), pattern);
}

bool has_exact_position(std::string_view text) {
  static const std::regex pattern(
      R"([+-]\d{1,6}\.\d{4,}[, ]{0,2}[+-]\d{1,7}\.\d{4,})"             // ISO 6709
      R"(|\d[.,]\d{4,}(?:°|º)? ?[NS]?[,; ] ?[EW-]?\d{1,3}[.,]\d{4,})"  // decimal degrees
      R"(|\d[.,]\d{3,}(?:°|º)? ?[NS]\b[,;: ]{0,2}\d|\b[NS][ :]?\d{1,4}\.\d{3,})"
      R"(|\d(?:°|º| ?deg) ?\d{1,2}(?:[.,]\d{2}|(?:'|′|’) ?\d))"  // with seconds or their worth
      R"(|\d{1,2} \d{1,2} \d{1,2}(?:\.\d+)? ?[NS][, ]{1,2}\d{1,3} \d)"
      R"(|\d{4}\.\d+,[NS],\d{4,5}\.)"  // NMEA
      R"(|(?:^|[^a-z])(?:gps|geo|lat|latitude|lon|longitude) ?[:=(] ?"?[NSEW+-]?\d+[.,]\d\d)"
      R"(|(?:[?&](?:q|ll|query|mlat)=|/@)-?\d{1,2}\.\d\d)",  // links to maps
      std::regex::icase);
  return has_match(text, pattern);
}

}  // namespace

bool looks_private(std::string_view text) {
  static const std::regex pattern(
      R"([+-]\d{1,6}\.\d{2,}[, ]{0,2}[+-]\d{1,7}\.\d{2,})"
      R"(|\d\.\d{3,}(?:°|º)? ?[NS]\b)"
      R"(|\d(?:°|º| ?deg) ?\d{1,2}(?:\.\d+)?(?:'|′|’))"
      R"(|(?:^|[^a-z])(?:gps|lat|latitude|lon|longitude) ?[:=(] ?"?[NSEW+-]?\d)"
      R"(|(?:serial|\bs/?n\b|serien?-?(?:nummer|nr\.?)|d[ei] s(?:e|é)rie))"
      R"([ _]?(?:number|no\.?|#)?[ :="]{0,4}[a-z-]{0,8}\d[\w-]{2})",
      std::regex::icase);
  return has_exact_position(text) || has_match(text, pattern);
}

bool cue_tells_position(std::string_view cue) {
  std::string words;
  bool is_drawing = false;
  while (!cue.empty()) {
    const size_t tags = cue.find("{\\");
    if (!is_drawing) words += cue.substr(0, tags);
    const size_t end = cue.find('}', tags);
    if (end == std::string_view::npos) break;
    for (size_t at = tags; (at = cue.find("\\p", at)) < end;) {
      at += 2;
      if (cue[at] >= '0' && cue[at] <= '9') is_drawing = cue[at] != '0';
    }
    cue.remove_prefix(end + 1);
  }
  return has_exact_position(words);
}

}  // namespace gpuscale::cli
