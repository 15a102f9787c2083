#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "image/samples.hpp"

namespace gs {

struct Format {
  std::string name;

  // For each plane, a letter for each interleaved channel: Y U V, R G B, or X for a filler.
  std::vector<std::string> planes;

  SampleFormat sample;
  int chroma_step_x = 1;  // luma samples for each chroma sample
  int chroma_step_y = 1;
  bool jpeg = false;  // a yuvj name, which implies JPEG's conventions

  bool is_subsampled() const { return chroma_step_x > 1 || chroma_step_y > 1; }
};

inline bool is_chroma(char component) { return component == 'U' || component == 'V'; }

std::span<const Format> all_formats();

// Takes FFmpeg's name, with or without "le". Throws if there is no such format.
const Format& find_format(std::string_view name);

}  // namespace gs
