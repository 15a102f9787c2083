#include "still/still_writer.hpp"

#include <algorithm>
#include <charconv>

#include "base/errors.hpp"

namespace gpuscale::cli {

double StillSettings::number(const std::string& name, double absent, double lowest,
                             double highest) const {
  const auto given = options.find(name);
  if (given == options.end()) return absent;
  const std::string& text = given->second;
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size() && value >= lowest &&
      value <= highest)
    return value;
  throw UsageError("invalid " + name + '=' + text + ": expected a number from " +
                   std::to_string(static_cast<int>(lowest)) + " to " +
                   std::to_string(static_cast<int>(highest)));
}

int StillSettings::choice(const std::string& name, int absent,
                          const std::map<std::string, int>& choices) const {
  const auto given = options.find(name);
  if (given == options.end()) return absent;
  if (const auto found = choices.find(given->second); found != choices.end()) return found->second;
  std::string message = "invalid " + name + '=' + given->second + ": expected one of";
  for (const auto& [word, value] : choices) (message += ' ') += word;
  throw UsageError(message);
}

bool StillSettings::is_on(const std::string& name) const {
  return choice(name, 0, {{"0", 0}, {"1", 1}, {"false", 0}, {"true", 1}}) != 0;
}

std::unique_ptr<StillWriter> StillType::open(const StillSettings& settings) const {
  for (const auto& [name, value] : settings.options) {
    if (std::ranges::count(options, name) != 0) continue;
    std::string message = library;
    message.append(" has no option ")
        .append(name)
        .append("=")
        .append(value)
        .append(options.empty() ? "" : ", only:");
    for (const std::string_view option : options) (message += ' ') += option;
    throw UsageError(message);
  }
  return make(settings);
}

const StillType* find_still_type(AVCodecID codec) {
  switch (codec) {
    case AV_CODEC_ID_AV1:
      return &avif_type();
    case AV_CODEC_ID_MJPEG:
      return &jpeg_type();
    case AV_CODEC_ID_PNG:
      return &png_type();
    case AV_CODEC_ID_TIFF:
      return &tiff_type();
    case AV_CODEC_ID_WEBP:
      return &webp_type();
    default:
      return nullptr;
  }
}

int64_t start_in_milliseconds(const AVFrame& frame) {
  return av_rescale_q(frame.pts, frame.time_base, {1, 1000});
}

int64_t end_in_milliseconds(const AVFrame& frame) {
  return av_rescale_q(frame.pts + frame.duration, frame.time_base, {1, 1000});
}

}  // namespace gpuscale::cli
