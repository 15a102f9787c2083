#include "support/format.hpp"

#include <stdexcept>

namespace gpuscale::test {
namespace {

struct Subsampling {
  const char* name;
  int x;
  int y;
};
constexpr Subsampling k420{"420", 2, 2};
constexpr Subsampling k422{"422", 2, 1};
constexpr Subsampling k444{"444", 1, 1};

std::vector<Channel> planar_yuv(Subsampling chroma) {
  return {{'Y', 0}, {'U', 1, 0, 1, chroma.x, chroma.y}, {'V', 2, 0, 1, chroma.x, chroma.y}};
}

std::vector<Channel> semi_planar(Subsampling chroma, std::string_view order = "UV") {
  std::vector<Channel> channels{{'Y', 0}};
  for (const char name : {'U', 'V'}) {
    channels.push_back({name, 1, static_cast<int>(order.find(name)), 2, chroma.x, chroma.y});
  }
  return channels;
}

std::vector<Channel> packed_rgb(std::string_view order) {
  const auto step = static_cast<int>(order.size());
  std::vector<Channel> channels;
  for (const char name : std::string_view("rgb0").substr(0, step)) {
    channels.push_back({name, 0, static_cast<int>(order.find(name)), step});
  }
  return channels;
}

std::vector<Format> list_formats() {
  std::vector<Format> formats = {
      {"nv12", Family::kYuv, semi_planar(k420)},
      {"nv21", Family::kYuv, semi_planar(k420, "VU")},
      {"nv16", Family::kYuv, semi_planar(k422)},
      {"nv24", Family::kYuv, semi_planar(k444)},
      {"nv42", Family::kYuv, semi_planar(k444, "VU")},
      {"yuvj420p", Family::kYuv, planar_yuv(k420)},
      {"yuvj422p", Family::kYuv, planar_yuv(k422)},
      {"yuvj444p", Family::kYuv, planar_yuv(k444)},
      {"yuv444p10msb", Family::kYuv, planar_yuv(k444), 10, 6},
      {"yuv444p12msb", Family::kYuv, planar_yuv(k444), 12, 4},
      {"rgb24", Family::kRgb, packed_rgb("rgb")},
      {"bgr24", Family::kRgb, packed_rgb("bgr")},
      {"rgb48", Family::kRgb, packed_rgb("rgb"), 16},
      {"bgr48", Family::kRgb, packed_rgb("bgr"), 16},
  };
  for (const char* name : {"rgb0", "bgr0", "0rgb", "0bgr"}) {
    formats.push_back({name, Family::kRgb, packed_rgb(name)});
  }
  for (const int depth : {10, 12, 16}) {
    const std::string bits = std::to_string(depth);
    formats.push_back({"p0" + bits, Family::kYuv, semi_planar(k420), depth, 16 - depth});
    formats.push_back({"p2" + bits, Family::kYuv, semi_planar(k422), depth, 16 - depth});
    formats.push_back({"p4" + bits, Family::kYuv, semi_planar(k444), depth, 16 - depth});
  }
  for (const int depth : {8, 9, 10, 12, 14, 16}) {
    const std::string bits = depth == 8 ? "" : std::to_string(depth);
    formats.push_back({"gray" + bits, Family::kGray, {{'Y', 0}}, depth});
    formats.push_back({"gbrp" + bits, Family::kRgb, {{'r', 2}, {'g', 0}, {'b', 1}}, depth});
    for (const Subsampling chroma : {k420, k422, k444}) {
      const std::string name = std::string("yuv") + chroma.name + "p" + bits;
      formats.push_back({name, Family::kYuv, planar_yuv(chroma), depth});
    }
  }
  return formats;
}

}  // namespace

const std::vector<Format>& all_formats() {
  static const std::vector<Format> formats = list_formats();
  return formats;
}

const Format& find_format(std::string_view name) {
  if (name.ends_with("le")) name.remove_suffix(2);
  for (const Format& format : all_formats()) {
    if (format.name == name) return format;
  }
  throw std::invalid_argument("the tests know no format " + std::string(name));
}

}  // namespace gpuscale::test
