// The weighted sum that both directions use. Highway includes this once for each target.
#if defined(GS_CPU_FILTER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GS_CPU_FILTER_INL
#undef GS_CPU_FILTER_INL
#else
#define GS_CPU_FILTER_INL
#endif

#include <algorithm>

#include "cpu/vectors-inl.hpp"
#include "plan/pass.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {

// Sums that run side by side, to hide the latency of a multiply-add.
constexpr int kSums = 4;

// sums[i] = the sum over k of weights[i][k] * values[i][k * stride]
struct Terms {
  const float* weights[kSums];
  const Vector* values[kSums];
  int stride;
};

HWY_INLINE void sum_taps(const Terms& terms, int begin, int end, Vector (&sums)[kSums]) {
#pragma GCC unroll 4
  for (Vector& sum : sums) sum = Zero(kFloats);
  for (ptrdiff_t tap = begin; tap < end; ++tap) {
#pragma GCC unroll 4
    for (int i = 0; i < kSums; ++i) {
      const Vector weight = Set(kFloats, terms.weights[i][tap]);
      sums[i] = MulAdd(weight, terms.values[i][tap * terms.stride], sums[i]);
    }
  }
}

// Adds runs of taps by Kahan's summation.
HWY_NOINLINE inline void sum_many_taps(const Terms terms, int taps, Vector* sums) {
  Vector lost[kSums];
  for (int i = 0; i < kSums; ++i) sums[i] = lost[i] = Zero(kFloats);
  for (int begin = 0; begin < taps; begin += kMaxPlainSumTaps) {
    Vector runs[kSums];
    sum_taps(terms, begin, std::min(begin + kMaxPlainSumTaps, taps), runs);
    for (int i = 0; i < kSums; ++i) {
      const Vector addend = Add(runs[i], lost[i]);
      const Vector total = Add(sums[i], addend);
      lost[i] = Sub(addend, Sub(total, sums[i]));
      sums[i] = total;
    }
  }
}

// Writes the sums to results[0], results[stride] and so on.
HWY_INLINE void weighted_sums(const Terms& terms, int taps, Vector* results, int stride) {
  if (HWY_LIKELY(taps <= kMaxPlainSumTaps)) {
    Vector sums[kSums];
    sum_taps(terms, 0, taps, sums);
#pragma GCC unroll 4
    for (int i = 0; i < kSums; ++i) results[i * stride] = sums[i];
  } else {
    Vector sums[kSums];
    sum_many_taps(terms, taps, sums);
    for (int i = 0; i < kSums; ++i) results[i * stride] = sums[i];
  }
}

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
