// Marks HEVC as Dolby Vision, profile 5 or 8, in the two ways that real files do.
#pragma once

#include <string>

namespace gpuscale::test {

// Appends an RPU to the last frame of a raw stream.
std::string with_dolby_vision_rpu(const std::string& hevc, int profile);

// Puts a configuration record in place of an MP4's bit rate box.
std::string with_dolby_vision_record(std::string mp4, int profile);

}  // namespace gpuscale::test
