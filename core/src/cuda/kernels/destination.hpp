// How a kernel finishes and stores the pixels of a pass.
#pragma once

#include "plan/pass.hpp"

namespace gs::cuda {

constexpr int kWarpSize = 32;

// A thread works on this many neighbouring pixels of a row.
constexpr int kQuad = 4;

// The most that one instruction moves.
constexpr int kChunkBytes = 16;

struct Destination {
  TargetPlane planes[kLanes];
  int alignment = 0;  // of every row, up to kChunkBytes; 0 if the pixels are not side by side
  int width = 0;
  int height = 0;
  SampleFormat sample;
  int lanes = 0;
  bool interleaved = false;
  bool is_four_bytes = false;  // RGBA and its like, which take so little time that choices count
  const float* dither = nullptr;

  void describe(const Pass& pass) {
    width = pass.width;
    height = pass.height;
    sample = pass.target.sample;
    lanes = pass.target.lanes;
    interleaved = pass.target.interleaved;
    is_four_bytes = pass.target.channels() == kLanes && sample.type == SampleType::kByte;
  }

  void locate(const Target& target, const Frame& frame) {
    uintptr_t bits = kChunkBytes;
    for (int index = 0; index < target.plane_count(); ++index) {
      planes[index] = target.locate(frame, index);
      bits |= reinterpret_cast<uintptr_t>(planes[index].corner) | planes[index].pitch;
    }
    alignment = target.transposed ? 0 : static_cast<int>(bits & (~bits + 1));
  }
};

}  // namespace gs::cuda
