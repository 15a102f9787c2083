#include "image/format.hpp"

#include <algorithm>
#include <utility>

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
  Format& floats = formats.emplace_back(eight_bit);
  floats.name += "f32";
  floats.sample = kFloatSample;
}

void add_planar_yuv(std::vector<Format>& formats) {
  struct Subsampling {
    const char* ratio;
    int x, y;
  };
  const auto yuv = planes_of({"Y", "U", "V"});
  for (const auto& [ratio, x, y] :
       {Subsampling{"420", 2, 2}, {"422", 2, 1}, {"444", 1, 1}, {"440", 1, 2}}) {
    add_every_depth(formats, {concat("yuv", ratio, "p"), yuv, kByte, x, y});
    formats.push_back({concat("yuvj", ratio, "p"), yuv, kByte, x, y, true});
    if (x < y) continue;
    add_every_depth(formats,
                    {concat("yuva", ratio, "p"), planes_of({"Y", "U", "V", "A"}), kByte, x, y});
  }
  formats.push_back({"yuv411p", yuv, kByte, 4, 1});
  formats.push_back({"yuvj411p", yuv, kByte, 4, 1, true});
  formats.push_back({"yuv410p", yuv, kByte, 4, 4});
  formats.push_back({"yuv444p10msb", yuv, high_bits(10)});
  formats.push_back({"yuv444p12msb", yuv, high_bits(12)});
}

void add_interleaved_yuv(std::vector<Format>& formats) {
  struct SemiPlanar {
    const char* name;
    const char* deep_prefix;
    int x, y;
  };
  const auto y_uv = planes_of({"Y", "UV"});
  for (const auto& [name, deep_prefix, x, y] :
       {SemiPlanar{"nv12", "p0", 2, 2}, {"nv16", "p2", 2, 1}, {"nv24", "p4", 1, 1}}) {
    formats.push_back({name, y_uv, kByte, x, y});
    for (const int depth : {10, 12, 16}) {
      formats.push_back({concat(deep_prefix, depth), y_uv, high_bits(depth), x, y});
    }
  }
  formats.push_back({"nv21", planes_of({"Y", "VU"}), kByte, 2, 2});
  formats.push_back({"nv42", planes_of({"Y", "VU"}), kByte});
  formats.push_back({"yuyv422", {{"Y_"}, {"_U_V"}}, kByte, 2, 1});
  formats.push_back({"yvyu422", {{"Y_"}, {"_V_U"}}, kByte, 2, 1});
  formats.push_back({"uyvy422", {{"_Y"}, {"U_V_"}}, kByte, 2, 1});
}

void add_gray(std::vector<Format>& formats) {
  add_every_depth(formats, {"gray", planes_of({"Y"}), kByte});
  formats.push_back({"ya8", planes_of({"YA"}), kByte});
  formats.push_back({"ya16", planes_of({"YA"}), low_bits(16)});
}

void add_rgb(std::vector<Format>& formats) {
  struct Packed {
    const char* name;
    const char* channels;
    SampleFormat sample = kByte;
  };
  for (const auto& [name, channels, sample] : {Packed{"rgb24", "RGB"},
                                               {"bgr24", "BGR"},
                                               {"rgb0", "RGBX"},
                                               {"bgr0", "BGRX"},
                                               {"0rgb", "XRGB"},
                                               {"0bgr", "XBGR"},
                                               {"rgba", "RGBA"},
                                               {"bgra", "BGRA"},
                                               {"argb", "ARGB"},
                                               {"abgr", "ABGR"},
                                               {"rgb48", "RGB", low_bits(16)},
                                               {"bgr48", "BGR", low_bits(16)},
                                               {"rgba64", "RGBA", low_bits(16)},
                                               {"bgra64", "BGRA", low_bits(16)},
                                               {"rgbf32", "RGB", kFloatSample},
                                               {"rgbaf32", "RGBA", kFloatSample}}) {
    formats.push_back({name, planes_of({channels}), sample});
  }
  add_every_depth(formats, {"gbrp", planes_of({"G", "B", "R"}), kByte});
  add_every_depth(formats, {"gbrap", planes_of({"G", "B", "R", "A"}), kByte});
}

// For tensors. The names with "bf16" are our own.
void add_short_floats(std::vector<Format>& formats) {
  for (const auto& [suffix, type] :
       {std::pair{"f16", SampleType::kHalf}, {"bf16", SampleType::kBfloat}}) {
    const SampleFormat sample{type, 16};
    formats.push_back({concat("gray", suffix), planes_of({"Y"}), sample});
    formats.push_back({concat("rgb", suffix), planes_of({"RGB"}), sample});
    formats.push_back({concat("rgba", suffix), planes_of({"RGBA"}), sample});
    formats.push_back({concat("gbrp", suffix), planes_of({"G", "B", "R"}), sample});
    formats.push_back({concat("gbrap", suffix), planes_of({"G", "B", "R", "A"}), sample});
  }
}

}  // namespace

bool Format::has(char component) const {
  return std::ranges::any_of(layers, [&](const Layer& layer) { return layer.has(component); });
}

std::vector<Layer> planes_of(std::initializer_list<const char*> planes) {
  std::vector<Layer> layers;
  for (const char* channels : planes) layers.push_back({channels, static_cast<int>(layers.size())});
  return layers;
}

std::span<const Format> all_formats() {
  static const std::vector<Format> formats = [] {
    std::vector<Format> list;
    add_planar_yuv(list);
    add_interleaved_yuv(list);
    add_gray(list);
    add_rgb(list);
    add_short_floats(list);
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

const Format& readable(const Format& format) {
  if (!format.is_readable()) throw unsupported(format.name, " can be written, but not read");
  return format;
}

const Format& writable(const Format& format) {
  if (!format.is_writable()) throw unsupported(format.name, " can be read, but not written");
  return format;
}

}  // namespace gs
