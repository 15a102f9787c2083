#include "still/tiff_samples.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/layouts.hpp"

namespace gpuscale::cli {
namespace {

template <class Value>
Value value_at(const uint8_t* row, size_t index) {
  Value value;
  std::memcpy(&value, row + index * sizeof value, sizeof value);
  return value;
}

float from_half(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const auto size = static_cast<float>(
      std::ldexp((bits & 1023) + (exponent != 0 ? 1024 : 0), std::max(exponent, 1) - 25));
  return bits >> 15 != 0 ? -size : size;
}

// Maps mark what has no data with NaN, which would spread as it is filtered.
float float_at(const uint8_t* row, size_t index, int bits) {
  const float value = bits == 16   ? from_half(value_at<uint16_t>(row, index))
                      : bits == 32 ? value_at<float>(row, index)
                                   : static_cast<float>(value_at<double>(row, index));
  return std::isfinite(value) ? value : 0;
}

// Whole words are in the machine's order, and other depths have their highest bit first.
uint32_t code_at(const uint8_t* row, size_t index, int bits) {
  if (bits == 8) return row[index];
  if (bits == 16) return value_at<uint16_t>(row, index);
  if (bits == 32) return value_at<uint32_t>(row, index) >> 16;
  const size_t end = (index + 1) * bits;
  uint32_t window = 0;
  for (size_t byte = index * bits / 8; byte < (end + 7) / 8; ++byte)
    window = window << 8 | row[byte];
  return window >> (7 - (end + 7) % 8) & ((1U << bits) - 1);
}

template <class Sample, class Value>
void store_each(int width, const TiffChannel& to, int x, int y, const Value& value) {
  const ptrdiff_t step = av_pix_fmt_desc_get(layout_of(*to.frame))->comp[0].step / sizeof(Sample);
  Sample* samples =
      reinterpret_cast<Sample*>(to.frame->data[0] + ptrdiff_t{y} * to.frame->linesize[0]) +
      x * step + to.channel;
  for (ptrdiff_t index = 0; index < width; ++index)
    samples[index * step] = static_cast<Sample>(value(index));
}

template <class Sample>
void unpack_integers(const TiffSamples& samples, const uint8_t* row, int sample, int width,
                     const TiffChannel& to, int x, int y) {
  using Coding = TiffChannel::Coding;
  constexpr uint32_t kTop = std::numeric_limits<Sample>::max();
  const int depth = std::min(samples.bits, 16);
  const uint32_t top = (1U << depth) - 1;
  const uint32_t flips =
      (to.coding == Coding::kInverted ? top : 0) ^
      (samples.is_signed || to.coding == Coding::kLabChroma ? 1U << (depth - 1) : 0);
  const auto code = [=, count = samples.count, bits = samples.bits](size_t index) {
    return code_at(row, index * count + sample, bits) ^ flips;
  };
  if (!to.palette.empty())
    return store_each<Sample>(width, to, x, y,
                              [&](size_t index) { return to.palette[code(index)]; });
  // A unit of a and b is 256 codes in TIFF, and 257 in ICC.
  if (to.coding == Coding::kLabChroma && depth == 16)
    return store_each<Sample>(
        width, to, x, y, [&](size_t index) { return std::min(code(index) * 257 / 256, kTop); });
  if (top == kTop) return store_each<Sample>(width, to, x, y, code);
  store_each<Sample>(width, to, x, y,
                     [&](size_t index) { return (code(index) * kTop + top / 2) / top; });
}

}  // namespace

void unpack_tiff_row(const TiffSamples& samples, const uint8_t* row, int sample, int width,
                     const TiffChannel& to, int x, int y) {
  if (to.lowest != to.highest)
    return store_each<uint16_t>(width, to, x, y, [&](size_t index) {
      const size_t at = index * samples.count + sample;
      const float value = samples.is_float ? float_at(row, at, samples.bits)
                                           : static_cast<float>(code_at(row, at, samples.bits));
      return std::lround(std::clamp((value - to.lowest) / (to.highest - to.lowest), 0.0F, 1.0F) *
                         UINT16_MAX);
    });
  if (!samples.is_float)
    return (samples.bits > 8 ? unpack_integers<uint16_t>
                             : unpack_integers<uint8_t>)(samples, row, sample, width, to, x, y);
  store_each<float>(width, to, x, y, [&](size_t index) {
    const float value = float_at(row, index * samples.count + sample, samples.bits);
    return to.coding == TiffChannel::Coding::kInverted ? 1 - value : value;
  });
}

}  // namespace gpuscale::cli
