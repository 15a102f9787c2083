#include "colour/primaries.hpp"

#include "base/error.hpp"

namespace gs {
namespace {

Vector3 xyz_of(Chromaticity colour) {
  return {colour.x / colour.y, 1, (1 - colour.x - colour.y) / colour.y};
}

}  // namespace

Matrix3 rgb_to_xyz(const Primaries& primaries) {
  const Vector3 r = xyz_of(primaries.red);
  const Vector3 g = xyz_of(primaries.green);
  const Vector3 b = xyz_of(primaries.blue);
  const Matrix3 unscaled{{{r[0], g[0], b[0]}, {r[1], g[1], b[1]}, {r[2], g[2], b[2]}}};
  return unscaled * diagonal(inverse(unscaled) * xyz_of(primaries.white));
}

Matrix3 adapt_white(const Vector3& from, const Vector3& to) {
  constexpr Matrix3 kBradford{
      {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
  return inverse(kBradford) * diagonal(kBradford * to) * inverse(diagonal(kBradford * from)) *
         kBradford;
}

Matrix3 convert_primaries(const Primaries& from, const Primaries& to) {
  return inverse(rgb_to_xyz(to)) * adapt_white(xyz_of(from.white), xyz_of(to.white)) *
         rgb_to_xyz(from);
}

LumaShares luma_shares_of(const ColourTags& tags) {
  if (tags.matrix == GPUSCALE_MATRIX_CHROMA_DERIVED || tags.matrix == kMatrixChromaDerivedCl) {
    const Primaries* primaries = find_primaries(tags.primaries);
    if (primaries == nullptr)
      throw unsupported(describe_tag(primaries_names(), "primaries", tags.primaries),
                        " are not supported");
    const Vector3 luminance = rgb_to_xyz(*primaries)[1];
    return {luminance[0], luminance[2]};
  }
  const LumaShares* shares =
      find_matrix(tags.matrix == kMatrixBt2020Cl ? GPUSCALE_MATRIX_BT2020 : tags.matrix);
  if (shares == nullptr)
    throw unsupported(describe_tag(matrix_names(), "matrix", tags.matrix), " is not supported");
  return *shares;
}

}  // namespace gs
