#include "colour/dolby_vision.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/error.hpp"
#include "colour/primaries.hpp"

namespace gs {
namespace {

// Pivots lie on codes, where the pieces need not meet. So rounding must not choose between them.
constexpr double kBeforeAPivot = 0x1p-16;

Matrix3 matrix_of(const double (&rows)[3][3]) {
  return {std::to_array(rows[0]), std::to_array(rows[1]), std::to_array(rows[2])};
}

PiecewiseCurve piecewise_of(const gpuscale_reshaping& given) {
  if (given.pieces < 1 || given.pieces > kMostPieces || given.mmr_order < 0 ||
      given.mmr_order > kMmrOrders ||
      !std::ranges::is_sorted(std::span(given.pivots).first(given.pieces + 1))) {
    throw invalid_argument("a curve of the Dolby Vision metadata is invalid");
  }
  PiecewiseCurve curve{static_cast<float>(given.pivots[0]),
                       static_cast<float>(given.pivots[given.pieces]),
                       given.pieces,
                       {},
                       {}};
  std::ranges::fill(curve.borders, INFINITY);
  for (int piece = 0; piece < given.pieces; ++piece) {
    const double start = given.pivots[piece];
    const auto& [constant, linear, square] = given.polynomials[piece];
    curve.pieces[piece] = {
        static_cast<float>(start),
        {static_cast<float>(constant + start * (linear + start * square)),
         static_cast<float>(linear + 2 * start * square), static_cast<float>(square)}};
    if (piece > 0) curve.borders[piece - 1] = static_cast<float>(start - kBeforeAPivot);
  }
  return curve;
}

// A single polynomial is a regression too, on its own component.
Mmr mmr_of(const gpuscale_reshaping& given, int component) {
  if (given.pieces != 1)
    throw unsupported("Dolby Vision's regression cannot be applied in several pieces");
  const bool is_polynomial = given.mmr_order == 0;
  Mmr mmr{{}, static_cast<float>(is_polynomial ? given.polynomials[0][0] : given.mmr_constant)};
  for (int order = 0; order < given.mmr_order; ++order) {
    for (int term = 0; term < kMmrTerms; ++term)
      mmr.terms[term][order] = static_cast<float>(given.mmr[order][term]);
  }
  if (is_polynomial) std::copy_n(&given.polynomials[0][1], 2, mmr.terms[component]);
  return mmr;
}

// The cones of Hunt, Pointer and Estevez, which are equal for white.
Matrix3 cones_to_bt2020() {
  constexpr Matrix3 kFromXyz{
      {{0.4002, 0.7076, -0.0808}, {-0.2263, 1.1653, 0.0457}, {0, 0, 0.9182}}};
  const Matrix3 from_rgb = kFromXyz * rgb_to_xyz(*find_primaries(GPUSCALE_PRIMARIES_BT2020));
  return inverse(from_rgb) * diagonal(from_rgb * Vector3{1, 1, 1});
}

}  // namespace

DolbyVision::DolbyVision(const gpuscale_dolby_vision& given) {
  if (given.curves[0].mmr_order != 0)
    throw unsupported("Dolby Vision's regression cannot be applied to luma");
  reshaping.has_mmr = given.curves[1].mmr_order != 0 || given.curves[2].mmr_order != 0;
  const Vector3 offsets = matrix_of(given.ycc_to_rgb) * std::to_array(given.ycc_offset);
  for (int i = 0; i < 3; ++i) {
    reshaping.curves[i] = piecewise_of(given.curves[i]);
    if (i > 0 && reshaping.has_mmr) reshaping.chroma[i - 1] = mmr_of(given.curves[i], i);
    std::ranges::copy(given.ycc_to_rgb[i], reshaping.matrix[i]);
    reshaping.matrix[i][3] = static_cast<float>(-offsets[i]);
  }
  static const Matrix3 from_cones = cones_to_bt2020();
  to_bt2020 = from_cones * matrix_of(given.rgb_to_lms);
}

}  // namespace gs
