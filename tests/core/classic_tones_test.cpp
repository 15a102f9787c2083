// FFmpeg's and Jellyfin's forms of the tone curves, beside their definitions in double precision.
#include <algorithm>
#include <cmath>
#include <optional>

#include "core/harness/paths.hpp"
#include "core/harness/refusal.hpp"
#include "support/compare.hpp"
#include "support/patterns.hpp"
#include "support/transfer.hpp"

namespace gpuscale::test {
namespace {

constexpr double kPeak = 1500 / kWhiteNits;

double signal_of(double light) { return pq_signal(light * kWhiteNits); }
double light_of(double signal) { return pq_nits(std::clamp(signal, 0.0, 1.0)) / kWhiteNits; }

double filmic(double x) {
  return (x * (0.15 * x + 0.05) + 0.004) / (x * (0.15 * x + 0.5) + 0.06) - 0.02 / 0.3;
}

double eetf(double x, double offset) {
  const double white = signal_of(1) / signal_of(kPeak);
  const double knee = (1 + offset) * white - offset;
  const double t = (signal_of(x) / signal_of(kPeak) - knee) / (1 - knee);
  if (t < 0) return x;
  return light_of(signal_of(kPeak) *
                  ((2 * t * t * t - 3 * t * t + 1) * knee +
                   (t * t * t - 2 * t * t + t) * (1 - knee) + (3 * t * t - 2 * t * t * t) * white));
}

struct Request {
  std::string curve;
  std::optional<double> parameter;
  std::string mode;
  double desat;

  double curve_at(double x) const {
    x = std::min(x, kPeak);
    if (curve == "bt2390") return eetf(x, parameter.value_or(1));
    if (curve == "hable") return filmic(x) / filmic(kPeak);
    if (curve == "clip") return x * parameter.value_or(1);
    if (curve == "linear") return x * parameter.value_or(1) / kPeak;
    if (curve == "gamma")
      return std::pow(std::max(x, 0.05) / kPeak, 1 / parameter.value_or(1.8)) *
             std::min(x / 0.05, 1.0);
    if (curve == "reinhard") {
      const double offset = (1 - parameter.value_or(0.5)) / parameter.value_or(0.5);
      return x / (x + offset) * (kPeak + offset) / kPeak;
    }
    const double j = parameter.value_or(0.3);
    if (curve == "none" || x <= j) return x;
    const double a = -j * j * (kPeak - 1) / (j * j - 2 * j + kPeak);
    const double b = (j * j - 2 * j * kPeak + kPeak) / (kPeak - 1);
    return (b + j) * (b + j) / (b - a) * (x + a) / (x + b);
  }

  // For light in BT.2020, whose L, M and S are those of BT.2100.
  Triple through_ictcp(const Triple& light) const {
    constexpr Matrix kToLms{{{1688, 2146, 262}, {683, 2951, 462}, {99, 309, 3688}}};
    constexpr Matrix kFromLms{{{3.43660669, -2.50645212, 0.06984542},
                               {-0.79132956, 1.98360045, -0.19227090},
                               {-0.02594990, -0.09891371, 1.12486361}}};
    Triple lms = scaled(times(kToLms, light), 1.0 / 4096);
    for (double& cone : lms) cone = signal_of(cone);
    const double before = (lms[0] + lms[1]) / 2;
    const double after = signal_of(curve_at(light_of(before)));
    const double distance = light_of(before) - (1 - desat) / 2;
    const double chroma = std::min(after / before, before / after) *
                          (desat > 0 ? std::exp(-distance * distance / (2 * kPeak)) : 1);
    for (double& cone : lms) cone = light_of(after + chroma * (cone - before));
    return times(kFromLms, lms);
  }

  Triple operator()(const Triple& bt2020) const {
    const Matrix to_bt709 = primaries_conversion(9, 1);
    if (mode == "itp") return times(to_bt709, through_ictcp(bt2020));
    Triple light = times(to_bt709, bt2020);
    const double grey = dot(luminance_weights(1), light);
    const double level = mode == "lum" ? grey : std::ranges::max(light);
    const double greying =
        desat > 0 ? std::pow(std::max(level - 0.18, 0.0) / level, 10 / desat) : 0;
    for (double& channel : light) {
      const double input = mode == "rgb" ? channel : level;
      channel = std::lerp(channel, grey, greying) * std::min(curve_at(input), 1.0) / input;
    }
    return light;
  }
};

TEST_P(EveryPath, EveryClassicToneCurveIsRightInEveryMode) {
  const Job plain =
      Resize{64, 9, 64, 9}
          .convert("rgb48 primaries=bt2020 transfer=pq", "rgb48 primaries=bt709 transfer=bt1886")
          .with("peak=1500");
  Random random(1);
  // Colours that BT.709 holds, from the shadows to beyond the peak.
  const Picture source = draw(plain.source, [&](size_t, int x, int) {
    return 65535 * (0.15 + 0.011 * x + 0.05 * random.fraction());
  });
  const std::pair<const char*, std::optional<double>> curves[] = {
      {"bt2390", {}},   {"bt2390", 0.5},   {"hable", {}}, {"mobius", {}}, {"mobius", 0.6},
      {"reinhard", {}}, {"reinhard", 0.8}, {"clip", 0.5}, {"linear", {}}, {"linear", 2},
      {"gamma", {}},    {"gamma", 1.2},    {"none", {}}};
  for (const auto& [curve, parameter] : curves) {
    for (const auto& [mode, desat] : {std::pair{"max", 0.0},
                                      {"max", 2},
                                      {"rgb", 0},
                                      {"rgb", 0.5},
                                      {"lum", 0},
                                      {"lum", 1},
                                      {"itp", 0},
                                      {"itp", 0.5}}) {
      const Request request{curve, parameter, mode, desat};
      ExactPicture exact(plain.output);
      for (size_t index = 0; index < source.channels[0].samples.size(); ++index) {
        Triple light{};
        for (size_t channel = 0; channel < 3; ++channel)
          light[channel] = light_of(source.channels[channel].samples[index] / 65535.0);
        light = request(light);
        for (size_t channel = 0; channel < 3; ++channel)
          exact.channels[channel].samples[index] = 65535 * std::pow(light[channel], 1 / 2.4);
      }
      const Job job = plain.with("tonemap=" + request.curve + " tonemap_mode=" + request.mode +
                                 " desat=" + std::to_string(desat) +
                                 (parameter ? " tonemap_param=" + std::to_string(*parameter) : ""));
      with_result(job, source, [&](const Picture& output) {
        constexpr double kQuarterOfATenBitCode = 16;
        EXPECT_TRUE(no_mismatch(find_mismatch(output, exact, kQuarterOfATenBitCode)));
      });
    }
  }
}

TEST(ClassicTones, NeedANamedCurve) {
  for (const char* text : {"desat=1", "tonemap=auto tonemap_mode=max", "tonemap_param=0.5"})
    EXPECT_TRUE(is_invalid(gpuscale_options_check(options_from(text).get()), "other than auto"));
}

}  // namespace
}  // namespace gpuscale::test
