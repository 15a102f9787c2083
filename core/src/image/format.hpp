#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "image/samples.hpp"

namespace gs {

enum class Family { kGray, kYuv, kRgb };

// Interleaved channels that lie on one grid.
struct Layer {
  // A letter for each: Y U V, R G B, A for alpha, X for a filler, W for a copy of alpha that only
  // weights its neighbours, or _ for a sample to pass over.
  std::string channels;
  int plane = 0;

  bool has(char component) const { return channels.find(component) != std::string::npos; }
  bool is_chroma() const { return has('U') || has('V'); }
};

struct Format {
  std::string name;
  std::vector<Layer> layers;  // one for each plane, except in packed YUV
  SampleFormat sample;
  int chroma_step_x = 1;  // luma samples for each chroma sample
  int chroma_step_y = 1;
  bool jpeg = false;  // a yuvj name, which implies JPEG's conventions

  bool has(char component) const;
  Family family() const {
    return has('R') ? Family::kRgb : has('U') ? Family::kYuv : Family::kGray;
  }
  int plane_count() const { return layers.back().plane + 1; }
  bool is_subsampled() const { return chroma_step_x > 1 || chroma_step_y > 1; }
  bool is_readable() const { return !sample.is_short_float(); }
  bool is_writable() const { return std::ssize(layers) == plane_count(); }
};

// One layer in each plane.
std::vector<Layer> planes_of(std::initializer_list<const char*> planes);

std::span<const Format> all_formats();

// Takes FFmpeg's name, with or without "le". Throws if there is no such format.
const Format& find_format(std::string_view name);

// These throw if the format can only be written, or only be read.
const Format& readable(const Format& format);
const Format& writable(const Format& format);

}  // namespace gs
