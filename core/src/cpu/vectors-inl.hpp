// Vectors of floats, and the memory that holds them. Highway includes this once for each target.
#if defined(GS_CPU_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GS_CPU_VECTORS_INL
#undef GS_CPU_VECTORS_INL
#else
#define GS_CPU_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <cstring>

#include "cpu/tile.hpp"
#include "image/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
constexpr hn::RebindToUnsigned<decltype(kFloats)> kWords;
constexpr hn::Repartition<uint8_t, decltype(kFloats)> kBytes;
using Vector = hn::Vec<decltype(kFloats)>;
constexpr int kVectorLanes = static_cast<int>(hn::MaxLanes(kFloats));
constexpr int kRowVectors = kTileWidth / kVectorLanes;

template <class Sample>
using SampleTag = hn::Rebind<Sample, decltype(kFloats)>;

constexpr int kCacheLineBytes = 64;

// The hardware does not fetch ahead from one of a tile's short rows to the next.
HWY_INLINE void prefetch(const uint8_t* first, ptrdiff_t bytes) {
  for (ptrdiff_t byte = 0; byte < bytes; byte += kCacheLineBytes) __builtin_prefetch(first + byte);
}

// Hands out parts of a thread's working memory. Without any, it only counts.
class Scratch {
 public:
  explicit Scratch(float* memory) : memory_(reinterpret_cast<Vector*>(memory)) {}

  Vector* take(size_t vectors) {
    taken_ += vectors;
    return memory_ != nullptr ? memory_ + (taken_ - vectors) : nullptr;
  }

  size_t floats_taken() const { return taken_ * kVectorLanes; }

 private:
  Vector* memory_;
  size_t taken_ = 0;
};

// One round of a transpose: moves a bit of the column's index into the row's.
template <class Lower, class Upper>
HWY_INLINE void mix_pairs(Vector (&rows)[kVectorLanes], int distance, Lower lower, Upper upper) {
#pragma GCC unroll 16
  for (int row = 0; row < kVectorLanes; ++row) {
    if ((row & distance) != 0) continue;
    const Vector first = rows[row];
    rows[row] = lower(first, rows[row + distance]);
    rows[row + distance] = upper(first, rows[row + distance]);
  }
}

// A square of floats.
HWY_INLINE void transpose(const Vector* from, ptrdiff_t from_stride, Vector* to,
                          ptrdiff_t to_stride) {
  Vector rows[kVectorLanes];
#pragma GCC unroll 16
  for (int row = 0; row < kVectorLanes; ++row) rows[row] = from[row * from_stride];
#if HWY_TARGET == HWY_AVX2  // where only whole halves cross the middle of a vector cheaply
  const auto zip_lower = [](Vector a, Vector b) HWY_ATTR { return InterleaveLower(kFloats, a, b); };
  const auto zip_upper = [](Vector a, Vector b) HWY_ATTR { return InterleaveUpper(kFloats, a, b); };
  mix_pairs(rows, 2, zip_lower, zip_upper);
  mix_pairs(rows, 1, zip_lower, zip_upper);
  mix_pairs(
      rows, 4, [](Vector a, Vector b) HWY_ATTR { return ConcatLowerLower(kFloats, b, a); },
      [](Vector a, Vector b) HWY_ATTR { return ConcatUpperUpper(kFloats, b, a); });
#else
#pragma GCC unroll 4
  for (int distance = 1; distance < kVectorLanes; distance *= 2) {
    mix_pairs(
        rows, distance, [](Vector a, Vector b) HWY_ATTR { return ConcatEven(kFloats, b, a); },
        [](Vector a, Vector b) HWY_ATTR { return ConcatOdd(kFloats, b, a); });
  }
#endif
#pragma GCC unroll 16
  for (int row = 0; row < kVectorLanes; ++row) to[row * to_stride] = rows[row];
}

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
