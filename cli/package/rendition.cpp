#include "package/rendition.hpp"

#include <algorithm>
#include <cmath>

namespace gpuscale::cli {
namespace {

int64_t rate_of(int64_t bytes, double seconds) {
  return seconds > 0 ? static_cast<int64_t>(std::ceil(8.0 * bytes / seconds)) : 0;
}

}  // namespace

double Rendition::longest_segment() const {
  return seconds(std::ranges::max(segments, {}, &Segment::duration).duration);
}

// The highest of any run of segments that lasts for half to one and a half target durations.
int64_t Rendition::peak_rate() const {
  const double target = std::max(std::round(longest_segment()), 1.0);
  int64_t peak = average_rate();
  for (auto first = segments.begin(); first != segments.end(); ++first) {
    int64_t bytes = 0;
    for (auto last = first; last != segments.end(); ++last) {
      bytes += last->bytes;
      const double length = seconds(last->start + last->duration - first->start);
      if (length > 1.5 * target) break;
      if (length >= 0.5 * target) peak = std::max(peak, rate_of(bytes, length));
    }
  }
  return peak;
}

int64_t Rendition::average_rate() const {
  int64_t bytes = 0;
  for (const Segment& segment : segments) bytes += segment.bytes;
  return rate_of(
      bytes, seconds(segments.back().start + segments.back().duration - segments.front().start));
}

double Presentation::seconds() const {
  double longest = 0;
  for (const auto* kind : {&videos, &sounds}) {
    for (const Rendition* rendition : *kind) {
      const Segment& last = rendition->segments.back();
      longest = std::max(longest, rendition->seconds(last.start + last.duration));
    }
  }
  return longest;
}

}  // namespace gpuscale::cli
