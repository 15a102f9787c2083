#pragma once

#include "colour/matrix3.hpp"
#include "image/tags.hpp"

namespace gs {

Matrix3 rgb_to_xyz(const Primaries& primaries);

// Bradford's adaptation, in XYZ.
Matrix3 adapt_white(const Vector3& from, const Vector3& to);

// With the white adapted.
Matrix3 convert_primaries(const Primaries& from, const Primaries& to);

// Of the matrix, which may be derived from the primaries. Throws if there are none.
LumaShares luma_shares_of(const ColourTags& tags);

}  // namespace gs
