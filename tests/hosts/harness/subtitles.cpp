#include "hosts/harness/subtitles.hpp"

#include <initializer_list>

namespace gpuscale::test {
namespace {

std::string bytes(std::initializer_list<int> values) { return {values.begin(), values.end()}; }

std::string word(size_t value) { return {static_cast<char>(value >> 8), static_cast<char>(value)}; }

std::string segment(int second, int type, const std::string& body) {
  const size_t time = size_t{90'000} * second;
  return "PG" + word(time >> 16) + word(time) + word(0) + word(0) + bytes({type}) +
         word(body.size()) + body;
}

}  // namespace

std::string picture_subtitles() {
  enum { kPalette = 0x14, kObject, kComposition, kWindow, kEnd = 0x80 };
  const std::string canvas = word(1920) + word(1080) + bytes({0x10});
  const std::string corner = word(480) + word(900);
  const std::string size = word(960) + word(120);
  const std::string window = bytes({1, 0}) + corner + size;
  std::string runs;
  for (int row = 0; row < 120; ++row) runs += bytes({0}) + word(0xc000 | 960) + bytes({1, 0, 0});
  return segment(1, kComposition, canvas + word(0) + bytes({0x80, 0, 0, 1, 0, 0, 0, 0}) + corner) +
         segment(1, kWindow, window) + segment(1, kPalette, bytes({0, 0, 1, 235, 128, 128, 255})) +
         segment(1, kObject, bytes({0, 0, 0, 0xc0, 0}) + word(runs.size() + 4) + size + runs) +
         segment(1, kEnd, "") + segment(2, kComposition, canvas + word(1) + bytes({0, 0, 0, 0})) +
         segment(2, kWindow, window) + segment(2, kEnd, "");
}

std::string drawn_subtitles(const std::string& colour) {
  return "[Script Info]\nScriptType: v4.00+\nPlayResX: 1920\nPlayResY: 1080\nYCbCr Matrix: None\n\n"
         "[V4+ Styles]\nFormat: Name, Fontsize, PrimaryColour, Outline, Shadow, Alignment\n"
         "Style: Default,40,&H" +
         colour +
         ",0,0,7\n\n"
         "[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, "
         "Text\n"
         "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,"
         "{\\pos(480,900)\\p1}m 0 0 l 960 0 960 120 0 120\n";
}

}  // namespace gpuscale::test
