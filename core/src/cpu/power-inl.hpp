// Raises vectors to one power, in less time than a logarithm and an exponential take.
// Highway includes this once for each target.
#if defined(GS_CPU_POWER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GS_CPU_POWER_INL
#undef GS_CPU_POWER_INL
#else
#define GS_CPU_POWER_INL
#endif

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/real.hpp"
#include "cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {

// (2^e m)^p is a polynomial in m, times two factors that the bits of e pick from vectors. That
// needs eight lanes. The result is within 2 parts in a million, and exact for 1.
class Power {
 public:
  static constexpr bool kIsQuick = kVectorLanes >= 8;

  explicit Power(double exponent)
      : exponent_(static_cast<float>(exponent)),
        least_(static_cast<float>(
            std::exp2(std::max<double>(kLeastOctave, kLeastResultOctave / exponent)))) {
    for (int lane = 0; lane < kVectorLanes; ++lane) {
      const int octaves = kLeastOctave + 8 * ((lane - (kLeastOctave + kFloatBias) / 8) & 7);
      // The last of the fine factors is 1, so that 1 is not rounded.
      coarse_[lane] = static_cast<float>(std::exp2(exponent * (octaves + 7)));
      fine_[lane] = static_cast<float>(std::exp2(exponent * ((lane & 7) - 7)));
    }
    fit_series(exponent);
  }

  static constexpr float kTooLarge = 0x1p9F;

  // As real::pow() for a base below that, except that one under 2^-55 gives 0.
  HWY_INLINE Vector operator()(Vector base) const {
    const auto bits = BitCast(kInts, base);
    const Vector one = Set(kFloats, 1);
    const Vector t = Sub(Or(BitCast(kFloats, And(bits, Set(kInts, 0x7F'FFFF))), one), one);
    const Vector squared = Mul(t, t);
    const auto line = [&](int term) HWY_ATTR {
      return MulAdd(t, Set(kFloats, series_[term + 1]), Set(kFloats, series_[term]));
    };
    const Vector series = MulAdd(MulAdd(line(4), squared, line(2)), squared, line(0));
    const Vector scale =
        Mul(pick(coarse_, hn::ShiftRight<26>(bits)), pick(fine_, hn::ShiftRight<23>(bits)));
    return IfThenElseZero(Ge(base, Set(kFloats, least_)), Mul(MulAdd(series, t, one), scale));
  }

  // Slower. A lane's result is the same as above, unless its own base is too large.
  HWY_NOINLINE Vector of_any(Vector base) const {
    Factors values;
    StoreU(base, kFloats, values.data());
    for (float& value : values) value = real::pow(value, exponent_);
    return IfThenElse(Ge(base, Set(kFloats, kTooLarge)), LoadU(kFloats, values.data()),
                      (*this)(base));
  }

 private:
  static constexpr int kFloatBias = 127;
  static constexpr int kLeastOctave = -55;         // of 64; with the bias, a multiple of 8
  static constexpr int kLeastResultOctave = -100;  // far from denormals, which can be very slow
  static constexpr int kTerms = 6;

  using Factors = std::array<float, kVectorLanes>;

  static HWY_INLINE Vector pick(const Factors& factors, hn::Vec<decltype(kInts)> index) {
    return TableLookupLanes(LoadU(kFloats, factors.data()),
                            IndicesFromVec(kFloats, And(index, Set(kInts, kVectorLanes - 1))));
  }

  // Interpolates ((1 + t)^p - 1) / t at Chebyshev's nodes between 0 and 1, by Newton's method.
  void fit_series(double exponent) {
    std::array<double, kTerms> nodes{};
    std::array<double, kTerms> terms{};
    for (int i = 0; i < kTerms; ++i) {
      nodes[i] = (1 - std::cos((i + 0.5) * std::numbers::pi / kTerms)) / 2;
      terms[i] = (std::pow(1 + nodes[i], exponent) - 1) / nodes[i];
    }
    for (int order = 1; order < kTerms; ++order) {
      for (int i = kTerms - 1; i >= order; --i)
        terms[i] = (terms[i] - terms[i - 1]) / (nodes[i] - nodes[i - order]);
    }
    for (int node = kTerms - 2; node >= 0; --node) {
      for (int i = node; i < kTerms - 1; ++i) terms[i] -= nodes[node] * terms[i + 1];
    }
    for (int i = 0; i < kTerms; ++i) series_[i] = static_cast<float>(terms[i]);
  }

  float exponent_;
  float least_;
  Factors coarse_{};
  Factors fine_{};
  std::array<float, kTerms> series_{};  // lowest power first
};

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
