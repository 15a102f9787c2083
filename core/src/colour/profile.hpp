// ICC profiles, which lcms2 turns into a table and a matrix.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "colour/lut.hpp"
#include "colour/matrix3.hpp"
#include "image/format.hpp"
#include "image/tags.hpp"

namespace gs {

enum class ProfileSpace { kGrey, kRgb, kLab, kCmyk, kOther };

// The table has a curve for each channel, a cube, or for CMYK a cube for each amount of black.
struct ProfileTable {
  Lut lut;         // its entries are sqrt(light + kProfileToe)
  Matrix3 to_xyz;  // from that light; white gives D50
};

class Profile {
 public:
  // The same bytes give the same object while it is among the latest few, so plans are shared too.
  static std::shared_ptr<const Profile> find(std::string_view bytes);

  explicit Profile(std::string_view bytes);

  ProfileSpace space() const { return space_; }

  // Whether the channels mean nothing without it.
  bool is_essential() const {
    return space_ == ProfileSpace::kLab || space_ == ProfileSpace::kCmyk;
  }

  bool suits(const Format& format) const;

  // Made at its first use. Null if the profile is in effect sRGB, or is broken: viewers then show
  // sRGB too.
  const ProfileTable* table() const;

 private:
  std::string bytes_;
  ProfileSpace space_;
  mutable std::once_flag tabulated_;
  mutable std::optional<ProfileTable> table_;
};

// From D50's XYZ.
Matrix3 from_connection_space(const Primaries& primaries);

// Empty as for Profile::table().
std::optional<ProfileTable> tabulate_profile(std::string_view bytes, ProfileSpace space);

}  // namespace gs
