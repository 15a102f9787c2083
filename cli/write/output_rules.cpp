#include "write/output_rules.hpp"

#include <sys/stat.h>

#include <stdexcept>
#include <system_error>

namespace gpuscale::cli {
namespace fs = std::filesystem;

std::optional<FileId> id_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileId(status.st_dev, status.st_ino);
}

void WrittenFiles::check(const fs::path& path) const {
  const std::scoped_lock lock(mutex_);
  const std::optional<FileId> id = id_of(path);
  if (!id || !ids_.contains(*id)) return;
  throw std::runtime_error("cannot write " + path.string() +
                           ": another output of this run has come to the same name");
}

bool WrittenFiles::add(const fs::path& path, const std::function<bool()>& name) {
  const std::scoped_lock lock(mutex_);
  check(path);
  if (!name()) return false;
  if (const std::optional<FileId> id = id_of(path)) ids_.insert(*id);
  return true;
}

bool OutputRules::wants(const fs::path& path) const {
  if (path.empty() || path == "-") return true;
  const std::string failure = "cannot write " + path.string();
  std::error_code error;
  const std::optional<FileId> id = id_of(path);
  if (!id) {
    if (makes_folders || !path.has_parent_path() || fs::is_directory(path.parent_path(), error)) {
      return true;
    }
    throw std::system_error(error ? error : make_error_code(std::errc::not_a_directory), failure);
  }
  if (inputs.contains(*id)) throw std::runtime_error(failure + ": it is an input");
  written->check(path);
  if (!fs::is_regular_file(path, error)) {
    throw std::runtime_error(failure + ": it is not a regular file");
  }
  if (on_existing == OnExisting::kRefuse) {
    throw std::runtime_error(failure + ": it exists; add --overwrite or --skip-existing");
  }
  return on_existing == OnExisting::kOverwrite;
}

}  // namespace gpuscale::cli
