// Gives HEVC the metadata of Dolby Vision, profile 5 or 8, or of HDR10+.
#pragma once

#include <array>
#include <string>

namespace gpuscale::test {

// Appends an RPU to the last frame of a raw stream. Its matrices read the codes as BT.2020 in full
// range, and its bars are 4, 8, 12 and 16 pixels: left, right, top and bottom.
std::string with_dolby_vision_rpu(const std::string& hevc, int profile, bool has_matrices = true);

// Of an RPU that with_dolby_vision_rpu() wrote.
std::array<int, 4> bars_in_last_rpu(const std::string& hevc);

// For the first frame of a raw stream. Its second window goes from (16, 32) to (80, 96).
std::string with_hdr10_plus(std::string hevc);

// Puts a configuration record in place of an MP4's bit rate box.
std::string with_dolby_vision_record(std::string mp4, int profile);

}  // namespace gpuscale::test
