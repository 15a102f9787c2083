#include "write/replacing.hpp"

#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <random>

namespace gpuscale::cli {
namespace fs = std::filesystem;

fs::path temporary_beside(const fs::path& destination) {
  thread_local std::random_device random;
  const auto tag = std::uniform_int_distribution<uint64_t>()(random);
  return destination.parent_path() / (".gpuscale-" + std::to_string(tag) + ".part");
}

// Some file systems have no owners, lists or permissions to set.
void inherit_access(int file, const fs::path& old_path, const struct stat& old) {
  mode_t mode = old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
  const bool keeps_group =
      fchown(file, old.st_uid, old.st_gid) == 0 || fchown(file, -1, old.st_gid) == 0;
  // Its members now count as others, and others as its members.
  const mode_t for_both = mode >> 3 & mode & S_IRWXO;
  if (!keeps_group) mode = (mode & S_IRWXU) | for_both << 3 | for_both;

  constexpr const char* kAccessList = "system.posix_acl_access";
  std::array<char, 4096> list{};
  const ssize_t size = getxattr(old_path.c_str(), kAccessList, list.data(), list.size());
  const bool lacks_list = size == -1 && (errno == ENODATA || errno == ENOTSUP);
  fremovexattr(file, kAccessList);  // the folder may have given it one
  if (!lacks_list &&
      !(keeps_group && size > 0 && fsetxattr(file, kAccessList, list.data(), size, 0) == 0))
    mode &= S_IRWXU;
  fchmod(file, mode);
}

}  // namespace gpuscale::cli
