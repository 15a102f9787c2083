// Colour tags: their names, and what the standards say that they mean.
#pragma once

#include <gpuscale/gpuscale.h>

#include <span>
#include <string>

namespace gs {

// In the numbers of the C API. 0 is untagged.
struct ColourTags {
  int matrix = 0;
  int range = 0;
  int primaries = 0;
  int transfer = 0;

  bool operator==(const ColourTags&) const = default;
};

constexpr int kMatrixBt2020Cl = 10;
constexpr int kMatrixChromaDerivedCl = 13;

constexpr bool has_constant_luminance(int matrix) {
  return matrix == kMatrixBt2020Cl || matrix == kMatrixChromaDerivedCl;
}

// Whether R'G'B' can be had only by way of light.
constexpr bool is_nonlinear(int matrix) {
  return has_constant_luminance(matrix) || matrix == GPUSCALE_MATRIX_ICTCP ||
         matrix == GPUSCALE_MATRIX_IPT;
}

constexpr bool is_hdr(const ColourTags& tags) {
  return tags.transfer == GPUSCALE_TRANSFER_PQ || tags.transfer == GPUSCALE_TRANSFER_HLG;
}

// `over`, with `under` for the tags that it lacks.
ColourTags overlay(const ColourTags& over, const ColourTags& under);

struct TagName {
  const char* name;
  int value;
};

std::span<const TagName> matrix_names();
std::span<const TagName> range_names();
std::span<const TagName> primaries_names();
std::span<const TagName> transfer_names();
std::span<const TagName> chroma_loc_names();

// "matrix bt709", or "matrix 14" for a value with no name.
std::string describe_tag(std::span<const TagName> names, const char* kind, int value);

// The shares of red and blue in luma; green has the rest.
struct LumaShares {
  double red, blue;
};

struct Chromaticity {
  double x, y;
};

struct Primaries {
  Chromaticity red, green, blue, white;
};

enum class Curve : int { kLinear, kPower, kSrgb, kPq, kHlg };

struct Transfer {
  Curve curve;
  double exponent = 1;  // of kPower, from signal to light
};

// Null for a tag that cannot be converted. Tags that mean the same give the same pointer.
const LumaShares* find_matrix(int tag);
const Primaries* find_primaries(int tag);
const Transfer* find_transfer(int tag);

}  // namespace gs
