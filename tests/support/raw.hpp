// Pictures as bytes, plane after plane with no padding: FFmpeg's rawvideo.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/picture.hpp"

namespace gpuscale::test {

enum class UnusedBits { kZero, kSet };

size_t raw_size(const Description& description);

std::vector<uint8_t> to_raw(const Picture& picture, UnusedBits unused_bits = UnusedBits::kZero);

// Throws if the size is wrong, or if a word has an unused bit set.
Picture from_raw(const Description& description, std::span<const uint8_t> bytes);

}  // namespace gpuscale::test
