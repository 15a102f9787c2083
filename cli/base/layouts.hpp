// Questions about FFmpeg's pixel formats.
#pragma once

#include <span>
#include <vector>

#include "base/av.hpp"

namespace gpuscale::cli {

// For a CUDA frame, the format inside it.
AVPixelFormat layout_of(const AVFrame& frame);

// In size and in format, as one filter needs its frames.
bool are_alike(const AVFrame& one, const AVFrame& other);

bool has_flag(AVPixelFormat layout, uint64_t flag);
bool is_rgb(AVPixelFormat layout);
bool is_grey(AVPixelFormat layout);

// Whether its four channels are CMYK.
bool holds_ink(const AVFrame& frame);

// A palette counts only if one of its colours is not opaque.
bool has_transparency(const AVFrame& frame);

// The formats that the core writes.
const std::vector<AVPixelFormat>& writable_layouts();

// The candidate that loses the least of `layout`.
AVPixelFormat closest_layout(std::span<const AVPixelFormat> candidates, AVPixelFormat layout,
                             bool keep_alpha);

}  // namespace gpuscale::cli
