#include "support/primaries.hpp"

#include <cstddef>
#include <map>

namespace gpuscale::test {
namespace {

struct Chromaticity {
  double x;
  double y;

  Triple xyz() const { return {x / y, 1, (1 - x - y) / y}; }
  bool operator==(const Chromaticity&) const = default;
};

struct Space {
  Chromaticity red;
  Chromaticity green;
  Chromaticity blue;
  Chromaticity white = {0.3127, 0.3290};

  bool operator==(const Space&) const = default;
};

const Space& space(int primaries) {
  static const std::map<int, Space> spaces = {
      {1, {{0.640, 0.330}, {0.300, 0.600}, {0.150, 0.060}}},
      {4, {{0.670, 0.330}, {0.210, 0.710}, {0.140, 0.080}, {0.310, 0.316}}},
      {5, {{0.640, 0.330}, {0.290, 0.600}, {0.150, 0.060}}},
      {6, {{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}}},
      {7, {{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}}},
      {9, {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}}},
      {11, {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.314, 0.351}}},
      {12, {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}}}};
  return spaces.at(primaries);
}

Matrix transposed(const Matrix& m) {
  return {{{m[0][0], m[1][0], m[2][0]}, {m[0][1], m[1][1], m[2][1]}, {m[0][2], m[1][2], m[2][2]}}};
}

Triple cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// The vector that `m` turns into `value`, by Cramer's rule.
Triple solve(const Matrix& m, const Triple& value) {
  const Matrix adjugate = transposed({cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])});
  return scaled(times(adjugate, value), 1 / dot(m[0], cross(m[1], m[2])));
}

Matrix to_xyz(const Space& rgb) {
  Matrix columns = {rgb.red.xyz(), rgb.green.xyz(), rgb.blue.xyz()};
  const Triple amounts = solve(transposed(columns), rgb.white.xyz());
  for (size_t i = 0; i < 3; ++i) columns[i] = scaled(columns[i], amounts[i]);
  return transposed(columns);
}

Triple adapted(const Triple& xyz, Chromaticity from, Chromaticity to) {
  constexpr Matrix kBradford = {
      {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};
  Triple cones = times(kBradford, xyz);
  for (size_t i = 0; i < 3; ++i) {
    cones[i] *= dot(kBradford[i], to.xyz()) / dot(kBradford[i], from.xyz());
  }
  return solve(kBradford, cones);
}

}  // namespace

bool same_primaries(int first, int second) {
  return first == second || space(first) == space(second);
}

Triple luminance_weights(int primaries) { return to_xyz(space(primaries))[1]; }

Matrix primaries_conversion(int from, int to) {
  Matrix columns = transposed(to_xyz(space(from)));
  for (Triple& column : columns) {
    column = solve(to_xyz(space(to)), adapted(column, space(from).white, space(to).white));
  }
  return transposed(columns);
}

}  // namespace gpuscale::test
