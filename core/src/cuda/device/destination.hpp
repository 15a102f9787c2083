// How a kernel finishes and stores the pixels of a pass.
#pragma once

#include <algorithm>
#include <utility>

#include "cuda/launch/kernel_table.hpp"
#include "plan/pass.hpp"

namespace gs::cuda {

// A thread works on this many neighbouring pixels of a row.
constexpr int kQuad = 4;

// The most that one instruction moves.
constexpr int kChunkBytes = 16;

// Of every row, up to kChunkBytes. It is 0 for a pitch that an int cannot hold.
GS_INLINE int alignment_of(const PlaneView& plane) {
  const uintptr_t bits = reinterpret_cast<uintptr_t>(plane.data) | plane.pitch | kChunkBytes;
  return std::in_range<int>(plane.pitch) ? static_cast<int>(bits & (~bits + 1)) : 0;
}

struct Destination {
  TargetPlane planes[kMaxChannels];
  int alignment = 0;         // the least of the planes'; 0 if the pixels are not side by side
  int turned_alignment = 0;  // the same, if the rows are the planes' columns
  int width = 0;
  int height = 0;
  SampleFormat sample;
  int channels = 0;
  bool interleaved = false;

  // The usual pixels, which take so little time that choices count.
  bool is_one_byte = false;
  bool is_four_bytes = false;

  const float* dither = nullptr;

  void describe(const Pass& pass) {
    width = pass.width;
    height = pass.height;
    sample = pass.target.sample;
    channels = pass.target.channels;
    interleaved = pass.target.interleaved;
    is_one_byte = channels == 1 && sample.type == SampleType::kByte;
    is_four_bytes =
        pass.target.plane_channels() == kMaxChannels && sample.type == SampleType::kByte;
  }

  GS_INLINE void locate(const Target& target, const Frame& frame) {
    int least = kChunkBytes;
    for (int index = 0; index < target.plane_count(); ++index) {
      const TargetPlane& plane = planes[index] = target.locate(frame, index);
      least = std::min(least,
                       alignment_of({plane.corner, target.transposed ? plane.step : plane.pitch}));
    }
    alignment = target.transposed ? 0 : least;
    turned_alignment = target.transposed ? least : 0;
  }
};

}  // namespace gs::cuda
