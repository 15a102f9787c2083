#include "support/raw.hpp"

#include <cstring>
#include <sstream>
#include <stdexcept>

namespace gpuscale::test {
namespace {

// Calls visit(channel index, x, y, offset of the word's first byte) for every sample.
template <class Visit>
void for_each_word(const Description& description, Visit visit) {
  const Format& format = *description.format;
  const std::vector<gpuscale_plane_size> planes = description.planes();
  for (size_t index = 0; index < format.channels.size(); ++index) {
    const Channel& channel = format.channels[index];
    size_t row = channel.offset * format.word_bytes();
    for (int plane = 0; plane < channel.plane; ++plane) {
      row += planes[plane].row_bytes * planes[plane].rows;
    }
    const int width = description.width_of(channel);
    const size_t stride = channel.step * format.word_bytes();
    for (int y = 0; y < description.height_of(channel); ++y) {
      for (int x = 0; x < width; ++x) visit(index, x, y, row + x * stride);
      row += planes[channel.plane].row_bytes;
    }
  }
}

int unused_mask(const Format& format) { return ~(format.max_code() << format.shift); }

[[noreturn]] void throw_unused_bits(const Channel& channel, int x, int y, int word) {
  std::ostringstream message;
  message << "unused bits are set in channel " << channel.name << " at (" << x << ", " << y
          << "): 0x" << std::hex << word;
  throw std::runtime_error(message.str());
}

}  // namespace

size_t raw_size(const Description& description) {
  size_t size = 0;
  for (const gpuscale_plane_size& plane : description.planes()) {
    size += plane.row_bytes * plane.rows;
  }
  return size;
}

std::vector<uint8_t> to_raw(const Picture& picture, UnusedBits unused_bits) {
  const Format& format = *picture.description.format;
  const int filler = unused_bits == UnusedBits::kSet ? unused_mask(format) : 0;
  std::vector<uint8_t> bytes(raw_size(picture.description));
  for_each_word(picture.description, [&](size_t channel, int x, int y, size_t offset) {
    const float sample = picture.channels[channel].at(x, y);
    if (format.is_float()) {
      std::memcpy(&bytes[offset], &sample, sizeof sample);
      return;
    }
    const int word = static_cast<int>(sample) << format.shift | filler;
    bytes[offset] = static_cast<uint8_t>(word);
    if (format.word_bytes() == 2) bytes[offset + 1] = static_cast<uint8_t>(word >> 8);
  });
  return bytes;
}

Picture from_raw(const Description& description, std::span<const uint8_t> bytes) {
  if (bytes.size() != raw_size(description)) {
    std::ostringstream message;
    message << description << " takes " << raw_size(description) << " bytes, not " << bytes.size();
    throw std::runtime_error(message.str());
  }
  const Format& format = *description.format;
  Picture picture(description);
  for_each_word(description, [&](size_t channel, int x, int y, size_t offset) {
    if (format.is_float()) {
      std::memcpy(&picture.channels[channel].at(x, y), &bytes[offset], sizeof(float));
      return;
    }
    const int word = bytes[offset] | (format.word_bytes() == 2 ? bytes[offset + 1] << 8 : 0);
    if ((word & unused_mask(format)) != 0) throw_unused_bits(format.channels[channel], x, y, word);
    picture.channels[channel].at(x, y) = word >> format.shift;
  });
  return picture;
}

}  // namespace gpuscale::test
