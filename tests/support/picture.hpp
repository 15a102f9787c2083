// Pictures as plain grids of samples, one for each channel, free of any memory layout.
#pragma once

#include <gpuscale/gpuscale.h>

#include <cstdint>
#include <ostream>
#include <string_view>
#include <vector>

#include "support/format.hpp"
#include "support/tags.hpp"

namespace gpuscale::test {

// What a picture is, apart from its pixels.
struct Description {
  Description(std::string_view format_name, int luma_width, int luma_height,
              gpuscale_chroma_loc siting = GPUSCALE_CHROMA_LOC_UNTAGGED)
      : format(&find_format(format_name)),
        width(luma_width),
        height(luma_height),
        chroma_loc(siting) {}

  Description resized(int new_width, int new_height) const {
    Description result = *this;
    result.width = new_width;
    result.height = new_height;
    return result;
  }

  // With more tags, as in "matrix=bt709 range=full". See Tags::set().
  Description with(std::string_view tag_text) const;

  int width_of(const Channel& channel) const { return (width - 1) / channel.subsampling_x + 1; }
  int height_of(const Channel& channel) const { return (height - 1) / channel.subsampling_y + 1; }
  std::vector<gpuscale_plane_size> planes() const;
  gpuscale_image image() const;

  bool operator==(const Description&) const = default;

  const Format* format;
  int width;
  int height;
  gpuscale_chroma_loc chroma_loc;
  Tags tags;
};

std::ostream& operator<<(std::ostream& out, const Description& description);

template <class Sample>
struct Grid {
  Grid(int columns, int rows)
      : width(columns), height(rows), samples(static_cast<size_t>(columns) * rows) {}

  Sample& at(int x, int y) { return samples[static_cast<size_t>(y) * width + x]; }
  const Sample& at(int x, int y) const { return samples[static_cast<size_t>(y) * width + x]; }

  int width;
  int height;
  std::vector<Sample> samples;
};

template <class Sample>
struct BasicPicture {
  explicit BasicPicture(const Description& described) : description(described) {
    for (const Channel& channel : described.format->channels) {
      channels.emplace_back(described.width_of(channel), described.height_of(channel));
    }
  }

  Description description;
  std::vector<Grid<Sample>> channels;  // in the order of the format's channels
};

// Whole codes, from 0 to the format's max_code(), or a float format's own values.
using Picture = BasicPicture<float>;

// The same scale, but neither rounded nor clamped.
using ExactPicture = BasicPicture<double>;

}  // namespace gpuscale::test
