#include "command/values.hpp"

extern "C" {
#include <libavutil/parseutils.h>
}

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/errors.hpp"
#include "base/language.hpp"
#include "read/track_names.hpp"

namespace gpuscale::cli {
namespace {

size_t edit_distance(const std::string& one, const std::string& other) {
  std::vector<size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    size_t diagonal = row[0]++;
    for (size_t column = 1; column < row.size(); ++column) {
      const size_t replaced = diagonal + (letter != other[column - 1] ? 1 : 0);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string> split_list(const std::string& text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

int parse_whole(const std::string& text, int lowest, int highest) {
  int number = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error == std::errc() && end == last && number >= lowest && number <= highest) return number;
  throw UsageError("expected a whole number from " + std::to_string(lowest) + " to " +
                   std::to_string(highest));
}

int64_t parse_time(const std::string& text, int64_t lowest) {
  constexpr int64_t kLongest = INT64_MAX / 4;  // so that sums of times cannot overflow
  int64_t time = 0;
  const std::string spelled = text.starts_with('.') && text != "." ? '0' + text : text;
  if (av_parse_time(&time, spelled.c_str(), 1) >= 0 && time >= lowest && time <= kLongest)
    return time;
  throw UsageError("expected a positive time, such as 90, 1.5 or 01:30");
}

AVRational parse_rate(const std::string& text) {
  constexpr int kFastest = 1000;
  AVRational rate{};
  if (av_parse_video_rate(&rate, text.c_str()) >= 0 && av_q2d(rate) <= kFastest) return rate;
  throw UsageError("expected a rate of up to 1000, such as 24, 30000/1001 or 0.1");
}

int64_t parse_bitrate(const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view unit(end, text.data() + text.size());
  const double rate = number * (unit.empty()                 ? 1
                                : unit == "k" || unit == "K" ? 1e3
                                : unit == "M" || unit == "m" ? 1e6
                                                             : 0);
  if (error == std::errc() && rate >= 1e3 && rate <= 1e9) return std::llround(rate);
  throw UsageError("expected bits a second, from 1k to 1000M, such as 800k or 4.5M");
}

TrackChoice parse_track_choice(const std::string& text) {
  if (text == "all") return std::nullopt;
  std::vector<std::string> names =
      text == "none" ? std::vector<std::string>() : split_list(text, ',');
  for (std::string& name : names) {
    if (is_track_number(name)) {
      name = std::to_string(parse_whole(name, 1, UINT16_MAX));
    } else if (name != "und" && (parse_language(name).tag.empty() ||
                                 name.substr(0, name.find_first_of("-_")).size() > 3)) {
      throw UsageError("expected all, none, or numbers and languages such as 1,3 or en,deu");
    }
  }
  return names;
}

const AVCodec& parse_sound_encoder(const std::string& text) {
  const AVCodecDescriptor* codec = avcodec_descriptor_get_by_name(text.c_str());
  const AVCodec* encoder = codec != nullptr ? avcodec_find_encoder(codec->id)
                                            : avcodec_find_encoder_by_name(text.c_str());
  if (encoder == nullptr || encoder->type != AVMEDIA_TYPE_AUDIO ||
      (encoder->capabilities & AV_CODEC_CAP_EXPERIMENTAL) != 0) {
    throw UsageError("expected a codec that can be written, such as aac, opus, ac3, mp3 or flac");
  }
  return *encoder;
}

std::string parse_colour(const std::string& text) {
  uint8_t rgba[4];
  if (av_parse_color(rgba, text.c_str(), -1, nullptr) < 0)
    throw UsageError("expected a colour's name or #RRGGBB");
  std::string digits = "#";
  for (const uint8_t code : std::span(rgba, 3))
    digits.append({"0123456789abcdef"[code >> 4], "0123456789abcdef"[code & 15]});
  return digits;
}

std::string nearest_word(const std::string& word, const std::vector<std::string>& candidates) {
  constexpr size_t kShortestPrefix = 5;
  std::string nearest;
  size_t least = 3;
  for (const std::string& candidate : candidates) {
    const bool is_cut_short = word.size() >= kShortestPrefix && candidate.starts_with(word);
    const size_t distance = is_cut_short ? 1 : edit_distance(word, candidate);
    if (distance >= least) continue;
    least = distance;
    nearest = candidate;
  }
  return nearest;
}

}  // namespace gpuscale::cli
