#pragma once

#include <string>

namespace gpuscale::test {

// A Blu-ray's .sup, for a canvas of 1920x1080. From 1 s to 2 s it shows a white box of 960x120,
// whose corner is at (480, 900).
std::string picture_subtitles();

// An .ass file with the same box at the same time, in a colour as ASS spells it: AABBGGRR.
std::string drawn_subtitles(const std::string& colour = "00FFFFFF");

}  // namespace gpuscale::test
