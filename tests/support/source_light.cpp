#include "support/source_light.hpp"

#include <algorithm>
#include <cmath>

namespace gpuscale::test {
namespace {

// By Cramer's rule.
Triple solved(const Matrix& matrix, const Triple& result) {
  const auto determinant = [](const Matrix& m) {
    return dot(m[0], {m[1][1] * m[2][2] - m[1][2] * m[2][1], m[1][2] * m[2][0] - m[1][0] * m[2][2],
                      m[1][0] * m[2][1] - m[1][1] * m[2][0]});
  };
  Triple unknowns{};
  for (size_t column = 0; column < 3; ++column) {
    Matrix replaced = matrix;
    for (size_t row = 0; row < 3; ++row) replaced[row][column] = result[row];
    unknowns[column] = determinant(replaced) / determinant(matrix);
  }
  return unknowns;
}

Triple times_rows(const double (&rows)[3][3], const Triple& value) {
  return times({std::to_array(rows[0]), std::to_array(rows[1]), std::to_array(rows[2])}, value);
}

// ITU-R BT.2100's, from BT.2020, times 4096. It has 4% of crosstalk.
constexpr Matrix kToLms = {{{1688, 2146, 262}, {683, 2951, 462}, {99, 309, 3688}}};

constexpr double kAlpha = 1.099296826809442;
constexpr double kBeta = 0.018053968510807;

double camera_signal(double scene) {
  return scene < kBeta ? 4.5 * scene : kAlpha * std::pow(scene, 0.45) - (kAlpha - 1);
}

double camera_scene(double signal) {
  return signal < 4.5 * kBeta ? signal / 4.5 : std::pow((signal + kAlpha - 1) / kAlpha, 1 / 0.45);
}

double reshaped(const gpuscale_reshaping& curve, size_t component, const Triple& base) {
  const auto [y, u, v] = base;
  double sum = curve.mmr_constant;
  const double terms[] = {y, u, v, y * u, y * v, u * v, y * u * v};
  for (int order = 0; order < curve.mmr_order; ++order) {
    for (int term = 0; term < 7; ++term)
      sum += curve.mmr[order][term] * std::pow(terms[term], order + 1);
  }
  if (curve.mmr_order != 0) return sum;
  const double x = base[component];
  int piece = curve.pieces - 1;
  while (x < curve.pivots[piece]) --piece;
  return dot(std::to_array(curve.polynomials[piece]), {1, x, x * x});
}

gpuscale_dolby_vision make_sample(int profile) {
  gpuscale_dolby_vision sample{sizeof sample, {}, {0, 0.5, 0.5}, {}, {}};
  // Pieces that meet, with a bend in each.
  gpuscale_reshaping& luma = sample.curves[0];
  luma.pieces = 8;
  std::ranges::copy(std::array{20, 150, 400, 470, 530, 610, 870, 880, 1000}, luma.pivots);
  for (double& pivot : luma.pivots) pivot /= 1024;
  for (int piece = 0; piece < luma.pieces; ++piece) {
    const double bend = piece % 2 == 0 ? 0.6 : -0.9;
    const double from = luma.pivots[piece];
    const double to = luma.pivots[piece + 1];
    std::ranges::copy(Triple{bend * from * to, 0.78 - bend * (from + to), bend},
                      luma.polynomials[piece]);
  }
  for (const int component : {1, 2}) {
    gpuscale_reshaping& chroma = sample.curves[component] = {
        1, profile == 5 ? 0 : 3, {0, 1023.0 / 1024}, {{0.3, 0.4, 0}}, 0.2, {}};
    for (int order = 0; order < chroma.mmr_order; ++order) {
      for (int term = 0; term < 7; ++term)
        chroma.mmr[order][term] = 0.04 * std::sin(component + 3 * order + 5 * term);
    }
    chroma.mmr[0][component] += 0.55;
  }
  const Matrix from_ycc =
      profile == 5 ? Matrix{{{1, 0.0976, 0.2052}, {1, -0.1139, 0.1332}, {1, 0.0326, -0.6769}}}
                   : Matrix{{{1, 0, 1.4746}, {1, -0.1646, -0.5714}, {1, 1.8814, 0}}};
  const Matrix to_lms =
      profile == 5 ? Matrix{{{1.04, -0.02, -0.02}, {-0.02, 1.04, -0.02}, {-0.02, -0.02, 1.04}}}
                   : Matrix{{{0.44, 0.536, 0.024}, {0.162, 0.759, 0.079}, {0, 0.026, 0.974}}};
  for (size_t row = 0; row < 3; ++row) {
    std::ranges::copy(from_ycc[row], sample.ycc_to_rgb[row]);
    std::ranges::copy(to_lms[row], sample.rgb_to_lms[row]);
  }
  return sample;
}

}  // namespace

const gpuscale_dolby_vision& sample_dolby_vision(int profile) {
  static const gpuscale_dolby_vision samples[] = {make_sample(5), make_sample(8)};
  return samples[profile == 5 ? 0 : 1];
}

gpuscale_run_values run_values_for(const Description& source) {
  const int profile = source.tags.dolby_vision;
  return {sizeof(gpuscale_run_values), 0, profile != 0 ? &sample_dolby_vision(profile) : nullptr};
}

Triple SourceLight::operator()(const Triple& signals) const {
  if (colour_.dolby_vision != 0) return from_dolby_vision(signals);
  if (!colour_.has_nonlinear_matrix()) return transfer_.decode(colour_.to_rgb(signals));
  return colour_.matrix == GPUSCALE_MATRIX_ICTCP ? from_ictcp(signals)
                                                 : from_constant_luminance(signals);
}

Triple SourceLight::from_ictcp(const Triple& signals) const {
  const bool is_hlg = colour_.transfer == GPUSCALE_TRANSFER_HLG;
  const Matrix to_ictcp =
      is_hlg ? Matrix{{{2048, 2048, 0}, {3625, -7465, 3840}, {9500, -9212, -288}}}
             : Matrix{{{2048, 2048, 0}, {6610, -13613, 7003}, {17933, -17390, -543}}};
  Triple lms = solved(to_ictcp, scaled(signals, 4096));
  if (!is_hlg) return solved(kToLms, scaled(transfer_.decode(lms), 4096));

  // A grey's light is its scene's to the power of the system gamma.
  constexpr double kPeak = 1000 / kWhiteNits;
  for (double& value : lms)
    value = std::pow(transfer_.decode({value, value, value})[0] / kPeak, 1 / 1.2);
  const Triple scene = solved(kToLms, scaled(lms, 4096));
  return scaled(
      scene,
      kPeak * std::pow(std::max(dot(luminance_weights(colour_.primaries), scene), 0.0), 0.2));
}

Triple SourceLight::from_constant_luminance(const Triple& signals) const {
  const bool has_camera_curve = Transfer::curve_of(colour_.transfer) == GPUSCALE_TRANSFER_BT709;
  const double peak = transfer_.decode({1, 1, 1})[0];
  const auto signal_of = [&](double light) {
    return has_camera_curve ? camera_signal(light) : transfer_.encode({light * peak, 0, 0})[0];
  };
  const auto [kr, kg, kb] = colour_.luma_weights();
  const auto [luma, cb, cr] = signals;
  const double red = luma + 2 * cr * (cr < 0 ? signal_of(1 - kr) : 1 - signal_of(kr));
  const double blue = luma + 2 * cb * (cb < 0 ? signal_of(1 - kb) : 1 - signal_of(kb));
  if (has_camera_curve) {
    const double green =
        (camera_scene(luma) - kr * camera_scene(red) - kb * camera_scene(blue)) / kg;
    return transfer_.decode({red, camera_signal(green), blue});
  }
  const Triple light = transfer_.decode({red, luma, blue});
  return {light[0], (light[1] - kr * light[0] - kb * light[2]) / kg, light[2]};
}

Triple SourceLight::from_dolby_vision(const Triple& signals) const {
  const gpuscale_dolby_vision& metadata = sample_dolby_vision(colour_.dolby_vision);
  Triple base{};
  for (size_t i = 0; i < 3; ++i) {
    const gpuscale_reshaping& curve = metadata.curves[i];
    base[i] = std::clamp(signals[i], curve.pivots[0], curve.pivots[curve.pieces]);
  }
  Triple ycc{};
  for (size_t i = 0; i < 3; ++i)
    ycc[i] = std::clamp(reshaped(metadata.curves[i], i, base), 0.0, 1.0) - metadata.ycc_offset[i];
  const Triple cones =
      times_rows(metadata.rgb_to_lms, transfer_.decode(times_rows(metadata.ycc_to_rgb, ycc)));

  // Hunt, Pointer and Estevez's cones from BT.2020, each scaled to give 1 for white.
  constexpr Matrix kFromXyz = {
      {{0.4002, 0.7076, -0.0808}, {-0.2263, 1.1653, 0.0457}, {0, 0, 0.9182}}};
  constexpr Matrix kXyzOfPrimaries = {{{0.63695805, 0.26270021, 0},
                                       {0.14461690, 0.67799807, 0.02807269},
                                       {0.16888098, 0.05930172, 1.06098506}}};
  Matrix from_rgb{};
  for (size_t row = 0; row < 3; ++row) {
    const Triple weights = times(kXyzOfPrimaries, kFromXyz[row]);
    from_rgb[row] = scaled(weights, 1 / dot(weights, {1, 1, 1}));
  }
  return solved(from_rgb, cones);
}

}  // namespace gpuscale::test
