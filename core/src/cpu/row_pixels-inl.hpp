// Runs colour operations on a row of a tile. Highway includes this once for each target.
#if defined(GS_CPU_ROW_PIXELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GS_CPU_ROW_PIXELS_INL
#undef GS_CPU_ROW_PIXELS_INL
#else
#define GS_CPU_ROW_PIXELS_INL
#endif

#include <optional>

#include "colour/eotf.hpp"
#include "cpu/power-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gs::cpu::HWY_NAMESPACE {

// One row of a tile, as apply_colour_ops() takes it.
struct RowPixels {
  Vector* channels;  // and a row for notes after the last
  int vectors;
  std::optional<Power> to_light{};  // each is made for the first row that needs it
  std::optional<Power> from_light{};

  template <class Step>
  HWY_NOINLINE void each(const Step step) {
    auto* levels = reinterpret_cast<float*>(channels);
    const ptrdiff_t count = vectors * kVectorLanes;
#pragma omp simd
    for (ptrdiff_t x = 0; x < count; ++x)
      step(levels[x], levels[x + kTileWidth], levels[x + 2 * kTileWidth]);
  }

  template <class Step>
  void each_with_note(const Step step) {
    each_with_row<kMaxChannels>(step);
  }

  template <class Step>
  void each_with_fourth(const Step step) {
    each_with_row<3>(step);
  }

  // Replaces each vector of R, G and B with curve(vector, raise).
  template <class Curve>
  HWY_NOINLINE void apply_curve(const Power& power, const Curve curve) {
    auto is_too_large = FirstN(kFloats, 0);
    each_vector([&](const Vector& values) HWY_ATTR {
      is_too_large = Or(is_too_large, Ge(values, Set(kFloats, Power::kTooLarge)));
    });
    if (AllFalse(kFloats, is_too_large))
      return each_vector([curve, power](Vector& values)
                             HWY_ATTR { values = curve(values, power); });
    const auto raise = [&](Vector base) HWY_ATTR { return power.of_any(base); };
    each_vector([&](Vector& values) HWY_ATTR { values = curve(values, raise); });
  }

 private:
  template <class Step>
  HWY_INLINE void each_vector(const Step step) {
    for (Vector *red = channels, *const end = red + vectors; red < end; ++red) {
#pragma GCC unroll 3
      for (int channel = 0; channel < 3; ++channel) step(red[channel * kRowVectors]);
    }
  }

  template <ptrdiff_t kRow, class Step>
  HWY_NOINLINE void each_with_row(const Step step) {
    auto* levels = reinterpret_cast<float*>(channels);
    const ptrdiff_t count = vectors * kVectorLanes;
#pragma omp simd
    for (ptrdiff_t x = 0; x < count; ++x)
      step(levels[x], levels[x + kTileWidth], levels[x + 2 * kTileWidth],
           levels[x + kRow * kTileWidth]);
  }
};

inline void apply_power(const Power& power, RowPixels& pixels) {
  pixels.apply_curve(power, [](Vector base, const auto& raise) HWY_ATTR { return raise(base); });
}

inline bool takes_quick_power(const Encoding& encoding) {
  return Power::kIsQuick && (encoding.curve == Curve::kPower || encoding.curve == Curve::kSrgb);
}

// These two take the place of the templates in colour/eotf.hpp.

inline void apply_eotf(const Encoding from, RowPixels& pixels) {
  if (!takes_quick_power(from)) return gs::apply_eotf(from, pixels);
  const bool is_srgb = from.curve == Curve::kSrgb;
  if (!pixels.to_light) pixels.to_light.emplace(is_srgb ? srgb::kExponent : from.exponent);
  if (!is_srgb) return apply_power(*pixels.to_light, pixels);
  pixels.apply_curve(*pixels.to_light, [](Vector signal, const auto& raise) HWY_ATTR {
    const Vector base =
        Mul(Add(signal, Set(kFloats, srgb::kOffset)), Set(kFloats, 1 / srgb::kGain));
    const Vector straight = Mul(Max(signal, Zero(kFloats)), Set(kFloats, 1 / srgb::kSlope));
    return IfThenElse(Gt(signal, Set(kFloats, srgb::kKneeSignal)), raise(base), straight);
  });
}

inline void apply_inverse_eotf(const Encoding to, RowPixels& pixels) {
  if (to.curve == Curve::kPq) return encode_pq_in_steps(pixels);
  if (!takes_quick_power(to)) return gs::apply_inverse_eotf(to, pixels);
  const bool is_srgb = to.curve == Curve::kSrgb;
  if (!pixels.from_light) pixels.from_light.emplace(is_srgb ? 1 / srgb::kExponent : to.exponent);
  if (!is_srgb) return apply_power(*pixels.from_light, pixels);
  pixels.apply_curve(*pixels.from_light, [](Vector light, const auto& raise) HWY_ATTR {
    const Vector curved =
        MulSub(raise(light), Set(kFloats, srgb::kGain), Set(kFloats, srgb::kOffset));
    const Vector straight = Mul(Max(light, Zero(kFloats)), Set(kFloats, srgb::kSlope));
    return IfThenElse(Gt(light, Set(kFloats, srgb::kKneeLight)), curved, straight);
  });
}

}  // namespace gs::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
