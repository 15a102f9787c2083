#include "colour/dither.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <random>

namespace gs {
namespace {

constexpr int kCells = kDitherSide * kDitherSide;

// Finer offsets would come so near to half a code that rounding errors could move an exact one.
constexpr int kLevels = 256;

using Pattern = std::array<float, kCells>;

float offset_of(int level) { return (static_cast<float>(level) + 0.5F) / kLevels - 0.5F; }

Pattern bayer() {
  Pattern pattern{};
  for (int cell = 0; cell < kCells; ++cell) {
    const int x = cell % kDitherSide;
    const int y = cell / kDitherSide;
    int level = 0;
    for (int bit = 0; bit < 4; ++bit)
      level = level << 2 | ((x ^ y) >> bit & 1) << 1 | (y >> bit & 1);
    pattern[cell] = offset_of(level);
  }
  return pattern;
}

// Ulichney's void filling: each next point goes where the points so far are furthest away. It works
// in integers, so that every machine makes the same pattern.
class VoidFiller {
 public:
  VoidFiller() {
    for (int dy = -kReach; dy <= kReach; ++dy) {
      for (int dx = -kReach; dx <= kReach; ++dx) {
        const double gaussian = std::exp(-(dx * dx + dy * dy) / (2 * kSigma * kSigma));
        spread_[dy + kReach][dx + kReach] = static_cast<int>(std::lround(gaussian * (1 << 20)));
      }
    }
    // Without a little noise to break ties, the first points would form a lattice.
    std::minstd_rand random;
    for (int& crowding : crowding_) crowding = static_cast<int>(random() % 1024);
    for (int y = 0; y < kDitherSide; ++y) update_row(y);
  }

  int take_emptiest_cell() {
    const int y = static_cast<int>(std::ranges::min_element(row_least_) - row_least_.begin());
    const int* row = &crowding_[y * kDitherSide];
    const int x = static_cast<int>(std::find(row, row + kDitherSide, row_least_[y]) - row);
    crowding_[y * kDitherSide + x] = INT_MAX / 2;
    for (int dy = -kReach; dy <= kReach; ++dy) {
      for (int dx = -kReach; dx <= kReach; ++dx) {
        crowding_[wrapped(y + dy) * kDitherSide + wrapped(x + dx)] +=
            spread_[dy + kReach][dx + kReach];
      }
      update_row(wrapped(y + dy));
    }
    return y * kDitherSide + x;
  }

 private:
  static constexpr double kSigma = 1.5;
  static constexpr int kReach = 6;

  static int wrapped(int index) { return index & (kDitherSide - 1); }

  void update_row(int y) {
    int least = INT_MAX;
    for (int x = 0; x < kDitherSide; ++x) least = std::min(least, crowding_[y * kDitherSide + x]);
    row_least_[y] = least;
  }

  int spread_[2 * kReach + 1][2 * kReach + 1]{};
  std::array<int, kCells> crowding_{};
  std::array<int, kDitherSide> row_least_{};
};

Pattern blue_noise() {
  VoidFiller filler;
  Pattern pattern{};
  for (int rank = 0; rank < kCells; ++rank)
    pattern[filler.take_emptiest_cell()] = offset_of(rank * kLevels / kCells);
  return pattern;
}

}  // namespace

std::span<const float> dither_pattern(Dither dither) {
  if (dither == Dither::kOrdered) {
    static const Pattern ordered = bayer();
    return ordered;
  }
  if (dither == Dither::kBlue) {
    static const Pattern blue = blue_noise();
    return blue;
  }
  return {};
}

}  // namespace gs
