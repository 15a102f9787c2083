// Test clips, as ffmpeg arguments that lack only the output's name. NVDEC can decode them all.
#pragma once

#include <string>

#include "support/picture.hpp"

namespace gpuscale::test {

// A moving test card at 25 frames a second, through `filters`.
std::string h264_clip(const std::string& size, int frames = 3, const std::string& filters = "null");
std::string hevc_clip(const std::string& size, const std::string& format);

// Six frames at uneven times.
std::string variable_rate_clip();

// 160x144 with HDR10's tags, mastered at 2000 nits. A `max_cll` of 0 is unknown.
std::string hdr_clip(int max_cll = 1000, int frames = 3);
Description hdr_clip_description();

// What tone mapping makes by default.
Description sdr_description(const std::string& format, int width, int height);

// 96x64 in fields, the top one first, with motion between them.
std::string interlaced_clip();

// 128x1080, coded in 1088 rows of which the hidden eight are white.
std::string clip_with_hidden_rows();

}  // namespace gpuscale::test
