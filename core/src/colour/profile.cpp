#include "colour/profile.hpp"

#include <algorithm>
#include <list>

#include "colour/primaries.hpp"

namespace gs {
namespace {

ProfileSpace space_of(std::string_view bytes) {
  constexpr size_t kSpaceOffset = 16;
  const std::string_view name = bytes.substr(std::min(kSpaceOffset, bytes.size()), 4);
  return name == "GRAY"   ? ProfileSpace::kGrey
         : name == "RGB " ? ProfileSpace::kRgb
         : name == "Lab " ? ProfileSpace::kLab
         : name == "CMYK" ? ProfileSpace::kCmyk
                          : ProfileSpace::kOther;
}

}  // namespace

std::shared_ptr<const Profile> Profile::find(std::string_view bytes) {
  constexpr size_t kMostKept = 16;
  static std::mutex mutex;
  static std::list<std::shared_ptr<const Profile>> latest;

  const std::lock_guard lock(mutex);
  const auto found =
      std::ranges::find_if(latest, [&](const auto& kept) { return kept->bytes_ == bytes; });
  if (found != latest.end()) {
    latest.splice(latest.begin(), latest, found);
  } else {
    latest.push_front(std::make_shared<const Profile>(bytes));
    if (latest.size() > kMostKept) latest.pop_back();
  }
  return latest.front();
}

Profile::Profile(std::string_view bytes) : bytes_(bytes), space_(space_of(bytes)) {}

bool Profile::suits(const Format& format) const {
  const Family family = format.family();
  switch (space_) {
    case ProfileSpace::kGrey:
      return family == Family::kGray;
    case ProfileSpace::kRgb:
      return family != Family::kGray;
    case ProfileSpace::kLab:
      return family == Family::kRgb;
    case ProfileSpace::kCmyk:
      return family == Family::kRgb && (format.has('A') || format.has('X'));
    default:
      return false;
  }
}

const ProfileTable* Profile::table() const {
  std::call_once(tabulated_, [this] { table_ = tabulate_profile(bytes_, space_); });
  return table_ ? &*table_ : nullptr;
}

Matrix3 from_connection_space(const Primaries& primaries) {
  constexpr Vector3 kD50{0.9642, 1, 0.8249};
  const Matrix3 to_xyz = rgb_to_xyz(primaries);
  return inverse(to_xyz) * adapt_white(kD50, to_xyz * Vector3{1, 1, 1});
}

}  // namespace gs
