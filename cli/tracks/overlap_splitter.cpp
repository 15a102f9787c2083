#include "tracks/overlap_splitter.hpp"

#include <algorithm>
#include <utility>

namespace gpuscale::cli {

void OverlapSplitter::add(TextCue cue) {
  // Karaoke has hundreds at once, which would not fit on any screen as lines.
  constexpr size_t kMostAtOnce = 32;
  if (cues_.size() == kMostAtOnce) cues_.erase(cues_.begin());
  cue.end = std::max({cue.start, done_, cue.end - 1}) + 1;
  cues_.push_back(std::move(cue));
}

std::optional<TextCue> OverlapSplitter::take_before(int64_t time) {
  if (cues_.empty()) return std::nullopt;
  const int64_t earliest = std::ranges::min_element(cues_, {}, &TextCue::start)->start;
  TextCue stretch{std::max(done_, earliest), INT64_MAX};
  for (const TextCue& cue : cues_)
    stretch.end = std::min(stretch.end, cue.start > stretch.start ? cue.start : cue.end);
  if (stretch.end > time) return std::nullopt;

  for (const TextCue& cue : cues_) {
    if (cue.start > stretch.start) continue;
    if (!stretch.events.empty()) stretch.events.back() += "\\N";
    stretch.events.insert(stretch.events.end(), cue.events.begin(), cue.events.end());
  }
  done_ = stretch.end;
  std::erase_if(cues_, [&](const TextCue& cue) { return cue.end <= done_; });
  return stretch;
}

}  // namespace gpuscale::cli
