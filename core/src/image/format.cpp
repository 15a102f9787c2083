#include "image/format.hpp"

#include "base/error.hpp"

namespace gs {
namespace {

constexpr SampleFormat kByte;
constexpr int kWordDepths[] = {9, 10, 12, 14, 16};

constexpr SampleFormat low_bits(int depth) { return {SampleType::kWord, depth, 0}; }
constexpr SampleFormat high_bits(int depth) { return {SampleType::kWord, depth, 16 - depth}; }

// FFmpeg names each depth of a planar format by a suffix.
void add_every_depth(std::vector<Format>& formats, const Format& eight_bit) {
  formats.push_back(eight_bit);
  for (const int depth : kWordDepths) {
    Format& deeper = formats.emplace_back(eight_bit);
    deeper.name += std::to_string(depth);
    deeper.sample = low_bits(depth);
  }
}

void add_yuv(std::vector<Format>& formats) {
  struct Subsampling {
    const char* ratio;
    int x, y;
    const char* semi_planar;
    const char* deep_semi_planar;
  };
  for (const auto& [ratio, x, y, semi_planar, deep_semi_planar] :
       {Subsampling{"420", 2, 2, "nv12", "p0"}, Subsampling{"422", 2, 1, "nv16", "p2"},
        Subsampling{"444", 1, 1, "nv24", "p4"}}) {
    add_every_depth(formats, {concat("yuv", ratio, "p"), {"Y", "U", "V"}, kByte, x, y});
    formats.push_back({concat("yuvj", ratio, "p"), {"Y", "U", "V"}, kByte, x, y, true});
    formats.push_back({semi_planar, {"Y", "UV"}, kByte, x, y});
    for (const int depth : {10, 12, 16}) {
      formats.push_back({concat(deep_semi_planar, depth), {"Y", "UV"}, high_bits(depth), x, y});
    }
  }
  formats.push_back({"nv21", {"Y", "VU"}, kByte, 2, 2});
  formats.push_back({"nv42", {"Y", "VU"}, kByte});
  formats.push_back({"yuv444p10msb", {"Y", "U", "V"}, high_bits(10)});
  formats.push_back({"yuv444p12msb", {"Y", "U", "V"}, high_bits(12)});
  add_every_depth(formats, {"gray", {"Y"}, kByte});
}

void add_rgb(std::vector<Format>& formats) {
  formats.push_back({"rgb24", {"RGB"}, kByte});
  formats.push_back({"bgr24", {"BGR"}, kByte});
  formats.push_back({"rgb0", {"RGBX"}, kByte});
  formats.push_back({"bgr0", {"BGRX"}, kByte});
  formats.push_back({"0rgb", {"XRGB"}, kByte});
  formats.push_back({"0bgr", {"XBGR"}, kByte});
  formats.push_back({"rgb48", {"RGB"}, low_bits(16)});
  formats.push_back({"bgr48", {"BGR"}, low_bits(16)});
  add_every_depth(formats, {"gbrp", {"G", "B", "R"}, kByte});
}

}  // namespace

std::span<const Format> all_formats() {
  static const std::vector<Format> formats = [] {
    std::vector<Format> list;
    add_yuv(list);
    add_rgb(list);
    return list;
  }();
  return formats;
}

const Format& find_format(std::string_view name) {
  const std::string_view stem = name.ends_with("le") ? name.substr(0, name.size() - 2) : name;
  for (const Format& format : all_formats()) {
    if (format.name == (format.sample.bytes() > 1 ? stem : name)) return format;
  }
  throw invalid_argument("unknown pixel format '", name, "'");
}

}  // namespace gs
