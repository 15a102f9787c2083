// Edits raw MPEG-2 with no B-frames, to give it what FFmpeg's command cannot.
#pragma once

#include <string>

namespace gpuscale::test {

// With 3:2 pulldown in its flags. Its sequence must be interlaced, and its frames progressive.
std::string with_soft_telecine(std::string stream);

// With a pop-on caption of capitals and spaces, shown until the fortieth frame.
std::string with_caption(const std::string& stream, std::string text);

}  // namespace gpuscale::test
