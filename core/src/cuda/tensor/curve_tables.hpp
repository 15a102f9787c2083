// The tables with which the pixel kernel takes PQ to light, and tone-mapped light to a signal.
#pragma once

#include <vector>

#include "colour/tone_map.hpp"
#include "cuda/launch/launch.hpp"

namespace gs::cuda {

// A curve over one segment.
struct alignas(8) Line {
  float offset = 0;
  float slope = 0;
};

// The kernel keeps this in shared memory, after the scheduler's state. With a copy of each line for
// every thread of half a warp, no two of them meet in a bank.
struct LineTable {
  const Line* lines = nullptr;
  int count = 0;
  unsigned stride = 0;  // from one line's copies to the next's: a power of two
  float segments = 0;   // of PQ's signal
};

constexpr unsigned kStrideOfCopies = 16 * sizeof(Line);

constexpr bool has_room_for_line_copies(const GpuProperties& gpu) {
  return gpu.shared_bytes >= 160 << 10;
}

// PQ's lines give the square root of the light, which is nearly straight even at black. Above 30
// nits these give the light to one part in 20,000, which is enough for a picture that is then
// tone-mapped, and to one in 300,000.
constexpr int kCoarsePqSegments = 256;
constexpr int kFinePqSegments = 1024;

// The coarse lines are least exact next to black, which a gamma above 2.4 would show in 10 bits.
bool suits_coarse_pq_lines(const ToneMap& tone);

// For one of those two counts, with one more line for the end.
const std::vector<Line>& pq_lines(int segments);

// The two tables for SDR each take a *position*, which rounds to the byte that picks its line. The
// first and last lines are flat, and serve all positions beyond them.
constexpr int kSdrLines = 256;
constexpr float kFirstPosition = 0.5F;
constexpr float kPositionRange = kSdrLines - 2;

// PQ's signal spans the range. Shares span it from 1 down to about -1/4, where their signal has
// faded away, and give that to within 0.0005 of the largest's.
constexpr float kPositionsInAShare = 204;
constexpr float kPositionOfNoShare = kFirstPosition + kPositionRange - kPositionsInAShare;

// Whether the tone map's toe is wide enough for so few lines.
bool suits_sdr_lines(const ToneMap& tone);

enum class SdrCurve { kPq, kShare };

// For each byte, a line of each SdrCurve.
std::vector<Line> sdr_lines(const ToneMap& tone);

}  // namespace gs::cuda
