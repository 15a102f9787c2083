// RGB spaces, derived from their chromaticities as SMPTE RP 177 does.
#pragma once

#include <array>

namespace gpuscale::test {

using Triple = std::array<double, 3>;
using Matrix = std::array<Triple, 3>;  // rows

inline double dot(const Triple& a, const Triple& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Triple scaled(const Triple& value, double factor) {
  return {value[0] * factor, value[1] * factor, value[2] * factor};
}

inline Triple times(const Matrix& matrix, const Triple& value) {
  return {dot(matrix[0], value), dot(matrix[1], value), dot(matrix[2], value)};
}

// These take numbers from H.273, and throw for one that they do not know.
bool same_primaries(int first, int second);
Triple luminance_weights(int primaries);

// For linear light, with Bradford's adaptation between the white points.
Matrix primaries_conversion(int from, int to);

}  // namespace gpuscale::test
