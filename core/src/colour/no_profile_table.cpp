// For the Windows plugin, whose host has no profiles.
#include "base/error.hpp"
#include "colour/profile.hpp"

namespace gs {

std::optional<ProfileTable> tabulate_profile(std::string_view /*bytes*/, ProfileSpace /*space*/) {
  throw unsupported("this gpuscale was built without ICC profiles");
}

}  // namespace gs
