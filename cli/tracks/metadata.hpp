// The tags and chapters that an output takes from its input.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/av.hpp"
#include "write/muxer.hpp"

namespace gpuscale::cli {

// The tags, without those that describe how the input was coded.
Dictionary portable_tags(const AVDictionary* tags);

// A tag that is there already stays.
void add_tag(Dictionary& tags, const char* name, const std::string& value);

// The chapters, cut to an excerpt and counted from its start. Times are microseconds; a duration of
// 0 has no end.
std::vector<Chapter> chapters_in(const AVFormatContext& file, int64_t origin, int64_t duration);

}  // namespace gpuscale::cli
