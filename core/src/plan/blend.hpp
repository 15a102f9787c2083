// Lays a picture with alpha over a frame. Plain data, and code that both back ends run.
#pragma once

#include <cstring>

#include "base/real.hpp"
#include "base/span.hpp"
#include "image/samples.hpp"

namespace gs {

struct Image;

// One channel of a frame or an overlay. It may be at any address.
struct BlendChannel {
  PlaneView first;  // its first sample
  int stride = 0;   // bytes; 0 if there is no such channel
  int shift = 0;
  int mask = 0;  // of the bits that count, once shifted

  template <class Sample>
  GS_INLINE float read(int x, int y) const {
    Sample sample;
    memcpy(&sample, first.row(y) + x * stride, sizeof sample);
    if constexpr (sizeof sample < sizeof(float)) sample = sample >> shift & mask;
    return sample;
  }

  template <class Sample>
  GS_INLINE void write(int x, int y, float value) const {
    auto sample = static_cast<Sample>(sizeof(Sample) < sizeof(float) ? rintf(value) : value);
    if constexpr (sizeof sample < sizeof(float)) sample <<= shift;
    memcpy(first.row(y) + x * stride, &sample, sizeof sample);
  }
};

// One direction of a frame. A cell is the pixels that share a chroma sample.
struct BlendAxis {
  int pixels = 0;
  int step = 1;         // pixels in a cell
  float siting = 0.5F;  // of the chroma sample, in pixels from its cell's edge
  Span overlay;         // in pixels; it may reach past the edges
  Span cells;           // those that it changes

  GS_INLINE int inside(int pixel) const {
    return pixel < 0 ? 0 : pixel < pixels ? pixel : pixels - 1;
  }
  GS_INLINE bool covers(int pixel) const { return pixel >= overlay.first && pixel < overlay.end(); }

  // Of the pixel at `offset` from a cell's edge, in its chroma sample. The weights add up to 1.
  GS_INLINE float weight(int offset) const {
    const auto reach = static_cast<float>(step);
    return real::max(reach - fabsf(static_cast<float>(offset) + 0.5F - siting), 0) /
           (reach * reach);
  }
};

struct Blend {
  static constexpr int kColours = 3;

  SampleFormat sample;
  BlendAxis x, y;
  int full_size_colours = 0;  // the rest are chroma
  BlendChannel colours[kColours], alpha;
  BlendChannel overlay_colours[kColours], overlay_alpha;

  constexpr bool is_empty() const { return x.cells.count <= 0 || y.cells.count <= 0; }

  template <class Sample>
  GS_INLINE void run_on_cell(int column, int row) const {
    float opacity = 0;
    for (int down = 0; down < y.step; ++down) {
      for (int along = 0; along < x.step; ++along)
        opacity += run_on_pixel<Sample>(column * x.step + along, row * y.step + down);
    }
    if (full_size_colours < kColours && colours[1].stride != 0)
      run_on_chroma<Sample>(column, row, opacity / static_cast<float>(x.step * y.step));
  }

 private:
  template <class Sample>
  GS_INLINE float cover_at(int column, int row) const {
    if (!x.covers(column) || !y.covers(row)) return 0;
    return real::saturate(overlay_at<Sample>(overlay_alpha, column, row) /
                          static_cast<float>(sample.max_code()));
  }

  template <class Sample>
  GS_INLINE float overlay_at(const BlendChannel& channel, int column, int row) const {
    return channel.read<Sample>(column - x.overlay.first, row - y.overlay.first);
  }

  // Returns the opacity that the pixel had.
  template <class Sample>
  GS_INLINE float run_on_pixel(int column, int row) const {
    if (column >= x.pixels || row >= y.pixels) return 1;
    const auto opaque = static_cast<float>(sample.max_code());
    const float opacity = alpha.stride != 0 ? alpha.read<Sample>(column, row) / opaque : 1;
    const float cover = cover_at<Sample>(column, row);
    if (cover == 0) return opacity;

    const float both = cover + opacity * (1 - cover);
    for (int index = 0; index < full_size_colours; ++index) {
      const float under = colours[index].read<Sample>(column, row);
      const float over = overlay_at<Sample>(overlay_colours[index], column, row);
      colours[index].write<Sample>(column, row, under + (over - under) * cover / both);
    }
    if (alpha.stride != 0) alpha.write<Sample>(column, row, both * opaque);
    return opacity;
  }

  template <class Sample>
  GS_INLINE void run_on_chroma(int column, int row, float opacity) const {
    float cover = 0;
    float sums[kColours] = {};
    for (int down = 1 - y.step; down < 2 * y.step - 1; ++down) {
      for (int along = 1 - x.step; along < 2 * x.step - 1; ++along) {
        const int pixel_x = x.inside(column * x.step + along);
        const int pixel_y = y.inside(row * y.step + down);
        const float share = x.weight(along) * y.weight(down) * cover_at<Sample>(pixel_x, pixel_y);
        if (share == 0) continue;
        cover += share;
        for (int index = 1; index < kColours; ++index)
          sums[index] += share * overlay_at<Sample>(overlay_colours[index], pixel_x, pixel_y);
      }
    }
    if (cover == 0) return;
    const float kept = opacity * real::max(1 - cover, 0);
    for (int index = 1; index < kColours; ++index) {
      const float under = colours[index].read<Sample>(column, row);
      colours[index].write<Sample>(column, row, (sums[index] + under * kept) / (cover + kept));
    }
  }
};

// Throws if the overlay does not suit the frame.
Blend make_blend(const Image& image, const Frame& frame, const Image& overlay,
                 const Frame& overlay_frame, int left, int top);

}  // namespace gs
